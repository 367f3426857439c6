"""Writing the graph out for other tools."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kg.errors import InputError, require_choice
from kg.export import additions as placing
from kg.export.cells import spreadsheet_safe
from kg.export.formats import FORMATS, XML_SUFFIXES, format_for
from kg.files import write_atomically
from kg.jobs.outputs import output_path
from kg.jobs.query import to_networkx
from kg.jobs.review import JUDGED
from kg.judgments import judged_related, majorities
from kg.model import verdict_score
from kg.state import State
from kg.view import Selection, View

_NAMESPACE = r"[A-Za-z][\w+.-]*:[\w.~/:@-]*[#/:_]"


def export(
    state: State,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    table: str | None = None,
    unreviewed: bool = False,
    namespace: str | None = None,
) -> Path:
    """Write what `export_bytes` gives to a file, whose name picks the `format` unless that is given.

    The file is replaced whole or not at all. An input file is never replaced.
    """
    format = format_for(format, Path(path))
    target = output_path(state, path)
    if format == "xlsx" and target.exists() and _holds_judgments(target):
        raise InputError(f"{path} holds judgments, which a new sheet would wipe. Choose another name.")
    suffix = Path(path).suffix.lower()
    content = export_bytes(
        state, format, table=table, unreviewed=unreviewed, namespace=namespace, suffix=suffix
    )
    write_atomically(target, [content])
    return target


def export_bytes(
    state: State,
    format: str,
    *,
    table: str | None = None,
    unreviewed: bool = False,
    namespace: str | None = None,
    suffix: str = "",
) -> bytes:
    """The graph in one of `kg.export.formats.FORMATS`.

    Formats that assert statements get those that are valid or accepted; with `unreviewed`, also those
    that nothing has decided. New concepts get IRIs in `namespace`, by default the ontology's own. CSV,
    TSV and JSON list one `table`: triples, suggestions or related. The file's `suffix` picks RDF/XML for
    `skos`, and commas for `robot`.
    """
    require_choice("format", format, FORMATS)
    if table is not None and format not in ("csv", "tsv", "json", "xlsx"):
        raise InputError(f"--table goes with csv, tsv, json and xlsx, not with {format}.")
    if namespace is not None and not re.fullmatch(_NAMESPACE, namespace, re.ASCII):
        raise InputError(f"{namespace!r} is no namespace. Give one such as {placing.DEFAULT_NAMESPACE}")
    view = state.view()
    if not view.read("terms").height and not view.read("originals").height:
        raise InputError("There is nothing to export. Start with `kg load`.")
    state.warn_if_stale()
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
    return _asserting(format, suffix, view, _enrichment(state, view, unreviewed, namespace))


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
            rows = rows.select(*statement, "status", "measure", score, "reason", "majority", "sources")
        elif table == "suggestions":
            rows = rows.select(*statement, "score", "majority", "evidence")
        else:
            rows = rows.group_by("seed", "term", maintain_order=True).agg(
                pl.first("majority"), methods="method"
            )
        if rows.height or table == tables[0]:
            sheets[table] = rows
    return review_sheet(sheets)


def _enrichment(state: State, view: View, unreviewed: bool, namespace: str | None) -> placing.Enrichment:
    concepts, subclasses, labels = (
        view.read("concepts"),
        view.read("subclasses"),
        view.labels.filter(deprecated=False).sort("uri", "term_id"),
    )
    triples, suggestions, related = map(view.read, JUDGED)
    left_out = ["invalid"] if unreviewed else ["invalid", "unreviewed"]
    found = placing.claims(triples, suggestions, related, view.log)
    found = found.filter(~pl.col("status").is_in(left_out))
    own = labels.filter(lang=view.lang)
    new, shared = placing.placed(found, own, view.read("terms").filter(lang=view.lang), view.keys)
    if shared:
        state.reporter.warn(
            f"{len(shared):,} terms get no additions, since each labels several concepts: "
            f"{', '.join(shared[:3])}. See `kg check --only shared_label`."
        )
    namespace = namespace or placing.usual_namespace(concepts)
    taken = pl.concat([concepts["uri"], view.read("statements")["subject"].unique()])
    additions = placing.with_new_concepts(new, namespace, taken)
    kept = _acyclic(additions, subclasses)
    if kept.height < additions.height:
        state.reporter.warn(
            f"{additions.height - kept.height:,} is_a triples are left out: they would close a cycle. "
            "See `kg check`, and accept the right ones with `kg judge`."
        )
    enrichment = placing.Enrichment(view.lang, namespace, concepts, labels, subclasses, kept)
    state.reporter.notice(
        f"Additions: {kept.height:,} statements, {enrichment.new_concepts.height:,} new concepts."
    )
    return enrichment


def _acyclic(additions: pl.DataFrame, subclasses: pl.DataFrame) -> pl.DataFrame:
    """A reasoner takes the classes on a cycle for one class, which only a person may decide."""
    from kg.scoring.hierarchy import with_cycles

    added = additions.filter(relation="is_a").with_columns(child="subject_uri", parent="object_uri")
    edges = with_cycles(pl.concat([added, subclasses], how="diagonal"))
    circular = edges.filter(pl.col("cycle").is_not_null(), pl.col("status") != "accepted")
    return additions.join(
        circular, on=["subject_uri", "relation", "object_uri"], how="anti", maintain_order="left"
    )


def _asserting(format: str, suffix: str, view: View, enrichment: placing.Enrichment) -> bytes:
    from kg.export import mappings, ontology, syntaxes
    from kg.export.conventions import conventions_of
    from kg.export.namespaces import declared_prefixes
    from kg.loaders.ontology import original_triples

    if format == "solr":
        return mappings.solr_synonyms(enrichment)
    originals = view.read("originals").sort("source").select("content", "format", "base").rows()
    prefixes = {name: iri for content, *_ in originals for name, iri in declared_prefixes(content).items()}
    if enrichment.namespace not in prefixes.values():
        prefixes["onto"] = enrichment.namespace
    write = (
        syntaxes.rdf_xml
        if format == "rdfxml" or (format == "skos" and suffix in XML_SUFFIXES)
        else syntaxes.turtle
    )
    if format == "skos":
        return write(ontology.thesaurus(enrichment), prefixes)
    statements = ontology.merged(
        original_triples(syntaxes.marked(content, syntax), syntax, base)
        for content, syntax, base in originals
    )
    if format == "robot":
        return mappings.robot_template(
            enrichment, conventions_of(statements), "," if suffix == ".csv" else "\t"
        )
    if format == "sssom":
        return mappings.sssom(enrichment, conventions_of(statements), prefixes)
    return write(ontology.enriched(statements, enrichment), prefixes)


def _holds_judgments(path: Path) -> bool:
    from kg.loaders.inputs import Input
    from kg.loaders.judgments import is_filled_in

    return is_filled_in(Input(path))
