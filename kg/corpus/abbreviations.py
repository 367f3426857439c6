"""The abbreviations that a text defines, as in "data protection officer (DPO)" or the other way round."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.index import Corpus
from kg.corpus.segment import Segment

_SHORT = r"(?:\p{Lu}[\p{L}\d&-]{0,6}\p{Lu}|\p{Ll}\p{Lu}{2,6})\d?s?"
_WORDS = r"[\p{L}\d'’ -]{4,120}"
_QUOTE = "[\"'‘’“”*]*"
_DEFINITIONS = (
    rf"(?<long>{_WORDS}){_QUOTE} \((?:the |or )?{_QUOTE}(?<short>{_SHORT}){_QUOTE}[),;]",
    rf"\b(?<short>{_SHORT}){_QUOTE} \((?:the |or )?{_QUOTE}(?<long>{_WORDS}){_QUOTE}\)",
)
_SCHEMA = {"short": pl.String, "long": pl.String, "sentence": pl.Int32, "length": pl.UInt32}


def abbreviations(corpus: Corpus) -> pl.DataFrame:
    """Each `short` and `long` form with its `support`, and the `segment` and `sentence` of the briefest."""
    parts = corpus.map(_defined, description="Seeking abbreviations")
    return (
        pl.concat(part.with_columns(segment=number) for number, part in enumerate(parts))
        .sort("length", "long")
        .group_by("short", pl.col("long").str.to_lowercase().alias("lower"))
        .agg(pl.first("long", "segment", "sentence"), support=pl.len().cast(pl.Int64))
        .drop("lower")
        .sort("short", "long")
    )


def long_form(short: str, words: str, function_words: Collection[str]) -> str | None:
    """The shortest end of `words` that has the letters of `short` in order, and starts with its first.

    Initials are tried first; the looser rule is Schwartz and Hearst's.
    """
    letters = [re.escape(letter) for letter in short.removesuffix("s") if letter.isalnum()]
    last = list(re.finditer(r"\w[\w'’-]*", words))[::-1][: 2 * len(letters) + 1]
    starts = [word.start() for word in last if word[0].lower() not in function_words]
    for gap in (r".*?\b", ".*?"):
        for start in starts:
            if re.match(f"(?i){gap.join(letters)}", words[start:]) and short not in words[start:]:
                return words[start:].strip()
    return None


def _defined(segment: Segment) -> pl.DataFrame:
    short = segment.forms.str.contains(f"^{_SHORT}$").to_numpy()
    at = np.flatnonzero(short[segment.tokens])
    around = segment.traits[segment.tokens.take(at[:, None] + np.arange(-3, 3), mode="clip")]
    at = at[(around & lexicon.CLASS == lexicon.OPEN).any(axis=1)]
    numbers = np.unique(np.searchsorted(segment.starts, at, side="right") - 1)
    texts = pl.DataFrame({"sentence": numbers, "text": segment.sentence_texts(numbers)})
    texts = texts.unique("text", keep="first").with_columns(length=pl.col("text").str.len_chars())
    found = pl.concat(
        texts.with_columns(pl.col("text").str.extract_all(shape))
        .explode("text")
        .with_columns(pl.col("text").str.extract_groups(shape))
        .unnest("text")
        .select(list(_SCHEMA))
        for shape in _DEFINITIONS
    ).drop_nulls()
    minor = segment.language.function_words
    long = pl.Series(
        [long_form(short, words, minor) for short, words in found["short", "long"].rows()], dtype=pl.String
    )
    return found.with_columns(long=long).drop_nulls().cast(pl.Schema(_SCHEMA))
