"""A corpus: the segments that a catalogue names, and a way to work on all of them at once."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from kg.cache import Cache
from kg.corpus.language import Language
from kg.progress import Reporter

if TYPE_CHECKING:
    from kg.corpus.segment import Entry, Segment

UNITS = ("sentence", "paragraph", "document")
TOKENISER = 2
"""Raise it when text would be cut differently. Segments with a lower number are then indexed again."""

_Result = TypeVar("_Result")


class Corpus:
    def __init__(
        self,
        folder: Path,
        catalogue: "list[Entry]",
        language: Language,
        executor: Executor,
        workers: int,
        reporter: Reporter,
        cache: Path | None = None,
    ) -> None:
        self.cache = cache
        """Where what is derived from this corpus may be kept; None for a passing one."""
        self.folder, self.catalogue, self.language = folder, catalogue, language
        self.executor, self.workers, self.reporter = executor, workers, reporter
        self.wordings: Mapping[str, Sequence[str]] = {}
        """By a term's name, the other names under which it is counted and quoted."""

    def with_wordings(self, wordings: Mapping[str, Sequence[str]]) -> "Corpus":
        """The same text, with these `wordings`. Give them as `kg.model.term_name`s."""
        other = copy(self)
        other.wordings, other.segments, other.derived = wordings, self.segments, self.derived
        return other

    @cached_property
    def derived(self) -> Cache:
        """For what is built from the whole text. A commit that changes the text evicts it."""
        return Cache(self.cache, self.reporter).keyed("text", self.fingerprint)

    @cached_property
    def segments(self) -> "list[Segment]":
        from kg.corpus.segment import Segment

        return [Segment(self.folder, entry, self.language) for entry in self.catalogue]

    @cached_property
    def words(self) -> int:
        return sum(sum(entry["words"].values()) for entry in self.catalogue)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.catalogue)

    def size(self, unit: str) -> int:
        """The number of sentences, paragraphs or documents."""
        return sum(entry[f"{unit}s"] for entry in self.catalogue)

    def map(
        self, function: Callable[..., _Result], *arguments: Any, description: str = "Counting"
    ) -> Iterator[_Result]:
        """Yield `function(segment, *arguments)` for each segment in order, holding few results at once."""
        running: deque[Future[_Result]] = deque()
        with self.reporter.task(description, len(self.segments)) as advance:
            for number, segment in enumerate(self.segments, 1):
                running.append(self.executor.submit(function, segment, *arguments))
                while len(running) > (2 * self.workers if number < len(self.segments) else 0):
                    yield running.popleft().result()
                    advance(1)


def is_outdated(entry: "Entry") -> bool:
    return bool(entry.get("tokeniser", 1) < TOKENISER)


def fingerprint(catalogue: "list[Entry]") -> str:
    """Identifies the documents' text, whatever their names, order and segments. Empty for no text."""
    return f"{sum(entry['content'] for entry in catalogue) % 2**48:012x}" if catalogue else ""
