"""Terms as the corpus sees them."""

from collections.abc import Sequence
from functools import lru_cache

import polars as pl

from kg.corpus import lexicon
from kg.corpus.language import Language
from kg.corpus.phrases import Phrases, words_of


def term_phrases(names: pl.Series | Sequence[str], language: Language) -> Phrases:
    """Terms, anchored at their heads. Give `kg.model.term_name`s, where only acronyms have capitals."""
    return _few_phrases(tuple(names), language) if len(names) <= 2 else _phrases(names, language)


def _phrases(names: pl.Series | Sequence[str], language: Language) -> Phrases:
    return Phrases(names, language, backward=not language.head_first)


# Each measure of an explanation asks for the same two terms, and compiling them costs more than counting.
_few_phrases = lru_cache(maxsize=32)(_phrases)


def term_words(names: pl.Series | Sequence[str], language: Language) -> pl.DataFrame:
    """A row for each word of each name, in order: `term` (the name's place), `form`, `key` and `traits`."""
    term, ids, forms = words_of(names, language)
    return lexicon.analyse(forms, language).with_columns(form=forms)[ids].with_columns(term=term)


def term_keys(names: pl.Series | Sequence[str], language: Language) -> pl.Series:
    """For each name, the key that it shares with the names that differ from it only in number or hyphens.

    A key is for joining, and is never shown: that of "soil data" is "soil datum".
    """
    acronym = (pl.len() == 1) & (pl.col("traits").first() & lexicon.CAPITALS > 0)
    keys = (
        term_words(names, language)
        .group_by("term")
        .agg(
            key=pl.when(acronym)
            .then(pl.col("form").first().str.strip_suffix("s"))
            .otherwise(pl.col("key").str.join(" "))
        )
    )
    return pl.repeat("", len(names), eager=True).alias("key").scatter(keys["term"], keys["key"])
