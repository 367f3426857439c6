"""How common English words are used in Wikipedia, for corpora that are too small to show it themselves.

These are plain word vectors, counted from text alone. They hold no relation between any two words.
Another language's words have the vectors of their translations.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kg.corpus.kernel import Hashes, frozen
from kg.scoring.algebra import Vectors, unit_rows
from kg.scoring.formulas import Floats
from kg.scoring.plausibility.spaces import Spaces

_WORDS = 30_000
_DIMENSIONS = {"topic": 96, "syntax": 48}
_STEPS = 2.5  # to a standard deviation; so few that the file compresses well
_BRIDGE_WORDS, _BRIDGE_COUNT, _RIDGE = 10_000, 5, 3.0


@dataclass(frozen=True)
class Background:
    keys: Hashes
    topic: NDArray[np.int8]
    syntax: NDArray[np.int8]

    @classmethod
    def of(cls, spaces: Spaces) -> "Background":
        """The commonest content words of a large corpus, on its spaces' leading axes, the first one last."""
        vocabulary = spaces.vocabulary
        numbers = np.flatnonzero(vocabulary.content)[:_WORDS]
        vectors = (getattr(spaces, name).words[numbers, size - 1 :: -1] for name, size in _DIMENSIONS.items())
        return cls.rounded(vocabulary.keys[np.argsort(vocabulary.numbers)][numbers - 1], vectors)

    @classmethod
    def rounded(cls, keys: Hashes, spaces: Iterable[Vectors]) -> "Background":
        return cls(
            keys, *(np.rint(unit_rows(v) * _STEPS * v.shape[1] ** 0.5).astype(np.int8) for v in spaces)
        )


@dataclass(frozen=True)
class Known:
    """One space of the background, as a corpus sees it."""

    words: Vectors
    """A vector for each word of the corpus's vocabulary; zeros where the background has none."""
    bridge: Floats
    """The linear map that best takes the corpus's vectors, of both its spaces, to these."""
    domain: Vectors
    """What the corpus's words have in common: in a legal text, that they are all legal."""

    @cached_property
    def distinctive(self) -> Vectors:
        """`words`, without what they have in common."""
        words = self.within_domain(self.words)
        frozen(words)
        return words

    def placed(self, topic: Vectors, syntax: Vectors) -> Vectors:
        return unit_rows((np.hstack([topic, syntax]) @ self.bridge).astype(np.float32))

    def within_domain(self, vectors: Vectors) -> Vectors:
        return unit_rows((vectors - self.domain) * vectors.any(axis=1, keepdims=True))


@lru_cache(maxsize=1)
def known_spaces(spaces: Spaces, language: str) -> dict[str, Known]:
    background, known = shipped(language), {}
    numbers = spaces.vocabulary.numbers_of(background.keys)
    shared = np.unique(numbers[spaces.vocabulary.counts[numbers] >= _BRIDGE_COUNT])[:_BRIDGE_WORDS]
    own = np.hstack([spaces.topic.words[shared], spaces.syntax.words[shared]]).astype(np.float64)
    gram = own.T @ own + _RIDGE * np.eye(own.shape[1])
    for name, size in _DIMENSIONS.items():
        words = np.zeros((len(spaces.vocabulary), size), np.float32)
        words[numbers] = unit_rows(getattr(background, name).astype(np.float32))
        words[0] = 0
        known[f"known {name}"] = Known(
            words, np.asarray(np.linalg.solve(gram, own.T @ words[shared]), np.float64), spaces.mean(words)
        )
    return known


def path_of(language: str) -> Path:
    return Path(__file__).with_name(f"background-{language}.npz")


@cache
def shipped(language: str) -> Background:
    """For most languages it has no words."""
    if not path_of(language).exists():
        nothing = (np.zeros((0, size), np.float32) for size in _DIMENSIONS.values())
        return Background.rounded(np.zeros(0, np.uint64), nothing)
    with np.load(path_of(language)) as arrays:
        return Background(**arrays)
