"""Concepts as vectors, and each one's nearest concepts."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg.corpus.kernel import kernel
from kg.corpus.language import Language
from kg.scoring.fit.network import Reals
from kg.scoring.fit.products import SCALE, Numbers, Vectors, dots, matrix
from kg.scoring.fit.wording import Wording

Encode = Callable[[Sequence[str]], Vectors]

NEAREST = 24
_EXACT = 8192  # concepts that are all compared with each other
_TREES = 3
_BLOCK = 1024


class Likeness:
    """All that `fit` knows of concepts (`label`, `synonyms`, `definition`) before it sees any axiom."""

    def __init__(self, concepts: pl.DataFrame, language: Language, encode: Encode) -> None:
        self.size = concepts.height
        self.wording = Wording(concepts, language)
        labels = concepts["label"].str.slice(0, 200).str.to_lowercase()
        described = (labels + ": " + concepts["definition"].str.slice(0, 300)).fill_null(labels)
        genera = [genus or label for genus, label in zip(self.wording.genus_phrases, labels, strict=True)]
        self.vectors = {
            "label": encode(labels.to_list()),
            "text": encode(described.to_list()),
            "genus": encode(genera),
        }
        self.suggests = self._suggested(encode)
        """For each concept, how nearly its names, or those and its definition, hold each stem of a label."""
        self.nearest, self.closeness = self._neighbours()
        """For each concept its nearest others, best first, and their closeness by label, text and words."""

    def _suggested(self, encode: Encode) -> dict[str, csr_array]:
        has = self.wording.has
        vectors, in_labels = encode(self.wording.stems), has["label"].sum(axis=0) > 0
        near = nearest(vectors, 10)
        stem, other = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
        alike = ((dots(vectors, vectors, stem, other) - 0.45) / 0.45).clip(0, 0.9) * in_labels[other]
        kept = alike > 0
        similar = matrix(stem[kept], other[kept], alike[kept], (len(near), len(near)))
        return {kind: (has[kind] @ similar).minimum(0.9).maximum(has[kind]) for kind in ("names", "all")}

    def _neighbours(self) -> tuple[Numbers, Reals]:
        found = np.hstack([nearest(self.vectors[space], 16) for space in ("label", "text")])
        found.sort(axis=1)
        own = np.arange(self.size)
        unusable = (found == own[:, None]) | (np.diff(found, axis=1, prepend=-1) == 0)
        rows, others = np.repeat(own, found.shape[1]), found.ravel()
        spaces = (self.vectors["label"], self.vectors["text"], self.wording.bags["all"])
        closeness = np.stack([dots(space, space, rows, others) for space in spaces], -1).reshape(
            *found.shape, 3
        )
        closeness[unusable] = -1
        order = np.argsort(-closeness.sum(axis=2), axis=1, kind="stable")[:, :NEAREST]
        return np.take_along_axis(found, order, 1), np.take_along_axis(closeness, order[..., None], 1)


def nearest(vectors: Vectors, count: int) -> Numbers:
    """The nearest other rows to each row, and the row itself where there are too few.

    A few thousand rows are all compared. More are first halved, again and again, along the direction in which
    they spread most; three such trees with different samples make up for pairs that a cut separates.
    """
    size, random = len(vectors), np.random.default_rng(0)
    best, scores = np.repeat(np.arange(size)[:, None], count, 1), np.full((size, count), -2, np.float32)
    for _ in range(1 if size <= _EXACT else _TREES):
        parts = [np.arange(size)]
        while parts:
            rows = parts.pop()
            if size > _EXACT and len(rows) > _EXACT // 2:
                sample = vectors[random.choice(rows, 64, replace=False)].astype(np.float32)
                direction = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
                along = np.concatenate([vectors[some] @ direction for some in _blocks(rows)])
                parts += np.array_split(rows[np.argsort(along, kind="stable")], 2)
                continue
            members: Reals = np.divide(vectors[rows], SCALE**2, dtype=np.float32)
            for some in _blocks(rows):
                _keep_best(vectors[some].astype(np.float32) @ members.T, some, rows, best, scores)
    return best


def _blocks(rows: Numbers) -> list[Numbers]:
    return np.split(rows, range(_BLOCK, len(rows), _BLOCK))


@kernel
def _keep_best(cosines: Reals, rows: Numbers, others: Numbers, best: Numbers, scores: Reals) -> None:
    """Insert each of `others` into the sorted list of each of `rows`, unless it is there or too far."""
    last = best.shape[1] - 1
    for at in range(len(rows)):
        row = rows[at]
        least = scores[row, last]
        for column in range(len(others)):
            if cosines[at, column] <= least:
                continue
            known = others[column] == row
            for place in range(last + 1):
                known |= best[row, place] == others[column]
            if known:
                continue
            place = last
            while place and scores[row, place - 1] < cosines[at, column]:
                best[row, place], scores[row, place] = best[row, place - 1], scores[row, place - 1]
                place -= 1
            best[row, place], scores[row, place] = others[column], cosines[at, column]
            least = scores[row, last]
