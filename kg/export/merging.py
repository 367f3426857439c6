"""Several ontology files as the statements of one ontology."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import inf
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.export.namespaces import DCTERMS, DUBLIN_CORE, OWL, RDF, RDFS, XSD

_TYPE, _ONTOLOGY, _IMPORTS = NamedNode(RDF + "type"), NamedNode(OWL + "Ontology"), NamedNode(OWL + "imports")
_VERSION, _SOURCE = NamedNode(OWL + "versionIRI"), NamedNode(OWL + "annotatedSource")
_CITES = NamedNode(DCTERMS + "source")
# The kind of thing that the object of each property is. OBO files leave that unsaid.
_OBJECT_KINDS = {
    **dict.fromkeys([RDFS + name for name in ("subClassOf", "domain", "range")], "Class"),
    **dict.fromkeys([OWL + name for name in ("equivalentClass", "disjointWith", "onClass")], "Class"),
    **dict.fromkeys([OWL + "someValuesFrom", OWL + "allValuesFrom", RDF + "type"], "Class"),
    **dict.fromkeys([OWL + name for name in ("onProperty", "inverseOf")], "ObjectProperty"),
    **dict.fromkeys([OWL + "equivalentProperty", OWL + "propertyDisjointWith"], "ObjectProperty"),
}


@dataclass(frozen=True)
class Original:
    """A loaded file."""

    source: str
    format: str
    base: str
    content: bytes
    statements: list[Triple]

    @cached_property
    def headers(self) -> list[Any]:
        return [each.subject for each in self.statements if each.object == _ONTOLOGY]

    def objects(self, predicate: NamedNode) -> list[str]:
        found = (each.object for each in self.statements if each.predicate == predicate)
        return [each.value for each in found if isinstance(each, NamedNode)]


class Merger:
    def __init__(self, originals: Sequence[Original], key: Callable[[str], str]) -> None:
        """`key` gives the same text for all the usual spellings of an ontology's address."""
        self.originals, self._key = originals, key

    @cached_property
    def _inlined(self) -> dict[str, Original]:
        """The loaded file that each import means: by its ontology's address, or else by its own name."""
        if len(self.originals) < 2:
            return {}
        by_name = {self._name(each.base): each for each in self.originals}
        by_address = {
            self._key(address): each
            for each in self.originals
            for address in [each.base, *(node.value for node in each.headers), *each.objects(_VERSION)]
        }
        found = {
            address: by_address.get(self._key(address)) or by_name.get(self._name(address))
            for each in self.originals
            for address in each.objects(_IMPORTS)
        }
        return {address: original for address, original in found.items() if original}

    def _name(self, address: str) -> str:
        return self._key(address).rpartition("/")[2]

    @cached_property
    def roots(self) -> list[Original]:
        """The files that no other imports, largest first. In a ring of imports, the shortest IRI wins."""
        imported = {each.source for each in self._inlined.values()}
        roots = [each for each in self.originals if each.source not in imported]
        if not roots and self.originals:
            return [
                min(
                    self.originals, key=lambda each: len(str(each.headers)) if each.objects(_IMPORTS) else inf
                )
            ]
        return sorted(roots, key=lambda each: -len(each.statements))

    @cached_property
    def statements(self) -> list[Triple]:
        """Every statement once, under one header. Blank nodes of different files stay apart."""
        parts = [each.statements for each in self.originals]
        if len(parts) > 1 and (headed := [each for each in [*self.roots, *self.originals] if each.headers]):
            parts = self._under(headed[0])
        statements = _united(parts)
        if any(each.format in ("obo", "obographs") for each in self.originals):
            statements += _declarations(statements)
        return statements

    def _under(self, main: Original) -> list[list[Triple]]:
        """The header of `main` names the other ontologies as sources, and imports only the absent ones."""
        header, others = main.headers[0], [each for each in self.originals if each is not main]
        absent = [a for each in self.originals for a in each.objects(_IMPORTS) if a not in self._inlined]
        named = [
            node for each in others for node in each.headers if type(node) is NamedNode and node != header
        ]
        first = [each for each in main.statements if each.predicate != _IMPORTS]
        first += [Triple(header, _IMPORTS, NamedNode(address)) for address in absent]
        first += [Triple(header, _CITES, node) for node in named]
        if named and not any(each.subject == _CITES for part in self.originals for each in part.statements):
            first.append(Triple(_CITES, _TYPE, NamedNode(OWL + "AnnotationProperty")))
        return [first, *map(_without_header, others)]


