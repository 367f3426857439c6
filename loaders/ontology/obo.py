"""OBO to RDF, with the IRIs and shapes of the OBO Foundry's own OWL releases.

The OBO libraries reject a whole file for one untidy date or cross-reference, or drop synonyms.
"""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.loaders.ontology.obo_stanzas import QUOTED, Stanza, stanzas_of, unescaped
from kg.loaders.ontology.repairs import Repairs, named_node
from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import OBO, PREFIXES

Node = NamedNode | BlankNode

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
_CHAIN_TAGS = ("transitive_over", "holds_over_chain", "equivalent_to_chain")
_DEFINING_TAGS = {
    "subsetdef": ("oboInOwl:SubsetProperty", "rdfs:comment"),
    "synonymtypedef": ("oboInOwl:SynonymTypeProperty", "rdfs:label"),
}
_SCOPES = ("EXACT", "BROAD", "NARROW", "RELATED")
_CARDINALITIES = {
    "cardinality": "owl:qualifiedCardinality",
    "minCardinality": "owl:minQualifiedCardinality",
    "maxCardinality": "owl:maxQualifiedCardinality",
}
_LOGICAL_QUALIFIERS = {*_CARDINALITIES, "all_only", "all_some", "gci_relation", "gci_filler"}


def obo_triples(text: str, base: str, repairs: Repairs) -> Iterator[Triple]:
    stanzas = stanzas_of(text)
    header = next(stanzas)
    translator = _translator(text, header, base, repairs)
    yield from translator.translate(header)
    for stanza in stanzas:
        if stanza.kind in _STANZAS:
            yield from translator.translate(stanza)
        else:
            repairs.note("skipped a stanza of an unknown kind", f"[{stanza.kind}] on line {stanza.line}")


def obo_outline(text: str, base: str) -> tuple[list[tuple[str, int, str, str, str]], dict[str, str]]:
    """Where things stand in a file, and the id by which it knows each IRI.

    Each clause of a stanza comes as the stanza's IRI, the line, the stanza's kind, the tag and the value.
    """
    found = list(stanzas_of(text))
    translator = _translator(text, found[0], base, Repairs())
    clauses, ids = [], {}
    for stanza in found[1:]:
        iri = translator.iri(name := next(iter(stanza.values("id")), ""))
        ids[iri] = name
        clauses += [(iri, line, stanza.kind, tag, value) for line, tag, value, _ in stanza.clauses]
    links = (value.split()[:2] for *_, tag, value in clauses if tag in ("is_a", "relationship"))
    return clauses, {translator.iri(name): name for names in links for name in names if '"' not in name} | ids


def _qualifier_property(key: str) -> str:
    return key if ":" in key else _TEXT_TAGS.get(key, f"oboInOwl:{key}")


