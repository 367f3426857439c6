"""The lines of an OBO file, as stanzas of clauses."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kg.loaders.ontology.syntaxes import ParseError

QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_QUALIFIER = rf'([^\s=,{{}}"]++)\s*=\s*(?:{QUOTED}|([^\s,{{}}"]++))'
_QUALIFIERS = rf"\{{\s*+(?:{_QUALIFIER}[\s,]*+)*\}}(?=\s*$|\s*!)"
_ENDING = re.compile(rf"\\.|{QUOTED}|\[[^\[\]]*+\]|(?<!#)!|{_QUALIFIERS}")
# In free text, people leave the mark of "Yahoo! Mail" unescaped.
_TEXT_ENDING = re.compile(rf"\\.|{QUOTED}|(?<=\s)!|{_QUALIFIERS}")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


@dataclass
class Stanza:
    kind: str  # empty for the header
    line: int
    clauses: list[tuple[int, str, str, dict[str, str]]] = field(default_factory=list)

    def values(self, wanted: str) -> list[str]:
        return [value for _, tag, value, _ in self.clauses if tag == wanted]


def stanzas_of(text: str) -> Iterator[Stanza]:
    stanza = Stanza("", 1)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        line = line.strip()
        if not line or line[0] in "!#":
            continue
        if line[0] == "[" and (opening := re.fullmatch(r"\[(\w+)\]\s*(?:!.*)?", line)):
            yield stanza
            stanza = Stanza(opening[1].title(), number)
            continue
        tag, colon, value = line.partition(":")
        if not colon or " " in tag.rstrip():
            raise ParseError(f"expected 'tag: value', not {line[:60]!r}", number)
        stanza.clauses.append((number, tag.rstrip(), *_without_ending(tag.rstrip(), value)))
    yield stanza


def _without_ending(tag: str, value: str) -> tuple[str, dict[str, str]]:
    """A clause's value without its comment, and its `{key="value"}` qualifiers."""
    if "!" in value or "{" in value:
        for found in (_TEXT_ENDING if tag in ("name", "comment", "remark") else _ENDING).finditer(value):
            if found[0][0] in "!{":
                pairs = re.findall(_QUALIFIER, found[0])
                return value[: found.start()].strip(), {key: quoted or bare for key, quoted, bare in pairs}
    return value.strip(), {}


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "\\" in text else text
