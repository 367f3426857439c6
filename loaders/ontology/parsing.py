"""Any supported syntax to RDF triples."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from pyoxigraph import Quad, RdfFormat, Triple, parse

from kg.loaders.ontology.obo import obo_triples
from kg.loaders.ontology.obo_graphs import obo_graph_triples
from kg.loaders.ontology.owl import CONVERTERS
from kg.loaders.ontology.plain_xml import is_plain, plain_xml
from kg.loaders.ontology.repairs import Repairs, repaired
from kg.loaders.ontology.syntax_checks import check_line_length, check_nesting, with_repaired_terms
from kg.loaders.ontology.syntaxes import MAX_NESTING, ParseError
from kg.loaders.text_encoding import EncodingError, decoded

T = TypeVar("T")
Statements = Iterable[Triple] | Iterable[Quad]
Collect = Callable[[Statements], T]


def original_triples(content: bytes, format: str, base: str) -> Iterator[Triple]:
    """Every statement of a stored original, with the repairs that were made when it was loaded."""
    try:
        return iter(parsed(content, format, base, Repairs(), _listed))
    except EncodingError:
        # Version 0.1 stored such files, and read them as Windows-1252.
        return iter(parsed(content.decode("cp1252", "replace").encode(), format, base, Repairs(), _listed))


def _listed(statements: Statements) -> list[Triple]:
    return [each.triple if isinstance(each, Quad) else each for each in statements]


def parsed(content: bytes, syntax: str, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    """What `collect` makes of a document's statements. It is called afresh if they need repair."""
    if syntax == "obo":
        return collect(obo_triples(decoded(content), base, repairs))
    if syntax == "obographs":
        return collect(obo_graph_triples(decoded(content), base, repairs))
    if syntax == "jsonld":
        text = decoded(content)
        check_nesting(text)
        # The strict parser drops a node with a faulty IRI, and says nothing.
        return _lenient(text.encode(), RdfFormat.JSON_LD, base, repairs, collect)
    if syntax in CONVERTERS:
        return collect(_joined(CONVERTERS[syntax](content, base, repairs), base, repairs))
    if syntax == "rdfxml":
        return _rdf_xml(content, base, repairs, collect)
    # TriG is Turtle with named graphs, and Turtle includes N-Triples.
    return _turtle(
        content, RdfFormat.N_QUADS if syntax == "nquads" else RdfFormat.TRIG, base, repairs, collect
    )


def _turtle(content: bytes, rdf_format: RdfFormat, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    # Only triples within triples can overflow the parser's stack.
    if content.count(b"<<") <= MAX_NESTING:
        with suppress(SyntaxError):
            return collect(parse(content, rdf_format, base_iri=base))
    text = decoded(content)
    check_line_length(text)
    if text.count("<<") > MAX_NESTING:
        check_nesting(text)
    try:
        return collect(parse(with_repaired_terms(text, repairs), rdf_format, base_iri=base))
    except SyntaxError as error:
        raise ParseError(_cause(error), error.lineno) from None


def _rdf_xml(content: bytes, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    if is_plain(content):
        with suppress(SyntaxError):
            return collect(parse(content, RdfFormat.RDF_XML, base_iri=base))
    return _plain_rdf_xml(_with_valid_ids(plain_xml(content), repairs).encode(), base, repairs, collect)


def _plain_rdf_xml(data: bytes, base: str, repairs: Repairs, collect: Collect[T]) -> T:
    with suppress(SyntaxError):
        return collect(parse(data, RdfFormat.RDF_XML, base_iri=base, rename_blank_nodes=True))
    return _lenient(data, RdfFormat.RDF_XML, base, repairs, collect)


def _joined(conversions: Iterable[bytes], base: str, repairs: Repairs) -> Iterator[Triple]:
    for data in conversions:
        try:
            yield from _plain_rdf_xml(data, base, repairs, _listed)
        except ParseError as error:
            # Its line is one of the conversion, not of the user's file.
            raise ParseError(str(error)) from None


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
        return collect(
            repaired(parse(stream, rdf_format, base_iri=base, lenient=True, rename_blank_nodes=True), repairs)
        )
    except (SyntaxError, ParseError) as error:
        line = getattr(error, "lineno", None) or data.count(b"\n", 0, stream.tell() - 1) + 1
        raise ParseError(_cause(error), line) from None


def _cause(error: Exception) -> str:
    return re.sub(r"^Parser error (?:at|between) [^:]*: ", "", error.args[0])[:300]