def _translator(text: str, header: Stanza, base: str, repairs: Repairs) -> "OboTranslator":
    translator = OboTranslator(
        header, set(re.findall(r"^id:\s*([^\s!{]+)", text, re.MULTILINE)), base, repairs
    )
    # A relation's IRI is in its Typedef, which comes after the terms that use it.
    for typedef in re.finditer(r"^[ \t]*\[Typedef\].*(?:\n(?![ \t]*\[).*)*", text, re.MULTILINE):
        try:
            translator.declare(list(stanzas_of(typedef[0]))[1])
        except ParseError:
            break  # met again below, where its line is known
    return translator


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

    def iri(self, name: str) -> str:
        return self._node(name).value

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
                elif tag in _DEFINING_TAGS and not stanza.kind:
                    self._define(tag, value)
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
        notes: list[tuple[str, Node | Literal]] = [
            (_qualifier_property(key), Literal(unescaped(text)))
            for key, text in qualifiers.items()
            if key not in _LOGICAL_QUALIFIERS
        ]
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
            predicate, target, cited = self._quotation(tag, value)
            notes += cited
        elif tag in _CHAIN_TAGS and stanza.kind == "Typedef":
            steps: list[Node] = [self._node(name) for name in value.split()]
            predicate = "owl:propertyChainAxiom"
            target = self._list([subject, *steps] if tag == "transitive_over" else steps)
        elif tag == "xref" and (described := re.fullmatch(rf"(.*?\S)\s+{QUOTED}", value)):
            predicate, target = _TEXT_TAGS[tag], Literal(unescaped(described[1]))
            notes.append(("rdfs:label", Literal(unescaped(described[2]))))
        elif tag == "import":
            address = urljoin(self._base, unescaped(value))
            predicate, target = "owl:imports", named_node(address, self._repairs)
        elif tag == "is_obsolete":
            predicate, target = "owl:deprecated", Literal(value.lower() == "true")
        elif tag in _TRAIT_TAGS and value == "true":
            predicate, target = "rdf:type", self._node(_TRAIT_TAGS[tag])
        else:
            predicate, target = _TEXT_TAGS.get(tag, f"oboInOwl:{tag}"), Literal(unescaped(value))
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
            for property, note in notes:
                self._add(axiom, property, note)

    def _define(self, tag: str, value: str) -> None:
        """A subset or a type of synonym is an annotation property."""
        defined = self._node(value.split()[0])
        parent, described = _DEFINING_TAGS[tag]
        self._add(defined, "rdf:type", self._node("owl:AnnotationProperty"))
        self._add(defined, "rdfs:subPropertyOf", self._node(parent))
        if found := re.search(rf"{QUOTED}\s*(\w*)", value):
            self._add(defined, described, Literal(unescaped(found[1])))
            if found[2] in _SCOPES:
                self._add(defined, "oboInOwl:hasScope", self._node(f"oboInOwl:has{found[2].title()}Synonym"))

    def _relationship(
        self, kind: str, tag: str, value: str, qualifiers: dict[str, str]
    ) -> tuple[str, Node | Literal]:
        if literal := re.match(rf"(\S+)\s+{QUOTED}\s*(\S*)", value):
            return literal[1], Literal(unescaped(literal[2]), datatype=self._node(literal[3] or "xsd:string"))
        words = value.split()
        if len(words) < 2:
            raise ParseError(f"{tag} needs a relation and a target")
        if kind == "Term" and tag == "relationship" and words[0] not in self._annotations:
            return "rdfs:subClassOf", self._class(words, qualifiers)
        if kind != "Instance" and tag == "property_value":
            self._add(self._node(words[0]), "rdf:type", self._node("owl:AnnotationProperty"))
        return words[0], self._node(words[1])

    def _quotation(self, tag: str, value: str) -> tuple[str, Literal, list[tuple[str, Node | Literal]]]:
        """The property, the text, and the cross-references and type of a definition or synonym."""
        found = re.match(rf"{QUOTED}([^\[]*)(.*)", value)
        if not found:
            raise ParseError(f"the text of {tag} must stand between quotation marks")
        text = Literal(unescaped(found[1]))
        xrefs = re.findall(r"(?:[^\s,\[\]\\]|\\.)+", re.sub(QUOTED, "", found[3]))
        notes: list[tuple[str, Node | Literal]] = [(_TEXT_TAGS["xref"], Literal(unescaped(x))) for x in xrefs]
        if tag == "def":
            return "IAO:0000115", text, notes
        types = [word for word in found[2].split() if word.upper() not in _SCOPES]
        notes += [("oboInOwl:hasSynonymType", self._node(name)) for name in types[:1]]
        stated = f"{found[2]} {tag.removesuffix('_synonym')}".upper().split()
        scope = next((word for word in stated if word in _SCOPES), None)
        if not scope:
            self._repairs.note("read a synonym with no scope as RELATED", text.value)
        return f"oboInOwl:has{(scope or 'related').title()}Synonym", text, notes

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

    def _list(self, members: list[Node]) -> Node:
        rest: Node = self._node("rdf:nil")
        for member in reversed(members):
            cell = BlankNode()
            self._add(cell, "rdf:first", member)
            self._add(cell, "rdf:rest", rest)
            rest = cell
        return rest

    def _combined(self, operator: str, members: list[Node]) -> BlankNode:
        whole = self._blank("owl:Class")
        self._add(whole, f"owl:{operator}", self._list(members))
        return whole

    def _blank(self, kind: str) -> BlankNode:
        node = BlankNode()
        self._add(node, "rdf:type", self._node(kind))
        return node

    def _add(self, subject: Node, predicate: str, value: Node | Literal) -> None:
        self._triples.append(Triple(subject, self._node(predicate), value))

    def _node(self, name: str) -> NamedNode:
        if name not in self._nodes:
            prefix, colon, local = unescaped(name).partition(":")
            if not colon:
                iri = self._namespace + prefix
            elif local.startswith("//") or prefix == "urn":
                iri = f"{prefix}:{local}"
            else:
                iri = self._prefixes.get(prefix, f"{OBO}{prefix}_") + local
            self._nodes[name] = named_node(iri, self._repairs)
        return self._nodes[name]
