"""A judgment about a concept follows its IRI."""

import pytest
import rdflib

from kg import Workspace

GARDEN = rdflib.Namespace("http://example.org/garden#")
ONTOLOGY = """@prefix : <http://example.org/garden#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Vegetable a owl:Class ; rdfs:label "{}"@en, "hortaliça"@pt .
:Weed a owl:Class ; rdfs:label "{}"@en, "erva daninha"@pt .
:Nettle a owl:Class ; rdfs:label "nettle"@en, "urtiga"@pt ; rdfs:subClassOf :Vegetable, :Weed .
"""


@pytest.fixture
def labelled(tmp_path):
    def ontology(vegetable="vegetable", weed="weed"):
        (tmp_path / "garden.ttl").write_text(ONTOLOGY.format(vegetable, weed))
        return tmp_path / "garden.ttl"

    return ontology


@pytest.fixture
def garden(workspace, labelled):
    workspace.load(labelled())
    workspace.judge("okra", "is_a", "vegetables", 2, rater="ana")
    workspace.judge("nettle", "is_a", "vegetable", 0, rater="ana")
    return workspace


def parents_of_okra(workspace):
    graph = rdflib.Graph().parse(data=workspace.export_bytes("turtle"))
    return {parent for child, parent in graph[: rdflib.RDFS.subClassOf] if "okra" in child.lower()}


def rejected(workspace):
    return workspace.triples(status="invalid").select("subject", "object").rows()


@pytest.mark.parametrize("unloaded", [False, True])
def test_judgments_follow_a_concept_through_its_labels(garden, labelled, unloaded):
    for label in ("veg crop", "produce", "vegetable"):
        if unloaded:
            garden.unload("garden.ttl")
        garden.load(labelled(label))
        assert (parents_of_okra(garden), rejected(garden)) == ({GARDEN.Vegetable}, [("nettle", label)])
    assert garden.judgments(history=True).height == 2


def test_they_follow_it_when_two_concepts_swap_labels(garden, labelled):
    garden.load(labelled("weed", "vegetable"))
    assert (parents_of_okra(garden), rejected(garden)) == ({GARDEN.Vegetable}, [("nettle", "weed")])


def test_a_table_with_the_former_label_keeps_its_judgment_and_its_concept(garden, labelled, tmp_path):
    (tmp_path / "t.csv").write_text("okra,is_a,vegetables\nstone,is_a,vegetable\n")
    garden.load(tmp_path / "t.csv")
    garden.judge("stone", "is_a", "vegetable", 0)
    garden.load(labelled("veg crop"))
    assert sorted(rejected(garden)) == [("nettle", "veg crop"), ("stone", "vegetable")]
    assert parents_of_okra(garden) == {GARDEN.Vegetable}


def test_they_survive_a_change_of_language(garden, labelled):
    garden.judge("spade", "is_a", "tool", 2)
    garden.unload("garden.ttl")
    garden.load(labelled(), lang="pt")
    assert (parents_of_okra(garden), rejected(garden)) == ({GARDEN.Vegetable}, [("urtiga", "hortaliça")])
    assert garden.votes(("spade", "is_a", "tool")).height == 1


@pytest.mark.parametrize("label", ["vegetable", "veg crop"])
def test_one_that_has_moved_is_withdrawn_under_either_label(garden, labelled, label):
    garden.load(labelled("veg crop"))
    garden.judge("nettle", "is_a", label, None, rater="ana")
    assert rejected(garden) == []


def test_a_sheet_with_the_former_label_changes_only_what_was_edited(garden, labelled, tmp_path):
    sheet = tmp_path / "bob.csv"
    sheet.write_text("subject,relation,object,judgment\nnettle,is_a,weed,0\n")
    garden.load(sheet)
    garden.load(labelled(weed="wild plant"), sheet)
    assert (garden.judgments(history=True).height, len(rejected(garden))) == (3, 2)
    sheet.write_text(sheet.read_text().replace(",0", ",2"))
    garden.load(sheet)
    assert rejected(garden) == [("nettle", "vegetable")]


def test_a_sheet_that_was_out_while_a_label_changed_judges_the_concept(workspace, labelled, tmp_path):
    for label in ("vegetable", "veg crop", "produce"):
        workspace.load(labelled(label))
    rows = "subject,relation,object,judgment\nnettle,is_a,vegetable,0\nokra,is_a,vegetable,2\n"
    (tmp_path / "ana.csv").write_text(rows)
    workspace.load(tmp_path / "ana.csv")
    assert (parents_of_okra(workspace), rejected(workspace)) == ({GARDEN.Vegetable}, [("nettle", "produce")])


@pytest.mark.parametrize("pushed", [False, True])
def test_on_a_server_the_edge_shows_judgments_from_before_and_after(
    workspace, tool, tmp_path, labelled, pushed
):
    def shown():
        return tool("MATCH ()-[t:TRIPLE]->(:Term {name: 'veg crop'}) RETURN t.judgment")

    def load(ontology):
        (workspace if pushed else server).load(ontology)
        return pushed and workspace.push(tool.uri)

    with Workspace(tmp_path / "remote", neo4j=tool.uri) as server:
        load(labelled())
        server.judge("nettle", "is_a", "vegetable", 0, rater="ana")
        load(labelled("veg crop"))
        assert shown() == [[0]]
        server.judge("nettle", "is_a", "veg crop", 2, rater="bob")
        assert shown() == [[None]]
