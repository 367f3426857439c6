"""Additions as a ROBOT template."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from kg.errors import InputError
from kg.export.additions import Enrichment
from kg.export.cells import spreadsheet_safe
from kg.export.conventions import Conventions
from kg.export.namespaces import KG, OWL, RDFS
from kg.model import RELATED

_MOST_COLUMNS = 600


def robot_template(enrichment: Enrichment, conventions: Conventions, separator: str) -> bytes:
    """One row for each new concept and each addition."""
    template = _Template(conventions, enrichment.lang)
    for row in enrichment.described_concepts.iter_rows(named=True):
        template.concept(row)
    for row in enrichment.additions.iter_rows(named=True):
        template.addition(row)
    # ROBOT's reader takes a backslash for an escape.
    table = template.table().with_columns(pl.all().str.replace_all("\\", "\\\\", literal=True))
    return spreadsheet_safe(table).write_csv(separator=separator).encode()


class _Template:
    def __init__(self, conventions: Conventions, lang: str) -> None:
        self._conventions, self._lang = conventions, lang
        self._directives = {"ID": "ID", "Type": "TYPE"}
        self._rows: list[dict[str, str | None]] = []
        self._declared: set[tuple[str, str]] = set()

    def table(self) -> pl.DataFrame:
        return pl.DataFrame([self._directives, *self._rows], dict.fromkeys(self._directives, pl.String))

    def concept(self, row: Mapping[str, Any]) -> None:
        conventions = self._conventions
        cells = {"ID": row["uri"], "Type": conventions.concept_type}
        cells |= self._cell("Label", self._text(conventions.label), row["text"])
        if row["definition"]:
            cells |= self._cell("Definition", self._text(conventions.definition), row["definition"])
            cells |= self._cell("Definition: source", f">A {conventions.source}", row["source"])
        if row["evidence"]:
            cells |= self._cell("Evidence", f"A {KG}evidence", row["evidence"])
            cells |= self._cell("Source", f"A {conventions.source}", row["evidence_source"])
        self._rows.append(cells)
        self._declared.add((row["uri"], OWL + "Class"))

    def addition(self, row: Mapping[str, Any]) -> None:
        """A `>` column annotates the statement to its left."""
        # ROBOT states an individual's class with TI, and a class's parent with SC.
        individual = self._conventions.is_individual(row["subject_uri"])
        column, directive, value = self._statement(row, "TI %" if individual else "SC %")
        column += " of an individual" * (directive == "TI %")
        cells = {"ID": row["subject_uri"], "Type": self._kind(row["subject_uri"])}
        cells |= self._cell(column, directive, value)
        for note in ("status", "measure", "evidence"):
            cells |= self._cell(f"{column}: {note}", f">A {KG}{note}", row[note])
        score = None if row["score"] is None else f"{row['score']:.6g}"
        cells |= self._cell(f"{column}: score", f">AT {KG}score^^xsd:double", score)
        cells |= self._cell(f"{column}: source", f">A {self._conventions.source}", row["source"])
        self._rows.append(cells)

    def _kind(self, iri: str) -> str | None:
        """ROBOT takes a row with no type for a class."""
        conventions = self._conventions
        if conventions.is_individual(iri):
            return OWL + "NamedIndividual"
        return conventions.concept_type if conventions.skos else None

    def _statement(self, row: Mapping[str, Any], link: str) -> tuple[str, str, str]:
        """Its column's name and directive, and its cell."""
        conventions, relation, object = self._conventions, row["relation"], row["object_uri"]
        property = conventions.predicate(relation, object is not None)
        name = "related" if relation == RELATED else relation
        label = relation.replace("_", " ") if conventions.is_new(property) else None
        if object is None:
            return f"{name} (text)", self._text(property), row["object_text"]
        if conventions.skos or relation in ("synonym", RELATED):
            return f"{name} (concept)", f"AI {property}", object
        if relation == "is_a":
            return "is_a (concept)", link, f"({self._quoted(object, 'Class')})" if "#" in object else object
        # All relations share one column, since there may be thousands. The brackets keep a spreadsheet
        # from eating the first quote.
        word, kind = ("value", "NamedIndividual") if conventions.is_individual(object) else ("some", "Class")
        expression = f"{self._quoted(property, 'ObjectProperty', label)} {word} {self._quoted(object, kind)}"
        return "Restriction", link, f"({expression})"

    def _quoted(self, iri: str, kind: str, label: str | None = None) -> str:
        """ROBOT takes an unquoted # for a comment, and knows a quoted IRI only from a row of its own."""
        self._declare(iri, OWL + kind, label)
        return f"'{iri}'"

    def _declare(self, iri: str, kind: str | None, label: str | None = None) -> None:
        if kind and (iri, kind) not in self._declared:
            self._declared.add((iri, kind))
            named = self._cell("Property's label", f"A {RDFS}label", label) if label else {}
            self._rows.append({"ID": iri, "Type": kind, **named})

    def _text(self, property: str) -> str:
        return f"AL {property}@{self._lang}" if self._conventions.tagged else f"A {property}"

    def _cell(self, column: str, directive: str, value: str | None) -> dict[str, str | None]:
        self._directives[column] = directive
        if value is not None and (annotation := re.match(r">?A[LTI]? ([^@^]+)", directive)):
            undeclared = self._conventions.declaration(annotation[1])
            self._declare(annotation[1], undeclared and OWL + "AnnotationProperty")
        if len(self._directives) > _MOST_COLUMNS:
            raise InputError(
                "A ROBOT template for a SKOS vocabulary needs columns for each relation, and there are too "
                "many. Export to Turtle with --additions-only, and use `robot merge`."
            )
        return {column: value}
