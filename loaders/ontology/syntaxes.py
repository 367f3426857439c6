"""The ontology syntaxes, and how to tell them from a file's first bytes."""

import re
from collections.abc import Mapping
from typing import Final

from kg.loaders.text_encoding import encoding_of

HEAD_BYTES: Final = 65536
MAX_NESTING: Final = 500

# The keys are stored with each source.
TITLES: Final[Mapping[str, str]] = {
    "turtle": "Turtle",
    "ntriples": "N-Triples",
    "nquads": "N-Quads",
    "rdfxml": "RDF/XML",
    "jsonld": "JSON-LD",
    "owlxml": "OWL/XML",
    "functional": "OWL functional syntax",
    "manchester": "Manchester syntax",
    "obo": "OBO",
    "obographs": "OBO Graphs JSON",
}

SUFFIXES: Final[Mapping[str, str]] = {
    ".ttl": "turtle",
    ".n3": "turtle",
    ".trig": "turtle",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".rdf": "rdfxml",
    ".rdfs": "rdfxml",
    ".owl": "rdfxml",
    ".skos": "rdfxml",
    ".jsonld": "jsonld",
    ".owx": "owlxml",
    ".ofn": "functional",
    ".omn": "manchester",
    ".obo": "obo",
}

_COMMENTS = r"(?:\s|[#!][^\n]*+)*+"
XML_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_IRI = r"<[A-Za-z][\w+.-]*+:[^<>\n]*+>"
_NODE = rf"(?:{_IRI}|_:\S++)"
_STATEMENT = rf'{_NODE}\s*{_IRI}\s*(?:{_NODE}|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]+|\^\^{_IRI})?)\s*'
_OBO_HEADER = r"(?:[\w-]+:[^\n]*+\s*+)*?"

# In order: the first that matches at the start of the file wins.
_OPENINGS: Final = (
    ("owlxml", rf"{XML_PROLOG}<(?:\w+:)?Ontology\s(?![^>]*rdf:about)[^>]*?www\.w3\.org/2002/07/owl#"),
    ("rdfxml", rf"{XML_PROLOG}<(?:[\w.-]+:RDF[\s>]|RDF\s|(?!html)[\w.:-]+\s[^>]*?\brdf:about\s*=)"),
    ("functional", rf"{_COMMENTS}(?:Prefix\s*\(\s*[\w.-]*:\s*=|Ontology\s*\(\s*(?:<|\w+\s*\())"),
    ("manchester", rf"{_COMMENTS}(?:Prefix:\s*[\w.-]*:\s*<|(?:Ontology:\s*)?(?:Ontology|Class):\s*{_IRI})"),
    (
        "turtle",
        rf"{_COMMENTS}(?:@?(?i:prefix)\s+[\w.-]*:\s*<|@?(?i:base)\s+{_IRI}|@base\s+<|@?(?i:version)\s+[\"']1\.)",
    ),
    ("nquads", rf"(?:{_COMMENTS}{_STATEMENT}\.)*+{_COMMENTS}{_STATEMENT}{_NODE}\s*\."),
    ("ntriples", rf"(?:{_COMMENTS}{_STATEMENT}\.)++{_COMMENTS}[^\n;]*+\Z"),
    ("turtle", rf"{_COMMENTS}(?:{_STATEMENT}[.;,]|{_NODE}\s+a\s+{_IRI}|{_NODE}\s*\{{\s*{_NODE})"),
    ("obo", rf"{_COMMENTS}{_OBO_HEADER}(?:format-version:\s*1\.\d|\[(?:Term|Typedef)\]\s+[\w-]+:)"),
    (
        "obographs",
        r'\s*+\{(?:[^\[]*+\[[^\[\]]*+\]){0,5}?[^\[]*?"graphs"\s*:\s*\[\s*\{\s*"(?:id|lbl|nodes|edges|meta)"',
    ),
    ("jsonld", r'(?=[\s\[]*+\{\s*")(?![^\n]*\}\s*\n\{).*?"@(?:context|graph|id)"\s*:'),
)


class ParseError(Exception):
    """A fault in a document, raised where the file's name is not known."""

    def __init__(self, cause: str, line: int | None = None, remedy: str = "") -> None:
        super().__init__(cause)
        self.line = line
        self.remedy = remedy


def too_deep(line: int | None) -> ParseError:
    return ParseError(
        f"it nests more than {MAX_NESTING} levels deep", line, "Give the inner parts names of their own."
    )


def sniff(head: bytes) -> str | None:
    """The syntax that the start of a file shows, or None if it is no ontology. TriG counts as Turtle."""
    text = head[:HEAD_BYTES].decode(encoding_of(head), errors="replace")
    return next((syntax for syntax, opening in _OPENINGS if re.match(opening, text, re.DOTALL)), None)
