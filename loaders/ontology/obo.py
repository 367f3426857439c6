"""OBO to RDF, with the IRIs and shapes of the OBO Foundry's own OWL releases.

The OBO libraries reject a whole file for one untidy date or cross-reference, or drop synonyms.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urljoin

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.loaders.ontology.repairs import Repairs, named_node
from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import OBO, PREFIXES

Node = NamedNode | BlankNode

_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_QUALIFIER = rf'([^\s=,{{}}"]++)\s*=\s*(?:{_QUOTED}|([^\s,{{}}"]++))'
_QUALIFIERS = rf"\{{\s*+(?:{_QUALIFIER}[\s,]*+)*\}}(?=\s*$|\s*!)"
_ENDING = re.compile(rf"\\.|{_QUOTED}|\[[^\[\]]*+\]|(?<!#)!|{_QUALIFIERS}")
# In free text, people leave the mark of "Yahoo! Mail" unescaped.
_TEXT_ENDING = re.compile(rf"\\.|{_QUOTED}|(?<=\s)!|{_QUALIFIERS}")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}

_STANZAS = {"Term": "owl:Class", "Typedef": "owl:ObjectProperty", "Instance": "owl:NamedIndividual"}
# Any other tag becomes the oboInOwl property of its own name.
_TEXT_TAGS = {
    "name": "rdfs:label",
    "comment": "rdfs:comment",
    "remark": "rdfs:comment",
    "namespace": "oboInOwl:hasOBONamespace",
    "alt_id": "oboInOwl:hasAlternativeId",
    "xref": "oboInOwl:hasDbXref",
    "format-version": "oboInOwl:hasOBOFormatVersion",
    "data-version": "owl:versionInfo",
}
_LINK_TAGS = {
    "is_a": "rdfs:subClassOf",
    "instance_of": "rdf:type",
    "equivalent_to": "owl:equivalentClass",
    "disjoint_from": "owl:disjointWith",
    "replaced_by": "IAO:0100001",
    "consider": "oboInOwl:consider",
    "subset": "oboInOwl:inSubset",
    "domain": "rdfs:domain",
    "range": "rdfs:range",
    "inverse_of": "owl:inverseOf",
}
_TYPEDEF_LINK_TAGS = _LINK_TAGS | {
    "is_a": "rdfs:subPropertyOf",
    "equivalent_to": "owl:equivalentProperty",
    "disjoint_from": "owl:propertyDisjointWith",
}
_TRAITS = ("transitive", "symmetric", "asymmetric", "reflexive", "functional", "inverse_functional")
_TRAIT_TAGS = {f"is_{trait}": f"owl:{trait.title().replace('_', '')}Property" for trait in _TRAITS}
_SCOPES = ("EXACT", "BROAD", "NARROW", "RELATED")
_CARDINALITIES = {
    "cardinality": "owl:qualifiedCardinality",
    "minCardinality": "owl:minQualifiedCardinality",
    "maxCardinality": "owl:maxQualifiedCardinality",
}
_LOGICAL_QUALIFIERS = {*_CARDINALITIES, "all_only", "all_some", "gci_relation", "gci_filler"}


@dataclass
class Stanza:
    kind: str  # empty for the header
    line: int
    clauses: list[tuple[int, str, str, dict[str, str]]] = field(default_factory=list)

    def values(self, wanted: str) -> list[str]:
        return [value for _, tag, value, _ in self.clauses if tag == wanted]


def obo_triples(text: str, base: str, repairs: Repairs) -> Iterator[Triple]:
    stanzas = _stanzas(text)
    header = next(stanzas)
    translator = OboTranslator(
        header, set(re.findall(r"^id:\s*([^\s!{]+)", text, re.MULTILINE)), base, repairs
    )
    # A relation's IRI is in its Typedef, which comes after the terms that use it.
    for typedef in re.finditer(r"^[ \t]*\[Typedef\].*(?:\n(?![ \t]*\[).*)*", text, re.MULTILINE):
        try:
            translator.declare(list(_stanzas(typedef[0]))[1])
        except ParseError:
            break  # met again below, where its line is known
    yield from translator.translate(header)
    for stanza in stanzas:
        if stanza.kind in _STANZAS:
            yield from translator.translate(stanza)
        else:
            repairs.note("skipped a stanza of an unknown kind", f"[{stanza.kind}] on line {stanza.line}")


def _stanzas(text: str) -> Iterator[Stanza]:
    stanza = Stanza("", 1)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        line = line.strip()
        if not line or line[0] in "!#":
            continue
        if line[0] == "[" and (opening := re.fullmatch(r"\[(\w+)\]\s*(?:!.*)?", line)):
            yield stanza
            stanza = Stanza(opening[1].title(), number)
            continue
        tag, colon, value = line.partition(":")
        if not colon or " " in tag.rstrip():
            raise ParseError(f"expected 'tag: value', not {line[:60]!r}", number)
        stanza.clauses.append((number, tag.rstrip(), *_without_ending(tag.rstrip(), value)))
    yield stanza


def _without_ending(tag: str, value: str) -> tuple[str, dict[str, str]]:
    """A clause's value without its comment, and its `{key="value"}` qualifiers."""
    if "!" in value or "{" in value:
        for found in (_TEXT_ENDING if tag in ("name", "comment", "remark") else _ENDING).finditer(value):
            if found[0][0] in "!{":
                pairs = re.findall(_QUALIFIER, found[0])
                return value[: found.start()].strip(), {key: quoted or bare for key, quoted, bare in pairs}
    return value.strip(), {}


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "\\" in text else text


