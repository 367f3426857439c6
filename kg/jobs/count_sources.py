"""Choosing where counts come from: the corpus, the ontologies' own prose, or a service."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from kg.corpus.counts import CORPUS, DEFINITIONS, CountSource
from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.errors import InputError
from kg.scoring.measure import Measure
from kg.state import Change, State


@dataclass(frozen=True)
class Service:
    """Where to count, and within what limits."""

    address: str | None = field(default=None, repr=False)  # it may hold a password
    """`corpus` or a service; None for the one that the workspace remembers, or else the corpus."""
    offline: bool = False
    max_requests: int | None = None
    contact: str | None = None
    remember: bool = False
    time_limit: float | None = None
    """For a caller who waits: a service that fails, or takes more seconds in all, raises an error."""


@contextmanager
def count_source(
    state: State, counts: str | Service | None, change: Change | None = None
) -> Iterator[CountSource]:
    service = counts if isinstance(counts, Service) else Service(counts)
    if service.remember and (service.address is None or change is None):
        raise InputError("--remember needs --counts, on `kg score` or `kg validate`.")
    # The default is this folder's, so nobody on a shared server decides where another's terms are sent.
    settings = (change.local if change else state.local.snapshot()).meta
    given = settings.get("counts", "corpus") if service.address is None else service.address
    if given.strip().lower() == "corpus":
        if service.remember:
            settings.pop("counts", None)
        with local_counts(state, change) as local:
            yield local
        return
    from kg.scoring.remote.address import parse_address
    from kg.scoring.remote.services import open_service

    view = state.view(change)
    language = view.language
    address = parse_address(given, language.code)
    if service.remember:
        settings["counts"] = address.remembered
    terms = view.graph.read("terms", ["name", "text"], {"lang": [language.code]})
    with open_service(
        address,
        language,
        state.path / "cache" / "counts",
        state.reporter,
        written=dict(terms.iter_rows()),
        offline=service.offline,
        max_requests=service.max_requests,
        contact=service.contact,
        time_limit=service.time_limit,
    ) as remote:
        yield remote


def offered_by(source: CountSource) -> Callable[[Measure], bool]:
    return lambda measure: measure.needs in source.offers


@contextmanager
def local_counts(state: State, change: Change | None = None) -> Iterator[CountSource]:
    """Nothing is indexed until a measure asks for text, which an audit of axioms never does."""
    from kg.corpus.counting import CorpusCounts

    name = CORPUS if state.corpus(change).catalogue else DEFINITIONS
    with ExitStack() as stack:
        yield CorpusCounts(lambda: stack.enter_context(local_text(state, change)), name)


@contextmanager
def local_text(state: State, change: Change | None = None) -> Iterator[Corpus]:
    """The corpus or, while there is none, an index of the ontologies' definitions and comments.

    A term that labels a concept is sought there under all the concept's wordings.
    """
    corpus, view = state.corpus(change), state.view(change)
    if corpus.catalogue:
        yield corpus.with_wordings(view.other_wordings)
        return
    graph, language = view.graph, corpus.language
    prose = (
        graph.read("statements", where={"predicate": ["definition", "comment"]})
        .filter(pl.col("lang").fill_null(language.code).str.to_lowercase().str.starts_with(language.code))
        .select("source", title="subject", text=pl.col("object").str.replace_all(r"\s+", " "))
        .unique(["title", "text"], keep="first", maintain_order=True)
    )
    with (
        TemporaryDirectory(prefix="kg-", ignore_cleanup_errors=True) as folder,
        ThreadPoolExecutor(1) as pool,
    ):
        indexer = Indexer(Corpus(Path(folder), [], language, pool, 1, state.reporter))
        for (source,), documents in prose.group_by("source", maintain_order=True):
            indexer.add(str(source), documents)
        indexer.finish()
        indexed = Corpus(Path(folder), indexer.catalogue, language, pool, 1, state.reporter)
        yield indexed.with_wordings(view.other_wordings)
