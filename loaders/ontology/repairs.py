"""Repairs for IRIs and language tags that break the rules but whose meaning is plain."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad, Triple

from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import RDF

_FORBIDDEN = re.compile(
    r'%(?![0-9A-Fa-f]{2})|\\(?![uU])|[\x00-\x20\x7f-\x9f"<>#^`{|}\ufffd]|(?<!//)\[|\](?![:/])'
)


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


def escaped_iri(iri: str, repairs: Repairs) -> str:
    """`iri`, with the characters that IRIs forbid percent-encoded."""
    document, mark, fragment = iri.strip().partition("#")
    escaped = mark.join(_FORBIDDEN.sub(lambda found: quote(found[0]), part) for part in (document, fragment))
    if escaped != iri:
        repairs.note("percent-encoded what an IRI may not hold", iri)
    return escaped


def named_node(iri: str, repairs: Repairs) -> NamedNode:
    with suppress(ValueError):
        return NamedNode(iri)
    try:
        return NamedNode(escaped_iri(iri, repairs))
    except ValueError:
        raise ParseError(f"{iri[:200]!r} is not an IRI") from None


def language_tag(tag: str, repairs: Repairs) -> str | None:
    """`tag` if it is well formed, `en-US` for `en_US`, and None for what is no language."""
    reading: str | None = tag.strip().replace("_", "-")
    try:
        Literal("", language=reading)
    except ValueError:
        reading = None
    if tag and reading != tag:
        repairs.note("mended a language tag", f"{tag} (read as {reading or 'none'})")
    return reading


def repaired(statements: Iterable[Quad], repairs: Repairs) -> Iterator[Triple]:
    """Valid triples for the output of a lenient parser."""
    for statement in statements:
        subject, value = statement.subject, statement.object
        if isinstance(subject, NamedNode):
            subject = named_node(subject.value, repairs)
        if isinstance(value, NamedNode):
            value = named_node(value.value, repairs)
        elif isinstance(value, Literal):
            value = _literal(value, repairs)
        yield Triple(subject, named_node(statement.predicate.value, repairs), value)


def _literal(literal: Literal, repairs: Repairs) -> Literal:
    if literal.language is not None:
        return Literal(literal.value, language=language_tag(literal.language, repairs))
    if literal.datatype.value == RDF + "langString":
        repairs.note("read a langString with no language as plain text", literal.value)
        return Literal(literal.value)
    return Literal(literal.value, datatype=named_node(literal.datatype.value, repairs))
