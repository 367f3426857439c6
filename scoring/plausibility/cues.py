"""Sorting a language's patterns into the cues that the model knows."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kg.corpus.kernel import Ints
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern, parse_pattern

STRENGTHS: dict[str, dict[str, float]] = {
    "is_a": {"is_a": 1, "kind": 1, "copula": 1, "apposition": 0.5, "including": 0.6, "loose": 0.3},
    "part_of": {"part_of": 1, "located": 1, "names": 0.5, "of": 0.3, "in": 0.2, "has": 0.3},
    "synonym": {"synonym": 2, "aside": 1},
    "and": {"and": 1},
    "genitive": {"genitive": 1},
}
"""The cues of each relation, and of two links that are none, with their weights where they are summed."""
CLEAR = {"is_a": ("is_a", "kind", "copula", "including"), "part_of": ("part_of",), "synonym": ("synonym",)}
"""The cues that state a relation, where the others only hint at it."""
CUES = tuple(cue for cues in STRENGTHS.values() for cue in cues)


@dataclass(frozen=True)
class Cues:
    patterns: list[Pattern]
    numbers: Ints
    """The cue of each pattern, as a place in `names`."""
    names: list[str]
    """`CUES`, and then one for each other relation."""


def cues_for(language: Language, relations: Iterable[str]) -> Cues:
    rules, others = _rules().get(language.code, {}), sorted(set(relations) - set(CLEAR))
    named = [
        (pattern, CUES.index(_cue(pattern, rules)))
        if pattern.relation in CLEAR
        else (pattern, len(CUES) + others.index(pattern.relation))
        for pattern in language.patterns_for(others)
        if pattern.relation in CLEAR or pattern.relation in others
    ]
    for cue, texts in rules.get("extra", {}).items():
        named += [(parse_pattern(cue, text), CUES.index(cue)) for text in texts]
    return Cues(
        [pattern for pattern, _ in named], np.array([n for _, n in named], np.int32), [*CUES, *others]
    )


def has_cues(language: Language) -> bool:
    return language.code in _rules()


def _cue(pattern: Pattern, rules: dict[str, dict[str, str]]) -> str:
    own = rules.get(pattern.relation, {})
    return next((cue for cue, words in own.items() if re.search(words, pattern.plain)), pattern.relation)


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
