"""Terms as the corpus sees them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import polars as pl

from kg.corpus import lexicon
from kg.corpus.language import Language
from kg.corpus.phrases import Phrases, words_of


def term_phrases(
    names: pl.Series | Sequence[str], language: Language, wordings: Mapping[str, Sequence[str]] | None = None
) -> Phrases:
    """Terms, anchored at their heads. Give `kg.model.term_name`s, where only symbols have capitals.

    `wordings` holds other ways to write some of the names.
    """
    others = {n: wordings[name] for n, name in enumerate(names) if name in wordings} if wordings else None
    if others or len(names) > 2:
        return Phrases(names, language, not language.head_first, others)
    return _few_phrases(tuple(names), language)


@lru_cache(maxsize=32)
def _few_phrases(names: tuple[str, ...], language: Language) -> Phrases:
    """Each measure of an explanation asks for the same two terms, and compiling costs more than counting."""
    return Phrases(names, language, not language.head_first)


def term_words(names: pl.Series | Sequence[str], language: Language) -> pl.DataFrame:
    """A row for each word of each name, in order: `term` (the name's place), `form` and its analysis."""
    term, ids, forms = words_of(names, language)
    return lexicon.analyse(forms, language).with_columns(form=forms)[ids].with_columns(term=term)


def term_keys(names: pl.Series | Sequence[str], language: Language) -> pl.Series:
    """For each name, the key that it shares with the names that differ from it only in number or spelling.

    A key is for joining, and is never shown: that of "soil data" is "soil datum".
    """
    symbol = (pl.len() == 1) & (pl.col("traits").first() & lexicon.SYMBOL > 0)
    keys = (
        term_words(names, language)
        .group_by("term")
        .agg(
            key=pl.when(symbol)
            .then(pl.col("plain").first().str.replace("(..)s$", "$1"))
            .otherwise(pl.col("key").str.join(" "))
        )
    )
    return pl.repeat("", len(names), eager=True).alias("key").scatter(keys["term"], keys["key"])
