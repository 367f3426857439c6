"""OWL/XML, functional and Manchester syntax to RDF/XML, through py-horned-owl."""

import re
import subprocess
import sys
from collections.abc import Iterator
from html import escape, unescape
from pathlib import Path

from kg.loaders.ontology.plain_xml import plain_xml
from kg.loaders.ontology.repairs import Repairs, escaped_iri
from kg.loaders.ontology.syntax_checks import OPAQUE, check_line_length, check_nesting, with_repaired_terms
from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import OWL, PREFIXES
from kg.loaders.text_encoding import decoded

# The parser needs 30 times a document's size in memory, so a long one goes to it in pieces.
PIECE_LENGTH = 4_000_000
_AXIOMS = "Declaration|SubClassOf|AnnotationAssertion|ClassAssertion|ObjectPropertyAssertion"

# Files use these without declaring them. A file's own declarations come later, and win.
_IMPLICIT = {name: PREFIXES[name] for name in ("rdf", "rdfs", "owl", "xsd")}
# Valid Manchester syntax that the parser refuses: `that`, and a cardinality with no class before `and`.
_UNSUPPORTED = rf"{OPAQUE}|(?<=\s)(that)(?=\s)|(?<=\s)((?:min|max|exactly)\s+\d+)(?=\s+(?:and|or|that)\s)"


def _from_functional(content: bytes, base: str, repairs: Repairs) -> Iterator[bytes]:
    text = _checked_text(content, repairs)
    prefixes = "".join(f"Prefix({name}:=<{iri}>)" for name, iri in _prefixes(text, base).items())
    text = prefixes + text
    for piece in _pieces(text, rf"{OPAQUE}|(?<=\s)({_AXIOMS})\(", ")"):
        yield _converted(piece, "ofn", base)


def _from_manchester(content: bytes, base: str, repairs: Repairs) -> Iterator[bytes]:
    def respelled(found: re.Match[str]) -> str:
        return "and" if found[1] else f"{found[2]} owl:Thing" if found[2] else found[0]

    text = _checked_text(content, repairs)
    prefixes = "".join(f"Prefix: {name}: <{iri}> " for name, iri in _prefixes(text, base).items())
    text = re.sub(_UNSUPPORTED, respelled, text)
    for piece in _pieces(prefixes + text, rf"{OPAQUE}|(?<=\s)(Class|Individual):\s", ""):
        yield _converted(piece, "omn", base)


def _from_owl_xml(content: bytes, base: str, repairs: Repairs) -> Iterator[bytes]:
    text = plain_xml(content)
    declared = re.search(' xml:base="([^"]+)"', text) or re.search(' ontologyIRI="([^"]+)"', text)
    root = unescape(declared[1]) if declared else base

    def absolute(found: re.Match[str]) -> str:
        iri = unescape(found[2]).strip()
        if not re.match(r"[A-Za-z][\w+.-]*:", iri):
            # Protégé shortens an IRI by cutting the base off its front, whatever follows.
            appended = not iri or iri.startswith(("#", "/")) or root.endswith("#")
            iri = (root if appended else root[: root.rfind("/") + 1]) + iri
        return found[1] + escape(escaped_iri(iri.replace("##", "#"), repairs))

    text = re.sub(r'( IRI="|<(?:\w+:)?IRI\s*>)([^"<]*)', absolute, text)
    prefixes = "".join(
        f'<Prefix xmlns="{OWL}" name="{name}" IRI="{iri}"/>' for name, iri in _IMPLICIT.items()
    )
    text = text.replace(">", f">{prefixes}", 1)
    for piece in _pieces(text, rf"<(?:\w+:)?({_AXIOMS})[\s>]", text[text.rindex("</") :]):
        yield _converted(piece, "owx", base)


CONVERTERS = {"functional": _from_functional, "manchester": _from_manchester, "owlxml": _from_owl_xml}


def _checked_text(content: bytes, repairs: Repairs) -> str:
    text = decoded(content)
    check_line_length(text)
    check_nesting(text)
    return with_repaired_terms(text, repairs)


def _prefixes(text: str, base: str) -> dict[str, str]:
    own = re.search(r"\bOntology\s*[:(]\s*<([^<>\s#]+)", text)
    return {"": f"{own[1] if own else base}#", **_IMPLICIT}


def _pieces(text: str, axiom_start: str, closing: str) -> Iterator[bytes]:
    """Whole documents that share out the axioms of `text`, each of which keeps its line number."""
    starts = (found.start() for found in re.finditer(axiom_start, text) if found[1])
    position = next(starts, len(text))
    header, skipped = text[:position], 0
    for start in starts:
        if start - position > PIECE_LENGTH:
            yield (header + "\n" * skipped + text[position:start] + closing).encode()
            skipped += text.count("\n", position, start)
            position = start
    yield (header + "\n" * skipped + text[position:]).encode()


def _converted(document: bytes, syntax: str, base: str) -> bytes:
    script = Path(__file__).with_name("owl_to_rdf_script.py")
    done = subprocess.run([sys.executable, "-P", script, syntax, base], input=document, capture_output=True)
    if done.returncode == 0:
        return done.stdout
    if done.returncode != 1:
        cause = "the parser ran out of room, on a very long or deep expression or a very large file"
        raise ParseError(cause, remedy="Split the expression, or convert the file to Turtle or RDF/XML.")
    message = done.stderr.decode(errors="replace").strip()
    position = re.search(r"Byte(?:Position|Span)\((\d+)(?:\.\.(\d+))?\)\)?$", message)
    if not position:
        raise ParseError(message.rpartition("\n")[2].removeprefix("Failed to open ontology: ")[:200])
    start = int(position[1])
    seen = document[start : start + 60].decode(errors="ignore").partition("\n")[0].strip()
    invalid = re.search(r'ValidityError\("(.*?)", Byte', message)
    cause = invalid[1] if invalid else "unexpected text" if seen else "unexpected end"
    raise ParseError(f"{cause} at {seen!r}" if seen else cause, document.count(b"\n", 0, start) + 1)