class OboTranslator:
    def __init__(self, header: Stanza, defined: set[str], base: str, repairs: Repairs) -> None:
        self._defined, self._base, self._repairs = defined, base, repairs
        name = next(iter(header.values("ontology")), "")
        self._ontology = name if "://" in name else f"{OBO}{name}.owl" if name else base
        self._namespace = self._ontology.removesuffix(".owl") + "#"
        declared = (value.split() for value in header.values("idspace"))
        self._prefixes = {**PREFIXES, **{words[0]: words[1] for words in declared if len(words) > 1}}
        self._nodes: dict[str, NamedNode] = {}
        self._annotations: set[str] = set()
        self._triples: list[Triple] = []

    def declare(self, typedef: Stanza) -> None:
        for name in typedef.values("id"):
            xrefs = [xref.split()[0] for xref in typedef.values("xref") if re.match(r"\w+:\w", xref)]
            if ":" not in name and xrefs:
                self._nodes[name] = self._node(min(xrefs, key=lambda x: not x.startswith(("BFO:", "RO:"))))
            if "true" in typedef.values("is_metadata_tag"):
                self._annotations.add(name)

    def translate(self, stanza: Stanza) -> list[Triple]:
        self._triples = []
        line = stanza.line
        try:
            subject = self._subject(stanza)
            operands: dict[str, list[Node]] = {}
            for line, tag, value, qualifiers in stanza.clauses:  # noqa: B007
                if not value:
                    continue
                if tag in ("intersection_of", "union_of") and stanza.kind == "Term":
                    operands.setdefault(tag, []).append(self._class(value.split(), qualifiers))
                else:
                    self._clause(stanza, subject, tag, value, qualifiers)
            for tag, members in operands.items():
                self._add(subject, "owl:equivalentClass", self._combined(tag.replace("_o", "O"), members))
        except (ParseError, ValueError) as error:
            raise ParseError(str(error), line) from None
        return self._triples

    def _subject(self, stanza: Stanza) -> NamedNode:
        names = stanza.values("id") if stanza.kind else [self._ontology]
        if len(names) != 1 or not names[0]:
            raise ParseError(f"a [{stanza.kind}] stanza needs exactly one id")
        subject = self._node(names[0])
        kind = "owl:AnnotationProperty" if names[0] in self._annotations else _STANZAS.get(stanza.kind)
        self._add(subject, "rdf:type", self._node(kind or "owl:Ontology"))
        return subject

    def _clause(
        self, stanza: Stanza, subject: Node, tag: str, value: str, qualifiers: dict[str, str]
    ) -> None:
        notes = [(key, text) for key, text in qualifiers.items() if key not in _LOGICAL_QUALIFIERS]
        if "gci_relation" in qualifiers and "gci_filler" in qualifiers:
            # The clause holds only under a condition, so it is not about the term as a whole.
            condition = self._class([qualifiers["gci_relation"], qualifiers["gci_filler"]], {})
            subject = self._combined("intersectionOf", [subject, condition])
        links = _TYPEDEF_LINK_TAGS if stanza.kind == "Typedef" else _LINK_TAGS
        target: Node | Literal
        if tag in links:
            predicate, target = links[tag], self._node(value.split()[0])
        elif tag in ("relationship", "property_value"):
            predicate, target = self._relationship(stanza.kind, tag, value, qualifiers)
        elif tag == "def" or tag.endswith("synonym"):
            predicate, target, xrefs = self._quotation(tag, value)
            notes += [("oboInOwl:hasDbXref", xref) for xref in xrefs]
        elif tag == "import":
            address = urljoin(self._base, _unescaped(value))
            predicate, target = "owl:imports", named_node(address, self._repairs)
        elif tag == "is_obsolete":
            predicate, target = "owl:deprecated", Literal(value.lower() == "true")
        elif tag in _TRAIT_TAGS and value == "true":
            predicate, target = "rdf:type", self._node(_TRAIT_TAGS[tag])
        else:
            predicate, target = _TEXT_TAGS.get(tag, f"oboInOwl:{tag}"), Literal(_unescaped(value))
        self._add(subject, predicate, target)
        if tag == "alt_id" and stanza.kind == "Term" and value not in self._defined:
            merged = self._node(value)
            self._add(merged, "rdf:type", self._node("owl:Class"))
            self._add(merged, "owl:deprecated", Literal(True))
            self._add(merged, "IAO:0100001", subject)
        if notes:
            axiom = self._blank("owl:Axiom")
            self._add(axiom, "owl:annotatedSource", subject)
            self._add(axiom, "owl:annotatedProperty", self._node(predicate))
            self._add(axiom, "owl:annotatedTarget", target)
            for key, text in notes:
                self._add(axiom, key if ":" in key else f"oboInOwl:{key}", Literal(_unescaped(text)))

    def _relationship(
        self, kind: str, tag: str, value: str, qualifiers: dict[str, str]
    ) -> tuple[str, Node | Literal]:
        if literal := re.match(rf"(\S+)\s+{_QUOTED}\s*(\S*)", value):
            return literal[1], Literal(
                _unescaped(literal[2]), datatype=self._node(literal[3] or "xsd:string")
            )
        words = value.split()
        if len(words) < 2:
            raise ParseError(f"{tag} needs a relation and a target")
        if kind == "Term" and tag == "relationship" and words[0] not in self._annotations:
            return "rdfs:subClassOf", self._class(words, qualifiers)
        if kind != "Instance" and tag == "property_value":
            self._add(self._node(words[0]), "rdf:type", self._node("owl:AnnotationProperty"))
        return words[0], self._node(words[1])

    def _quotation(self, tag: str, value: str) -> tuple[str, Literal, list[str]]:
        """The property, text and cross-references of a definition or synonym."""
        found = re.match(rf"{_QUOTED}([^\[]*)(.*)", value)
        if not found:
            raise ParseError(f"the text of {tag} must stand between quotation marks")
        text = Literal(_unescaped(found[1]))
        xrefs = re.findall(r"(?:[^\s,\[\]\\]|\\.)+", re.sub(_QUOTED, "", found[3]))
        if tag == "def":
            return "IAO:0000115", text, xrefs
        stated = f"{found[2]} {tag.removesuffix('_synonym')}".upper().split()
        scope = next((word for word in stated if word in _SCOPES), None)
        if not scope:
            self._repairs.note("read a synonym with no scope as RELATED", text.value)
        return f"oboInOwl:has{(scope or 'related').title()}Synonym", text, xrefs

    def _class(self, words: list[str], qualifiers: dict[str, str]) -> Node:
        """A named class, or the restriction that a relation and its target stand for."""
        filler = self._node(words[min(1, len(words) - 1)])
        if len(words) == 1:
            return filler
        bounds = [key for key in _CARDINALITIES if key in qualifiers]
        only = qualifiers.get("all_only") == "true" and qualifiers.get("all_some") != "true"
        restriction = self._blank("owl:Restriction")
        self._add(restriction, "owl:onProperty", self._node(words[0]))
        if not bounds:
            self._add(restriction, "owl:allValuesFrom" if only else "owl:someValuesFrom", filler)
            return restriction
        count = Literal(qualifiers[bounds[0]], datatype=self._node("xsd:nonNegativeInteger"))
        self._add(restriction, _CARDINALITIES[bounds[0]], count)
        self._add(restriction, "owl:onClass", filler)
        if len(bounds) == 1:
            return restriction
        others = self._class(words, {key: qualifiers[key] for key in bounds[1:]})
        return self._combined("intersectionOf", [restriction, others])

    def _combined(self, operator: str, members: list[Node]) -> BlankNode:
        rest: Node = self._node("rdf:nil")
        for member in reversed(members):
            cell = BlankNode()
            self._add(cell, "rdf:first", member)
            self._add(cell, "rdf:rest", rest)
            rest = cell
        whole = self._blank("owl:Class")
        self._add(whole, f"owl:{operator}", rest)
        return whole

    def _blank(self, kind: str) -> BlankNode:
        node = BlankNode()
        self._add(node, "rdf:type", self._node(kind))
        return node

    def _add(self, subject: Node, predicate: str, value: Node | Literal) -> None:
        self._triples.append(Triple(subject, self._node(predicate), value))

    def _node(self, name: str) -> NamedNode:
        if name not in self._nodes:
            prefix, colon, local = _unescaped(name).partition(":")
            if not colon:
                iri = self._namespace + prefix
            elif local.startswith("//") or prefix == "urn":
                iri = f"{prefix}:{local}"
            else:
                iri = self._prefixes.get(prefix, f"{OBO}{prefix}_") + local
            self._nodes[name] = named_node(iri, self._repairs)
        return self._nodes[name]
