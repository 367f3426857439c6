"""Copying the graph to Neo4j."""

import socket
from contextlib import closing

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import InputError
from kg.judged_concepts import anchor, follow
from kg.model import GRAPH_TABLES, TABLES
from kg.settings import shared
from kg.state import State
from kg.store.protocol import Snapshot, Transaction
from kg.view import View, all_stale

_LOCAL_TABLE = "corpus_sources"  # the corpus stays in the workspace


def push(state: State, uri: str, *, replace: bool = False) -> pl.DataFrame:
    """Make kg's graph on the Neo4j server at `uri` a copy of the embedded one, and count its rows.

    Only what differs is written. The server keeps its judgments and gains the workspace's; other tools'
    nodes and edges stay. If it holds sources from elsewhere, they are removed only with `replace`.
    """
    from kg.store.neo4j import connect

    local = state.local.snapshot()
    if local.read("sources").is_empty():
        raise InputError(f"{state.path} holds no graph to push. Run `kg load` without --neo4j first.")
    origin = xxh3_64_hexdigest(f"{socket.gethostname()} {state.path}".encode())
    with closing(connect(uri, state.reporter)) as server:
        with server.writing() as graph:
            if not replace and (lost := _sources_from_elsewhere(graph, local, origin)):
                raise InputError(
                    f"{uri} holds sources that this workspace does not: {', '.join(lost[:5])}"
                    f"{' and more' * (len(lost) > 5)}. Load your files there with --neo4j to keep both, "
                    "or push with --replace to remove them."
                )
            anchor(graph, before := View(graph, server.judgments), before.lang)
            _copy(local, graph)
            graph.meta["pushed"] = {"origin": origin, "sources": _marks(local.read("sources")).to_list()}
            # Before the commit, so that a push that is cut off never looks whole without them.
            server.append_judgments(state.local.judgments().join(server.judgments(), "id", "anti"))
        counts = {table: graph.read(table).height for table in (*GRAPH_TABLES, "sources")}
        counts["judgments"] = server.judgments().height
    return pl.DataFrame({"table": list(counts), "rows": list(counts.values())})


def _marks(sources: pl.DataFrame) -> pl.Series:
    return sources.select(pl.concat_str("source", "digest", separator=" ", ignore_nulls=True)).to_series()


def _sources_from_elsewhere(graph: Snapshot, local: Snapshot, origin: str) -> list[str]:
    """The server's sources that this workspace neither has, nor has another version of, nor once pushed."""
    from kg.locations import carried, exists, this_host

    theirs, ours = graph.read("sources"), local.read("sources")
    pushed = graph.meta.get("pushed")
    known = [*_marks(ours), *(pushed["sources"] if pushed and pushed["origin"] == origin else ())]
    unknown = theirs.filter(~_marks(theirs).is_in(known))
    root, paths = next(iter(ours["root"].drop_nulls()), None), set(ours["path"].drop_nulls())

    def has_become_ours(path: str | None, old_root: str | None, host: str | None) -> bool:
        if path is None or host not in (None, this_host()):
            return False
        moved = old_root and root and not exists(old_root) and carried(path, old_root, root) in paths
        return path in paths or bool(moved)

    rows = unknown.select("source", "path", "root", "host").rows()
    return sorted(name for name, *place in rows if not has_become_ours(*place))


def _copy(local: Snapshot, graph: Transaction) -> None:
    triples = local.read("triples")
    others = graph.read("triples").filter(pl.col("sources").list.len() == 0).join(triples, "id", "anti")
    if any(graph.meta.get(key) != local.meta.get(key) for key in ("basis", "scores")):
        others = all_stale(others)
    judged = pl.concat([local.read("judged"), graph.read("judged")]).unique("id", keep="first").sort("id")
    for table in TABLES.keys() - {_LOCAL_TABLE}:
        graph.put(table, judged if table == "judged" else local.read(table))
    graph.put("triples", pl.concat([triples, others], how="diagonal").select(triples.columns))
    graph.meta = shared(local.meta)
    if others["stale"].any():
        graph.meta["fresh"] = False
    follow(graph)
