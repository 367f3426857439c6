"""Choosing where counts come from: the corpus, the ontologies' own prose, or a service."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from kg.corpus.counts import CountSource
from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.errors import InputError
from kg.workspace.base import Change, WorkspaceBase

CORPUS = "the corpus"
DEFINITIONS = "the ontologies' definitions"


@dataclass(frozen=True)
class Service:
    """Where to count, and within what limits."""

    address: str | None = field(default=None, repr=False)  # it may hold a password
    """`corpus` or a service; None for the one that the workspace remembers, or else the corpus."""
    offline: bool = False
    max_requests: int | None = None
    contact: str | None = None
    remember: bool = False


class Counting(WorkspaceBase):
    @contextmanager
    def _count_source(
        self, counts: str | Service | None, change: Change | None = None
    ) -> Iterator[CountSource]:
        service = counts if isinstance(counts, Service) else Service(counts)
        if service.remember and (service.address is None or change is None):
            raise InputError("--remember needs --counts, on `kg score` or `kg validate`.")
        # The default is this folder's, so nobody on a shared server decides where another's terms are sent.
        settings = (change.local if change else self._local.snapshot()).meta
        given = settings.get("counts", "corpus") if service.address is None else service.address
        if given.strip().lower() == "corpus":
            if service.remember:
                settings.pop("counts", None)
            with self._local_counts(change) as local:
                yield local
            return
        from kg.scoring.remote.address import parse_address
        from kg.scoring.remote.services import open_service

        graph = change.graph if change else self.store.snapshot()
        language = self._language(graph)
        address = parse_address(given, language.code)
        if service.remember:
            settings["counts"] = address.remembered
        terms = graph.read("terms", ["name", "text"], {"lang": [language.code]})
        with open_service(
            address,
            language,
            self.path / "cache" / "counts",
            self.reporter,
            written=dict(terms.iter_rows()),
            offline=service.offline,
            max_requests=service.max_requests,
            contact=service.contact,
        ) as remote:
            yield remote

    @contextmanager
    def _local_counts(self, change: Change | None = None) -> Iterator[CountSource]:
        from kg.corpus.counting import CorpusCounts

        with self._text(change) as corpus:
            yield CorpusCounts(corpus, CORPUS if corpus is self._corpus(change) else DEFINITIONS)

    @contextmanager
    def _text(self, change: Change | None = None) -> Iterator[Corpus]:
        """The corpus or, while there is none, an index of the ontologies' definitions and comments."""
        corpus = self._corpus(change)
        if corpus.catalogue:
            yield corpus
            return
        graph, language = change.graph if change else self.store.snapshot(), corpus.language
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
            indexer = Indexer(Corpus(Path(folder), [], language, pool, 1, self.reporter))
            for (source,), documents in prose.group_by("source", maintain_order=True):
                indexer.add(str(source), documents)
            indexer.finish()
            yield Corpus(Path(folder), indexer.catalogue, language, pool, 1, self.reporter)
