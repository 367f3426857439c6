"""Checks and repairs on the text of Turtle, JSON-LD and OWL's text syntaxes, whose tokens are alike."""

import re
from itertools import accumulate

from kg.loaders.ontology.repairs import Repairs, escaped_iri, language_tag
from kg.loaders.ontology.syntaxes import MAX_NESTING, ParseError, too_deep

MAX_LINE = 16_000_000

_STRING = r'''"""(?:[^"\\]++|\\.|"(?!""))*+"""|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}'''
_STRING += r"""|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
# `<= 5` and `< 5` are Manchester's facets.
_IRI = r"<(?![=\s\d(])[^<>\n]*+>"
# The stretches in which brackets and keywords mean nothing.
OPAQUE = rf"{_STRING}|{_IRI}|#[^\n]*+|\\."

_TERM = rf"<<|({_IRI})|({_STRING})(?:@([\w-]+)|(\^\^(?:rdf:langString|<[^<>]*ns#langString>)))|{OPAQUE}"


def check_line_length(text: str) -> None:
    """Refuse at once a line that would take minutes to scan for tokens."""
    if found := re.search(rf"(?m)^[^\n]{{{MAX_LINE}}}", text):
        line = text.count("\n", 0, found.start()) + 1
        raise ParseError(
            f"a line is longer than {MAX_LINE:,} characters", line, "Break it into shorter lines."
        )


def check_nesting(text: str) -> None:
    """Refuse brackets so deep that a native parser would overflow its stack."""
    brackets = filter(None, re.findall(rf"([(\[{{}}\])]|<<|>>)|{OPAQUE}", text))
    if max(accumulate(1 if mark[0] in "([{<" else -1 for mark in brackets), default=0) > MAX_NESTING:
        raise too_deep(None)


def with_repaired_terms(text: str, repairs: Repairs) -> str:
    """`text` with its IRIs and language tags mended, so that a strict parser meets only real faults.

    A lenient parser would read past a missing quotation mark, and take statements for text.
    """

    def mend(found: re.Match[str]) -> str:
        iri, string, tag, untagged = found.groups()
        if iri:
            return f"<{escaped_iri(iri[1:-1], repairs)}>"
        if untagged:
            repairs.note("read a langString with no language as plain text", string)
        elif tag and (valid := language_tag(tag, repairs)):
            return f"{string}@{valid}"
        return string or found[0]

    return re.sub(_TERM, mend, text)
