"""The audit's fast paths, against slow and obvious ones."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from kg.corpus.language import load_language
from kg.scoring.fit import likeness
from kg.scoring.fit.audit import Audit
from kg.scoring.fit.hierarchies import Hierarchies
from kg.scoring.fit.lineage import Lineage
from kg.scoring.fit.network import load_networks
from kg.scoring.fit.products import SCALE, cells, dots, sums
from kg.scoring.fit.vectors import CachedEncoder
from kg.scoring.fit.wording import Wording
from kg.scoring.hierarchy import Chains
from kg.scoring.measure import Resources

SIZE = 8
AXIOM = st.tuples(st.integers(0, SIZE - 1), st.integers(0, 1), st.integers(0, SIZE - 1))


def concepts(*rows):
    schema = {"label": pl.String, "definition": pl.String}
    frame = pl.DataFrame(rows, schema, orient="row")
    return frame.with_columns(uri="label", synonyms=pl.lit([], pl.List(pl.String)))


@given(st.sets(AXIOM.filter(lambda axiom: axiom[0] != axiom[2]), min_size=1, max_size=14))
def test_ancestors_and_chains_agree_with_a_search(axioms):
    graph = nx.DiGraph(((c, part), (p, part | r)) for c, r, p in axioms for part in (0, 1))
    lineage = Lineage(SIZE, *np.array(sorted(axioms)).T.copy())
    chains = Chains(pl.DataFrame(sorted(axioms), orient="row"))
    for child in {child for child, _, _ in axioms}:
        others = graph.subgraph(set(graph) - {(child, 1)})
        steps = nx.single_source_shortest_path_length(others, (child, 0))
        expected = [steps.get(divmod(place, 2), 0) for place in range(2 * SIZE)]
        near = lineage.nearness(np.full(2 * SIZE, child), np.arange(2 * SIZE))
        assert near == pytest.approx([1 / far if far else 0 for far in expected])
        assert [len(chains.between(child, place % 2, place // 2)) for place in range(2 * SIZE)] == expected


def test_listed_products_are_those_of_the_whole_matrices():
    random = np.random.default_rng(0)
    left, right = (sparse.random_array((30, 50), density=d, rng=random, format="csr") for d in (0.1, 0.5))
    rows, others = random.integers(30, size=(2, 200))
    expected = (left @ right.T).toarray()[rows, others]
    assert dots(left, right, rows, others) == pytest.approx(expected, abs=1e-5)
    dense = (side.toarray().astype(np.float32) for side in (left, right))
    assert dots(*dense, rows, others) == pytest.approx(expected, abs=1e-5)
    vectors = random.integers(-127, 128, (50, 8), np.int8)
    assert sums(left, vectors) == pytest.approx(left @ vectors / SCALE, abs=1e-5)
    assert cells(right, rows, others) == pytest.approx(right.toarray()[rows, others])


def test_neighbours_are_found_without_comparing_all_pairs(monkeypatch):
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(200, 32)), 10, 0) + 0.3 * random.normal(size=(2000, 32))
    vectors = (100 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int8)
    products = vectors.astype(int) @ vectors.T.astype(int) * (1 - np.eye(2000, dtype=int))
    expected = np.argsort(-products, axis=1)[:, :5]
    exact = np.take_along_axis(products, likeness.nearest(vectors, 5), 1)
    assert (exact == np.take_along_axis(products, expected, 1)).all()
    monkeypatch.setattr(likeness, "_EXACT", 400)
    found = likeness.nearest(vectors, 5)
    assert (found[:, :, None] == expected[:, None]).any(axis=2).mean() > 0.9


@pytest.mark.parametrize(
    ("definition", "genus"),
    [
        ("A hand tool with teeth.", "hand tool"),
        ("A rake is a kind of hand tool that gathers leaves.", "hand tool"),
        ("Hand tools used for gathering leaves", "hand tool"),
        ("Any tool, such as a hand tool, that has teeth.", "tool"),
    ],
)
def test_the_genus_of_a_definition(definition, genus):
    rows = concepts(("rake", definition), ("tool", None), ("HandTool", None), ("leaf", None))
    wording = Wording(rows, load_language("en"))
    assert wording.genus_phrases[0] == genus
    assert wording.links["genus"][[0]].argmax() == (2 if genus == "hand tool" else 1)


def test_a_concept_with_no_axiom_can_be_placed(plants):
    rows = [[part.strip() for part in line.split("|")] for line in plants.splitlines()]
    known = concepts(*{(row[0], row[3]) for row in rows}, ("storage root", None))
    axioms = pl.DataFrame([row[:3] for row in rows], ["child", "relation", "parent"], orient="row")
    loaded = Hierarchies.of(known, axioms)
    alike = likeness.Likeness(loaded.concepts, load_language("en"), CachedEncoder(Resources()))
    audit, labels = Audit(alike, loaded.axioms, load_networks()), loaded.concepts["label"]
    child = np.array([labels.index_of("storage root")])
    parents = audit.candidates(child, 0 * child)[0]
    parents = parents[parents >= 0]
    chances = audit.chances(child.repeat(len(parents)), 0 * parents, parents)
    assert labels[int(parents[chances.argmax()])] == "root" and chances.max() > 0.5
