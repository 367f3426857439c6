"""The paper's three methods. Each gives a score for every seed and candidate, and 0 for no evidence."""

import numpy as np
from scipy import sparse

from kg.cache import Parts
from kg.corpus.parsing.candidates import least_mentions
from kg.corpus.parsing.contexts import Kind, kinds, syntactic
from kg.corpus.parsing.text import spans
from kg.corpus.parsing.vocabulary import Terms, Vocabulary
from kg.scoring.algebra import (
    Floats,
    entropy_weights,
    truncated_svd,
    unit_rows,
    weighted_jaccard,
    with_values,
)

WINDOW = 30
RANK = 250
_MATRICES = {
    "AN": [Kind.MODIFIED_BY, Kind.MODIFIES, Kind.HAS_COMPLEMENT, Kind.COMPLEMENT_OF],
    "SV": [Kind.SUBJECT_OF],
    "VO": [Kind.OBJECT_OF, Kind.INDIRECT_OBJECT_OF],
}


def first_order(vocabulary: Vocabulary, seeds: Terms) -> Floats:
    """PMI, in bits, of standing in one window of 30 tokens of one document (Church and Hanks).

    A pair must meet three times (twice in a very small text), or the rarest terms would always win.
    """
    text, others = vocabulary.text, vocabulary.candidates.mentions
    met = np.zeros((len(seeds), len(vocabulary.candidates)), dtype=np.float32)
    for first in range(0, len(seeds.mentions), 100_000):
        own = seeds.mentions[first : first + 100_000]
        which, near = spans(*(np.searchsorted(others.head, own.head + side) for side in (1 - WINDOW, WINDOW)))
        one, other = own[which], others[near]
        apart = (other.end <= one.start) | (other.start >= one.end)
        counted = apart & (
            text.document[text.sentence_of(one.head)] == text.document[text.sentence_of(other.head)]
        )
        np.add.at(met, (one.term[counted], other.term[counted]), 1)
    chance = np.outer(seeds.counts, vocabulary.candidates.counts) * min(2 * (WINDOW - 1) / len(text), 1)
    enough = met >= min(3, least_mentions(text))
    return np.asarray(np.log2(met / chance, out=np.zeros_like(met), where=enough).clip(0))


def second_order(vocabulary: Vocabulary, seeds: Terms) -> Floats:
    """Weighted Jaccard over syntactic contexts, from 0 to 1. A weight is log(f + 1) · (1 − H / log n)."""

    def weighted(counts: sparse.csr_array, weights: Floats) -> sparse.csr_array:
        return with_values(counts, np.log1p(counts.data) * weights[counts.indices])

    def build() -> Parts:
        counts = vocabulary.candidates.contexts(syntactic)
        weights = entropy_weights(counts.matrix)
        matrix = weighted(counts.matrix, weights)
        return {
            "contexts": counts.contexts,
            "weights": weights,
            "terms": matrix.T.tocsr(),
            "totals": matrix.sum(axis=1),
        }

    kept = vocabulary.cache.get("second", build)
    own = weighted(seeds.contexts(syntactic).within(kept["contexts"]), kept["weights"])
    return weighted_jaccard(own, kept["terms"], kept["totals"])


def third_order(vocabulary: Vocabulary, seeds: Terms) -> Floats:
    """The mean of the cosines in AN, SV and VO, as log(f + 1) cut to 250 dimensions (Yang and Powers)."""

    def logged(counts: sparse.csr_array) -> sparse.csr_array:
        return with_values(counts, np.log1p(counts.data))

    def build() -> Parts:
        counts = vocabulary.candidates.contexts(syntactic)
        parts: Parts = {}
        # A context of one term says nothing of any pair, and most contexts are such.
        shared = counts.contexts[np.bincount(counts.matrix.indices, minlength=len(counts.contexts)) > 1]
        for name, members in _MATRICES.items():
            contexts = shared[np.isin(kinds(shared), members)]
            matrix = logged(counts.within(contexts))
            _, axes = truncated_svd(matrix, RANK)
            parts |= {name: contexts, f"{name}_axes": axes, f"{name}_terms": unit_rows(matrix @ axes)}
        ranks = {name: parts[f"{name}_axes"].shape[1] for name in _MATRICES}
        if min(ranks.values()) < RANK:
            lowered = ", ".join(f"{rank} for {name}" for name, rank in ranks.items())
            vocabulary.reporter.notice(
                f"The corpus is small, so the SVD's rank is lowered from {RANK}: {lowered}."
            )
        return parts

    kept, counts = vocabulary.cache.get("third", build), seeds.contexts(syntactic)
    cosines = (
        unit_rows(logged(counts.within(kept[name])) @ kept[f"{name}_axes"]) @ kept[f"{name}_terms"].T
        for name in _MATRICES
    )
    return np.asarray(sum(cosines) / len(_MATRICES)).clip(0, 1)
