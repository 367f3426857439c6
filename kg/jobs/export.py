"""Writing the graph out for other tools."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.errors import InputError, require_choice
from kg.export.cells import spreadsheet_safe
from kg.export.formats import FORMATS, LISTINGS, format_for
from kg.jobs.export_ontology import Wishes, asserting
from kg.jobs.outputs import Output
from kg.jobs.query import to_networkx
from kg.jobs.review import JUDGED
from kg.judgments import judged_related, majorities
from kg.model import GROUNDS, verdict_score
from kg.state import State
from kg.view import Selection, View


def export(
    state: State,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    table: str | None = None,
    valid: bool = False,
    unreviewed: bool = False,
    namespace: str | None = None,
    ids: str | None = None,
    additions_only: bool = False,
    force: bool = False,
) -> Path:
    """Write what `export_bytes` gives to a file, whose name picks the `format` unless that is given.

    It replaces a file only if kg wrote it and nobody has changed it, or with `force`. An input, or a file
    that holds someone's answers, is never replaced.
    """
    format = format_for(format, Path(path))
    target = Output(state, path, force)
    suffix = Path(path).suffix.lower()
    content = export_bytes(
        state,
        format,
        table=table,
        valid=valid,
        unreviewed=unreviewed,
        namespace=namespace,
        ids=ids,
        additions_only=additions_only,
        suffix=suffix,
    )
    return target.write(content)


def export_bytes(
    state: State,
    format: str,
    *,
    table: str | None = None,
    valid: bool = False,
    unreviewed: bool = False,
    namespace: str | None = None,
    ids: str | None = None,
    additions_only: bool = False,
    suffix: str = "",
) -> bytes:
    """The graph in one of `kg.export.formats.FORMATS`.

    Formats that assert statements get those that people accepted. `valid` adds those with a current
    verdict of valid, and `unreviewed` the undecided too, where they attach to the ontology: see
    `export_plan`. New concepts take the next free `ids` of a range such as PO:0030000, or names in
    `namespace`; by default, names like the ontology's own, or temporary ones if it numbers its concepts.
    With `additions_only`, RDF/XML and Turtle leave out the original statements.

    CSV, TSV and JSON list one `table`: triples, suggestions or related. The file's `suffix` picks RDF/XML
    for `skos`, and commas for `robot`. A file that would hold nothing is an error that says why.
    """
    from kg.jobs.register import Register

    require_choice("format", format, FORMATS)
    if table is not None and format not in LISTINGS:
        raise InputError(f"--table goes with csv, tsv, json and xlsx, not with {format}.")
    wishes = Wishes(format, suffix, valid, unreviewed, namespace, ids, additions_only)
    view = state.view()
    if not view.read("terms").height and not view.read("originals").height:
        raise InputError("There is nothing to export. Start with `kg load`.")
    state.warn_if_stale()
    content = _content(state, view, table, wishes)
    Register(state).note_export(None, content)  # a download may be saved in the project
    return content


def _content(state: State, view: View, table: str | None, wishes: Wishes) -> bytes:
    format = wishes.format
    if format == "xlsx":
        return _review_sheet(view, [require_choice("table", table, JUDGED)] if table else JUDGED)
    if format in ("csv", "tsv", "json"):
        rows = _listing(view, require_choice("table", table or "triples", JUDGED))
        if format == "json":
            return rows.write_json().encode() + b"\n"
        return spreadsheet_safe(rows).write_csv(separator="," if format == "csv" else "\t").encode()
    if format == "graphml":
        from kg.export.graphml import graphml

        return graphml(to_networkx(state))
    return asserting(state, view, wishes)


def _listing(view: View, table: str) -> pl.DataFrame:
    if table == "triples":
        return view.triples(Selection())
    rows, log = view.read(table), view.log
    if table == "related":
        return judged_related(rows, log).drop("seed_id", "term_id").sort("seed", "method", "rank")
    votes = majorities(log)
    return rows.join(votes, left_on="id", right_on="edge", how="left").sort("score", "id", descending=True)


def _review_sheet(view: View, tables: Sequence[str]) -> bytes:
    from kg.export.sheet import review_sheet

    statement = ("subject", "relation", "object")
    sheets = {}
    for table in tables:
        rows = _listing(view, table).rename({"judgment": "majority"})
        if table == "triples":
            score = verdict_score(rows).alias("score")
            grounds = ("reason", *GROUNDS, "majority", "sources", "id")
            rows = rows.select(*statement, "status", "stale", "measure", score, *grounds)
        elif table == "suggestions":
            rows = rows.select(*statement, "score", "majority", "evidence", "document", "place")
        else:
            rows = rows.group_by("seed", "term", maintain_order=True).agg(
                pl.first("majority"), methods="method"
            )
        if rows.height or table == tables[0]:
            sheets[table] = rows
    return review_sheet(sheets)
