"""Vector spaces of a whole corpus, into which any term can be placed from its contexts."""

from dataclasses import dataclass, fields
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from kg.cache import Cache, Parts
from kg.corpus.common_words import CommonWords, count_common_words
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints
from kg.corpus.snippets import REACH, word_snippets
from kg.scoring.algebra import (
    Vectors,
    context_shares,
    normalised,
    positive_pmi,
    product,
    truncated_svd,
    unit_rows,
)

SNIPPETS = 600  # of a word, for the spaces
_DIMENSIONS = {"topic": 256, "syntax": 128}
_NEIGHBOURS = 10_000  # words that count as syntactic contexts
_BASIS = 25_000  # words whose contexts decide a space's axes
_building = Lock()


@dataclass(frozen=True)
class Space:
    """Positive PMI between words and contexts, reduced by SVD (Levy, Goldberg and Dagan, 2015)."""

    shares: Vectors
    """Each context's smoothed share of all."""
    axes: Vectors
    centre: Vectors
    words: Vectors
    """The unit vector of each word of the vocabulary."""

    def weighted(self, counts: csr_array) -> csr_array:
        return normalised(positive_pmi(counts, self.shares))

    def placed(self, weights: csr_array) -> Vectors:
        return _placed(weights, self.axes, self.centre)


@dataclass(frozen=True, eq=False)
class Spaces:
    vocabulary: CommonWords
    topic: Space
    """From the content words nearby: what a term is about."""
    syntax: Space
    """From the two tokens on each side, by position: what kind of thing it is."""

    def mean(self, words: Vectors) -> Vectors:
        """Of the content words' vectors, by their frequency."""
        counts = self.vocabulary.counts * self.vocabulary.content
        return np.asarray(np.einsum("i,ij", (counts / max(counts.sum(), 1)).astype(np.float32), words))

    @cached_property
    def domains(self) -> dict[str, Vectors]:
        return {"topic": self.mean(self.topic.words), "syntax": self.mean(self.syntax.words)}

    @cached_property
    def rarity(self) -> Vectors:
        """A weight for each word, as inverse document frequency is."""
        counts = self.vocabulary.counts
        weights = np.log1p(counts.sum() / 200 / np.maximum(counts, 1)) * self.vocabulary.content
        return np.asarray(weights, np.float32)


_opened: WeakKeyDictionary[Cache, Spaces] = WeakKeyDictionary()


def spaces_of(corpus: Corpus) -> Spaces:
    """A corpus's spaces, which are built once and then mapped from its cache."""

    def build() -> Parts:
        spaces = build_spaces(corpus)
        return {
            f"{part.name}.{name}": array
            for part in fields(spaces)
            for name, array in vars(getattr(spaces, part.name)).items()
        }

    with _building:
        if corpus.derived not in _opened:
            kept = corpus.derived.keyed("spaces", corpus.language.lexicon_fingerprint).get("arrays", build)

            def part(name: str, kind: Any) -> Any:
                return kind(*(kept[f"{name}.{field.name}"] for field in fields(kind)))

            _opened[corpus.derived] = Spaces(
                part("vocabulary", CommonWords), part("topic", Space), part("syntax", Space)
            )
        return _opened[corpus.derived]


def build_spaces(corpus: Corpus) -> Spaces:
    vocabulary = count_common_words(corpus)
    snippets, words = word_snippets(corpus, vocabulary, SNIPPETS), np.arange(len(vocabulary), dtype=np.int32)
    spaces = {}
    with corpus.reporter.task("Placing words", len(_DIMENSIONS)) as advance:
        for name, columns in contexts(vocabulary).items():
            spaces[name] = _space(snippets.counts(words, columns), _DIMENSIONS[name])
            advance(1)
    return Spaces(vocabulary, **spaces)


def contexts(vocabulary: CommonWords) -> dict[str, Ints]:
    """For each space, the context that each word is in each cell of a snippet, or 0."""
    words = np.arange(len(vocabulary), dtype=np.int32)
    topic = np.broadcast_to(words * vocabulary.content, (2 * REACH, len(words)))
    syntax, common = np.zeros(topic.shape, np.int32), words[1:_NEIGHBOURS]
    for place in range(4):
        syntax[REACH - 2 + place, common] = common + place * len(common)
    return {"topic": topic, "syntax": syntax}


def _space(counts: csr_array, dimensions: int) -> Space:
    shares = context_shares(counts.sum(axis=0) + 1)
    weights = normalised(positive_pmi(counts, shares))
    basis = weights[:_BASIS]
    rank = max(1, min(dimensions, min(basis.shape) // 8))
    values, vectors = truncated_svd(basis, rank, spare=0, passes=2)
    # Dividing by the singular values' roots keeps the first few axes from deciding every cosine.
    axes = np.zeros((basis.shape[1], rank), np.float32)
    axes[:, : len(values)] = vectors / np.sqrt(values)
    centre = (basis.sum(axis=0) @ axes / max(np.count_nonzero(np.diff(basis.indptr)), 1)).astype(np.float32)
    return Space(shares, axes, centre, _placed(weights, axes, centre))


def _placed(weights: csr_array, axes: Vectors, centre: Vectors) -> Vectors:
    return unit_rows((product(weights, axes) - centre) * (np.diff(weights.indptr) > 0)[:, None])
