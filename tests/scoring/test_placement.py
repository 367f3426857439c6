import numpy as np
import polars as pl

from kg.corpus.extraction import statements
from kg.scoring.algebra import unit_rows
from kg.scoring.placement.proposals import proposals
from kg.scoring.placement.signals import Findings, Hierarchy, headed
from tests.corpus.building import corpus_of

NOTHING_DECIDED = pl.DataFrame(schema=dict.fromkeys(("key", "relation", "uri"), pl.String))
VECTORS = {
    "herb": (1, 0, 1),
    "basil": (1, 0, 0.2),
    "lovage": (1, 0.1, 0),
    "tool": (0, 1, 1),
    "spade": (0, 1, 0),
    "salvia": (0.8, 0, 0),
}


def hierarchy(parents, head_first=False):
    names = sorted({*parents, *parents.values()})
    labels = pl.DataFrame(dict.fromkeys(("uri", "name", "key", "label"), names))
    return Hierarchy(
        labels, pl.DataFrame({"child": list(parents), "parent": list(parents.values())}), head_first
    )


def propose(folder, term, near, confidence=0.5):
    findings = Findings(
        pl.DataFrame({"key": term, "name": term, "text": term, "mentions": 10}),
        statements(corpus_of(folder, "Nothing is stated.")),
        pl.DataFrame([("basil", term, near)], ["name", "key", "score"], orient="row"),
        lambda names: unit_rows(np.array([VECTORS[name] for name in names], np.float32)),
    )
    garden = hierarchy({"basil": "herb", "spade": "tool"})
    return proposals(garden, findings, lambda rows: pl.Series([confidence] * rows.height), NOTHING_DECIDED, 0)


def test_the_longest_label_at_the_head_is_the_one_that_a_term_narrows():
    trees = hierarchy({"fruit tree": "tree"})
    found = headed(pl.Series(["dwarf fruit tree", "tree surgeon"]), trees)
    assert found.rows() == [("dwarf fruit tree", "fruit tree", 1)]
    assert headed(pl.Series(["erva doce"]), hierarchy({"erva": "doce"}, head_first=True))[
        "uri"
    ].to_list() == ["erva"]


def test_a_term_goes_under_the_parent_of_what_it_resembles(tmp_path):
    rows = propose(tmp_path, "lovage", near=0.05)
    assert rows["relation", "object", "rank"].row(0) == ("is_a", "herb", 1)
    assert set(rows["relation"]) == {"is_a"}
    assert 0 < rows["score"].sum() <= 1


def test_the_validator_decides_whether_a_likeness_is_a_synonym(tmp_path):
    def score(confidence):
        rows = propose(tmp_path, "salvia", near=0.8, confidence=confidence)
        return rows.filter(relation="synonym", object="basil")["score"].sum()

    assert score(0.9) > 0.5 > score(0.1)
