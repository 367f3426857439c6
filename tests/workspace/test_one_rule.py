"""Every interface answers a question by the same rule."""

import inspect
import json
from pathlib import Path

import polars as pl
import pytest

from kg import Selection, Workspace
from kg.derivation import edges_of, rebuild, replace_rows
from kg.scoring.measure import Measure
from kg.scoring.measures import MEASURES

TEXT = "Herbs such as basil grow. Basil is a herb. The blade is part of the hoe. Alice works at Acme.\n"
STAFF = "subject,relation,object\nalice,WORKS_AT,acme\nbob,worksAt,acme\n"
GARDEN = "subject,relation,object\nbasil,is_a,herb\nblade,part_of,hoe\n"
MICE = """@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:rodent rdfs:label "mouse" ; rdfs:subClassOf :animal, :pest . :device rdfs:label "mouse" ; rdfs:subClassOf :bug, :tool .
:pest rdfs:label "nuisance" . :bug rdfs:label "nuisance" . :animal rdfs:label "animal" . :tool rdfs:label "tool" .
"""  # noqa: E501


@pytest.fixture
def load(workspace, tmp_path):
    def written(**files):
        for name, content in files.items():
            (tmp_path / name.replace("_", ".")).write_text(content)
        workspace.load(*(tmp_path / name.replace("_", ".") for name in files))

    return written


def test_the_workspace_stands_alone_and_documents_each_method():
    assert Workspace.__bases__ == (object,)
    assert all(
        job.__doc__ for name, job in inspect.getmembers(Workspace, inspect.isfunction) if name[0] != "_"
    )
    assert list(inspect.signature(Workspace().concord).parameters) == ["term", "limit"]


@pytest.mark.parametrize("spelling", ["works_at", "WORKS_AT", "worksAt", "works at", "Works-At"])
def test_a_relation_is_one_in_every_spelling(workspace, load, spelling):
    load(staff_csv=STAFF, text_txt=TEXT)
    assert workspace.validate("pmi", thetas={spelling: 3}).select("triples", "theta").rows() == [(2, 3)]
    assert workspace.triples(relations=[spelling])["subject"].to_list() == ["alice", "bob"]
    assert sorted(workspace.to_judge(relation=spelling, rater="a")["subject"]) == ["alice", "bob"]
    explained = workspace.explain("alice", spelling, "acme")
    assert explained["stored"].item() and explained["id"].item() == workspace.triples()["id"][0]
    workspace.judge("bob", spelling, "acme", 0, rater="a")
    assert workspace.triples()["judgment"].to_list() == [None, 0]


def test_a_judgment_made_before_the_load_finds_its_edge_in_another_spelling(workspace, load):
    workspace.judge("bob", "works at", "acme", 0, rater="a")
    load(staff_csv=STAFF)
    assert workspace.triples()["judgment"].to_list() == [None, 0]
    assert workspace.to_judge(rater="a")["subject"].to_list() == ["alice"]


def test_relations_of_two_vocabularies_stay_apart(workspace, load):
    load(names_csv="subject,relation,object\nx,foaf:name,y\nx,schema:name,y\n")
    assert workspace.triples(relations=["foaf:name"]).height == 1
    assert workspace.triples(relations=["name"]).height == 2


def test_listings_agree_on_the_measure_that_a_theta_means(workspace, load):
    load(garden_csv=GARDEN, text_txt=TEXT)
    workspace.score("plausibility")
    listed = workspace.triples(theta=0.1)
    assert listed.height == 2
    assert listed.equals(workspace.find_triples(Selection(), theta=0.1, sort="highest"))
    assert workspace.histogram(Selection(), theta=0.1)["at"]["passing"] == 2


def test_the_histogram_heeds_a_relations_own_theta(workspace, load):
    load(garden_csv=GARDEN, text_txt=TEXT)
    assert workspace.validate("webp", 1, thetas={"part_of": 100})["valid"].sum() == 1
    assert workspace.histogram(Selection())["at"]["passing"] == 1
    at = workspace.histogram(Selection(relation="part_of"))["at"]
    assert (at["theta"], at["passing"]) == (100, 0)


