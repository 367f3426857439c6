"""OBO Graphs JSON to RDF, by way of the OBO stanzas that say the same."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Triple

from kg.loaders.ontology.obo import OboTranslator
from kg.loaders.ontology.obo_stanzas import Stanza
from kg.loaders.ontology.repairs import Repairs
from kg.loaders.ontology.syntax_checks import check_nesting
from kg.loaders.ontology.syntaxes import ParseError

_KINDS = {"CLASS": "Term", "PROPERTY": "Typedef", "INDIVIDUAL": "Instance"}
_TAGS = {"is_a": "is_a", "subPropertyOf": "is_a", "inverseOf": "inverse_of", "type": "instance_of"}


def obo_graph_triples(text: str, base: str, repairs: Repairs) -> Iterator[Triple]:
    check_nesting(text)
    try:
        document = json.loads(text)
    except ValueError as error:
        raise ParseError(getattr(error, "msg", str(error)), getattr(error, "lineno", None)) from None
    try:
        graphs = [_stanzas(graph) for graph in document["graphs"]]
    except KeyError as error:
        raise ParseError(f"a node, edge or axiom has no {error}") from None
    except (TypeError, AttributeError):
        raise ParseError("a node, edge or axiom has a value of the wrong type") from None
    for stanzas in graphs:
        defined = {name for stanza in stanzas for name in stanza.values("id")}
        translator = OboTranslator(stanzas[0], defined, base, repairs)
        for stanza in stanzas:
            if stanza.kind == "Typedef":
                translator.declare(stanza)
        for stanza in stanzas:
            yield from translator.translate(stanza)


def _stanzas(graph: Any) -> list[Stanza]:
    """The header, and then a stanza for each node, declared or not."""
    header, stanzas = Stanza("", 0), dict[str, Stanza]()

    def add(node: str, tag: str, *words: str, kind: str = "Term") -> None:
        if node not in stanzas:
            stanzas[node] = Stanza(kind, 0, [(0, "id", _escaped(node), {})])
        if words:
            stanzas[node].clauses.append((0, tag, " ".join(words), {}))

    if graph.get("id"):
        header.clauses.append((0, "ontology", _escaped(graph["id"]), {}))
    for node in graph.get("nodes") or ():
        name, meta = node["id"], node.get("meta") or {}
        add(name, "name", _escaped(node.get("lbl") or ""), kind=_KINDS.get(node.get("type"), "Term"))
        if node.get("propertyType") == "ANNOTATION":
            add(name, "is_metadata_tag", "true")
        for tag, value in _clauses(meta):
            add(name, tag, value)
    for edge in graph.get("edges") or ():
        known, kind = _TAGS.get(edge["pred"]), "Instance" if edge["pred"] == "type" else "Term"
        if edge["pred"] in ("subPropertyOf", "inverseOf"):
            kind = "Typedef"
        add(edge["sub"], known or "relationship", *[edge["pred"]] * (not known), edge["obj"], kind=kind)
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        for genus in axiom.get("genusIds") or ():
            add(axiom["definedClassId"], "intersection_of", genus)
        for each in filter(None, axiom.get("restrictions") or ()):
            add(axiom["definedClassId"], "intersection_of", each["propertyId"], each["fillerId"])
    for group in graph.get("equivalentNodesSets") or ():
        for other in group["nodeIds"][1:]:
            add(group["nodeIds"][0], "equivalent_to", other)
    return [header, *stanzas.values()]


def _clauses(meta: Any) -> Iterator[tuple[str, str]]:
    def quoted(entry: Any, scope: str = "") -> str:
        return f'"{_escaped(entry["val"])}" {scope} [{", ".join(map(_escaped, entry.get("xrefs") or ()))}]'

    if (meta.get("definition") or {}).get("val"):
        yield "def", quoted(meta["definition"])
    for synonym in meta.get("synonyms") or ():
        yield "synonym", quoted(synonym, re.sub(r"^.*has|Synonym$", "", synonym.get("pred", "")))
    if meta.get("deprecated"):
        yield "is_obsolete", "true"
    yield from (("comment", _escaped(text)) for text in meta.get("comments") or ())
    yield from (("xref", _escaped(xref["val"])) for xref in meta.get("xrefs") or ())
    yield from (("subset", _escaped(subset)) for subset in meta.get("subsets") or ())
    for value in meta.get("basicPropertyValues") or ():
        yield "property_value", f'{value["pred"]} "{_escaped(value["val"])}"'


def _escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n")
