"""Reading the graph with Cypher and SPARQL."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from kg.errors import InputError
from kg.graph import PropertyGraph, property_graph
from kg.model import measure_columns
from kg.queries.library import named_queries, resolve
from kg.store.records import frame_from_records
from kg.workspace.base import WorkspaceBase

if TYPE_CHECKING:
    import networkx
    import rdflib

TIMEOUT = 30.0
_LONGEST_TIMEOUT = 7 * 24 * 3600


@dataclass(frozen=True)
class BoltEndpoint:
    """What a Neo4j driver needs: `GraphDatabase.driver(endpoint.uri, auth=endpoint.auth)`."""

    uri: str
    user: str
    password: str = field(repr=False)

    @property
    def auth(self) -> tuple[str, str]:
        return self.user, self.password


class Querying(WorkspaceBase):
    _checked_revision: str | None = None

    def query(
        self, query: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = TIMEOUT
    ) -> pl.DataFrame:
        """Run read-only Cypher, or one of `named_queries`, for at most `timeout` seconds.

        A node or an edge comes back as a struct of its properties, and a path as a list of them.
        Several threads may call this at once.
        """
        _check_timeout(timeout)
        resolved = resolve(query)
        values = resolved.bind(parameters or {})
        rows = self.store.cypher(resolved.cypher, values, timeout)
        self._warn_once_if_stale()
        measure = values["measure"] if "measure" in resolved.parameters else None
        if (
            measure
            and rows.is_empty()
            and measure not in measure_columns(self.store.snapshot().read("triples"))
        ):
            self.reporter.warn(
                f"No triple has a score named {measure!r}. `kg score --measure` writes scores."
            )
        return rows

    def named_queries(self) -> pl.DataFrame:
        """The library: each query's `name`, its `parameters` with their defaults, and its `question`."""
        return pl.DataFrame(
            {
                "name": name,
                "parameters": [
                    p.name if p.default is None else f"{p.name}={p.default}"
                    for p in query.parameters.values()
                ],
                "question": query.question,
            }
            for name, query in named_queries().items()
        )

    def sparql(self, query: str) -> pl.DataFrame:
        """Run a SPARQL query on the graph of `to_rdflib`. It can neither write nor fetch.

        ASK gives the column `answer`; CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`.
        """
        from kg.export.rdf import rdf_view
        from kg.export.sparql import run_sparql

        return frame_from_records(*run_sparql(rdf_view(self._property_graph()), query))

    def to_rdflib(self) -> "rdflib.Graph":
        """A copy of the graph as RDF, with scores and verdicts."""
        from kg.export.rdf import to_rdflib

        return to_rdflib(self._property_graph())

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """A copy of the graph, whose nodes are concepts' IRIs and terms' ids. `type` holds each label."""
        from kg.export.network import to_networkx

        return to_networkx(self._property_graph())

    @contextmanager
    def serve_bolt(
        self,
        port: int = 7687,
        *,
        host: str = "127.0.0.1",
        password: str | None = None,
        timeout: float = TIMEOUT,
    ) -> Iterator[BoltEndpoint]:
        """Serve the embedded graph, read-only, to Neo4j drivers for as long as the block lasts.

        Port 0 takes a free one. The password is `password`, else `KG_SERVE_PASSWORD`, else a new one.
        """
        from kg.store.arcade.bolt import BoltServer

        if self.neo4j is not None:
            raise InputError("This graph is on a Neo4j server, which serves Bolt itself.")
        _check_timeout(timeout)
        account = "kg", password or os.environ.get("KG_SERVE_PASSWORD") or secrets.token_urlsafe(18)
        with BoltServer(self._local.engine(), (host, port), account, timeout, self.reporter.warn) as server:
            name = f"[{host}]" if ":" in host else host
            yield BoltEndpoint(f"bolt://{name}:{server.port}", *account)

    def _property_graph(self) -> PropertyGraph:
        self._warn_once_if_stale()
        return property_graph(self.store.snapshot().read, self.store.judgments())

    def _warn_once_if_stale(self) -> None:
        """Once for each revision, since the check reads every triple and a program may send many queries."""
        revision = self.store.revision()
        if revision != self._checked_revision:
            self._checked_revision = revision
            self._warn_if_stale()


def _check_timeout(seconds: float) -> None:
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise InputError(f"The timeout must be more than 0 seconds and at most a week, not {seconds:g}.")
