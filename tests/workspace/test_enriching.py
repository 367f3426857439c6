import polars as pl
import pytest
import rdflib

from kg.cli.demo import EXAMPLE
from kg.errors import InputError
from kg.jobs import enrich
from tests import treebank

GARDEN = rdflib.Namespace("http://example.org/garden#")


@pytest.fixture
def ontology(tmp_path):
    path = tmp_path / "garden.ttl"
    path.write_text((EXAMPLE / "garden.ttl").read_text())
    return path


@pytest.fixture
def garden(workspace, ontology):
    workspace.load(ontology, EXAMPLE / "handbook")
    return workspace


def triples(rows):
    return rows["subject", "relation", "object"].rows()


def stored(workspace):
    return workspace.store.snapshot().read("suggestions")


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_long_terms_are_extracted_whole(workspace, cases):
    workspace.load(cases / "long-terms.txt")
    rows = workspace.extract()
    names = ["lawn edge trimmers", "seed trays", "tomato leaf mould spray"]
    assert triples(rows) == [(name, "is_a", "products") for name in names]
    assert set(rows["sentence"]) == {(cases / "long-terms.txt").read_text().strip()}


def test_empty_phrases_give_no_triples(workspace, cases):
    workspace.load(cases / "empty-phrase.txt")
    assert workspace.extract().is_empty()
    assert workspace.triples().is_empty()


def test_extracted_terms_join_stored_ones_and_leave_with_their_source(garden):
    before = garden.triples()
    rows = garden.extract()
    new = dict(zip(triples(rows), rows["new"], strict=True))
    assert not new["carrot", "is_a", "root vegetable"]
    assert new["snails", "is_a", "pest"]
    assert garden.extract().equals(rows)
    garden.validate()
    assert ("snails", "is_a", "pest") in triples(garden.triples(status="valid", source="extracted"))
    garden.unload("extracted")
    assert triples(garden.triples()) == triples(before)


def test_a_rerun_replaces_the_extracted_triples_of_its_own_relations(garden):
    garden.extract()
    before = garden.triples(source="extracted")
    assert garden.extract(relations=["caused_by"], min_support=99).is_empty()
    assert "causes" in before["relation"]
    assert triples(garden.triples(source="extracted")) == triples(
        before.filter(pl.col("relation") != "causes")
    )


def test_a_large_corpus_asks_for_more_support(garden, monkeypatch):
    monkeypatch.setattr(enrich, "_LARGE", (1000, 10_000))
    assert garden.extract()["support"].min() == 2
    assert garden.extract(min_support=1)["support"].min() == 1


def test_a_users_patterns_extract_too(workspace, tmp_path):
    patterns = write(tmp_path, "mine.toml", '[patterns]\npollinates = ["{x} pollinates {y:list}"]')
    workspace.load(patterns, write(tmp_path, "a.txt", "The bee pollinates clover."))
    assert triples(workspace.extract()) == [("bee", "pollinates", "clover")]


def test_mistakes_name_their_remedy(workspace, cases):
    for job in (workspace.extract, workspace.suggest):
        with pytest.raises(InputError, match="kg load FOLDER"):
            job()
    workspace.load(cases / "long-terms.txt")
    for job, message in [
        (workspace.suggest, r"kg load ontology\.owl"),
        (lambda: workspace.suggest(" "), "characters"),
        (lambda: workspace.suggest(min_score=float("nan")), "from 0 to 1"),
        (lambda: workspace.synonyms(top=0), "1 or more"),
        (lambda: workspace.extract(min_support=0), "1 or more"),
        (lambda: workspace.extract(relations=["eats"]), "is_a"),
    ]:
        with pytest.raises(InputError, match=message):
            job()


def test_new_terms_get_their_places_with_evidence(garden, caplog):
    caplog.set_level("INFO", "kg")
    rows = garden.suggest()
    best = {subject: (relation, object) for subject, relation, object in triples(rows.filter(rank=1))}
    assert best["rosemary"] == ("is_a", "herb")
    assert best["snails"] == ("is_a", "pest")
    assert best["beet"] == ("synonym", "beetroot")
    assert best.keys().isdisjoint({"basil", "carrots", "greenfly"})
    assert "woody herb" in rows.filter(subject="rosemary")["evidence"][0]
    assert rows["score"].is_sorted(descending=True)
    assert rows["score"].is_between(0, 1).all()
    assert stored(garden).sort("id").equals(rows.select(stored(garden).columns).sort("id"))
    assert "kg thesaurus" in caplog.text


