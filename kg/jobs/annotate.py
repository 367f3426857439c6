"""Writing the verdicts back to the graph or the file that the triples came from."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError, NotFoundError
from kg.jobs.outputs import Output
from kg.jobs.server_sources import connected, database_of, is_address, source_for
from kg.model import STATUSES, verdict_score
from kg.state import State
from kg.view import View

if TYPE_CHECKING:
    from kg.jobs.catalogue import Source

_WORST_FIRST = pl.Enum(["invalid", "unknown", "valid"])


def annotate(
    state: State,
    source: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    remove: bool = False,
    force: bool = False,
) -> pl.DataFrame:
    """Put `kg_status`, `kg_confidence`, `kg_reason` and `kg_evidence` on a loaded source's own edges.

    A Neo4j address is changed in place. For a file, or a folder with one file of edges, a copy is written
    to `output`, which replaces only kg's own output unless you `force` it.
    `remove` takes the four off again. Returns one row: the `edges` of the source, how many of
    them have each verdict, and how many were `written`.
    """
    if is_address(source):
        if output is not None:
            raise InputError("A server's relationships are annotated in place. --output goes with a file.")
        return _annotate_server(state, str(source), remove)
    if output is None:
        raise InputError(
            "kg never changes a file that it reads. Name the copy with --output, or give a Neo4j address."
        )
    return _annotate_file(state, os.fspath(source), output, remove, force)


def _annotate_server(state: State, address: str, remove: bool) -> pl.DataFrame:
    from kg.annotations.relationships import remove_verdicts, set_verdicts

    with connected(address) as server:
        database = database_of(server)
        if remove:
            return _summary(database.name, None, remove_verdicts(server, state.reporter))
        view = state.view()
        sources = _sources(state)
        source = sources.get(
            source_for(database, {name: each.digest for name, each in sources.items()}) or ""
        )
        if source is None or not (source.digest or "").startswith(database.id):
            raise NotFoundError(f"The database at {database.name} is not loaded. Run `kg load` on it first.")
        verdicts = _verdicts(state, view, _assertions(view, source))
        written = set_verdicts(server, verdicts, state.reporter)
    if changed := verdicts.height - written:
        state.reporter.warn(
            f"{changed:,} of {verdicts.height:,} relationships were changed or deleted after the load, and "
            "were left alone. Run `kg load`, `kg validate` and `kg annotate` again."
        )
    return _summary(source.source, verdicts, written)


def _annotate_file(
    state: State, name: str, output: str | os.PathLike[str], remove: bool, force: bool
) -> pl.DataFrame:
    from kg.annotations.file_copies import annotated_copy
    from kg.loaders.inputs import Input
    from kg.loaders.triples import read_triples

    verdicts, view = None, state.view()
    if remove and Path(name).expanduser().is_file():
        file = Input(Path(name).expanduser())
    else:
        source = _file_source(state, name)
        file, name = Input(Path(str(source.path))), source.source
        if file.digest != source.digest:
            raise InputError(
                f"{name} has changed since it was loaded. Run `kg load` and `kg validate` again."
            )
        assertions = _assertions(view, source)
        if not assertions["origin"].count():  # format 1 did not keep the rows' places
            assertions = read_triples(file).rows.with_columns(source=pl.lit(name))
        verdicts = None if remove else _verdicts(state, view, assertions)
    target = Output(state, output, force, (file.path,))
    target.write(annotated_copy(file, verdicts, target.path))
    return _summary(name, verdicts, None if verdicts is None else verdicts.height)


def _sources(state: State) -> "dict[str, Source]":
    from kg.jobs.catalogue import stored_sources

    return {source.source: source for source in stored_sources(state) if source.kind != "corpus"}


def _file_source(state: State, name: str) -> "Source":
    from kg.jobs.catalogue import named_sources

    found = [
        source
        for source in named_sources(_sources(state), name)
        if source.kind in ("triples", "graph") and source.path and source.items
    ]
    if not found:
        raise InputError(f"{name} is no table or graph of triples. `kg export` writes the others.")
    if len(found) > 1:
        names = ", ".join(source.source for source in found[:5])
        raise InputError(f"{name} holds {len(found):,} files of triples. Name one, such as: {names}.")
    return found[0]


def _assertions(view: View, source: "Source") -> pl.DataFrame:
    return view.graph.read("assertions", where={"source": [source.source]})


def _verdicts(state: State, view: View, assertions: pl.DataFrame) -> pl.DataFrame:
    """`origin` and the four properties. A row that gave several triples gets the worst of their verdicts."""
    from kg.derivation import edges_of

    judged = pl.col("judgment").is_in([0, 2]).fill_null(False)
    sure = judged & (pl.col("measure").fill_null("confidence") == "confidence")
    edges = view.judged.select(
        "id",
        stale=pl.col("stale") & ~judged,
        kg_status="status",
        kg_confidence=pl.when(sure).then(pl.col("judgment") / 2).otherwise(verdict_score(view.judged)),
        kg_reason="reason",
        kg_evidence="evidence",
    )
    rows = assertions.select("origin", id=edges_of(assertions, view)).join(edges, "id", maintain_order="left")
    if stale := rows["stale"].sum():
        raise InputError(
            f"The verdicts of {stale:,} edges are stale, so none was written. Run `kg validate`."
        )
    if (unchecked := rows["kg_status"].null_count()) == rows.height:
        raise InputError("No edge of this source has a verdict yet. Run `kg validate`.")
    if unchecked:
        state.reporter.warn(f"{unchecked:,} edges have no verdict yet, and get none. Run `kg validate`.")
    if rows["origin"].n_unique() < rows.height:
        rows = rows.sort(pl.col("kg_status").cast(_WORST_FIRST), nulls_last=True).unique(
            "origin", keep="first"
        )
    return rows.drop("id", "stale")


def _summary(source: str, verdicts: pl.DataFrame | None, written: int | None) -> pl.DataFrame:
    if verdicts is None:
        return pl.DataFrame(
            {"source": source, "removed": written}, {"source": pl.String, "removed": pl.Int64}
        )
    counts = {status: (pl.col("kg_status") == status).sum() for status in STATUSES}
    return verdicts.select(source=pl.lit(source), edges=pl.len(), **counts, written=written)
