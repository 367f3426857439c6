"""Statements as Turtle or RDF/XML, in the plain forms that every parser reads."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from xml.sax.saxutils import escape, quoteattr

from pyoxigraph import BlankNode, Literal, RdfFormat, Triple, serialize

from kg.errors import InputError
from kg.export.namespaces import PREFIXES, XSD

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARK = b"-as-written-7c1e"
_NAME_START = r"A-Za-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0388-\u1fff\u3041-\ud7ff"


def marked(content: bytes, format: str) -> bytes:
    """Disguise `xsd:string` in an original, until `turtle` or `rdf_xml` writes it again.

    pyoxigraph drops that datatype, as RDF 1.1 allows, but rdflib then sees another statement.
    """
    if format in ("rdfxml", "turtle", "ntriples", "nquads"):
        return re.sub(rb"(XMLSchema#|xsd[:;])string\b", rb"\g<0>" + _MARK, content)
    return content


def turtle(statements: Iterable[Triple], prefixes: Mapping[str, str]) -> bytes:
    grouped = chain.from_iterable(_by_subject(statements))
    content = serialize(grouped, format=RdfFormat.TURTLE, prefixes={**prefixes, **PREFIXES}) or b""
    return content.replace(_MARK, b"")


def rdf_xml(statements: Iterable[Triple], prefixes: Mapping[str, str]) -> bytes:
    """pyoxigraph's own writer loses carriage returns, and makes ill-formed XML of a class named `123`."""
    known = {namespace: prefix for prefix, namespace in {**prefixes, **PREFIXES}.items()}
    used = {"rdf": PREFIXES["rdf"]}
    elements: dict[str, str] = {}

    def element(iri: str) -> str:
        if iri not in elements:
            local = re.search(f"[{_NAME_START}][{_NAME_START}0-9.-]*$", iri)
            if local is None:
                raise InputError(f"RDF/XML cannot name the property <{iri}>. Export to a .ttl file instead.")
            namespace = iri[: local.start()]
            prefix = known.setdefault(namespace, f"ns.{len(known)}")
            used[prefix] = namespace
            elements[iri] = f"{prefix}:{local[0]}"
        return elements[iri]

    lines = []
    for group in _by_subject(statements):
        lines.append(f"  <rdf:Description {_reference(group[0].subject, 'about')}>")
        for statement in group:
            name, object = element(statement.predicate.value), statement.object
            if isinstance(object, Literal):
                lines.append(f"    <{name}{_qualifier(object)}>{_text(object.value, statement)}</{name}>")
            else:
                lines.append(f"    <{name} {_reference(object, 'resource')}/>")
        lines.append("  </rdf:Description>")
    declarations = "".join(f"\n  xmlns:{prefix}={quoteattr(iri)}" for prefix, iri in sorted(used.items()))
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{declarations}>'
    return "\n".join([head, *lines, "</rdf:RDF>\n"]).encode().replace(_MARK, b"")


def _by_subject(statements: Iterable[Triple]) -> Iterable[list[Triple]]:
    groups: dict[object, list[Triple]] = {}
    for statement in statements:
        groups.setdefault(statement.subject, []).append(statement)
    return groups.values()


def _reference(node: object, attribute: str) -> str:
    value = node.value  # type: ignore[attr-defined]
    return f'rdf:nodeID="{value}"' if isinstance(node, BlankNode) else f'rdf:{attribute}="{escape(value)}"'


def _qualifier(literal: Literal) -> str:
    if literal.language:
        return f' xml:lang="{literal.language}"'
    datatype = literal.datatype.value
    return "" if datatype == XSD + "string" else f' rdf:datatype="{escape(datatype)}"'


def _text(text: str, statement: Triple) -> str:
    if NOT_XML.search(text):
        raise InputError(
            f"XML cannot hold a control character in the {statement.predicate} of {statement.subject}. "
            "Export to a .ttl file instead."
        )
    return escape(text).replace("\r", "&#13;")
