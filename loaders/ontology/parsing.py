"""Any supported syntax to RDF triples."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from pyoxigraph import Quad, RdfFormat, Triple, parse

from kg.loaders.inputs import decoded
from kg.loaders.ontology.markup import plain_xml
from kg.loaders.ontology.mending import Repairs, mended
from kg.loaders.ontology.obo import obo_triples
from kg.loaders.ontology.owl import from_functional, from_manchester, from_owl_xml
from kg.loaders.ontology.syntaxes import MAX_NESTING, ParseError
from kg.loaders.ontology.tokens import check_nesting, with_mended_terms

T = TypeVar("T")
Statements = Iterable[Triple] | Iterable[Quad]
Collect = Callable[[Statements], T]


def original_triples(content: bytes, format: str, base: str) -> Iterator[Triple]:
    """Every statement of a stored original, with the repairs that were made when it was loaded."""

    def collect(statements: Statements) -> list[Triple]:
        return [each.triple if isinstance(each, Quad) else each for each in statements]

    return iter(parsed(content, format, base, Repairs(), collect))


def parsed(content: bytes, syntax: str, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    """What `collect` makes of a document's statements. It is called afresh if they need repair."""
    if syntax == "rdfxml":
        return _rdf_xml(_with_valid_ids(plain_xml(content), repairs).encode(), base, repairs, collect)
    if syntax == "owlxml":
        return _rdf_xml(from_owl_xml(content, base, repairs), base, repairs, collect)
    text = decoded(content)
    if syntax == "functional":
        return _rdf_xml(from_functional(text, base, repairs), base, repairs, collect)
    if syntax == "manchester":
        return _rdf_xml(from_manchester(text, base, repairs), base, repairs, collect)
    if syntax == "obo":
        return collect(obo_triples(text, base, repairs))
    if syntax == "jsonld":
        check_nesting(text)
        # The strict parser drops a node with a faulty IRI, and says nothing.
        return _lenient(text.encode(), RdfFormat.JSON_LD, base, repairs, collect)
    # TriG is Turtle with named graphs, and Turtle includes N-Triples.
    return _turtle(text, RdfFormat.N_QUADS if syntax == "nquads" else RdfFormat.TRIG, base, repairs, collect)


def _turtle(text: str, rdf_format: RdfFormat, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    # Only triples within triples use the parser's stack.
    if text.count("<<") > MAX_NESTING:
        check_nesting(text)
    with suppress(SyntaxError):
        return collect(parse(text, rdf_format, base_iri=base))
    try:
        return collect(parse(with_mended_terms(text, repairs), rdf_format, base_iri=base))
    except SyntaxError as error:
        raise ParseError(_cause(error), error.lineno) from None


def _rdf_xml(data: bytes, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    with suppress(SyntaxError):
        return collect(parse(data, RdfFormat.RDF_XML, base_iri=base))
    return _lenient(data, RdfFormat.RDF_XML, base, repairs, collect)


def _with_valid_ids(xml: str, repairs: Repairs) -> str:
    """RDF/XML wants IDs to be XML names, which cannot start with a digit or hold a space."""

    def mend(found: re.Match[str]) -> str:
        attribute, value = found.groups()
        repairs.note(f"accepted an rdf:{attribute} that is no XML name", value)
        return f' rdf:about="#{value}"' if attribute == "ID" else f' rdf:nodeID="x{value.encode().hex()}"'

    return re.sub(r' rdf:(ID|nodeID)="(?![^\W\d][\w.-]*")([^"]+)"', mend, xml)


class _LineByLine(io.BytesIO):
    """Shows how far the parser had read, since most of its errors for XML and JSON carry no position."""

    def read(self, size: int | None = -1, /) -> bytes:
        return self.readline(size)


def _lenient(data: bytes, rdf_format: RdfFormat, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    stream = _LineByLine(data)
    try:
        return collect(mended(parse(stream, rdf_format, base_iri=base, lenient=True), repairs))
    except (SyntaxError, ParseError) as error:
        line = getattr(error, "lineno", None) or data.count(b"\n", 0, stream.tell() - 1) + 1
        raise ParseError(_cause(error), line) from None


def _cause(error: Exception) -> str:
    return re.sub(r"^Parser error (?:at|between) [^:]*: ", "", error.args[0])[:300]
