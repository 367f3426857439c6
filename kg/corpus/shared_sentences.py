"""Sentences that hold two terms, whether or not a pattern joins them."""

import numpy as np
import polars as pl

from kg.corpus.concordance import PARTS, WHEREABOUTS, quoted
from kg.corpus.index import Corpus
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.terms import term_phrases

_SCHEMA = {**dict.fromkeys(PARTS, pl.String()), **WHEREABOUTS, "subject_first": pl.Boolean()}
_FARTHEST = 25  # words between the terms


def shared_sentences(corpus: Corpus, subject: str, object: str, limit: int) -> pl.DataFrame:
    """The first `limit` different sentences, in five `PARTS` of which `first` and `second` are the terms."""
    terms = [term_phrases([name], corpus.language, corpus.wordings) for name in (subject, object)]
    found = pl.DataFrame(schema=_SCHEMA)
    for part in corpus.map(_in_segment, *terms, limit, description="Searching"):
        found = pl.concat([found, part]).unique(PARTS, keep="first", maintain_order=True)
        if found.height >= limit:
            break
    return found.head(limit)


def _in_segment(segment: Segment, subject: Phrases, object: Phrases, limit: int) -> pl.DataFrame:
    matchers = subject.bind(segment), object.bind(segment)
    shared = np.intersect1d(matchers[0].sentences(), matchers[1].sentences(), assume_unique=True)
    if not len(shared):
        return pl.DataFrame(schema=_SCHEMA)
    x, y = (each.occurrences(shared).select("sentence", "end", begin="position") for each in matchers)
    gap = pl.max_horizontal("begin", "begin_y") - pl.min_horizontal("end", "end_y")
    pairs = (
        x.join(y, on="sentence", suffix="_y")
        .filter(gap.is_between(0, _FARTHEST))
        .sort(gap, "sentence", "begin")
        .unique("sentence", keep="first", maintain_order=True)
        .head(2 * limit)
    )
    if pairs.is_empty():
        return pl.DataFrame(schema=_SCHEMA)
    spans = np.sort(pairs.drop("sentence").to_numpy(), axis=1)
    found = quoted(segment, pairs["sentence"].to_numpy(), spans, PARTS)
    return found.with_columns(subject_first=pairs["begin"] < pairs["begin_y"])
