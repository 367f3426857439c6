"""Reading triples and terms off the text, without a parser."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kg.corpus.concordance import PARTS, cut
from kg.corpus.index import Corpus
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.slots import SlotFinder
from kg.corpus.terms import term_keys, term_phrases
from kg.corpus.whole_terms import MAX_WORDS, whole_fills, with_modifiers
from kg.model import term_name

ENDS = ("subject", "object")

_WORD = r"\p{L}[\p{L}\p{M}\p{N}]*[+#⁺⁻]*(?:[-‐‑–'’][\p{L}\p{M}\p{N}]+)*"
_AROUND = 8  # characters
_MOST_QUOTED = 1000  # characters


def statements(corpus: Corpus) -> pl.DataFrame:
    """A row for each distinct triple that the precise patterns state, the best supported first.

    `subject` and `object` are written as they most often are, and each has a `_key`. `support` is the
    number of distinct statements; `segment` and `sentence` place the shortest of them for `sentences_of`.
    """
    patterns = corpus.language.precise
    parts = corpus.map(_stated, patterns, SlotFinder(patterns, corpus.language), description="Extracting")
    found = pl.concat(part.with_columns(segment=number) for number, part in enumerate(parts))
    # A capital at the start of a sentence says nothing of how a term is written.
    spellings = (
        pl.concat(found.select(key=f"{end}_key", text=end, inside=f"{end}_inside") for end in ENDS)
        .group_by("key", "text")
        .agg(pl.col("inside").sum(), count=pl.len())
        .sort("inside", "count", "text", descending=True)
        .unique("key", keep="first")
    )
    return (
        found.sort("length", "digest")
        .group_by("subject_key", "relation", "object_key")
        .agg(pl.first("segment", "sentence"), support=pl.col("digest").n_unique().cast(pl.Int64))
        .with_columns(
            pl.col(f"{end}_key")
            .replace_strict(spellings["key"], spellings["text"], return_dtype=pl.String)
            .alias(end)
            for end in ENDS
        )
        .sort(-pl.col("support"), "subject_key", "relation", "object_key")
    )


def compounds(corpus: Corpus, names: pl.Series, most: int) -> pl.DataFrame:
    """The `most` frequent whole phrases that add modifiers to one of `names`: `key`, `text` and `mentions`.

    Corpora repeat themselves, so mentions between the same words count once in a segment.
    """
    found = pl.concat(
        corpus.map(_compounds, term_phrases(names, corpus.language), most, description="Searching")
    )
    return (
        found.sort("mentions", "text", descending=True)
        .group_by("key")
        .agg(pl.first("text"), pl.sum("mentions"))
        .sort(-pl.col("mentions"), pl.col("text").str.count_matches(" "), "key")
        .head(most)
    )


def sentences_of(corpus: Corpus, rows: pl.DataFrame) -> pl.Series:
    """The text at each row's `segment` and `sentence`; null where those are."""
    texts = pl.repeat(None, rows.height, dtype=pl.String, eager=True).alias("sentence")
    places = rows.select("segment", "sentence").with_row_index().drop_nulls().sort("sentence")
    for (number,), part in places.group_by("segment"):
        found = corpus.segments[number].sentence_texts(part["sentence"].to_numpy())
        texts.scatter(part["index"], found.str.head(_MOST_QUOTED))
    return texts


def _stated(segment: Segment, patterns: Sequence[Pattern], finder: SlotFinder) -> pl.DataFrame:
    phrases = whole_fills(segment, patterns, finder.fills(segment))
    pairs = phrases.filter(side=0).join(phrases.filter(side=1), on="occurrence", suffix="_y")
    spans = np.sort(pairs.select("begin", "end", "begin_y", "end_y").to_numpy(), axis=1)
    parts = pl.DataFrame(
        cut(segment, pairs["sentence"].to_numpy(), spans) if pairs.height else [],
        dict.fromkeys(PARTS, pl.String),
        orient="row",
    )
    in_order, first = pl.col("begin") < pl.col("begin_y"), segment.starts[pairs["sentence"].to_numpy()]
    # Documents copy each other with small changes, so only the words around a statement tell it from another.
    around = pl.concat_str(
        pl.col("before").str.tail(_AROUND), *parts.columns[1:-1], pl.col("after").str.head(_AROUND)
    )
    found = (
        pairs.hstack(parts)
        .select(
            "sentence",
            relation=pl.lit(pl.Series([p.relation for p in patterns], dtype=pl.String)).gather("pattern"),
            subject=pl.when(in_order).then("first").otherwise("second"),
            object=pl.when(in_order).then("second").otherwise("first"),
            subject_inside=pl.col("begin") > first,
            object_inside=pl.col("begin_y") > first,
            digest=around.str.to_lowercase().hash(),
            length=pl.concat_str(parts.columns).str.len_bytes(),
        )
        .filter(_is_term(pl.col(end)) for end in ENDS)
    )
    keys = {f"{end}_key": _keys(found[end], segment.language) for end in ENDS}
    return found.with_columns(**keys).filter(pl.col("subject_key") != pl.col("object_key"))


def _compounds(segment: Segment, heads: Phrases, most: int) -> pl.DataFrame:
    language, found = segment.language, heads.bind(segment).occurrences()
    begin, end = with_modifiers(
        segment, *(found[name].to_numpy() for name in ("sentence", "position", "end"))
    )
    tokens = segment.tokens.take(begin[:, None] + np.arange(-1, MAX_WORDS + 1), mode="clip")
    words = pl.DataFrame(tokens[:, 1:-1], orient="row").select(
        pl.when(pl.Series(end - begin > offset)).then(pl.nth(offset)) for offset in range(MAX_WORDS)
    )
    counted = (
        words.with_columns(
            around=pl.Series(tokens[:, 0].astype(np.int64) << 32 | segment.tokens.take(end, mode="clip"))
        )
        .group_by(words.columns)
        .agg(mentions=pl.col("around").n_unique().cast(pl.Int64))
        .sort(-pl.col("mentions"), *words.columns)
        .head(2 * most)
    )
    forms = (pl.lit(segment.forms).gather(pl.col(column)) for column in words.columns)
    phrases = counted.select(
        "mentions",
        text=pl.concat_str(forms, separator=" ", ignore_nulls=True).str.replace_all(" ([-‐‑–])", "$1"),
    ).filter(_is_term(pl.col("text")))
    return phrases.with_columns(key=_keys(phrases["text"], language))


def _is_term(text: pl.Expr) -> pl.Expr:
    return text.str.contains(f"^{_WORD}(?: {_WORD})*$") & text.str.len_chars().is_between(2, 100)


def _keys(texts: pl.Series, language: Language) -> pl.Series:
    return term_keys(pl.select(term_name(pl.lit(texts))).to_series(), language)
