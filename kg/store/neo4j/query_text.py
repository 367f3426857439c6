"""What a query's text shows, and its plan hides: Neo4j's plan leaves out a subquery inside an expression."""

import re
from collections.abc import Iterator

# A procedure or a plugin's function that calls itself read-only may still fetch a URL or a file, or run a
# query of its own, so only these are let through.
PROCEDURES = re.compile(
    r"db\.(labels|relationshipTypes|propertyKeys|schema\.\w+|index\.\w+\.query\w+)|dbms\.components"
)
_FUNCTIONS = re.compile(
    r"(?i)(date|datetime|localdatetime|localtime|time|duration|point|vector|coll|string)\.[\w.]+"
    r"|apoc\.(agg|bitwise|coll|convert|date|hashing|label|map|math|meta|node|number|path|rel|scoring"
    r"|temporal|text)\.[\w.]+|gds\.(similarity|util)\.\w+"
)
_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|(?:`[^`]*`)+"""
    r"|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?|\.\.|\w+|[^\s\x00-\x1f]",
    re.DOTALL,
)
# Neo4j resolves these before it reads anything else.
_ESCAPE = re.compile(r"\\\\|\\u([\da-fA-F]{4})")
_AFTER_A_VARIABLE = (
    "AS IN IS AND OR XOR WHERE RETURN WITH ORDER LIMIT SKIP OFFSET MATCH OPTIONAL UNWIND UNION "
    "ASC DESC ASCENDING DESCENDING STARTS ENDS CONTAINS THEN WHEN ELSE END CALL"
)


def reaches_outside(query: str) -> Iterator[str]:
    """The clauses, procedures and functions in `query` that could read more than the graph."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], query)
    tokens = [found[0] for found in _TOKEN.finditer(text) if not found["comment"]]
    words = [token.upper() for token in tokens] + ["", ""]
    for at, word in enumerate(words[:-2]):
        if word == "LOAD" and words[at + 1] == "CSV":
            yield "LOAD CSV"
        elif word == "CALL" and words[at - 1] not in (":", "$") and _is_name(words[at + 1]):
            name, end = _dotted(tokens, at + 1)
            # A variable or a property may be named "call", too.
            called = "." in name or words[end] in ("(", "YIELD") or words[at - 1] in ("{", "")
            if called and words[at + 1] not in _AFTER_A_VARIABLE.split() and not PROCEDURES.fullmatch(name):
                yield name
        elif _is_name(word) and words[at - 1] not in (".", "CALL"):
            name, end = _dotted(tokens, at)
            if "." in name and words[end] == "(" and not _FUNCTIONS.fullmatch(name):
                yield name


def _is_name(token: str) -> bool:
    return token.startswith("`") or token.isidentifier()


def _dotted(tokens: list[str], at: int) -> tuple[str, int]:
    """The name that starts at a token, with all its parts, and the place after it."""
    end = at + 1
    while end + 1 < len(tokens) and tokens[end] == "." and _is_name(tokens[end + 1]):
        end += 2
    return "".join(token.strip("`") for token in tokens[at:end]), end
