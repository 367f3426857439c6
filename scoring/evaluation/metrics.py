"""How well scores separate true triples from false ones, and how well raters agree.

A triple is selected when its score is above theta, strictly. A NaN stands for no score: such a triple
is never selected, and ranks last. `labels` are true for the triples that are right. Results are
shares, from 0 to 1.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

_RESAMPLED_CELLS = 4_000_000


class Cut(NamedTuple):
    """What one theta selects."""

    f1: float
    theta: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Curve:
    """The true and false triples that score at least as much as each distinct score, highest first."""

    levels: Floats  # minus infinity stands for no score
    true: NDArray[np.int64]
    false: NDArray[np.int64]

    @property
    def precision(self) -> Floats:
        return self.true / (self.true + self.false)

    @property
    def recall(self) -> Floats:
        return self.true / int(self.true.max(initial=1))

    @property
    def f1(self) -> Floats:
        return _f1(self.true, self.false)

    def cut(self, level: int, floor: float) -> Cut:
        """Select down to `level`, by a round theta in the gap below it."""
        high = self.levels[level]
        low = max(floor, self.levels[level + 1 :].max(initial=-math.inf))
        theta = _round_between(float(low if low > -math.inf else high - max(1, abs(high))), float(high))
        return Cut(float(self.f1[level]), theta, float(self.precision[level]), float(self.recall[level]))


def curve(scores: ArrayLike, labels: ArrayLike) -> Curve:
    """Every distinct selection that a theta can make."""
    negated, level = np.unique(-_ranked(scores), return_inverse=True)
    right = np.asarray(labels, bool)
    true, false = (np.bincount(level[kept], minlength=len(negated)).cumsum() for kept in (right, ~right))
    return Curve(-negated, true, false)


def at_theta(scores: ArrayLike, labels: ArrayLike, theta: float) -> Cut:
    """F1, precision and recall at `theta`. Each is 0 when nothing is selected."""
    selected, right = _ranked(scores) > theta, np.asarray(labels, bool)
    found, chosen, wanted = int((selected & right).sum()), int(selected.sum()), int(right.sum())
    return Cut(2 * found / max(chosen + wanted, 1), theta, found / max(chosen, 1), found / max(wanted, 1))


def best_f1(scores: ArrayLike, labels: ArrayLike, floor: float = -math.inf) -> Cut:
    """The theta with the highest F1, among those no lower than `floor`."""
    points = curve(scores, labels)
    reachable = points.f1[points.levels > floor]
    if not reachable.size:
        return Cut(0.0, floor if math.isfinite(floor) else 0.0, 0.0, 0.0)
    return points.cut(int(reachable.argmax()), floor)


def at_precision(scores: ArrayLike, labels: ArrayLike, wanted: float, floor: float = -math.inf) -> Cut | None:
    """The theta with the highest recall among those that give the `wanted` precision, if any does."""
    points = curve(scores, labels)
    found = np.where((points.precision >= wanted) & (points.levels > floor), points.true, 0)
    return points.cut(int(found.argmax()), floor) if found.any() else None


def average_precision(scores: ArrayLike, labels: ArrayLike) -> float:
    """The mean, over true triples, of the precision at their score. Ties share one precision."""
    points = curve(scores, labels)
    return float(_average_precision(points.true, points.false))


def bootstrap_intervals(
    scores: Mapping[str, ArrayLike], labels: ArrayLike, floor: float = -math.inf, resamples: int = 500
) -> dict[str, tuple[Interval, Interval]]:
    """95% percentile intervals of best F1 and of average precision, for each of several measures.

    All measures see the same resamples, and so does every run.
    """
    right = np.asarray(labels, bool)
    draws: dict[str, list[Floats]] = {name: [] for name in scores}
    plans = {name: (curve(s, right), np.argsort(-_ranked(s))) for name, s in scores.items()}
    for weights in _resamples(len(right), resamples):
        for name, (points, order) in plans.items():
            # Neither figure changes at a level that adds no true triple.
            kept = np.diff(points.true, prepend=0) > 0
            true = _running_totals(weights[order[right[order]]])[points.true[kept]]
            false = _running_totals(weights[order[~right[order]]])[points.false[kept]]
            f1 = _f1(true, false)[points.levels[kept] > floor].max(axis=0, initial=0)
            draws[name].append(np.stack([f1, _average_precision(true, false)]))
    bounds = {name: np.percentile(np.hstack(d), [2.5, 97.5], axis=1).T.tolist() for name, d in draws.items()}
    return {name: (tuple(f1), tuple(precision)) for name, (f1, precision) in bounds.items()}


def reliability(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> tuple[Floats, Floats, Floats]:
    """For each equal-width bin that holds a score: its mean probability, its share of true, and its size."""
    stated, right = np.asarray(probabilities, float), np.asarray(labels, bool)
    scored = ~np.isnan(stated)
    place = np.clip(stated[scored] * bins, 0, bins - 1).astype(int)
    sizes, said, seen = (np.bincount(place, w[scored]) for w in (np.ones_like(stated), stated, right))
    used = sizes > 0
    return said[used] / sizes[used], seen[used] / sizes[used], sizes[used].astype(float)


def calibration_error(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> float:
    """The mean gap between stated probability and observed share, over the scored triples; NaN if none is."""
    said, seen, sizes = reliability(probabilities, labels, bins)
    return float(np.average(abs(said - seen), weights=sizes)) if sizes.size else math.nan


def fleiss_kappa(counts: ArrayLike) -> float | None:
    """Agreement beyond chance (Fleiss, 1971), from each item's number of votes for each category.

    Items may have different numbers of raters; those with fewer than two are left out. The result is
    None when no item is left, or when every vote is the same.
    """
    votes = np.asarray(counts, float)
    votes = votes[votes.sum(axis=1) >= 2]
    if np.count_nonzero(votes.sum(axis=0)) < 2:
        return None
    raters = votes.sum(axis=1)
    observed = ((votes * (votes - 1)).sum(axis=1) / (raters * (raters - 1))).mean()
    chance = ((votes / raters[:, None]).mean(axis=0) ** 2).sum()
    return float((observed - chance) / (1 - chance))


def _ranked(scores: ArrayLike) -> Floats:
    values = np.asarray(scores, float)
    return np.where(np.isnan(values), -math.inf, values)


def _f1(true: NDArray[Any], false: NDArray[Any]) -> Floats:
    return np.asarray(2 * true / np.maximum(true + false + true.max(axis=0, initial=0), 1))


def _average_precision(true: NDArray[Any], false: NDArray[Any]) -> Floats:
    gains = np.diff(true, axis=0, prepend=0) * (true / np.maximum(true + false, 1))
    return np.asarray(gains.sum(axis=0) / true.max(axis=0, initial=1))


def _resamples(items: int, resamples: int) -> Iterator[NDArray[np.int32]]:
    """How often each item (a row) is drawn in each resample (a column), a bounded block at a time."""
    random = np.random.default_rng(0)
    block = max(1, _RESAMPLED_CELLS // items)
    for done in range(0, resamples, block):
        drawn = random.integers(items, size=(min(block, resamples - done), items))
        yield np.stack([np.bincount(row, minlength=items) for row in drawn], axis=1, dtype=np.int32)


def _running_totals(weights: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.pad(weights, ((1, 0), (0, 0))).cumsum(axis=0, dtype=np.int32)


def _round_between(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low`, below `high`, and near their middle."""
    roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((value for value in roundings if low <= value < high), low)
