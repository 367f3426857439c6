import numpy as np
import polars as pl
import pytest

from kg.corpus.abbreviations import abbreviations
from kg.scoring.placement.findings import Embedded, Hierarchy
from kg.scoring.placement.scope import surroundings
from kg.scoring.placement.signals import headed
from tests.corpus.building import corpus_of


def hierarchy(parents, head_first=False):
    names = sorted({*parents, *parents.values()})
    labels = pl.DataFrame(dict.fromkeys(("uri", "name", "key", "label"), names))
    return Hierarchy(
        labels, pl.DataFrame({"child": list(parents), "parent": list(parents.values())}), head_first
    )


def test_the_longest_label_at_the_head_is_the_one_that_a_term_narrows():
    trees = hierarchy({"fruit tree": "tree"})
    found = headed(pl.Series(["dwarf fruit tree", "tree surgeon"]), trees)
    assert found.rows() == [("dwarf fruit tree", "fruit tree", 1)]
    assert headed(pl.Series(["erva doce"]), hierarchy({"erva": "doce"}, head_first=True))[
        "uri"
    ].to_list() == ["erva"]


def test_a_label_with_no_vector_is_near_to_nothing():
    space = Embedded(np.array([[0.6, 0.8]]), np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))
    assert space.nearest["label"].to_list() == [2, 1]
    assert Embedded(space.terms, np.zeros((3, 2))).nearest.is_empty()


def test_a_term_among_many_labels_is_denser_than_one_beside_a_stray_label(tmp_path):
    plants = "The xylem, the phloem and the pith fill a stem. Under the cortex lies the cambium. " * 5
    brains = "The cerebral cortex thinks. Nerves fire. The thalamus relays. Blood flows. " * 40
    terms, labels = pl.Series(["pith", "thalamus"]), pl.Series(["xylem", "phloem", "cortex", "stem"])
    ours, theirs, listed = surroundings(corpus_of(tmp_path, plants + brains), terms, labels)
    assert ours["passage"][0] > 1 > 0 > ours["passage"][1]
    assert theirs["sentences"].to_list() == [5, 5, 45, 5]
    assert listed.rows() == [(0, 1, 5, 0)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Ask the data protection officer (DPO) first.", [("DPO", "data protection officer")]),
        ("Ask your DPO (data protection officer).", [("DPO", "data protection officer")]),
        ("It joined the European Economic Area (the “EEA”).", [("EEA", "European Economic Area")]),
        ("Cells hold deoxyribonucleic acid (DNA).", [("DNA", "deoxyribonucleic acid")]),
        ("They sell certificates of deposit (CDs).", [("CDs", "certificates of deposit")]),
        ("Save it in a common format (XML).", []),
        ("Nothing is in brackets.", []),
    ],
)
def test_an_abbreviation_needs_its_letters_in_the_words_beside_it(tmp_path, text, found):
    assert abbreviations(corpus_of(tmp_path, text))["short", "long"].rows() == found