def test_a_bare_validate_repeats_the_last_one_and_a_measure_starts_afresh(workspace, load):
    load(garden_csv=GARDEN, text_txt=TEXT)
    first = workspace.validate("pmi", 5, thetas={"part_of": 33}, unit="sentence", strict=True)
    before, revision = workspace.triples(), workspace.store.revision()
    assert workspace.validate().equals(first) and workspace.store.revision() == revision
    verdict = ["pmi", "status", "reason", "theta"]
    assert workspace.assess(before.select("subject", "relation", "object"))[verdict].equals(before[verdict])
    assert workspace.explain("blade", "part_of", "hoe")[verdict].equals(before[1:][verdict])
    assert workspace.validate("pmi")["theta"].to_list() == [7.8, 7.8]


def test_everything_agrees_on_what_is_stale(workspace, load):
    load(garden_csv=GARDEN, text_txt=TEXT)
    workspace.validate("webp")
    with workspace.store.writing() as graph:
        graph.meta["basis"] = "that of an earlier release's patterns"
    assert workspace.triples()["stale"].to_list() == [True, True]
    assert workspace.counts()["stale"].item() == workspace.overview()["stale"] == 2
    assert [row["stale"] for row in json.loads(workspace.export_bytes("json"))] == [True, True]
    assert workspace.sparql("SELECT ?t { ?t kg:stale true }").height == 2


def test_concepts_with_one_label_keep_their_own_axioms(workspace, load):
    load(mice_ttl=MICE)
    assert workspace.concept("urn:x:rodent")["triples"]["object"].to_list() == ["animal", "nuisance"]
    twins = workspace.triples().filter(object="nuisance")
    assert twins["subject_key"].to_list() == ["urn:x:device", "urn:x:rodent"]
    workspace.judge("mouse", "is_a", "nuisance", 0, rater="a", id=twins["id"][1])
    load(more_csv="subject,relation,object\nmouse,is_a,animal\nmouse,is_a,toy\n")
    after = workspace.triples()
    assert after.filter(object="nuisance").select("id", "judgment").rows() == list(
        zip(twins["id"], [None, 0], strict=True)
    )
    assert after.filter(object="animal")["sources"].to_list() == [["mice.ttl", "more.csv"]]


def test_an_edge_is_sought_in_the_documents_of_all_its_sources(workspace):
    def documents_after(source, documents):
        row = {"source": source, "subject": "Basil", "relation": "is_a", "object": "herb"}
        rows = pl.DataFrame(
            [row | {"documents": documents}], schema_overrides={"documents": pl.List(pl.String)}
        )
        with workspace.state.writing() as change:
            replace_rows(change.graph, "assertions", [source], [rows])
            rebuild(change.graph, only=[source])
        return workspace.triples()["documents"].to_list()

    assert documents_after("a", ["one"]) == [["one"]]
    assert documents_after("b", ["two"]) == [["one", "two"]]
    assert documents_after("a", ["three"]) == [["three", "two"]]
    assert documents_after("c", None) == [None]
    view = workspace.state.view()
    assert edges_of(view.read("assertions"), view).to_list() == [workspace.triples()["id"].item()] * 3


def test_the_manuals_new_measure_works_everywhere(workspace, load, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    defined = {"Measure": Measure, "pl": pl}
    exec(page.split("```python")[1].split("```")[0], defined)
    monkeypatch.setitem(MEASURES, "initials", defined["INITIALS"])
    load(pairs_csv="subject,relation,object\nbasil,is_a,herb\nhyssop,is_a,herb\n")
    workspace.validate("initials")
    assert workspace.triples()["status"].to_list() == ["unknown", "valid"]
    assert workspace.explain("hyssop", "is_a", "herb")["reason"].item() == "same initial"
    assert workspace.query("triples-over", {"measure": "initials", "theta": 0})["subject"].item() == "hyssop"
