"""Each query's best runs of sentences in one segment, from the postings of its words.

Weights do not depend on the corpus, so a new document leaves the other documents' scores as they were.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.corpus.kernel import Ints, inlined, kernel
from kg.corpus.segment import Segment

SUBJECT, OBJECT, WORDING, PATTERN = range(4)
"""What a phrase is to its query. The weights of a role add up, in a sentence, to its share."""

_Floats = NDArray[np.float32]
_Lists = tuple[Ints, Ints, Ints]  # where each owner's items start, and two columns of items
_FIRST, _LAST, _SCORE, _SUBJECT_SHARE, _OBJECT_SHARE = range(5)
_MISSING = 0.15  # what an end is worth that the sentences do not name
_DECAY = 0.7  # for each sentence between the two ends
_NEAR = 6  # words between the ends at which closeness is worth half


def best_windows(
    segment: Segment,
    postings: pl.DataFrame,
    parts: pl.DataFrame,
    spans: pl.DataFrame,
    rules: pl.DataFrame,
    each: int,
) -> tuple[pl.DataFrame, _Floats]:
    """Up to `each` windows a query, and the greatest share of each end that any sentence holds.

    `postings` has `phrase`, `sentence` and `position`; `parts` has each `query`'s `phrase`, `role` and
    `weight`; `spans` the sentences from `begin` to `end` that it may use; and `rules`, a row a query, its
    `reach` in sentences and the least shares of `subject` and `object`.
    """
    count, sentences = rules.height, len(segment.starts) - 1
    phrases = int(parts["phrase"].max() or 0) + 1  # type: ignore[arg-type]
    postings = postings.unique(["phrase", "sentence"], keep="first", maintain_order=True).sort(
        "phrase", "sentence"
    )
    parts = parts.sort("query", maintain_order=True)
    found, seen = np.zeros((count, each, 5), np.float32), np.zeros((count, 2), np.float32)
    _search(
        _lists(postings, "phrase", phrases, "sentence", "position"),
        _lists(parts, "query", count, "phrase", "role"),
        np.array(parts["weight"], np.float32),
        _lists(spans.sort("query", "begin"), "query", count, "begin", "end"),
        np.array(rules.select("reach", "subject", "object").to_numpy(), np.float32, order="C"),
        segment.units("document"),
        (
            np.zeros((sentences, 4), np.float32),
            np.zeros((sentences, 2), np.int32),
            np.empty(sentences, np.int32),
        ),
        found,
        seen,
    )
    query, _ = np.nonzero(kept := found[:, :, _SCORE] > 0)
    windows = pl.DataFrame(found[kept], ["first", "last", "score", "subject", "object"], orient="row")
    return windows.cast({"first": pl.Int32, "last": pl.Int32}).with_columns(
        query=query.astype(np.int32)
    ), seen


def _lists(rows: pl.DataFrame, owner: str, count: int, first: str, second: str) -> _Lists:
    starts = np.searchsorted(rows[owner].to_numpy(), np.arange(count + 1)).astype(np.int32)
    return starts, np.array(rows[first], np.int32), np.array(rows[second], np.int32)


@inlined
def _from(values: Ints, low: int, high: int, sought: int) -> int:
    """The first place between `low` and `high` whose value is `sought` or more."""
    while low < high:
        middle = (low + high) // 2
        if values[middle] < sought:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _offer(
    found: _Floats, query: int, first: int, last: int, score: float, subject: float, object: float
) -> None:
    worst = 0
    for place in range(1, found.shape[1]):
        if found[query, place, _SCORE] <= found[query, worst, _SCORE]:
            worst = place
    if score > found[query, worst, _SCORE]:
        found[query, worst, _FIRST], found[query, worst, _LAST] = first, last
        found[query, worst, _SCORE] = score
        found[query, worst, _SUBJECT_SHARE], found[query, worst, _OBJECT_SHARE] = subject, object


@inlined
def _rate(
    shares: _Floats, places: Ints, documents: Ints, rules: _Floats, query: int, last: int, found: _Floats
) -> None:
    """Offer the best window that ends at `last`. One end may be earlier, as before a pronoun."""
    best, start, best_subject, best_object = 0.0, last, 0.0, 0.0
    first, worth = last, 1.0 + shares[last, WORDING] + min(shares[last, PATTERN], 3)
    while first >= max(last - int(rules[query, 0]), 0) and documents[first] == documents[last]:
        for turn in range(2):
            subject = min(shares[first if turn else last, SUBJECT], 1)
            object = min(shares[last if turn else first, OBJECT], 1)
            score = (subject + _MISSING) * (object + _MISSING) * worth
            if first == last and subject > 0 and object > 0:
                score *= 1 + _NEAR / (_NEAR + abs(places[last, SUBJECT] - places[last, OBJECT]))
            # The last sentence must add to the first, or the first would do alone.
            other = OBJECT if turn else SUBJECT
            own = (
                first == last
                or shares[last, other] > shares[first, other]
                or shares[last, WORDING] > shares[first, WORDING]
            )
            if own and score > best and subject >= rules[query, 1] and object >= rules[query, 2]:
                best, start, best_subject, best_object = score, first, subject, object
        first -= 1
        worth *= _DECAY
    _offer(found, query, start, last, best, best_subject, best_object)


@kernel
def _search(
    postings: _Lists,
    parts: _Lists,
    weights: _Floats,
    spans: _Lists,
    rules: _Floats,
    documents: Ints,
    scratch: tuple[_Floats, Ints, Ints],
    found: _Floats,
    seen: _Floats,
) -> None:
    (starts, sentences, positions), (shares, places, touched) = postings, scratch
    for query in range(len(rules)):
        count = 0
        for part in range(parts[0][query], parts[0][query + 1]):
            phrase, role = parts[1][part], parts[2][part]
            for span in range(spans[0][query], spans[0][query + 1]):
                at = _from(sentences, starts[phrase], starts[phrase + 1], spans[1][span])
                while at < starts[phrase + 1] and sentences[at] < spans[2][span]:
                    sentence = sentences[at]
                    if (
                        shares[sentence, 0] + shares[sentence, 1] + shares[sentence, 2] + shares[sentence, 3]
                        == 0
                    ):
                        touched[count] = sentence
                        count += 1
                    if role <= OBJECT and shares[sentence, role] == 0:
                        places[sentence, role] = positions[at]
                    shares[sentence, role] += weights[part]
                    at += 1
        for at in range(count):
            _rate(shares, places, documents, rules, query, touched[at], found)
        for at in range(count):
            for role in range(4):
                if role <= OBJECT:
                    seen[query, role] = max(seen[query, role], shares[touched[at], role])
                shares[touched[at], role] = 0
