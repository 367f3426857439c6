"""The company that terms keep, as sparse rows over words and as vectors, and how two terms' compare.

Most true triples are never stated. But if the things that a corpus calls herbs are used much as basil
is, or the things that it lists beside basil are called herbs, then basil is probably a herb.
"""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus.kernel import Ints, kernel
from kg.corpus.term_statistics import TermStatistics
from kg.scoring.algebra import Vectors, normalised, parts, product, unit_rows
from kg.scoring.plausibility.background import Known
from kg.scoring.plausibility.cues import CUES, STRENGTHS
from kg.scoring.plausibility.spaces import Spaces, contexts
from kg.scoring.plausibility.spelling import Spelling

Features = dict[str, NDArray[np.floating]]
Numbers = NDArray[np.integer]

_LEADING = 24  # words of a circle that are compared one by one
_AXES = 48  # of each background space, which the model reads as they are

# A term's circles: the words across some cues from it, as a weight for each role that the term has.
_CIRCLES = {
    name: {
        2 * CUES.index(cue) + side: weight for cue, weight in STRENGTHS[relation].items() for side in sides
    }
    for name, relation, sides in (
        ("broader", "is_a", [0]),
        ("narrower", "is_a", [1]),
        ("wholes", "part_of", [0]),
        ("parts", "part_of", [1]),
        ("peers", "and", [0, 1]),
    )
}
_CIRCLES["peers"] |= {2 * CUES.index(cue): weight for cue, weight in STRENGTHS["synonym"].items()}

# Two steps through any word: one of x's circles, and one of y's.
_PATHS = (
    *(("broader", other) for other in ("broader", "narrower", "peers")),
    *(("peers", other) for other in ("peers", "narrower", "parts")),
    *(("wholes", other) for other in ("wholes", "parts", "peers")),
    *(("context", other) for other in ("narrower", "peers", "parts")),
    *(("definition", other) for other in ("context", "narrower", "definition")),
    ("parts", "parts"),
    ("narrower", "narrower"),
)
# In each space a term has its own vector, its head's, and the centres of these: its words, or a circle.
_KIN = ("broader", "narrower", "peers")
_CENTRES = {
    "topic": ("words", *_KIN, "wholes", "parts", "definition"),
    "syntax": _KIN,
    "known topic": ("words", *_KIN),
    "known syntax": ("words", *_KIN),
}


class Profiles:
    """Those of `terms`. `own` holds the features that describe each term alone."""

    def __init__(
        self,
        terms: Numbers,
        statistics: TermStatistics,
        spelling: Spelling,
        spaces: Spaces,
        known: dict[str, Known],
    ) -> None:
        self.own: Features = {}
        self._circles: dict[str, csr_array] = {}
        roles, heads = statistics.fills.shape[1], spelling.heads[terms]
        for name, weights in (_CIRCLES | {"definition": {roles: 1}}).items():
            counts = csr_array((len(terms), len(spaces.vocabulary)), dtype=np.float32)
            for role, weight in weights.items():
                counts += statistics.partners[terms * (roles + 1) + role].astype(np.float32) * weight
            self.own[f"size {name}"] = np.log1p(counts.sum(axis=1))
            self._circles[name] = _by_rarity(counts, spaces.rarity)
        rows = self._circles | {"words": _by_rarity(spelling.bags[terms], spaces.rarity)}

        self._contexts, self._words, placed = {}, {}, {}
        for name, columns in contexts(spaces.vocabulary).items():
            space = getattr(spaces, name)
            self._contexts[name] = space.weighted(statistics.snippets.counts(terms, columns))
            self._words[name], placed[name] = space.words, space.placed(self._contexts[name])
            self.own[f"{name} typical"] = np.einsum("ij,j", placed[name], spaces.domains[name])
        for name, background in known.items():
            vectors = unit_rows(
                background.placed(placed["topic"], placed["syntax"]) + background.words[heads]
            )
            self._words[name], placed[name] = background.distinctive, background.within_domain(vectors)
            self.own |= {f"{name} axis {axis}": vectors[:, -axis] for axis in range(1, _AXES + 1)}
            self.own[f"{name} typical"] = np.einsum("ij,j", vectors, background.domain)
        self.own["known"] = np.asarray(known["known syntax"].words[heads].any(axis=1), np.float32)

        self._vectors = {}
        for name, words in self._words.items():
            centres = {"head": words[heads]}
            for centre in _CENTRES[name]:
                total = product(rows[centre], words)
                centres[centre] = unit_rows(total)
                if name not in known:
                    # A general term has narrower terms of many kinds, whose vectors cancel out.
                    self.own[f"{name} focus {centre}"] = np.linalg.norm(total, axis=1) / (
                        rows[centre].sum(axis=1) + 1
                    )
            self.own |= {
                f"{name} self {c}": np.einsum("ij,ij->i", v, placed[name]) for c, v in centres.items()
            }
            self._vectors[name] = np.stack([placed[name], *centres.values()], axis=1)

        self._circles["context"] = self._contexts["topic"]
        self._leading = {name: _leading(circle) for name, circle in self._circles.items()}
        self._heads = csr_array(
            (np.ones(len(terms), np.float32), heads, np.arange(len(terms) + 1)), rows["words"].shape
        )

    def compare(self, x: Numbers, y: Numbers) -> Features:
        """The features of the terms in places `x`, against those in places `y`."""
        features: Features = {}
        for name, vectors in self._vectors.items():
            cosines, centres = vectors[x] @ vectors[y].transpose(0, 2, 1), ("own", "head", *_CENTRES[name])
            for a, b in combinations_with_replacement(range(len(centres)), 2):
                features[f"{name} {centres[a]} {centres[b]}"] = cosines[:, a, b]
            own = np.ascontiguousarray(vectors[:, 0])
            for circle in self._circles if name == "topic" else _KIN:
                nearest = np.zeros((len(x), 2), np.float32)
                _nearest(*self._leading[circle], self._words[name], own, x, y, nearest)
                features[f"{name} nearest {circle}"], features[f"{name} near {circle}"] = nearest.T
        for name, rows in self._contexts.items():
            features[f"{name} overlap"], features[f"{name} inclusion"] = _overlaps(rows, rows, x, y)
        for first, second in _PATHS:
            features[f"path {first} {second}"] = _overlaps(self._circles[first], self._circles[second], x, y)[
                0
            ]
        for name, rows in self._circles.items():
            features[f"head among {name}"] = _overlaps(self._heads, rows, y, x)[0]
        return features


