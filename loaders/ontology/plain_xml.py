"""XML made plain for the RDF and OWL parsers, which accept truncation and stumble on entities."""

import io
from html import escape
from xml.parsers import expat

from kg.loaders.ontology.syntaxes import MAX_NESTING, ParseError, too_deep

MAX_EXPANSION = 10  # times the file's size
_ALWAYS_ALLOWED = 10_000_000  # characters
_TOO_MUCH = f"its entities expand to more than {MAX_EXPANSION} times its size"
_WRITE_OUT = "Write the entities' text in their place."


def is_plain(content: bytes) -> bool:
    """Whether a document is whole, shallow and has no DTD, and so can do without `plain_xml`."""
    depth = 0

    def start(_tag: str, _attributes: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            raise too_deep(parser.CurrentLineNumber)

    def end(_tag: str) -> None:
        nonlocal depth
        depth -= 1

    if b"<!DOCTYPE" in content:
        return False
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    try:
        return bool(parser.Parse(content, True))
    except expat.ExpatError:
        return False


def plain_xml(content: bytes) -> str:
    """Well-formed XML with no DTD or comments, and each element on the line where it was.

    Attributes are written ` name="value"`, and every other quotation mark is escaped.
    """
    parser = expat.ParserCreate()
    parser.buffer_text = True
    plain = io.StringIO()
    room = MAX_EXPANSION * len(content) + _ALWAYS_ALLOWED
    depth, line = 0, 1

    def write(markup: str) -> None:
        nonlocal room
        room -= plain.write(markup)
        if room < 0:
            raise ParseError(_TOO_MUCH, parser.CurrentLineNumber, _WRITE_OUT)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, line
        depth += 1
        if depth > MAX_NESTING:
            raise too_deep(parser.CurrentLineNumber)
        breaks = "\n" * (parser.CurrentLineNumber - line)
        line += len(breaks)
        listed = "".join([f' {name}="{escape(value)}"' for name, value in attributes.items()])
        write(f"<{tag}{breaks}{listed}>")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        write(f"</{tag}>")

    def text(data: str) -> None:
        nonlocal line
        line += data.count("\n")
        write(escape(data))

    def external(_context: str, _base: str | None, address: str | None, _public: str | None) -> int:
        cause = f"it uses the external entity {address}, and kg opens no such entity"
        raise ParseError(cause, parser.CurrentLineNumber, _WRITE_OUT)

    def undefined(name: str, _is_parameter: bool) -> None:
        raise ParseError(
            f"the entity &{name}; is not defined in the file", parser.CurrentLineNumber, _WRITE_OUT
        )

    parser.SkippedEntityHandler = undefined
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.ExternalEntityRefHandler = text, external
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code) or str(error)
        if "amplification" in cause:
            raise ParseError(_TOO_MUCH, error.lineno, _WRITE_OUT) from None
        if depth and cause in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
            cause = "it ends before its elements are closed"
            raise ParseError(cause, error.lineno, "It may be cut short: copy it again.") from None
        raise ParseError(cause, error.lineno) from None
    except (LookupError, ValueError) as error:
        raise ParseError(str(error), 1, "Save it as UTF-8.") from None
    return plain.getvalue()
