"""The statements of an enriched ontology, and of a SKOS thesaurus."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.export.additions import Enrichment
from kg.export.conventions import SKOS_LINKS, Conventions
from kg.export.namespaces import DCTERMS, KG, OWL, RDF, RDFS, SKOS, XSD
from kg.model import EXACT, RELATED

Node = str | NamedNode | BlankNode  # a string is an IRI
Note = str | float | None

_TYPE = RDF + "type"
_THESAURUS = Conventions(
    skos=True,
    label=SKOS + "prefLabel",
    used={*SKOS_LINKS, SKOS + "prefLabel", SKOS + "altLabel", SKOS + "definition", DCTERMS + "source"},
)
_ADDITIONS = "urn:kg:additions"
_DECLARATIONS = {OWL + kind for kind in ("Class", "NamedIndividual", "ObjectProperty", "AnnotationProperty")}


def enriched(original: list[Triple], enrichment: Enrichment, conventions: Conventions) -> list[Triple]:
    """The original statements, then each addition with its grounds as axiom annotations."""
    writer = _Writer(conventions, enrichment.lang, original)
    if not original:
        writer.add(enrichment.namespace.rstrip("#/"), _TYPE, OWL + "Ontology")
    writer.extend(enrichment, annotated=True)
    return list(writer.statements)


def additions_alone(enrichment: Enrichment, conventions: Conventions) -> list[Triple]:
    """An ontology to merge with the original. It declares what it mentions, so that it also opens alone."""
    writer = _Writer(conventions, enrichment.lang, [])
    writer.add(_ADDITIONS, _TYPE, OWL + "Ontology")
    writer.extend(enrichment, annotated=True)
    mentioned = {term.value: None for each in writer.statements for term in each if type(term) is NamedNode}
    for iri in mentioned:
        kinds = set(conventions.types.get(iri, ()))
        if iri in conventions.classes and not conventions.skos:
            kinds.add(OWL + "Class")
        if OWL + "Class" in kinds:
            kinds.discard(OWL + "NamedIndividual")
        for kind in sorted(kinds & _DECLARATIONS):
            writer.add(iri, _TYPE, kind)
    return list(writer.statements)


def thesaurus(enrichment: Enrichment) -> list[Triple]:
    """The live concepts with their labels, definitions and hierarchy, and the additions, as one scheme."""
    scheme = enrichment.namespace + "kg-thesaurus"
    live = enrichment.concepts.filter(~pl.col("deprecated").fill_null(False))
    uris = pl.concat([live["uri"], enrichment.new_concepts["uri"]]).sort()
    writer = _Writer(_THESAURUS, enrichment.lang, [])
    writer.add(scheme, _TYPE, SKOS + "ConceptScheme")
    for uri in uris:
        writer.add(uri, _TYPE, SKOS + "Concept")
        writer.add(uri, SKOS + "inScheme", scheme)
    predicate = (
        pl.when(pl.col("kind") != "alternative")
        .then(pl.lit(SKOS + "prefLabel"))
        .when(EXACT)
        .then(pl.lit(SKOS + "altLabel"))
        .otherwise(pl.lit(SKOS + "hiddenLabel"))
    )
    for uri, kind, text, lang in enrichment.labels.select("uri", predicate, "text", "lang").iter_rows():
        writer.add(uri, kind, Literal(text, language=lang))
    for uri, definition in live.select("uri", "definition").drop_nulls().iter_rows():
        writer.add(uri, SKOS + "definition", writer.text(definition))
    hierarchy = enrichment.subclasses.filter(pl.all_horizontal(pl.all().is_in(uris.implode())))
    for child, parent in hierarchy.sort("child", "parent").iter_rows():
        writer.add(child, SKOS + "broader", parent)
    writer.extend(enrichment, annotated=False)
    below = set(hierarchy["child"]) | set(enrichment.additions.filter(relation="is_a")["subject_uri"])
    for uri in uris:
        if uri not in below:
            writer.add(scheme, SKOS + "hasTopConcept", uri)
    for child, link, parent in list(writer.statements):
        if link == NamedNode(SKOS + "broader"):
            writer.add(parent, SKOS + "narrower", child)
    return list(writer.statements)


class _Writer:
    def __init__(self, conventions: Conventions, lang: str, original: list[Triple]) -> None:
        self.statements = dict.fromkeys(original)
        self._conventions, self._lang = conventions, lang
        self._blanks = (BlankNode(f"kg{number}") for number in count())

    def add(self, subject: Node, predicate: str, object: Node | Literal) -> None:
        self.statements[_triple(subject, predicate, object)] = None

    def text(self, text: str) -> Literal:
        return Literal(text, language=self._lang) if self._conventions.tagged else Literal(text)

    def extend(self, enrichment: Enrichment, annotated: bool) -> None:
        conventions = self._conventions
        for row in enrichment.described_concepts.iter_rows(named=True):
            uri = row["uri"]
            self.add(uri, _TYPE, conventions.concept_type)
            self.add(uri, self._declared(conventions.label), self.text(row["text"]))
            if row["definition"]:
                definition = (uri, self._declared(conventions.definition), self.text(row["definition"]))
                self.add(*definition)
                if annotated:
                    self._annotate(definition, {conventions.source: row["source"]})
                else:
                    self._note(uri, {conventions.source: row["source"]})
            self._note(uri, {KG + "evidence": row["evidence"], conventions.source: row["evidence_source"]})
        for row in enrichment.additions.iter_rows(named=True):
            axiom = self._axiom(row)
            if _triple(*axiom) in self.statements:
                continue
            self.add(*axiom)
            if row["subject_new"] and (scheme := conventions.schemes.get(row["object_uri"])):
                self.add(row["subject_uri"], SKOS + "inScheme", scheme)
            if annotated:
                notes = {KG + name: row[name] for name in ("status", "measure", "score", "evidence")}
                self._annotate(axiom, notes | {conventions.source: row["source"]})

    def _axiom(self, row: dict[str, Any]) -> tuple[str, str, Node | Literal]:
        conventions = self._conventions
        subject, relation, object = row["subject_uri"], row["relation"], row["object_uri"]
        predicate = conventions.predicate(relation, object is not None)
        if relation in ("synonym", RELATED):
            return subject, self._declared(predicate), object or self.text(row["object_text"])
        if relation != "is_a":
            self._declared(predicate, "ObjectProperty", relation.replace("_", " "))
        individuals = [conventions.is_individual(end) for end in (subject, object)]
        if conventions.skos or (all(individuals) and relation != "is_a"):
            return subject, predicate, object
        link = _TYPE if individuals[0] else RDFS + "subClassOf"
        if relation == "is_a":
            return subject, link, object
        restriction = next(self._blanks)
        self.add(restriction, _TYPE, OWL + "Restriction")
        self.add(restriction, OWL + "onProperty", predicate)
        self.add(restriction, OWL + ("hasValue" if individuals[1] else "someValuesFrom"), object)
        return subject, link, restriction

    def _annotate(self, axiom: tuple[str, str, Node | Literal], notes: Mapping[str, Note]) -> None:
        node = next(self._blanks)
        self.add(node, _TYPE, OWL + "Axiom")
        for part, term in zip(("Source", "Property", "Target"), axiom, strict=True):
            self.add(node, f"{OWL}annotated{part}", term)
        self._note(node, notes)

    def _note(self, subject: Node, notes: Mapping[str, Note]) -> None:
        for property, value in notes.items():
            if isinstance(value, str):
                self.add(subject, self._declared(property), Literal(value))
            elif value is not None:
                number = Literal(f"{value:.6g}", datatype=NamedNode(XSD + "double"))
                self.add(subject, self._declared(property), number)

    def _declared(self, iri: str, kind: str = "AnnotationProperty", label: str | None = None) -> str:
        if declaration := self._conventions.declaration(iri, kind):
            self.add(iri, _TYPE, declaration)
            if label and self._conventions.is_new(iri):
                self.add(iri, RDFS + "label", Literal(label))
        return iri


def _triple(subject: Node, predicate: str, object: Node | Literal) -> Triple:
    return Triple(
        NamedNode(subject) if isinstance(subject, str) else subject,
        NamedNode(predicate),
        NamedNode(object) if isinstance(object, str) else object,
    )