def test_a_new_concept_has_a_singular_label_and_the_list_is_as_long_as_asked(garden):
    assert set(garden.suggest().filter(subject="snails")["label"]) == {"snail"}
    assert garden.suggest(top=3)["subject"].n_unique() == 3


def test_a_corpus_with_nothing_new_gives_no_suggestions(workspace, ontology, cases):
    workspace.load(ontology, cases / "empty-phrase.txt")
    assert workspace.suggest().is_empty()
    assert workspace.synonyms().is_empty()


def test_asked_terms_are_placed_beside_the_stored_suggestions(garden, caplog):
    count = garden.suggest().height
    rows = garden.suggest("Cherry  Tree", "cherry trees", "Carrots", "???")
    assert set(rows["subject"]) == {"cherry tree"}
    assert {"tree", "fruit tree"} <= set(rows["object"])
    assert stored(garden).height == count + rows.height
    assert "'Carrots' is in the ontology already" in caplog.text
    assert garden.suggest("basil").is_empty()


def test_what_was_rejected_is_never_proposed_again_however_it_is_spelled(garden):
    garden.extract()
    garden.suggest()
    garden.judge("snails", "is_a", "pest", 0, rater="ann")
    garden.judge("snails", "is_a", "pest", 1, rater="bob")
    garden.judge("beetroot", "synonym", "beet", 0, rater="ann")
    again = triples(pl.concat([garden.suggest(), garden.suggest("snail")]))
    assert ("rosemary", "is_a", "herb") in again
    assert not {("snails", "is_a", "pest"), ("snail", "is_a", "pest"), ("beet", "synonym", "beetroot")} & set(
        again
    )


def test_only_accepted_suggestions_reach_the_ontology(garden):
    garden.suggest()
    garden.judge("rosemary", "is_a", "herb", 2, rater="ann")
    assert "rosemary" not in garden.suggest(min_score=0)["subject"]
    assert stored(garden).filter(subject="rosemary")["uri"].to_list() == [str(GARDEN.Herb)]
    graph = rdflib.Graph().parse(data=garden.export_bytes("turtle"), format="turtle")
    assert (GARDEN.Rosemary, rdflib.RDFS.subClassOf, GARDEN.Herb) in graph
    assert (GARDEN.Snails, None, None) not in graph


def test_a_changed_ontology_takes_away_the_suggestions_that_it_outdates(garden, ontology):
    garden.suggest()
    lines = [line for line in ontology.read_text().splitlines() if ":Pest" not in line]
    ontology.write_text("\n".join([*lines, ':Chive a owl:Class ; rdfs:label "chive"@en .']))
    garden.load(ontology)
    left = garden.to_judge("suggestions", rater="ann")
    assert "rosemary" in left["subject"]
    assert "chives" not in left["subject"]
    assert "pest" not in left["object"]
    assert b"nails" not in garden.export_bytes("turtle", unreviewed=True)


def test_the_sentences_of_an_unloaded_document_do_not_linger(garden):
    garden.suggest()
    garden.unload("handbook/tending.md")
    assert stored(garden).height
    assert not stored(garden)["evidence"].count()


def test_the_commands_print_their_rows(garden, run):
    assert list(run("extract", "--limit", 1, "--format", "json").rows()[0])[:3] == [
        "subject",
        "relation",
        "object",
    ]
    assert run("suggest", "rosemary", "--format", "json").rows()[0]["uri"] == str(GARDEN.Herb)


def test_with_a_parse_a_term_is_placed_beside_the_concept_that_it_is_used_like(workspace, tmp_path):
    classes = {"Plant": "owl:Thing", "Rose": ":Plant", "Machine": "owl:Thing", "Pump": ":Machine"}
    header = f"@prefix : <{GARDEN}> . @prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> .\n"
    body = "".join(f":{name} a owl:Class ; rdfs:subClassOf {parent} .\n" for name, parent in classes.items())
    treebank.load_parsed(workspace, *treebank.GARDEN)
    workspace.load(write(tmp_path, "small.ttl", header + body))
    assert "vines" not in workspace.suggest(min_score=0)["subject"]
    workspace.thesaurus(encoder="none")
    rows = workspace.suggest(min_score=0).filter(relation="is_a").unique("subject", keep="first")
    assert {("vines", "is_a", "plant"), ("engines", "is_a", "machine")} <= set(triples(rows))
    assert rows.filter(subject="vines")["evidence"][0] == "Resembles 'rose', a kind of plant."
