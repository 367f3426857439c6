"""Finding a quotation again, to show the text on both sides of it."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from kg.corpus.index import Corpus
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.terms import term_phrases

_CLUES = 4  # the quotation's longest words, by which it is sought
_SPREAD = 3  # sentences that those may be apart
_REACH = 20  # sentences read on each side of a clue
_TRIES = 15
_KEPT = 240  # characters on each side


def surroundings(corpus: Corpus, quotation: str, document: str | None) -> tuple[str, str] | None:
    """The text before a quotation and after it, if it is found.

    `document` is an id, a title or a source's name. If the corpus has it, no other is looked at.
    """
    words = sorted(dict.fromkeys(re.findall(r"[^\W\d_]+", quotation.lower())), key=len, reverse=True)
    clues = [term_phrases([word], corpus.language) for word in words[:_CLUES]]
    named = [(segment, _named(segment, document)) for segment in corpus.segments]
    for segment, chosen in [pair for pair in named if pair[1].any()] or [(s, ~none) for s, none in named]:
        if found := _in_segment(segment, chosen, clues, " ".join(quotation.split())):
            return found
    return None


def _named(segment: Segment, document: str | None) -> pl.Series:
    names = pl.col("^(source|id|title)$").eq_missing(pl.lit(document or "", pl.String))
    file = pl.col("source").str.ends_with(f"/{document}")
    return segment.documents.select(pl.any_horizontal(names, file) & bool(document)).to_series()


def _in_segment(
    segment: Segment, chosen: pl.Series, clues: Sequence[Phrases], quotation: str
) -> tuple[str, str] | None:
    owners = segment.units("document")
    allowed = chosen.to_numpy()
    holding = [found[allowed[owners[found]]] for found in (clue.bind(segment).sentences() for clue in clues)]
    # A word that is written with a hyphen or an apostrophe may be part of a longer token, and so not found.
    rarest, *others = sorted(filter(len, holding), key=len) or [np.flatnonzero(allowed[owners])]
    near = np.zeros(len(rarest), np.int64)
    for other in others:
        near += np.searchsorted(other, rarest + _SPREAD, "right") > np.searchsorted(other, rarest - _SPREAD)
        near += np.isin(rarest, other)
    for sentence in rarest[np.argsort(-near, kind="stable")[:_TRIES]]:
        window = np.arange(max(sentence - _REACH, 0), min(sentence + _REACH + 1, len(owners)))
        texts = segment.sentence_texts(window[owners[window] == owners[sentence]].astype(np.int32))
        before, found, after = " ".join(" ".join(texts).split()).partition(quotation)
        if found:
            return (
                before if len(before) <= _KEPT else "… " + before[-_KEPT:].partition(" ")[2],
                after if len(after) <= _KEPT else after[:_KEPT].rpartition(" ")[0] + " …",
            )
    return None
