"""A concept is sought under all its exact labels, and as text writes a catalogue's labels."""

import pytest

ONTOLOGY = """\
@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:mercury skos:prefLabel "Mercury (planet)"@en ; skos:broader :body .
:body skos:prefLabel "celestial body"@en .
:anemia skos:prefLabel "Anemia, Hemolytic"@en ; skos:broader :disorder .
:disorder skos:prefLabel "blood disorder"@en ; skos:altLabel "blood disease"@en .
:officer skos:prefLabel "Data Protection Officer (DPO)"@en ; skos:broader :role .
:role skos:prefLabel "role"@en .
:rodent skos:prefLabel "mouse"@en ; skos:altLabel "house mouse"@en ; skos:broader :animal .
:pointer skos:prefLabel "mouse"@en ; skos:altLabel "pointing device"@en ; skos:broader :device .
:animal skos:prefLabel "animal"@en .
:device skos:prefLabel "device"@en .
:riverbank skos:prefLabel "bank (river)"@en ; skos:broader :role .
:bank skos:prefLabel "bank"@en ; skos:broader :role .
"""
TEXT = """\
Celestial bodies such as Mercury are small.

Blood diseases such as hemolytic anemia are treated here. A blood disorder is a blood disease.

Roles such as the DPO are named by law.

A pointing device sits on the desk. The bank is closed.
"""


@pytest.fixture
def loaded(workspace, tmp_path):
    (tmp_path / "catalogue.ttl").write_text(ONTOLOGY)
    (tmp_path / "text.txt").write_text(TEXT)
    workspace.load(tmp_path / "catalogue.ttl", tmp_path / "text.txt")
    return workspace


@pytest.mark.parametrize("measure", ["nhits", "hashits_np"])
def test_measures_count_every_wording(loaded, measure):
    loaded.validate(measure)
    valid = loaded.triples(status="valid")["subject"].str.to_lowercase().to_list()
    assert valid == ["anemia, hemolytic", "data protection officer (dpo)", "mercury (planet)"]


def test_a_paragraph_with_two_labels_of_a_concept_counts_once(loaded):
    explained = loaded.explain("Anemia, Hemolytic", "is_a", "blood disorder", measure="webp")
    assert explained.select("object_units", "shared_units").row(0) == (1, 1)


@pytest.mark.parametrize(
    ("asked", "matches"),
    [
        ("blood disorder", ["Blood diseases", "blood disorder", "blood disease"]),
        ("http://example.org/pointer", ["pointing device"]),
        ("http://example.org/rodent", []),
        ("mouse", []),
        ("bank (river)", []),
    ],
)
def test_a_concept_is_found_under_its_own_labels_and_no_others(loaded, asked, matches):
    assert loaded.concord(asked)["match"].to_list() == matches


def test_a_concept_that_is_mentioned_in_another_form_is_not_reported(loaded):
    silent = loaded.check(["unmentioned"])["subject"].to_list()
    assert "animal" in silent and "Anemia, Hemolytic" not in silent
