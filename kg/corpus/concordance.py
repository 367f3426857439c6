"""The sentences behind the counts."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from kg.corpus import counting, lexicon
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.slots import SlotFinder, slot_finder
from kg.corpus.terms import term_phrases
from kg.corpus.tokeniser import tokenise

CONTEXT = 600  # bytes kept on each side of a match, where a sentence is longer than that

WHEREABOUTS = dict.fromkeys(("source", "title", "place"), pl.String())
_LINES = {"left": pl.String(), "match": pl.String(), "right": pl.String(), **WHEREABOUTS}
PARTS = ("before", "first", "between", "second", "after")
EXAMPLES = {
    "pattern": pl.Int64(),
    "reversed": pl.Boolean(),
    **dict.fromkeys(PARTS, pl.String()),
    **WHEREABOUTS,
}


def concordance(corpus: Corpus, name: str, limit: int | None = None) -> pl.DataFrame:
    """Each occurrence of a term, in the corpus's order: `left`, `match`, `right`, and its `WHEREABOUTS`."""
    terms, lines = term_phrases([name], corpus.language, corpus.wordings), pl.DataFrame(schema=_LINES)
    for part in corpus.map(_lines, terms, limit, description="Searching"):
        lines = pl.concat([lines, part])
        if limit is not None and lines.height >= limit:
            return lines.head(limit)
    return lines


def examples(
    corpus: Corpus, subject: str, object: str, patterns: Sequence[Pattern], each: int
) -> pl.DataFrame:
    """Up to `each` sentences for each pattern and direction in which two terms occur.

    A sentence comes in five parts: `before`, the `first` term, `between`, the `second`, and `after`.
    """
    terms = [
        term_phrases(names, corpus.language, corpus.wordings)
        for names in ([subject], [object], [subject, object])
    ]
    parts = corpus.map(
        _examples, *terms, slot_finder(tuple(patterns), corpus.language), each, description="Searching"
    )
    return _first(pl.concat([pl.DataFrame(schema=EXAMPLES), *parts]), each)


def cut(segment: Segment, sentences: Ints, spans: Ints) -> list[list[str]]:
    """Cut each sentence's text at its row of `spans`: begin, end, begin, end... as positions, in order."""
    distinct, which = np.unique(sentences, return_inverse=True)
    texts = segment.sentence_texts(distinct)
    data = lexicon.join_lines(texts)
    found = tokenise(data, segment.language)
    ends = (texts.str.len_bytes().cast(pl.Int64) + 1).cum_sum().to_numpy() - 1
    begins = np.concatenate([[0], ends[:-1] + 1])[which]
    tokens = spans + (np.searchsorted(found.begins, begins) - segment.starts[sentences])[:, None]
    cuts = np.empty((len(sentences), spans.shape[1] + 2), np.int64)
    cuts[:, 1:-1:2], cuts[:, 2:-1:2] = found.begins[tokens[:, ::2]], found.ends[tokens[:, 1::2] - 1]
    cuts[:, 0], cuts[:, -1] = (
        np.maximum(begins, cuts[:, 1] - CONTEXT),
        np.minimum(ends[which], cuts[:, -2] + CONTEXT),
    )
    return [[data[a:b].decode(errors="ignore") for a, b in pairwise(row)] for row in cuts.tolist()]


def quoted(segment: Segment, sentences: Ints, spans: Ints, parts: Sequence[str]) -> pl.DataFrame:
    """The sentences, `cut` into columns named `parts`, with their whereabouts."""
    texts = pl.DataFrame(cut(segment, sentences, spans), dict.fromkeys(parts, pl.String), orient="row")
    return texts.hstack(segment.whereabouts(sentences))


def _lines(segment: Segment, terms: Phrases, limit: int | None) -> pl.DataFrame:
    found = terms.bind(segment).occurrences().slice(0, limit)
    if found.is_empty():
        return pl.DataFrame(schema=_LINES)
    spans = found.select("position", "end").to_numpy()
    return quoted(segment, found["sentence"].to_numpy(), spans, ("left", "match", "right"))


def _first(found: pl.DataFrame, each: int) -> pl.DataFrame:
    """Keep different sentences, since corpora repeat themselves."""
    distinct = found.unique(["pattern", "reversed", *PARTS], keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over("pattern", "reversed") < each)


def _examples(
    segment: Segment, subject: Phrases, object: Phrases, both: Phrases, finder: SlotFinder, each: int
) -> pl.DataFrame:
    shared = np.intersect1d(
        subject.bind(segment).sentences(), object.bind(segment).sentences(), assume_unique=True
    )
    rows = counting.fillers(both.bind(segment), finder, shared)
    x, y = (rows[side] for side in counting.joints(rows).T)
    differ = x[:, counting.TERM] != y[:, counting.TERM]
    if not differ.any():
        return pl.DataFrame(schema=EXAMPLES)
    keys = pl.DataFrame(
        {"pattern": x[:, counting.PATTERN].astype(np.int64), "reversed": x[:, counting.TERM] == 1}
    )
    keys = (
        keys.with_row_index()
        .filter(differ)
        .filter(pl.int_range(pl.len()).over("pattern", "reversed") < 4 * each)
    )
    x, y = x[keys["index"].to_numpy()], y[keys["index"].to_numpy()]
    spans = np.sort(np.column_stack([side[:, [counting.BEGIN, counting.END]] for side in (x, y)]), axis=1)
    return keys.drop("index").hstack(quoted(segment, x[:, counting.IN_SENTENCE], spans, PARTS))
