from math import log, log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from kg.scoring.algebra import entropy_weights, truncated_svd, weighted_jaccard
from tests.treebank import GARDEN, Notes, clause, load_parsed

matrices = arrays(np.float32, st.tuples(st.integers(1, 7), st.integers(1, 7)), elements=st.integers(0, 4))


def scores(workspace, seed, method):
    return dict(workspace.related(seed, method=method)["term", "score"].rows())


@given(matrices)
def test_weighted_jaccard_is_minima_over_maxima(dense):
    found = weighted_jaccard(sparse.csr_array(dense), sparse.csr_array(dense.T), dense.sum(axis=1))
    expected = [[np.minimum(a, b).sum() / max(np.maximum(a, b).sum(), 1) for b in dense] for a in dense]
    assert found == pytest.approx(np.array(expected))


@given(matrices)
def test_the_svd_is_lapacks_and_stops_at_the_rank(dense):
    values, axes = truncated_svd(sparse.csr_array(dense), 250)
    exact = np.linalg.svd(dense, compute_uv=False)
    assert values == pytest.approx(exact[exact > exact[0] * 1e-3], rel=1e-2)
    assert dense @ axes @ axes.T == pytest.approx(dense, abs=0.05)


def test_the_svd_of_a_large_matrix_keeps_nearly_all_that_the_exact_one_does():
    matrix = sparse.random_array((400, 300), density=0.05, dtype=np.float32, rng=0).tocsr()
    best = np.linalg.svd(matrix.toarray(), compute_uv=False)[:50]
    assert np.square(matrix @ truncated_svd(matrix, 50)[1]).sum() > 0.97 * np.square(best).sum()


def test_a_context_weighs_less_the_more_terms_share_it():
    counts = sparse.csr_array(np.array([[5, 1, 2], [0, 1, 2], [0, 0, 2], [0, 0, 2]], dtype=np.float32))
    assert entropy_weights(counts) == pytest.approx([1, 0.5, 0], abs=1e-6)


def test_second_order_follows_the_formula(workspace):
    load_parsed(workspace, *GARDEN)
    # Of seven terms, two are pruned, two planted and three watered; only the peas are sown.
    by_two, by_three = 1 - log(2) / log(7), 1 - log(3) / log(7)
    assert workspace.corpus_terms().height == 7
    assert scores(workspace, "rose", "second") == pytest.approx(
        {"vines": 1, "sweet peas": by_three / (2 * by_two + by_three + 1)}, abs=1e-4
    )


def test_first_order_is_pmi_within_a_window_of_one_document(workspace):
    filler = "so/ADV/0/root " * 40
    near = [clause("bees", verb, "roses") for verb in ("visit", "like")]
    far = [f"wasps/NOUN/0/root {verb}/VERB/1/acl" for verb in ("sting", "nest")]
    load_parsed(workspace, near[0], filler, near[1], filler + "on/ADV/0/root", *far)
    load_parsed(
        workspace, *(f"ants/NOUN/0/root {verb}/VERB/1/acl" for verb in ("dig", "bite")), name="b.conllu"
    )
    tokens = 2 * 3 + 81 + 4 + 4
    assert scores(workspace, "bee", "first") == {}  # two meetings are no more than chance in so short a text
    load_parsed(workspace, filler * 10, name="c.conllu")
    assert scores(workspace, "bee", "first") == pytest.approx(
        {"roses": log2(2 / (2 * 2 * 58 / (tokens + 400)))}, abs=1e-4
    )
    assert scores(workspace, "wasp", "first") == {}


def test_third_order_is_the_mean_of_three_cosines_and_says_when_its_rank_is_lowered(workspace):
    workspace.reporter = Notes()
    load_parsed(workspace, *GARDEN)
    # Only VO has contexts for plants, and the one that no other term has (sow) is left out.
    assert scores(workspace, "rose", "third") == pytest.approx(
        {"vines": 1 / 3, "sweet peas": 3**-0.5 / 3}, abs=1e-4
    )
    assert any("rank is lowered" in note for note in workspace.reporter.said)
