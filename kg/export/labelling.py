"""Labels in the letter case that the ontology uses."""

import re
from collections.abc import Collection

import polars as pl

_USUAL = 0.8


def in_house_style(texts: pl.Series, labels: pl.Series, function_words: Collection[str]) -> pl.Series:
    """Give new labels a first capital, or one on each word, if nearly all the ontology's `labels` have it."""

    def usual(among: pl.Series, pattern: str) -> bool:
        return among.len() > 2 and among.str.contains(pattern).sum() > _USUAL * among.len()

    if not usual(labels, r"^\P{Ll}"):
        return texts
    every_word = usual(labels.filter(labels.str.contains(" ", literal=True)), r" \P{Ll}\S*$")

    def raised(word: re.Match[str]) -> str:
        wanted = word.start() == 0 or (every_word and word[0] not in function_words)
        # mRNA and α-helix keep their case.
        plain = word[0].islower() and not re.match("[α-ω]", word[0])
        return word[0][0].upper() + word[0][1:] if wanted and plain else word[0]

    return pl.Series(texts.name, [re.sub(r"\S+", raised, text) for text in texts], pl.String)
