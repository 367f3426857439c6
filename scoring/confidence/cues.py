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

OF_RELATION = {
    "is_a": ("is_a", "kind", "copula", "apposition", "including", "loose"),
    "part_of": ("part_of", "located", "names", "of", "in", "has"),
    "synonym": ("synonym", "aside"),
}
CLEAR = {"is_a": ("is_a", "kind", "copula", "including"), "part_of": ("part_of",), "synonym": ("synonym",)}
"""The cues that state a relation, where the others only hint at it."""
CUES = (*(cue for cues in OF_RELATION.values() for cue in cues), "and", "genitive")


@dataclass(frozen=True)
class Cues:
    patterns: list[Pattern]
    numbers: Ints
    """The cue of each pattern, as a place in `names`."""
    names: list[str]
    """`CUES`, and then one for each other relation."""


def cues_for(language: Language, relations: Iterable[str]) -> Cues:
    rules, others = _rules().get(language.code, {}), sorted(set(relations) - set(OF_RELATION))
    named = [
        (pattern, CUES.index(_cue(pattern, rules)))
        if pattern.relation in OF_RELATION
        else (pattern, len(CUES) + others.index(pattern.relation))
        for pattern in language.patterns_for(others)
        if pattern.relation in OF_RELATION or pattern.relation in others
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
