"""Reading the graph with Cypher and SPARQL."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import polars as pl

from kg.errors import InputError
from kg.graph import PropertyGraph, property_graph
from kg.model import RELATIONS, measure_columns
from kg.queries import library
from kg.relations import stored_spellings
from kg.state import State
from kg.store.records import frame_from_records
from kg.view import View

if TYPE_CHECKING:
    import networkx
    import rdflib

    from kg.export.rdf import Statements

TIMEOUT = 30.0
_LONGEST_TIMEOUT = 7 * 24 * 3600
_statements: "WeakKeyDictionary[View, Statements]" = WeakKeyDictionary()  # with the indexes built so far


@dataclass(frozen=True)
class BoltEndpoint:
    """What a Neo4j driver needs: `GraphDatabase.driver(endpoint.uri, auth=endpoint.auth)`."""

    uri: str
    user: str
    password: str = field(repr=False)

    @property
    def auth(self) -> tuple[str, str]:
        return self.user, self.password


def query(
    state: State, query: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = TIMEOUT
) -> pl.DataFrame:
    """Run read-only Cypher, or one of `named_queries`, for at most `timeout` seconds.

    A node or an edge comes back as a struct of its properties, and a path as a list of them.
    Several threads may call this at once.
    """
    _check_timeout(timeout)
    resolved = library.resolve(query)
    values = resolved.bind(parameters or {})
    for name in (name for name, each in resolved.parameters.items() if each.kind == "relation"):
        if values[name] not in (None, *RELATIONS):
            with suppress(InputError):  # a relation that no edge has gives no rows
                values[name] = stored_spellings(values[name], state.view().relations)[-1]
    rows = state.store.cypher(resolved.cypher, values, timeout)
    state.warn_if_stale()
    measure = values["measure"] if "measure" in resolved.parameters else None
    if measure and rows.is_empty() and measure not in measure_columns(state.store.snapshot().read("triples")):
        state.reporter.warn(f"No triple has a score named {measure!r}. `kg score --measure` writes scores.")
    return rows


def named_queries(state: State) -> pl.DataFrame:
    """The library: each query's `name`, its `parameters` with their defaults, and its `question`."""
    return pl.DataFrame(
        {
            "name": name,
            "parameters": [
                p.name if p.default is None else f"{p.name}={p.default}" for p in query.parameters.values()
            ],
            "question": query.question,
        }
        for name, query in library.named_queries().items()
    )


def sparql(state: State, query: str, *, timeout: float = TIMEOUT) -> pl.DataFrame:
    """Run SPARQL on the graph of `to_rdflib`, for at most `timeout` seconds. It can neither write nor fetch.

    ASK gives the column `answer`; CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`.
    """
    from kg.export.rdf import Statements
    from kg.export.sparql import run_sparql

    _check_timeout(timeout)
    if (view := state.view()) not in _statements:
        _statements[view] = Statements(_property_graph(state))
    return frame_from_records(*run_sparql(_statements[view], query, timeout))


def to_rdflib(state: State) -> "rdflib.Graph":
    """A copy of the graph as RDF, with scores and verdicts."""
    from kg.export.rdf import to_rdflib as copied

    return copied(_property_graph(state))


def to_networkx(state: State) -> "networkx.MultiDiGraph[str]":
    """A copy of the graph, whose nodes are concepts' IRIs and terms' ids. `type` holds each label."""
    from kg.export.network import to_networkx as copied

    return copied(_property_graph(state))


@contextmanager
def serve_bolt(
    state: State,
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

    if state.neo4j is not None:
        raise InputError("This graph is on a Neo4j server, which serves Bolt itself.")
    _check_timeout(timeout)
    account = "kg", password or os.environ.get("KG_SERVE_PASSWORD") or secrets.token_urlsafe(18)
    with BoltServer(state.local.engine(), (host, port), account, timeout, state.reporter.warn) as server:
        name = f"[{host}]" if ":" in host else host
        yield BoltEndpoint(f"bolt://{name}:{server.port}", *account)


def _property_graph(state: State) -> PropertyGraph:
    state.warn_if_stale()
    view = state.view()
    return property_graph(view.read, view.log)


def _check_timeout(seconds: float) -> None:
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise InputError(f"The timeout must be more than 0 seconds and at most a week, not {seconds:g}.")
