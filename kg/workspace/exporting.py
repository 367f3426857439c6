"""Checking the graph, and writing it out for other tools."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError, require_choice
from kg.export import additions as placing
from kg.export.cells import spreadsheet_safe
from kg.export.formats import FORMATS, XML_SUFFIXES, format_for
from kg.files import write_atomically
from kg.judgments import judged_related, judged_triples, majorities
from kg.store.protocol import Snapshot
from kg.workspace.judging import JUDGED, Judging
from kg.workspace.querying import Querying
from kg.workspace.validating import Validating

if TYPE_CHECKING:
    from kg.corpus.phrases import Phrases
    from kg.corpus.segment import Segment

CHECKS = ("cycle", "both_ways", "redundant", "shared_label", "unmentioned")

_NAMESPACE = r"[A-Za-z][\w+.-]*:[\w.~/:@-]*[#/:_]"


class Exporting(Judging, Querying, Validating):
    def check(self, checks: Sequence[str] | None = None) -> pl.DataFrame:
        """Faults in the shape of the graph, as rows of `check`, `subject`, `object` and `detail`.

        `checks` chooses among `CHECKS`. Deprecated concepts, and triples from outside the ontology that
        people rejected, are not looked at.
        """
        from kg.scoring import consistency

        wanted = [require_choice("check", name, CHECKS) for name in checks or CHECKS]
        graph = self.store.snapshot()
        concepts = graph.read("concepts")
        labels = _labels(graph).filter(placing.SAME_MEANING, lang=self.lang)
        triples = judged_triples(graph.read("triples"), self.store.judgments()).filter(
            pl.col("judgment").ne_missing(0) | (pl.col("axioms").list.len() > 0)
        )
        findings = [consistency.shared_labels(labels)]
        if set(wanted) & set(CHECKS[:3]):
            findings.append(
                consistency.hierarchy_findings(graph.read("subclasses"), triples, concepts, labels)
            )
        if "unmentioned" in wanted and labels.height:
            if self._corpus().words:
                findings.append(
                    consistency.unmentioned(concepts, labels, self._mentioned(labels["name"].unique()))
                )
            else:
                self.reporter.notice(
                    "There is no corpus, so concepts that it never mentions were not looked for."
                )
        return (
            pl.concat(findings)
            .filter(pl.col("check").is_in(wanted))
            .sort(pl.col("check").cast(pl.Enum(CHECKS)), "subject", "object", "detail")
        )

    def export(
        self,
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
        target = self._output(path)
        if format == "xlsx" and target.exists() and _holds_judgments(target):
            raise InputError(f"{path} holds judgments, which a new sheet would wipe. Choose another name.")
        suffix = Path(path).suffix.lower()
        content = self.export_bytes(
            format, table=table, unreviewed=unreviewed, namespace=namespace, suffix=suffix
        )
        write_atomically(target, [content])
        return target

    def export_bytes(
        self,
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
        graph = self.store.snapshot()
        if not graph.read("terms").height and not graph.read("originals").height:
            raise InputError("There is nothing to export. Start with `kg load`.")
        self._warn_once_if_stale()
        if format == "xlsx":
            return self._review_sheet(graph, [require_choice("table", table, JUDGED)] if table else JUDGED)
        if format in ("csv", "tsv", "json"):
            rows = self._listing(graph, require_choice("table", table or "triples", JUDGED))
            if format == "json":
                return rows.write_json().encode() + b"\n"
            return spreadsheet_safe(rows).write_csv(separator="," if format == "csv" else "\t").encode()
        if format == "graphml":
            from kg.export.graphml import graphml

            return graphml(self.to_networkx())
        return _asserting(format, suffix, graph, self._enrichment(graph, unreviewed, namespace))

    def _listing(self, graph: Snapshot, table: str) -> pl.DataFrame:
        rows, log = graph.read(table), self.store.judgments()
        if table == "triples":
            return (
                judged_triples(rows, log)
                .drop("subject_id", "object_id")
                .sort("subject", "relation", "object")
            )
        if table == "related":
            return judged_related(rows, log).drop("seed_id", "term_id").sort("seed", "method", "rank")
        votes = majorities(log)
        return rows.join(votes, left_on="id", right_on="edge", how="left").sort(
            "score", "id", descending=True
        )

    def _review_sheet(self, graph: Snapshot, tables: Sequence[str]) -> bytes:
        from kg.export.sheet import review_sheet

        statement = ("subject", "relation", "object")
        sheets = {}
        for table in tables:
            rows = self._listing(graph, table).rename({"judgment": "majority"})
            if table == "triples":
                score = placing.verdict_score(rows).alias("score")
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

    def _enrichment(self, graph: Snapshot, unreviewed: bool, namespace: str | None) -> placing.Enrichment:
        concepts, subclasses, labels = graph.read("concepts"), graph.read("subclasses"), _labels(graph)
        triples, suggestions, related = map(graph.read, JUDGED)
        left_out = ["invalid"] if unreviewed else ["invalid", "unreviewed"]
        found = placing.claims(triples, suggestions, related, self.store.judgments())
        found = found.filter(~pl.col("status").is_in(left_out))
        own = labels.filter(lang=self.lang)
        new, shared = placing.placed(found, own, graph.read("terms").filter(lang=self.lang), self._keys)
        if shared:
            self.reporter.warn(
                f"{len(shared):,} terms get no additions, since each labels several concepts: "
                f"{', '.join(shared[:3])}. See `kg check --only shared_label`."
            )
        namespace = namespace or placing.usual_namespace(concepts)
        taken = pl.concat([concepts["uri"], graph.read("statements", ["subject"])["subject"].unique()])
        additions = placing.with_new_concepts(new, namespace, taken)
        kept = _acyclic(additions, subclasses)
        if kept.height < additions.height:
            self.reporter.warn(
                f"{additions.height - kept.height:,} is_a triples are left out: they would close a cycle. "
                "See `kg check`, and accept the right ones with `kg judge`."
            )
        enrichment = placing.Enrichment(self.lang, namespace, concepts, labels, subclasses, kept)
        self.reporter.notice(
            f"Additions: {kept.height:,} statements, {enrichment.new_concepts.height:,} new concepts."
        )
        return enrichment

    def _mentioned(self, names: pl.Series) -> pl.Series:
        from kg.corpus.terms import term_phrases

        corpus = self._corpus()
        found = corpus.map(
            _phrases_in, term_phrases(names, corpus.language), description="Looking for labels"
        )
        return names.gather(pl.concat(found).unique())


def _phrases_in(segment: "Segment", phrases: "Phrases") -> pl.Series:
    return phrases.bind(segment).occurrences()["phrase"].unique()


def _labels(graph: Snapshot) -> pl.DataFrame:
    """The labels of the concepts that are not deprecated, with their terms."""
    retired = graph.read("concepts").filter("deprecated")
    labels = graph.read("labels").join(retired, on="uri", how="anti")
    return labels.join(graph.read("terms"), left_on="term_id", right_on="id").sort("uri", "term_id")


def _acyclic(additions: pl.DataFrame, subclasses: pl.DataFrame) -> pl.DataFrame:
    """A reasoner takes the classes on a cycle for one class, which only a person may decide."""
    from kg.scoring.hierarchy import with_cycles

    added = additions.filter(relation="is_a").with_columns(child="subject_uri", parent="object_uri")
    edges = with_cycles(pl.concat([added, subclasses], how="diagonal"))
    circular = edges.filter(pl.col("cycle").is_not_null(), pl.col("status") != "accepted")
    return additions.join(
        circular, on=["subject_uri", "relation", "object_uri"], how="anti", maintain_order="left"
    )


def _asserting(format: str, suffix: str, graph: Snapshot, enrichment: placing.Enrichment) -> bytes:
    from kg.export import mappings, ontology, syntaxes
    from kg.export.conventions import conventions_of
    from kg.export.namespaces import declared_prefixes
    from kg.loaders.ontology import original_triples

    if format == "solr":
        return mappings.solr_synonyms(enrichment)
    originals = graph.read("originals").sort("source").select("content", "format", "base").rows()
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
