from collections import Counter

import pytest
from rdflib import OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace
from rdflib.compare import isomorphic

from kg import Workspace
from kg.errors import InputError

G, KG = Namespace("http://example.org/garden#"), Namespace("urn:kg:schema:")
SYNTAXES = {"rdfxml": "xml", "turtle": "turtle"}


def exported(workspace, format="turtle", **options):
    content = workspace.export_bytes(format, **{"valid": True, **options})
    return Graph().parse(data=content, format=SYNTAXES.get(format, "turtle"))


@pytest.mark.parametrize("format", SYNTAXES)
def test_every_original_statement_stays_even_a_rejected_one(garden, tmp_path, format):
    original, graph = Graph().parse(tmp_path / "garden.ttl"), exported(garden, format)
    assert (G.Rake, RDFS.subClassOf, G.Plant) in original
    assert not set(original) - set(graph)


@pytest.mark.parametrize("format", SYNTAXES)
def test_valid_adds_the_valid_statements_to_the_accepted(garden, format):
    graph = exported(garden, format)
    below = {graph.value(child, RDFS.label).value for child in graph.subjects(RDFS.subClassOf, G.Herb)}
    assert below == {"basil", "mint", "Sweet Cicely"}
    assert (G.Rake, RDFS.subClassOf, G.Tool) in graph
    assert (G.Tool, SKOS.altLabel, Literal("implement", "en")) in graph
    assert list(graph.objects(G.Tool, KG.relatedTerm)) == [Literal("gear, etc", "en")]
    assert not any(word in graph.serialize().lower() for word in ("hose", "spade", "dill", "gravel", "soil"))


def test_unreviewed_adds_the_undecided_but_never_the_rejected(garden):
    text = exported(garden, unreviewed=True).serialize().lower()
    assert [word in text for word in ("dill", "gravel", "soil", "hose", "spade")] == [True] * 3 + [False] * 2


def test_a_score_annotates_its_axiom(garden):
    graph = exported(garden)
    axiom = graph.value(predicate=OWL.annotatedSource, object=G.Basil)
    assert [graph.value(axiom, KG[name]).value for name in ("score", "measure", "status")] == [
        42.5,
        "webp",
        "valid",
    ]


def test_additions_use_the_ontologys_own_property_and_individuals(garden):
    graph = exported(garden)
    restriction = graph.value(G.Tine, RDFS.subClassOf)
    assert graph.value(restriction, OWL.onProperty) == G.inside
    assert graph.value(restriction, OWL.someValuesFrom) == G.Rake
    assert (G.Kew, RDF.type, G.BotanicGarden) in graph


def test_a_new_concept_never_takes_an_existing_iri(garden):
    graph = exported(garden)
    assert graph.value(predicate=RDFS.label, object=Literal("mint", "en")).startswith(G.Mint + "_")
    assert "http://new.example/Basil" in exported(garden, namespace="http://new.example/").serialize(
        format="nt"
    )
    with pytest.raises(InputError, match="no namespace"):
        garden.export_bytes("turtle", namespace="my terms")


def test_enriching_an_enriched_ontology_adds_nothing(garden, tmp_path):
    garden.export(tmp_path / "enriched.ttl", valid=True)
    garden.unload("garden.ttl")
    garden.load(tmp_path / "enriched.ttl")
    assert isomorphic(exported(garden), Graph().parse(tmp_path / "enriched.ttl"))


def test_only_a_person_may_close_a_cycle(garden, tmp_path, caplog):
    (tmp_path / "more.csv").write_text("subject,relation,object\nplant,is_a,herb\n")
    garden.load(tmp_path / "more.csv")
    assert (G.Plant, RDFS.subClassOf, G.Herb) not in exported(garden, unreviewed=True)
    assert "close a cycle" in caplog.text
    garden.judge("plant", "is_a", "herb", 2)
    assert (G.Plant, RDFS.subClassOf, G.Herb) in exported(garden)


