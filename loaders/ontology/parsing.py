"""Any supported syntax to RDF triples."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pyoxigraph import Quad, RdfFormat, Triple, parse

from kg.loaders.ontology.mending import Repairs, mended
from kg.loaders.ontology.syntaxes import ParseError, encoding_of
from kg.loaders.ontology.xml import plain_xml

T = TypeVar("T")
Statements = Iterable[Triple] | Iterable[Quad]

# TriG is Turtle with named graphs, and Turtle includes N-Triples.
_FORMATS = {"nquads": RdfFormat.N_QUADS, "jsonld": RdfFormat.JSON_LD, "rdfxml": RdfFormat.RDF_XML}


def original_triples(content: bytes, format: str, base: str) -> Iterator[Triple]:
    """Every statement of a stored original, with the repairs that were made when it was loaded."""
    statements = parsed(content, format, base, Repairs(), list)
    return (each.triple if isinstance(each, Quad) else each for each in statements)


def parsed(content: bytes, syntax: str, base: str, repairs: Repairs, collect: Callable[[Statements], T]) -> T:
    """What `collect` makes of a document's statements. It is called afresh if they turn out to need repair."""
    data = plain_xml(content) if syntax == "rdfxml" else decoded(content).encode()
    rdf_format = _FORMATS.get(syntax, RdfFormat.TRIG)
    # A strict JSON-LD parser drops a node with a faulty IRI, and says nothing.
    if syntax != "jsonld":
        try:
            return collect(parse(data, rdf_format, base_iri=base))
        except SyntaxError:
            pass
    try:
        return collect(mended(parse(data, rdf_format, base_iri=base, lenient=True), repairs))
    except (SyntaxError, ParseError):
        raise _located(data, rdf_format, base) from None


def decoded(content: bytes) -> str:
    try:
        return content.decode(encoding_of(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ParseError("it is not UTF-8 text", line, "Save it as UTF-8.") from None


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1, /) -> bytes:
        return self.readline(size)


def _located(data: bytes, rdf_format: RdfFormat, base: str) -> ParseError:
    """The document's fault. Some errors carry no position, so this watches how far the parser has read."""
    stream = _LineByLine(data)
    try:
        deque(mended(parse(stream, rdf_format, base_iri=base, lenient=True), Repairs()), maxlen=0)
    except (SyntaxError, ParseError) as error:
        line = getattr(error, "lineno", None) or data.count(b"\n", 0, stream.tell() - 1) + 1
        return ParseError(re.sub(r"^Parser error (?:at|between) [^:]*: ", "", error.args[0]), line)
    return ParseError("it cannot be parsed")
