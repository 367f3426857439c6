"""Repairs for IRIs and language tags that break the rules but whose meaning is plain."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import RDF


class Repairs:
    """What was repaired or skipped in one document: for each kind of fault, the distinct cases."""

    def __init__(self) -> None:
        self._cases: dict[str, dict[str, None]] = {}

    def note(self, action: str, case: str) -> None:
        self._cases.setdefault(action, {})[case] = None

    def warnings(self) -> list[str]:
        return [
            f"{action}: {next(iter(cases))[:200]}"
            + (f" and {len(cases) - 1:,} more" if len(cases) > 1 else "")
            for action, cases in self._cases.items()
        ]


def named_node(iri: str, repairs: Repairs) -> NamedNode:
    """A node for `iri`, with the characters that IRIs forbid percent-encoded."""
    try:
        return NamedNode(iri)
    except ValueError:
        pass
    # A line break or bracket is no part of a name: a missing `>` has swallowed the next statement.
    if not re.search(r"[<>\n]", iri.strip()):
        document, mark, fragment = iri.strip().partition("#")
        forbidden = r"%(?![0-9A-Fa-f]{2})|[^\w%:/?@!$&'()*+,;=.~-]"
        parts = (re.sub(forbidden, lambda found: quote(found[0]), part) for part in (document, fragment))
        try:
            node = NamedNode(mark.join(parts))
        except ValueError:
            pass
        else:
            repairs.note("percent-encoded what an IRI may not hold", iri)
            return node
    raise ParseError(f"{iri[:200]!r} is not an IRI")


def mended(statements: Iterable[Quad], repairs: Repairs) -> Iterator[Triple]:
    """Valid triples for the output of a lenient parser."""
    for statement in statements:
        subject, value = statement.subject, statement.object
        if isinstance(subject, NamedNode):
            subject = named_node(subject.value, repairs)
        if isinstance(value, NamedNode):
            value = named_node(value.value, repairs)
        elif isinstance(value, Literal):
            value = _literal(value, repairs)
        assert isinstance(subject, NamedNode | BlankNode)
        yield Triple(subject, named_node(statement.predicate.value, repairs), value)


def _literal(literal: Literal, repairs: Repairs) -> Literal:
    tag = literal.language
    if tag is None:
        if literal.datatype.value != RDF + "langString":
            return Literal(literal.value, datatype=named_node(literal.datatype.value, repairs))
        repairs.note("read a langString with no language as plain text", literal.value)
        return Literal(literal.value)
    for reading in (tag, tag.strip().replace("_", "-"), None):
        try:
            repaired = Literal(literal.value, language=reading)
        except ValueError:
            continue
        if tag and reading != tag:
            repairs.note("mended a language tag", f"{tag} (read as {reading or 'none'})")
        break
    return repaired