def test_a_label_of_two_concepts_is_not_guessed(garden, tmp_path, caplog):
    (tmp_path / "other.ttl").write_text(f'<http://other.example/T> a <{OWL.Class}> ; <{RDFS.label}> "tool" .')
    garden.load(tmp_path / "other.ttl")
    assert "implement" not in exported(garden).serialize()
    assert "labels several concepts: tool" in caplog.text


def test_a_skos_vocabulary_is_extended_in_skos(workspace, tmp_path):
    (tmp_path / "v.ttl").write_text(
        f'<{G.Herb}> a <{SKOS.Concept}> ; <{SKOS.prefLabel}> "herb"@en ; <{SKOS.inScheme}> <{G.scheme}> .'
    )
    workspace.load(tmp_path / "v.ttl")
    workspace.judge("basil", "is_a", "herb", 2)
    assert set(exported(workspace).predicate_objects(G.Basil)) == {
        (RDF.type, SKOS.Concept),
        (SKOS.prefLabel, Literal("basil", "en")),
        (SKOS.broader, G.Herb),
        (SKOS.inScheme, G.scheme),
    }


def test_triples_alone_make_an_ontology(workspace, cases):
    workspace.load(cases / "odd-relations.tsv")
    graph = exported(workspace, "rdfxml", unreviewed=True)
    assert len(set(graph.subjects(RDF.type, OWL.Restriction))) == 2
    assert (None, RDF.type, OWL.Ontology) in graph


def test_blank_nodes_of_two_files_stay_apart(workspace, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.ttl").write_text(f"<{G[name]}> a <{OWL.Class}> ; <{RDFS.subClassOf}> _:x .")
    workspace.load(tmp_path / "a.ttl", tmp_path / "b.ttl")
    assert len(set(exported(workspace).objects(None, RDFS.subClassOf))) == 2


@pytest.mark.parametrize(
    "name", ["rdf12-annotation.ttl", "space-iri.rdf", "plain.obo", "plain.omn", "utf16.ttl"]
)
def test_untidy_originals_come_out_readable(workspace, cases, name):
    workspace.load(cases / "syntax" / name)
    assert isomorphic(exported(workspace, "rdfxml"), graph := exported(workspace))
    assert (None, RDFS.subClassOf, None) in graph


def test_what_xml_cannot_hold_is_refused_with_a_remedy(workspace, tmp_path):
    (tmp_path / "bell.ttl").write_text(f'<{G.a}> a <{OWL.Class}> ; <{RDFS.comment}> "\\u0007" .')
    workspace.load(tmp_path / "bell.ttl")
    with pytest.raises(InputError, match=r"\.ttl"):
        workspace.export(tmp_path / "out.owl")
    assert not (tmp_path / "out.owl").exists()


def test_the_thesaurus_keeps_synonyms_apart_from_related_terms(garden):
    graph = exported(garden, "skos")
    assert set(graph.objects(G.Tool, SKOS.altLabel)) == {Literal("implement", "en")}
    assert set(graph.objects(G.Plant, SKOS.prefLabel)) == {Literal("plant", "en"), Literal("planta", "pt")}
    assert {(G.Basil, SKOS.broader, G.Herb), (G.Herb, SKOS.narrower, G.Basil)} <= set(graph)
    assert G.Plant in (tops := set(graph.objects(None, SKOS.hasTopConcept))) and G.Basil not in tops


def test_public_ontologies_lose_nothing(data, tmp_path):
    def shapes(path):
        blanked = (
            tuple(None if isinstance(t, BNode) else t for t in triple) for triple in Graph().parse(path)
        )
        return Counter(blanked)

    for name, parent in {"pizza.owl": "pizza", "dpv.ttl": "personal data", "fao.owl": "mycelium"}.items():
        source = data / "ontologies" / name
        with Workspace(tmp_path / name) as workspace:
            workspace.load(source)
            workspace.judge("novelty", "is_a", parent, 2)
            workspace.judge("blunder", "is_a", parent, 0)
            files = [workspace.export(tmp_path / f"{name}{suffix}") for suffix in (".rdf", ".ttl")]
        assert shapes(source) < shapes(files[-1]) == shapes(files[-2])
