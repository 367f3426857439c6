import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.scoring.evaluation import metrics

SCORES = st.sampled_from([math.nan, 0.0, 1e-9, 0.25, 0.5, 0.5000001, 16.0, 100.0])
SAMPLES = st.lists(st.tuples(SCORES, st.booleans()), min_size=1, max_size=30).map(
    lambda pairs: tuple(zip(*pairs, strict=True))
)


def slow_f1(scores, labels, theta):
    chosen = [label for score, label in zip(scores, labels, strict=True) if score > theta]
    if not any(chosen):
        return 0
    precision, recall = sum(chosen) / len(chosen), sum(chosen) / sum(labels)
    return 2 * precision * recall / (precision + recall)


def slow_average_precision(scores, labels):
    ranked = np.nan_to_num(scores, nan=-1)
    precisions = [np.mean(np.array(labels)[ranked >= s]) for s, y in zip(ranked, labels, strict=True) if y]
    return np.mean(precisions) if precisions else 0


@given(SAMPLES, st.sampled_from([-math.inf, 0.0]))
def test_best_f1_is_the_best_of_all_thetas_and_its_theta_reaches_it(sample, floor):
    best = metrics.best_f1(*sample, floor)
    assert best.f1 == pytest.approx(max(slow_f1(*sample, t) for t in [floor, *sample[0]]))
    assert best.theta >= floor
    assert metrics.at_theta(*sample, best.theta) == pytest.approx(best)


@given(SAMPLES)
def test_average_precision_follows_its_definition_through_ties_and_gaps(sample):
    assert metrics.average_precision(*sample) == pytest.approx(slow_average_precision(*sample))


def test_a_theta_is_a_round_number_between_two_scores():
    assert metrics.best_f1([0.91, 0.5821, 0.4377, 0.1], [1, 1, 0, 0]).theta == 0.5


def test_a_wanted_precision_keeps_the_most_recall_that_it_can():
    scores, labels = [9, 8, 7, 6, 5, 4], [1, 0, 1, 1, 0, 0]
    assert metrics.at_precision(scores, labels, 0.75)[2:] == (0.75, 1)
    assert metrics.at_precision(scores, labels, 0.9)[2:] == (1, 1 / 3)
    assert metrics.at_precision([2, 1], [0, 1], 0.9) is None


def test_bootstrap_intervals_agree_with_plain_resampling():
    random = np.random.default_rng(1)
    labels = random.random(200) < 0.4
    scores = np.where(random.random(200) < 0.1, np.nan, (labels + random.normal(size=200)).round(1))
    picks = random.integers(200, size=(500, 200))
    plain = [
        (metrics.best_f1(scores[p], labels[p], 0).f1, metrics.average_precision(scores[p], labels[p]))
        for p in picks
    ]
    fast = metrics.bootstrap_intervals({"m": scores}, labels, 0)["m"]
    assert np.array(fast) == pytest.approx(np.percentile(plain, [2.5, 97.5], axis=0).T, abs=0.025)


def test_calibration_error_weighs_each_bin_by_its_size():
    stated, labels = [0.25] * 4 + [1.0] * 2 + [math.nan], [1, 0, 0, 0, 1, 0, 1]
    assert metrics.calibration_error(stated, labels) == pytest.approx(0.5 * 2 / 6)


def test_fleiss_kappa_agrees_with_nltk():
    from nltk.metrics.agreement import AnnotationTask

    votes = np.random.default_rng(2).integers(3, size=(30, 1)).repeat(4, axis=1)
    votes[::3, 0], votes[::4, 1] = 0, 2
    task = AnnotationTask([(rater, item, int(vote)) for (item, rater), vote in np.ndenumerate(votes)])
    assert metrics.fleiss_kappa([np.bincount(row, minlength=3) for row in votes]) == pytest.approx(task.pi())


@pytest.mark.parametrize("counts", [[[3, 0], [2, 0]], [[1, 0], [0, 1]]])
def test_fleiss_kappa_is_undefined_without_variety_or_overlap(counts):
    assert metrics.fleiss_kappa(counts) is None
