"""The named queries, and the header in which a query says what it answers and what it needs.

// The question, on one or more lines.
// $term (term): a parameter that must be given.
// $top (count = 10): one with a default, in JSON.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kg.errors import InputError, NotFoundError, require_choice
from kg.model import STATUSES, node_name_of
from kg.relations import resolve_relation


def _concept(text: str) -> str:
    iri = text.strip().removeprefix("<").removesuffix(">")
    return iri if re.fullmatch(r"([a-zA-Z][\w+.-]*://|urn:|file:|tag:)\S+", iri) else node_name_of(text)


def _relation(text: str) -> str:
    relation, flipped = resolve_relation(text)
    if flipped:
        raise InputError(f"{text!r} is stored the other way round, as {relation}. Ask for that.")
    return relation


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def _count(text: str) -> int:
    if (count := int(text)) < 0:
        raise ValueError
    return count


_KINDS: Mapping[str, Callable[[str], object]] = {
    "text": str,
    "word": lambda text: text.strip().lower(),
    "term": node_name_of,
    "concept": _concept,
    "relation": _relation,
    "status": lambda text: require_choice("status", text.strip().lower(), STATUSES),
    "number": _number,
    "count": _count,
}
_DECLARATION = re.compile(rf'\$(\w+) \(({"|".join(_KINDS)})(?: = (null|-?\d+(?:\.\d+)?|"[^"\\]*"))?\): (.*)')


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    default: str | None  # JSON; None if a value must be given
    meaning: str

    def value(self, given: object) -> object:
        """What the query gets for the value that a user gave, or for None."""
        if given is None and self.default is None:
            raise InputError(f"Give --param {self.name}=...: {self.meaning}")
        if given is None and (given := json.loads(self.default or "")) is None:
            return None
        try:
            return _KINDS[self.kind](str(given))
        except ValueError:
            wanted = "a whole number, 0 or more" if self.kind == "count" else "a number such as 0.5"
            raise InputError(f"The parameter {self.name} must be {wanted}, not {given!r}.") from None


@dataclass(frozen=True)
class CypherQuery:
    cypher: str
    question: str
    parameters: Mapping[str, Parameter]

    @classmethod
    def parse(cls, cypher: str) -> "CypherQuery":
        question, parameters = [], {}
        for line in cypher.strip().splitlines():
            if not line.startswith("//"):
                break
            comment = line[2:].strip()
            if declared := _DECLARATION.fullmatch(comment):
                parameters[declared[1]] = Parameter(*declared.groups())
            else:
                question.append(comment)
        return cls(cypher, " ".join(question).strip(), parameters)

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The values to run with: the declared ones normalised or defaulted, and the rest as plain data."""
        values = {name: parameter.value(given.get(name)) for name, parameter in self.parameters.items()}
        for name in given.keys() - values.keys():
            # A misspelt name must not leave the default in force unnoticed.
            if self.parameters and f"${name}" not in self.cypher:
                require_choice("parameter", name, self.parameters)
            values[name] = _plain(name, given[name])
        return values


def _plain(name: str, value: Any) -> object:
    if hasattr(value, "tolist") or hasattr(value, "to_list"):  # NumPy, pandas and Polars
        value = value.tolist() if hasattr(value, "tolist") else value.to_list()
    if isinstance(value, Mapping):
        return {str(key): _plain(name, item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(name, item) for item in value]
    if isinstance(value, str):
        return str(value)
    if value is None or isinstance(value, float) or (isinstance(value, int) and -(2**63) <= value < 2**63):
        return value
    raise InputError(
        f"The parameter {name} holds {value!r}. Use text, 64-bit numbers, booleans, lists or maps."
    )


@cache
def named_queries() -> Mapping[str, CypherQuery]:
    files = sorted(Path(__file__).parent.glob("*.cypher"), key=lambda file: file.stem)
    return {file.stem: CypherQuery.parse(file.read_text(encoding="utf-8")) for file in files}


def resolve(text: str) -> CypherQuery:
    """The query of this name, or else `text` as Cypher, which is never a single word."""
    if not re.fullmatch(r"\s*[\w-]+\s*", text):
        return CypherQuery.parse(text)
    try:
        return named_queries()[
            require_choice("query", text.strip().lower().replace("_", "-"), named_queries())
        ]
    except InputError as error:
        raise NotFoundError(str(error)) from None