def _without_header(original: Original) -> list[Triple]:
    """A file has room for one ontology's header. Of another, its title, credits and licence stay."""
    headers, statements = set(original.headers), original.statements
    typed = {
        s.subject
        for s in statements
        if s.subject in headers and s.predicate == _TYPE and s.object != _ONTOLOGY
    }

    def stays(statement: Triple) -> bool:
        if statement.subject in typed:  # a concept scheme too, perhaps
            return statement.object != _ONTOLOGY and not statement.predicate.value.startswith(OWL)
        return type(statement.subject) is NamedNode and statement.predicate.value.startswith(DUBLIN_CORE)

    gone = {each for each in statements if each.subject in headers and not stays(each)}
    while gone:
        statements = [each for each in statements if each not in gone]
        loose: set[object] = {each.object for each in gone if type(each.object) is BlankNode}
        loose -= {each.object for each in statements} if loose else set()
        loose |= {each.subject for each in statements if each.predicate == _SOURCE and each.object in headers}
        gone = {each for each in statements if each.subject in loose} if loose else set()
    return statements


def _united(originals: Iterable[Iterable[Triple]]) -> list[Triple]:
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
    yield node, _TYPE, NamedNode(RDF + "Statement")
    for part, term in zip(("subject", "predicate", "object"), object, strict=True):
        yield from _without_triple_terms(Triple(node, NamedNode(RDF + part), term))


def _declarations(statements: Sequence[Triple]) -> list[Triple]:
    """OWL must be told the kind of each class and property, even of one that is only mentioned."""
    declared: dict[str, set[str]] = {}
    used: dict[str, str] = {}
    predicates: dict[str, None] = {}
    in_lists: dict[Any, tuple[Any, ...]] = {}
    for subject, predicate, object in statements:
        predicates[name := predicate.value] = None
        if name in (RDF + "first", RDF + "rest"):
            in_lists[subject] = (*in_lists.get(subject, ()), object)
        elif type(object) is NamedNode:
            if name == RDF + "type" and object.value.startswith(OWL):
                declared.setdefault(subject.value, set()).add(object.value.removeprefix(OWL))
            elif name in _OBJECT_KINDS:
                used.setdefault(object.value, _OBJECT_KINDS[name])
    for subject, predicate, object in statements:
        if predicate.value == RDFS + "subPropertyOf":
            annotation = "AnnotationProperty" in declared.get(subject.value, ())
            used.setdefault(object.value, "AnnotationProperty" if annotation else "ObjectProperty")
        elif object in in_lists and subject not in in_lists:
            kind = "ObjectProperty" if predicate.value == OWL + "propertyChainAxiom" else "Class"
            waiting = [object]
            for node in waiting:
                waiting += in_lists.get(node, ())
                if type(node) is NamedNode:
                    used.setdefault(node.value, kind)
    for name in predicates:
        used.setdefault(name, "AnnotationProperty")
    return [
        Triple(NamedNode(iri), _TYPE, NamedNode(OWL + kind))
        for iri, kind in used.items()
        if not iri.startswith((RDF, RDFS, OWL, XSD))
        # What an individual and a class share is a name, and what two properties share would be a fault.
        and not declared.get(iri, set()) - {"NamedIndividual"}
    ]
