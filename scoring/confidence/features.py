"""The evidence on pairs of terms, as numbers.

Every feature describes a term x as seen against a term y. The model reads them both ways round.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus import survey as columns
from kg.corpus.counting import Batch
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints, kernel
from kg.corpus.survey import survey
from kg.scoring.confidence.cues import CUES, cues_for
from kg.scoring.confidence.spaces import Spaces, Vectors, contexts, parts, product, unit
from kg.scoring.confidence.spelling import Spelling

Features = dict[str, NDArray[np.floating]]
Numbers = NDArray[np.integer]

_SNIPPETS = 1500  # of a one-word term
_CHUNK = 4096  # pairs whose terms' vectors are held at once
_LEADING = 24  # words of a circle that are compared one by one

_IS_A = {"is_a": 1, "kind": 1, "copula": 1, "apposition": 0.5, "including": 0.6, "loose": 0.3}
_PART_OF = {"part_of": 1, "located": 1, "names": 0.5, "of": 0.3, "in": 0.2, "has": 0.3}
# A term's circles: the words that stand across some cues from it, as (cue, the term's side, weight).
_CIRCLES = {
    "broader": [(cue, 0, weight) for cue, weight in _IS_A.items()],
    "narrower": [(cue, 1, weight) for cue, weight in _IS_A.items()],
    "wholes": [(cue, 0, weight) for cue, weight in _PART_OF.items()],
    "parts": [(cue, 1, weight) for cue, weight in _PART_OF.items()],
    "peers": [("and", 0, 1), ("and", 1, 1), ("synonym", 0, 2), ("aside", 0, 1)],
}
_PATHS = (
    *(("broader", other) for other in ("broader", "narrower", "peers")),
    *(("peers", other) for other in ("peers", "narrower", "parts")),
    *(("wholes", other) for other in ("wholes", "parts", "peers")),
    *(("context", other) for other in ("context", "narrower", "peers", "parts")),
    ("parts", "parts"),
    ("narrower", "narrower"),
    ("definition", "context"),
    ("definition", "narrower"),
    ("definition", "definition"),
)
_CENTRES = {
    "topic": ("own", "head", "bag", "broader", "narrower", "wholes", "parts", "peers", "definition"),
    "syntax": ("own", "head", "broader", "narrower", "peers"),
}


class Evidence:
    def __init__(self, triples: pl.DataFrame, corpus: Corpus, spaces: Spaces) -> None:
        self.corpus, self.spaces, vocabulary = corpus, spaces, spaces.vocabulary
        self.batch = Batch(triples, corpus)
        self.cues = cues_for(corpus.language, triples["relation"].unique())
        self.spelling = Spelling(self.batch.names, corpus.language, vocabulary)
        counts = np.where(self.batch.terms.lengths == 1, vocabulary.counts[self.spelling.heads], 0)
        rates = _SNIPPETS / np.maximum(counts, 1)
        self.survey = survey(
            corpus, self.batch, self.cues.patterns, self.cues.numbers, len(self.cues.names), vocabulary, rates
        )

    def hits(self, rows: Numbers, cues: Sequence[str]) -> tuple[Numbers, Numbers]:
        """The hits of some cues for the triples in `rows`, and for their reverses."""
        found, chosen = self.survey, [self.cues.names.index(cue) for cue in cues]
        forward, backward = (
            found.hits[pairs[rows]][:, chosen].sum(axis=1) for pairs in (found.forward, found.backward)
        )
        return forward, backward

    def chunks(self, rows: Numbers) -> Iterator[tuple[Numbers, Features, Features]]:
        """Some of `rows`, with the features of their subjects and those of their objects."""
        x, y = self.batch.x, self.batch.y
        rows = rows[np.argsort(y[rows], kind="stable")]
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            terms, places = np.unique(np.append(x[chunk], y[chunk]), return_inverse=True)
            profiles, (subjects, objects) = _Profiles(self, terms), places.reshape(2, -1)
            yield (
                chunk,
                self._features(profiles, subjects, objects, self.survey.forward[chunk]),
                self._features(profiles, objects, subjects, self.survey.backward[chunk]),
            )

    def _features(self, profiles: "_Profiles", x: Numbers, y: Numbers, pairs: Numbers) -> Features:
        terms = profiles.terms[x], profiles.terms[y]
        return {
            "corpus": np.full(len(x), np.log1p(self.corpus.words)),
            **{name: values[x] for name, values in profiles.usage.items()},
            **self.spelling.compare(*terms),
            **self._patterns(*terms, pairs),
            **self._meetings(*terms, pairs),
            **profiles.compare(x, y),
        }

    def _patterns(self, x: Numbers, y: Numbers, pairs: Numbers) -> Features:
        hits, fills, features = self.survey.hits[pairs].toarray(), self.survey.fills, {}
        for number, cue in enumerate(CUES):
            features[f"hits {cue}"] = np.log1p(hits[:, number])
        for name, weights in (("is_a", _IS_A), ("part_of", _PART_OF), ("and", {"and": 1})):
            cues, weight = np.array([CUES.index(cue) for cue in weights]), np.array([*weights.values()])
            joint, left, right = (
                (counts * weight).sum(axis=1)
                for counts in (hits[:, cues], fills[x][:, 2 * cues], fills[y][:, 2 * cues + 1])
            )
            features[f"all hits {name}"] = np.log1p(joint)
            features[f"subject's share {name}"] = np.sqrt(joint / (left + 1))
            features[f"object's share {name}"] = np.sqrt(joint / (right + 1))
            features[f"pmi {name}"] = np.log1p(joint * self.corpus.words / 300 / (left + 1) / (right + 1))
        return features

    def _meetings(self, x: Numbers, y: Numbers, pairs: Numbers) -> Features:
        usage, meetings, features = self.survey.usage, self.survey.meetings[pairs], {}
        for number, unit_name in enumerate(("sentence", "paragraph", "document")):
            a, b = (usage[term, columns.SENTENCES + number] + 1.0 for term in (x, y))
            ab, expected = meetings[:, number], a * b / (self.corpus.size(unit_name) + 1)
            features[f"together {unit_name}"] = np.log1p(ab)
            features[f"share {unit_name}"] = np.sqrt(ab / a)
            features[f"pmi {unit_name}"] = np.log((ab + 0.5) / (expected + 0.5))
            features[f"opens {unit_name}"] = np.log1p(self.survey.openings[pairs, number])
        for name, column in (("just", columns.JUST_BEFORE), ("near", columns.NEAR_BEFORE)):
            column += 2 * self.corpus.language.head_first * (name == "just")
            features[f"{name} before"] = np.log1p(meetings[:, column])
            features[f"{name} before share"] = meetings[:, column] / (meetings[:, columns.IN_SENTENCE] + 2)
        return features


class _Profiles:
    """The contexts of some terms, as sparse rows over words and as vectors."""

    def __init__(self, evidence: Evidence, terms: Numbers) -> None:
        found, spaces = evidence.survey, evidence.spaces
        self.terms, self._spaces, self._heads = terms, spaces, evidence.spelling.heads[terms]
        self._circles, self._vectors, self.usage = {}, {}, _usage(evidence, terms)
        stride = found.fills.shape[1] + 1
        for name, roles in (*_CIRCLES.items(), ("definition", None)):
            weights = (
                [(2 * CUES.index(cue) + side, weight) for cue, side, weight in roles]
                if roles
                else [(stride - 1, 1)]
            )
            circle = sum(
                found.partners[terms * stride + role].astype(np.float32) * weight for role, weight in weights
            )
            self.usage[f"size {name}"] = np.log1p(circle.sum(axis=1))
            self._circles[name] = _by_rarity(circle, spaces.rarity)
        rows = {**self._circles, "bag": _by_rarity(evidence.spelling.bags[terms], spaces.rarity)}
        self._contexts = {}
        for name, cells in contexts(spaces.vocabulary).items():
            space = getattr(spaces, name)
            self._contexts[name] = space.weighted(found.snippets.counts(terms, cells))
            own = {"own": space.placed(self._contexts[name]), "head": space.words[self._heads]}
            centres = [
                own[centre] if centre in own else unit(product(rows[centre], space.words))
                for centre in _CENTRES[name]
            ]
            self._vectors[name] = np.stack(centres, axis=1)
        self._circles["context"] = self._contexts["topic"]
        self._leading = {name: _leading(circle) for name, circle in self._circles.items()}

    def compare(self, x: Numbers, y: Numbers) -> Features:
        features = {}
        for name, vectors in self._vectors.items():
            cosines, centres = vectors[x] @ vectors[y].transpose(0, 2, 1), _CENTRES[name]
            for first, second in combinations_with_replacement(range(len(centres)), 2):
                features[f"{name} {centres[first]} {centres[second]}"] = cosines[:, first, second]
            words = getattr(self._spaces, name).words
            for circle in self._circles if name == "topic" else ("broader", "narrower", "peers"):
                nearest = np.zeros((len(x), 2), np.float32)
                _nearest(*self._leading[circle], words, vectors[:, 0], x, y, nearest)
                features[f"{name} nearest {circle}"], features[f"{name} near {circle}"] = nearest.T
        for first, second in _PATHS:
            features[f"path {first} {second}"] = np.sqrt(
                _overlaps(self._circles[first], self._circles[second], x, y)[:, 0]
            )
        for name, rows in self._contexts.items():
            overlaps = _overlaps(rows, rows, x, y)
            features[f"{name} overlap"], features[f"{name} inclusion"] = np.sqrt(overlaps.T)
        heads = csr_array(
            (np.ones(len(self._heads), np.float32), self._heads, np.arange(len(self._heads) + 1)),
            self._circles["broader"].shape,
        )
        for name, circle in self._circles.items():
            features[f"head among {name}"] = np.sqrt(_overlaps(circle, heads, x, y)[:, 0])
        return features


def _usage(evidence: Evidence, terms: Numbers) -> Features:
    usage, fills = evidence.survey.usage[terms], evidence.survey.fills[terms]
    mentions = usage[:, columns.MENTIONS] + 1.0
    features = {
        "mentions": np.log(mentions),
        "head mentions": np.log1p(evidence.spaces.vocabulary.counts[evidence.spelling.heads[terms]]),
        "documents": np.log1p(usage[:, columns.DOCUMENTS]),
        "opens": np.log1p(usage[:, columns.OPENS]),
    }
    for column in range(columns.CAPITALISED, usage.shape[1]):
        features[f"usage {column}"] = np.sqrt(usage[:, column] / mentions)
    for role in range(2 * len(CUES)):
        features[f"fills {CUES[role // 2]} {role % 2}"] = np.sqrt(fills[:, role] / mentions)
    return features


def _by_rarity(counts: csr_array, rarity: Vectors) -> csr_array:
    weights = np.log1p(counts.data) * rarity[counts.indices]
    squares = csr_array((weights**2, counts.indices, counts.indptr), counts.shape).sum(axis=1)
    weights /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(counts.indptr))
    return csr_array((weights, counts.indices, counts.indptr), counts.shape)


def _leading(circle: csr_array) -> tuple[Ints, Vectors]:
    words, weights = (
        np.zeros((circle.shape[0], _LEADING), np.int32),
        np.zeros((circle.shape[0], _LEADING), np.float32),
    )
    _select(*parts(circle), words, weights)
    return words, weights


def _overlaps(first: csr_array, second: csr_array, x: Numbers, y: Numbers) -> Vectors:
    """For rows x of `first` and y of `second`: their product, and the share of x that y also has."""
    sums = np.zeros((len(x), 2), np.float32)
    _overlap(parts(first), parts(second), x, y, np.argsort(y), np.zeros(first.shape[1], np.float32), sums)
    return sums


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
    for pair in range(len(x)):
        total = squares = 1e-9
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
            cosine = max(a + b + c + d, 0)
            nearest[pair, 0] = max(nearest[pair, 0], cosine)
            total += weight
            squares += weight * cosine**3
        nearest[pair, 1] = (squares / max(total, 1e-3)) ** (1 / 3)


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
        product = shared = np.float32(0)
        for at in range(first[0][x[pair]], first[0][x[pair] + 1]):
            value, other = first[2][at], spread[first[1][at]]
            product += value * other
            shared += value * value * (other > 0)
        sums[pair, 0], sums[pair, 1] = product, shared
