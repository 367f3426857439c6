from math import exp, log, log2, sqrt
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.corpus.counts import HITS, Counts
from kg.corpus.language import load_language
from kg.scoring.measure import Batch, Options
from kg.scoring.measures import MEASURES
from kg.scoring.verdicts import Validation

BY_COUNTS = [measure for measure in MEASURES.values() if measure.needs in ("patterns", "pairs")]
THREE_PATTERNS = load_language("xx", ['[patterns]\nis_a = ["{x} p {y}", "{x} q {y}", "{x} r {y}"]'])
TRIPLE = pl.DataFrame({"subject": ["x"], "relation": ["is_a"], "object": ["y"]})


class Given:
    """A source with fixed counts: (a, b, ab) for each pattern, the first also for the bare pair."""

    name, offers = "the table", frozenset({"patterns", "pairs"})

    def __init__(self, n, *counts):
        self.n, self.counts, self.none = n, counts, pl.Series([None], dtype=pl.String)

    def patterns(self, language, relations):
        return language.patterns_for(relations)

    def pattern_counts(self, triples, patterns):
        rows = [(0, number, False, *counts) for number, counts in enumerate(self.counts) if counts[2]]
        return Counts(self.n, pl.DataFrame(rows, HITS, orient="row"), self.none, self.none)

    def pair_counts(self, pairs, unit):
        return Counts(
            self.n, pl.DataFrame(self.counts[:1], ["a", "b", "ab"], orient="row"), self.none, self.none
        )


def scores(source, name):
    return Batch(TRIPLE, source, SimpleNamespace(language=THREE_PATTERNS)).scores(MEASURES[name], Options())


@pytest.fixture(scope="module")
def table(cases):
    rows = pl.read_csv(cases / "counts.tsv", separator="\t").rows()
    return {name: Given(n, (a, b, ab)) for name, a, b, ab, n in rows}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cocitation", 100 * 10 / 60),
        ("lin", 100 * 2 * log(10) / (log(20) + log(50))),
        ("pmi", 50),
        ("webj_best", 10 / 60),
        ("webo_best", 10 / 20),
        ("webd_best", 20 / 70),
        ("webp_best", 50),
        ("nws_best", exp(-2 * (log(50) - log(10)) / (log(1000) - log(20)))),
        ("nhits_best", 10),
        ("hashits_best", 1),
        ("webp_np", 50),
    ],
)
def test_the_ordinary_case_follows_each_formula(table, name, expected):
    assert scores(table["ordinary"], name)["value"].item() == pytest.approx(expected)


def test_patterns_combine_in_the_papers_ways():
    source = Given(1000, (10, 10, 1), (10, 20, 5), (10, 10, 2))
    names = ("webo", "webo_best", "webo_mean", "nhits", "hashits")
    assert [scores(source, name)["value"].item() for name in names] == pytest.approx(
        [0.35, 0.5, 0.8 / 3, 3.5, 1]
    )


def test_one_pattern_is_half_of_two_and_not_enough_for_hashits(table):
    assert [scores(table["ordinary"], name)["value"].item() for name in ("webp", "hashits")] == pytest.approx(
        [25, 0]
    )


@pytest.mark.parametrize("measure", BY_COUNTS, ids=lambda measure: measure.name)
def test_odd_counts_get_no_wrong_verdict(table, measure):
    def verdict(case):
        found = scores(table[case], measure.name)
        return found["value"].item(), Validation(measure, 0).verdicts(TRIPLE, found)["status"].item()

    assert verdict("never_together")[0] == verdict("unseen_term")[0] == 0
    assert verdict("never_together")[1] != "valid"
    assert verdict("impossible_joint") == (None, "unknown")
    if measure.top and (measure.needs == "pairs" or measure.name.endswith("_best")):
        assert verdict("everywhere")[0] == verdict("seen_once")[0] == measure.top


@given(st.lists(st.integers(0, 10**13), min_size=4, max_size=4).map(sorted))
def test_every_formula_stays_in_its_range(counts):
    ab, a, b, n = counts
    for measure in BY_COUNTS:
        value = measure.formula(a, b, ab, n)
        assert np.isfinite(value)
        assert 0 <= value <= (measure.top or n)
        assert value == measure.formula(b, a, ab, n)


def test_frequency_measures_follow_their_formulas(workspace, tmp_path):
    (tmp_path / "text.txt").write_text(
        "Dill dill dill dill herb.\n\nDill herb herb.\n\nHerb mint.\n\nMint sage.\n"
    )
    workspace.load(tmp_path / "text.txt")
    triple = TRIPLE.with_columns(subject=pl.lit("dill"), object=pl.lit("herb"))
    dill, herb = np.array([4, 1, 0]), np.array([1, 2, 1])
    dill_t = np.array([1 + log2(4), 1, 0]) * log2(4 / 2)
    herb_t = np.array([1, 1 + log2(2), 1]) * log2(4 / 3)
    assert workspace.assess(triple, ["lsa_o", "lsa_t", "sigma"]).select("lsa_o", "lsa_t", "sigma").row(
        0
    ) == pytest.approx(
        (
            100 * dill @ herb / sqrt((dill @ dill) * (herb @ herb)),
            100 * dill_t @ herb_t / sqrt((dill_t @ dill_t) * (herb_t @ herb_t)),
            100 * (log(5 / 12) / log(1 / 12)) * (log(4 / 12) / log(1 / 12)),
        )
    )
    phrase = triple.with_columns(subject=pl.lit("dill of mint"))
    assert workspace.assess(phrase, ["cocitation"])["cocitation"].item() is None
    split = workspace.assess(phrase, ["cocitation"], split_terms=True)["cocitation"].item()
    assert split == pytest.approx(100 * (2 / 3 + 1 / 4) / 2)
