"""What a reader is, the built-in one, and the cache of readings that lets a long run go on after a stop."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from time import monotonic
from typing import NamedTuple, Protocol

import polars as pl
from xxhash import xxh3_64_intdigest

from kg.cache import Cache
from kg.progress import Reporter
from kg.scoring.entailment import model, wording

_TASK_CHARACTERS = 4000  # about a third of a second
_SAVE_SECONDS = 10
_ROWS = {"key": pl.UInt64, "stated": pl.Float32, "denied": pl.Float32, "begin": pl.Int32, "end": pl.Int32}


class Question(NamedTuple):
    passage: str
    claim: str


class Reading(NamedTuple):
    stated: float
    denied: float
    begin: int | None = None
    """Where in the passage the reader's own quotation is, if it gives one."""
    end: int | None = None
    failed: str | None = None
    """Why there is no reading. Such a question is asked again next time."""


class Reader(Protocol):
    name: str
    """Readings are cached under it."""
    quotes: bool
    """Whether it picks its own quotation, and itself takes a reversed statement for a denial."""

    def claim(self, subject: str, relation: str, object: str, passage: str) -> str: ...

    def read(self, questions: Sequence[Question]) -> Iterator[list[Reading]]:
        """The readings in order, a few at a time."""


class BuiltInReader:
    quotes = False

    def __init__(self, executor: Executor, workers: int) -> None:
        self.name, self._executor, self._workers = model.digest(), executor, workers

    def claim(self, subject: str, relation: str, object: str, passage: str) -> str:
        return wording.claim_of(subject, relation, object, passage)

    def read(self, questions: Sequence[Question]) -> Iterator[list[Reading]]:
        running: deque[Future[list[Reading]]] = deque()
        for task in _tasks(questions):
            running.append(self._executor.submit(_read, task))
            if len(running) > 2 * self._workers:
                yield running.popleft().result()
        for future in running:
            yield future.result()


def _tasks(questions: Sequence[Question]) -> Iterator[list[Question]]:
    task: list[Question] = []
    size = 0
    for question in questions:
        same = bool(task) and task[-1].passage == question.passage
        if size > _TASK_CHARACTERS * (4 if same else 1):
            yield task
            task, size = [], 0
        task.append(question)
        size += len(question.claim) + (0 if same else len(question.passage))
    if task:
        yield task


def _read(questions: list[Question]) -> list[Reading]:
    passages, claims = zip(*questions, strict=True)
    return [Reading(stated, denied) for stated, denied, _ in model.read(passages, claims).tolist()]


class Readings:
    """Asks a reader only what it has not answered before. The cache holds hashes, and none of the text."""

    def __init__(self, reader: Reader, cache: Cache, reporter: Reporter) -> None:
        self.reader, self._reporter = reader, reporter
        self._cache = cache.keyed("replies", "") if reader.quotes else cache.keyed("readings", reader.name)

    def of(self, questions: Iterable[Question], description: str) -> dict[Question, Reading]:
        keys = {q: xxh3_64_intdigest("\0".join((self.reader.name, *q)).encode()) for q in questions}
        known = {}
        if keys and (rows := self._cache.rows()) is not None:
            wanted = pl.col("key").is_in(pl.Series(list(keys.values()), dtype=pl.UInt64).implode())
            known = {key: Reading(*rest) for key, *rest in rows.filter(wanted).iter_rows()}
        answers = {question: known[key] for question, key in keys.items() if key in known}
        if new := sorted(keys.keys() - answers.keys()):
            answers.update(self._asked(new, keys, description))
        return answers

    def _asked(
        self, questions: list[Question], keys: dict[Question, int], description: str
    ) -> dict[Question, Reading]:
        answers: dict[Question, Reading] = {}
        unsaved: list[tuple[object, ...]] = []
        waiting, saved = iter(questions), monotonic()
        try:
            with self._reporter.task(description, len(questions)) as advance:
                for readings in self.reader.read(questions):
                    for reading, question in zip(readings, waiting, strict=False):
                        answers[question] = reading
                        if reading.failed is None:
                            unsaved.append((keys[question], *reading[:4]))
                    advance(len(readings))
                    if monotonic() - saved > _SAVE_SECONDS:
                        self._save(unsaved)
                        saved = monotonic()
        finally:
            self._save(unsaved)
        return answers

    def _save(self, rows: list[tuple[object, ...]]) -> None:
        if rows:
            self._cache.append(pl.DataFrame(rows, _ROWS, orient="row"))
            rows.clear()
