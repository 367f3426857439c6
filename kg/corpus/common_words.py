"""The commonest words of a whole corpus, numbered alike in all its segments."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.corpus import lexicon
from kg.corpus.index import Corpus
from kg.corpus.kernel import Hashes, Ints, kernel
from kg.corpus.segment import Segment

Words = NDArray[np.uint16]

MAX_WORDS = 60_000


@dataclass(frozen=True)
class CommonWords:
    """Words are numbered from 1, commonest first. Number 0 stands for any other word, or none."""

    keys: Hashes
    """The hashed keys, ascending."""
    numbers: Words
    """The number of each of `keys`."""
    counts: NDArray[np.int64]
    content: NDArray[np.bool_]
    """By number, whether a word is neither a function word nor a mark."""

    def __len__(self) -> int:
        return len(self.counts)

    def numbers_of(self, keys: Hashes) -> Words:
        order = np.argsort(keys).astype(np.int32)
        return self._numbered(keys[order], order)

    def of_forms(self, segment: Segment) -> Words:
        """The number of each of a segment's forms."""
        return self._numbered(*segment.keys)

    def _numbered(self, keys: Hashes, places: Ints) -> Words:
        numbers = np.zeros(len(keys), np.uint16)
        _merge(self.keys, self.numbers, keys, places, numbers)
        return numbers


def count_common_words(corpus: Corpus) -> CommonWords:
    total = pl.DataFrame(schema={"key": pl.UInt64, "count": pl.Int64, "content": pl.Int64})
    for part in corpus.map(_count_keys, description="Counting words"):
        total = pl.concat([total, part]).group_by("key").sum()
    kept = total.sort("count", "key", descending=True).head(MAX_WORDS)
    keys, counts, content = (column.to_numpy() for column in kept)
    order = np.argsort(keys)
    return CommonWords(
        keys[order],
        (order + 1).astype(np.uint16),
        np.append(0, counts),
        np.append(False, 2 * content > counts),
    )


def _count_keys(segment: Segment) -> pl.DataFrame:
    keys, forms = segment.keys
    counts = np.bincount(segment.tokens, minlength=len(forms))[forms]
    content = segment.traits[forms] & lexicon.CLASS <= lexicon.VERB
    content &= segment.traits[forms] & lexicon.CLASS != lexicon.POSSESSIVE
    return pl.DataFrame({"key": keys, "count": counts, "content": counts * content})


@kernel
def _merge(known: Hashes, known_numbers: Words, keys: Hashes, places: Ints, numbers: Words) -> None:
    at = sought = 0
    while at < len(known) and sought < len(keys):
        behind = known[at] < keys[sought]
        numbers[places[sought]] = known_numbers[at] * (known[at] == keys[sought])
        at += behind
        sought += not behind
