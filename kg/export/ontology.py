"""The statements of an enriched ontology, and of a SKOS thesaurus."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.export.additions import Enrichment
from kg.export.conventions import Conventions, conventions_of
from kg.export.namespaces import KG, OWL, RDF, RDFS, SKOS, XSD
from kg.model import EXACT, RELATED

Node = str | NamedNode | BlankNode  # a string is an IRI

_TYPE = RDF + "type"


def merged(originals: Iterable[Iterable[Triple]]) -> list[Triple]:
    """All statements of several files, each once. Blank nodes of different files stay apart."""
    numbers = count()
    statements: dict[Triple, None] = {}
    for original in originals:
        blanks: dict[BlankNode, BlankNode] = {}
        for statement in original:
            if type(statement.subject) is NamedNode and type(statement.object) in (NamedNode, Literal):
                statements[statement] = None
                continue
            for terms in _without_triple_terms(statement):
                for term in terms:
                    if isinstance(term, BlankNode) and term not in blanks:
                        blanks[term] = BlankNode(f"b{next(numbers)}")
                subject, predicate, object = terms
                statements[Triple(blanks.get(subject, subject), predicate, blanks.get(object, object))] = None
    return list(statements)


def _without_triple_terms(statement: Triple) -> Iterator[tuple[Any, ...]]:
    """The OWL API and rdflib read no RDF 1.2, so a quoted triple is spelled out as RDF 1.1 does it."""
    subject, predicate, object = statement
    if not isinstance(object, Triple):
        yield subject, predicate, object
        return
    node: Any = subject
    if predicate != NamedNode(RDF + "reifies"):
        node = BlankNode()
        yield subject, predicate, node
    yield node, NamedNode(_TYPE), NamedNode(RDF + "Statement")
    for part, term in zip(("subject", "predicate", "object"), object, strict=True):
        yield from _without_triple_terms(Triple(node, NamedNode(RDF + part), term))


def enriched(original: list[Triple], enrichment: Enrichment) -> list[Triple]:
    """The original statements, then each addition with its score as an axiom annotation."""
    conventions = conventions_of(original)
    writer = _Writer(conventions, enrichment.lang, original)
    if not original:
        writer.add(enrichment.namespace.rstrip("#/"), _TYPE, OWL + "Ontology")
    writer.extend(enrichment, annotated=True)
    return list(writer.statements)


def thesaurus(enrichment: Enrichment) -> list[Triple]:
    """The live concepts with their labels, definitions and hierarchy, and the additions, as one scheme."""
    scheme = enrichment.namespace + "kg-thesaurus"
    live = enrichment.concepts.filter(~pl.col("deprecated").fill_null(False))
    uris = pl.concat([live["uri"], enrichment.new_concepts["uri"]]).sort()
    writer = _Writer(Conventions(skos=True, label=SKOS + "prefLabel"), enrichment.lang, [])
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
        for uri, text in enrichment.new_concepts.iter_rows():
            self.add(uri, _TYPE, conventions.concept_type)
            self.add(uri, self._declared(conventions.label), self.text(text))
        for row in enrichment.additions.iter_rows(named=True):
            axiom = self._axiom(row)
            if _triple(*axiom) in self.statements:
                continue
            self.add(*axiom)
            if row["subject_new"] and (scheme := conventions.schemes.get(row["object_uri"])):
                self.add(row["subject_uri"], SKOS + "inScheme", scheme)
            if annotated:
                self._annotate(axiom, row)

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

    def _annotate(self, axiom: tuple[str, str, Node | Literal], row: dict[str, Any]) -> None:
        node = next(self._blanks)
        self.add(node, _TYPE, OWL + "Axiom")
        for part, term in zip(("Source", "Property", "Target"), axiom, strict=True):
            self.add(node, f"{OWL}annotated{part}", term)
        self.add(node, self._declared(KG + "status"), Literal(row["status"]))
        if row["score"] is not None:
            self.add(node, self._declared(KG + "measure"), Literal(row["measure"]))
            score = Literal(f"{row['score']:.6g}", datatype=NamedNode(XSD + "double"))
            self.add(node, self._declared(KG + "score"), score)

    def _declared(self, iri: str, kind: str = "AnnotationProperty", label: str | None = None) -> str:
        """OWL must be told what kind each property is."""
        known = iri in self._conventions.types or iri.startswith(RDFS)
        if not known and not (self._conventions.skos and iri.startswith(SKOS)):
            self.add(iri, _TYPE, OWL + kind)
            if label:
                self.add(iri, RDFS + "label", Literal(label))
        return iri


def _triple(subject: Node, predicate: str, object: Node | Literal) -> Triple:
    return Triple(
        NamedNode(subject) if isinstance(subject, str) else subject,
        NamedNode(predicate),
        NamedNode(object) if isinstance(object, str) else object,
    )