def _by_rarity(counts: csr_array, rarity: Vectors) -> csr_array:
    counts.data = np.log1p(counts.data) * rarity[counts.indices]
    return normalised(counts)


def _leading(circle: csr_array) -> tuple[Ints, Vectors]:
    words, weights = (
        np.zeros((circle.shape[0], _LEADING), np.int32),
        np.zeros((circle.shape[0], _LEADING), np.float32),
    )
    _select(*parts(circle), words, weights)
    return words, weights


def _overlaps(first: csr_array, second: csr_array, x: Numbers, y: Numbers) -> Vectors:
    """For rows x of `first` and y of `second`: their product, and the share of x that y has; as roots."""
    sums = np.zeros((len(x), 2), np.float32)
    _overlap(parts(first), parts(second), x, y, np.argsort(y), np.zeros(first.shape[1], np.float32), sums)
    return np.sqrt(sums.T)


@kernel
def _select(bounds: Ints, indices: Ints, values: Vectors, words: Ints, weights: Vectors) -> None:
    for row in range(len(words)):
        for at in range(bounds[row], bounds[row + 1]):
            place = _LEADING
            while place and values[at] > weights[row, place - 1]:
                place -= 1
                if place + 1 < _LEADING:
                    words[row, place + 1], weights[row, place + 1] = words[row, place], weights[row, place]
            if place < _LEADING:
                words[row, place], weights[row, place] = indices[at], values[at]


@kernel
def _nearest(
    words: Ints, weights: Vectors, vectors: Vectors, own: Vectors, x: Numbers, y: Numbers, nearest: Vectors
) -> None:
    """Of the cosines between y and the leading words of x's circle: the highest, and their cubic mean."""
    for pair in range(len(x)):
        total = cubes = 1e-9
        for place in range(_LEADING):
            weight = weights[x[pair], place]
            if weight == 0:
                break
            word, term = vectors[words[x[pair], place]], own[y[pair]]
            a = b = c = d = np.float32(0)
            for at in range(0, len(word) - 3, 4):
                a += word[at] * term[at]
                b += word[at + 1] * term[at + 1]
                c += word[at + 2] * term[at + 2]
                d += word[at + 3] * term[at + 3]
            cosine = max(float(a + b + c + d), 0.0)
            nearest[pair, 0] = max(nearest[pair, 0], cosine)
            total += weight
            cubes += weight * cosine**3
        nearest[pair, 1] = (cubes / max(total, 1e-3)) ** (1 / 3)


@kernel
def _overlap(
    first: tuple[Ints, Ints, Vectors],
    second: tuple[Ints, Ints, Vectors],
    x: Numbers,
    y: Numbers,
    order: Numbers,
    spread: Vectors,
    sums: Vectors,
) -> None:
    held = -1
    for pair in order:
        if y[pair] != held:
            if held >= 0:
                for at in range(second[0][held], second[0][held + 1]):
                    spread[second[1][at]] = 0
            held = y[pair]
            for at in range(second[0][held], second[0][held + 1]):
                spread[second[1][at]] = second[2][at]
        dot = shared = np.float32(0)
        for at in range(first[0][x[pair]], first[0][x[pair] + 1]):
            value, other = first[2][at], spread[first[1][at]]
            dot += value * other
            shared += value * value * (other > 0)
        sums[pair, 0], sums[pair, 1] = dot, shared
