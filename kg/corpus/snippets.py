"""Samples of the words around terms, and their counts.

Whether an occurrence is sampled follows from its own words, so a sample does not depend on the
order of the documents, on the segments, or on which other terms are asked for.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus.common_words import CommonWords, Words
from kg.corpus.index import Corpus
from kg.corpus.kernel import Hashes, Ints, kernel
from kg.corpus.segment import Segment

REACH = 10  # tokens on each side, within the paragraph
_OWNER_SHIFT = 36  # a label is a term's number, above this many bits of its snippet's hash

# The columns of a mention: the term, its sentence, its first position and one past its last.
TERM, SENTENCE, BEGIN, END = range(4)

Sample = tuple[Hashes, Words]


@dataclass(frozen=True)
class Snippets:
    cells: Words
    """The `REACH` words before a term and those after it. Corpora repeat themselves, but rows do not."""
    bounds: NDArray[np.int64]
    """Where each term's rows start."""

    @classmethod
    def joined(cls, samples: list[Sample], terms: int) -> "Snippets":
        """Empties `samples`, to free their memory."""
        labels, cells = map(np.concatenate, zip(*samples, strict=True))
        samples.clear()
        order = np.argsort(labels)
        labels = labels[order]
        new = np.append(True, labels[1:] != labels[:-1])[: len(labels)]
        starts = np.arange(terms + 1, dtype=np.uint64) << np.uint64(_OWNER_SHIFT)
        return cls(cells.take(order[new], axis=0), np.searchsorted(labels[new], starts))

    def counts(self, terms: NDArray[np.integer], columns: Ints) -> csr_array:
        """For each of `terms`, how often each column occurs; `columns[cell, word]` is a column, or 0."""
        terms, width = terms.astype(np.int64), int(columns.max()) + 1
        most = np.minimum(np.diff(self.bounds)[terms] * columns.any(axis=1).sum(), width).sum() + 1
        bounds, indices, counts = (
            np.zeros(len(terms) + 1, np.int32),
            np.empty(most, np.int32),
            np.empty(most, np.float32),
        )
        cells = np.flatnonzero(columns.any(axis=1))
        _tally(
            self.cells, self.bounds, terms, cells, columns, np.zeros(width, np.int32), bounds, indices, counts
        )
        return csr_array((counts[: bounds[-1]], indices[: bounds[-1]], bounds), (len(terms), width))


def word_snippets(corpus: Corpus, vocabulary: CommonWords, each: int) -> Snippets:
    """About `each` snippets for every content word, or all that it has."""
    rates = vocabulary.content * (each / np.maximum(vocabulary.counts, 1))
    samples = corpus.map(_sample_words, vocabulary, rates, description="Reading contexts")
    return Snippets.joined([*samples], len(vocabulary))


def sample(segment: Segment, words: Words, mentions: Ints, rates: NDArray[np.float64]) -> Sample:
    """The snippets of a share of each term's mentions. `words` numbers the segment's forms."""
    draws = np.empty(len(mentions), np.float64)
    _draw(segment.tokens, segment.starts, words, mentions, draws)
    chosen = mentions[draws < rates[mentions[:, TERM]]]
    labels, cells = np.empty(len(chosen), np.uint64), np.zeros((len(chosen), 2 * REACH), np.uint16)
    _cut(segment.tokens, segment.starts, segment.units("paragraph"), words, chosen, labels, cells)
    return labels, cells


def _sample_words(segment: Segment, vocabulary: CommonWords, rates: NDArray[np.float64]) -> Sample:
    words = vocabulary.of_forms(segment)
    at = np.flatnonzero(vocabulary.content[words][segment.tokens]).astype(np.int32)
    sentences = np.repeat(segment.units("sentence"), np.diff(segment.starts))
    mentions = np.column_stack([words[segment.tokens[at]], sentences[at], at, at + 1])
    return sample(segment, words, mentions, rates)


@kernel
def _mixed(value: np.uint64, word: int) -> np.uint64:
    value = (value ^ np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ value >> np.uint64(29)


@kernel
def _draw(tokens: Ints, starts: Ints, words: Words, mentions: Ints, draws: NDArray[np.float64]) -> None:
    sentence, value = -1, np.uint64(0)
    for row in range(len(mentions)):
        if mentions[row, SENTENCE] != sentence:
            sentence, value = mentions[row, SENTENCE], np.uint64(1)
            for at in range(starts[sentence], starts[sentence + 1]):
                value = _mixed(value, words[tokens[at]])
        draws[row] = (_mixed(value, mentions[row, BEGIN] - starts[sentence]) >> np.uint64(40)) / 2**24


@kernel
def _cut(
    tokens: Ints, starts: Ints, paragraphs: Ints, words: Words, mentions: Ints, labels: Hashes, cells: Words
) -> None:
    for row in range(len(mentions)):
        sentence, begin, end = mentions[row, SENTENCE], mentions[row, BEGIN], mentions[row, END]
        first, last = starts[sentence], starts[sentence + 1]
        low, high = first, last
        if sentence > 0 and paragraphs[sentence - 1] == paragraphs[sentence]:
            low = starts[sentence - 1]
        if sentence + 1 < len(paragraphs) and paragraphs[sentence + 1] == paragraphs[sentence]:
            high = starts[sentence + 2]
        # Two empty cells stand between sentences, so that the next sentence's words are never neighbours.
        for at in range(max(low, begin - REACH), begin):
            cell = REACH - (begin - at) - 2 * (at < first)
            if cell >= 0:
                cells[row, cell] = words[tokens[at]]
        for at in range(end, min(high, end + REACH)):
            cell = REACH + at - end + 2 * (at >= last)
            if cell < 2 * REACH:
                cells[row, cell] = words[tokens[at]]
        value = np.uint64(1)
        for cell in range(2 * REACH):
            value = _mixed(value, cells[row, cell])
        owner = np.uint64(mentions[row, TERM]) << np.uint64(_OWNER_SHIFT)
        labels[row] = owner | value >> np.uint64(64 - _OWNER_SHIFT)


@kernel
def _tally(
    cells: Words,
    starts: NDArray[np.int64],
    terms: NDArray[np.int64],
    used: NDArray[np.int64],
    columns: Ints,
    seen: Ints,
    bounds: Ints,
    indices: Ints,
    counts: NDArray[np.float32],
) -> None:
    size = 0
    for row in range(len(terms)):
        seen[0] = 1  # so column 0 is never listed
        for place in range(starts[terms[row]], starts[terms[row] + 1]):
            for cell in used:
                column = columns[cell, cells[place, cell]]
                indices[size] = column
                size += seen[column] == 0
                seen[column] += 1
        for at in range(bounds[row], size):
            counts[at], seen[indices[at]] = seen[indices[at]], 0
        bounds[row + 1] = size
