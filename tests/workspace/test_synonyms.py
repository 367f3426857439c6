import pytest
import rdflib

from kg.errors import InputError

ONTOLOGY = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Thing a owl:Class ; rdfs:label "nursery asset" .
""" + "".join(
    f':C{number} a owl:Class ; rdfs:subClassOf :Thing ; rdfs:label "{label}" .\n'
    for number, label in enumerate(
        [
            "plant health officer",
            "crown (tree)",
            "plant ovule",
            "plant embryo",
            "plant zygote",
            "seed",
            "pollen",
        ]
    )
)
TEXT = """
Ask the plant health officer (PHO) before you sell. The crown of an oak is wide.
The ovule is part of the ovary. An ovule holds the egg. The zygote is a cell. The embryo is part of the seed.
Pollen reaches the ovule. The zygote grows into the embryo.
"""


@pytest.fixture
def nursery(workspace, tmp_path):
    (tmp_path / "nursery.ttl").write_text(ONTOLOGY)
    (tmp_path / "notes.txt").write_text(TEXT)
    workspace.load(tmp_path / "nursery.ttl", tmp_path / "notes.txt")
    return workspace


def test_abbreviations_and_labels_without_their_qualifier_are_proposed(nursery):
    rows = nursery.synonyms()
    assert {("PHO", "plant health officer"), ("crown", "crown (tree)"), ("ovule", "plant ovule")} <= set(
        rows["text", "object"].rows()
    )
    assert set(rows["relation"]) == {"synonym"}
    evidence, document = rows.filter(text="PHO")["evidence", "document"].row(0)
    assert ("(PHO)" in evidence, document) == (True, "notes.txt")


def test_a_synonym_is_not_proposed_as_a_child_first(nursery):
    assert nursery.suggest("ovule", "zygote").filter(subject="ovule")["relation"][0] == "synonym"


def test_one_concept_can_be_asked_for_and_the_others_stay_stored(nursery, run):
    count = nursery.synonyms().height
    assert [row["text"] for row in run("synonyms", "Plant Health Officer", "--format", "json").rows()] == [
        "PHO"
    ]
    nursery.suggest()
    assert nursery.store.snapshot().read("suggestions").filter(relation="synonym").height >= count
    with pytest.raises(InputError, match="no concept's label"):
        nursery.synonyms("gardener")


def test_judged_synonyms_do_not_return_and_an_accepted_one_is_exported(nursery):
    nursery.synonyms()
    nursery.judge("PHO", "synonym", "plant health officer", 2, rater="ann")
    nursery.judge("crown", "synonym", "crown (tree)", 0, rater="ann")
    assert not {"PHO", "crown"} & set(nursery.synonyms()["text"])
    graph = rdflib.Graph().parse(data=nursery.export_bytes("turtle"), format="turtle")
    assert "PHO" in map(str, graph.objects(rdflib.URIRef("http://example.org/C0")))
