import pytest
from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef

from kg import Workspace
from kg.errors import InputError
from tests.export.conftest import PASSAGE

G, KG = Namespace("http://example.org/garden#"), Namespace("urn:kg:schema:")
OBO = "http://purl.obolibrary.org/obo/"


def ontology(workspace, folder, labels, lang="en"):
    lines = (f'<{iri}> a <{OWL.Class}> ; <{RDFS.label}> "{label}"@{lang} .' for iri, label in labels.items())
    (folder / "o.ttl").write_text("\n".join(lines))
    workspace.load(folder / "o.ttl", lang=lang)


def alone(workspace, **options):
    return Graph().parse(
        data=workspace.export_bytes("turtle", additions_only=True, **options), format="turtle"
    )


def new(workspace, **options):
    return {str(label): str(iri) for iri, label in alone(workspace, **options).subject_objects(RDFS.label)}


@pytest.mark.parametrize(
    ("space", "local", "expected"),
    [
        ("http://x.example/o#", "PlantPart", "http://x.example/o#AccessoryFruit"),
        ("http://x.example/o/", "plantPart", "http://x.example/o/accessoryFruit"),
        ("http://x.example/o/", "plant-part", "http://x.example/o/accessory-fruit"),
        ("http://x.example/o/", "Plant_part", "http://x.example/o/Accessory_fruit"),
        ("http://x.example/o/", "concept17", "urn:kg:temporary:accessory_fruit"),
        (OBO, "PO_0009011", "urn:kg:temporary:accessory_fruit"),
        ("https://schema.org/", "PlantPart", "urn:kg:temporary:accessory_fruit"),
    ],
)
def test_an_iri_follows_the_ontologys_pattern_or_is_temporary(workspace, tmp_path, space, local, expected):
    ontology(workspace, tmp_path, {space + local: "plant part"})
    workspace.judge("accessory fruits", "is_a", "plant part", 2)
    assert new(workspace) == {"accessory fruit": expected}


def test_no_iri_is_made_in_the_namespace_of_an_import(workspace, tmp_path):
    theirs = "".join(
        f"<http://other.example/v#{name}> a <{OWL.Class}> .\n" for name in ("Tool", "Hoe", "Axe")
    )
    (tmp_path / "v.ttl").write_text(f"<http://other.example/v> a <{OWL.Ontology}> .\n{theirs}")
    (tmp_path / "own.ttl").write_text(
        f"<{G}> a <{OWL.Ontology}> ; <{OWL.imports}> <http://other.example/v> . <{G.Bed}> a <{OWL.Class}> ."
    )
    workspace.load(tmp_path / "own.ttl", tmp_path / "v.ttl")
    workspace.judge("rake", "is_a", "tool", 2)
    assert new(workspace) == {"rake": str(G.Rake)}


def test_ids_are_the_next_free_ones_in_the_order_of_acceptance(workspace, tmp_path):
    ontology(workspace, tmp_path, {f"{OBO}PO_0009011": "organ", f"{OBO}PO_0030001": "leaf"})
    workspace.judge("stipule", "is_a", "organ", 2)
    workspace.judge("bract", "is_a", "leaf", 2)
    expected = {"stipule": f"{OBO}PO_0030000", "bract": f"{OBO}PO_0030002"}
    for ids in ("PO:0030000", "po:30000", "PO_0030000", "PO:0030000-PO:0030002", f"{OBO}PO_0030000"):
        assert new(workspace, ids=ids) == expected
    mistakes = {"PO:0030000-0030001": "1 free ids", "OP:0030000": "Check its prefix", "30000": "no range"}
    for ids, message in mistakes.items():
        with pytest.raises(InputError, match=message):
            new(workspace, ids=ids)
    with pytest.raises(InputError, match="--ids"):
        new(workspace, namespace=OBO)


def test_a_label_is_singular_unless_it_only_looks_plural(workspace, tmp_path):
    expected = {
        "berries": "berry",
        "islets of langerhans": "islet of langerhans",
        "milk teeth": "milk tooth",
        "cafés": "café",
        "soil data": "soil data",
        "biceps": "biceps",
        "species": "species",
        "bowman's capsules": "bowman's capsule",
        "tracheas": "trachea",
    }
    ontology(workspace, tmp_path, {G.Thing: "thing"})
    for term in expected:
        workspace.judge(term, "is_a", "thing", 2)
    assert set(new(workspace)) == set(expected.values())


def test_a_portuguese_label_is_singular_in_all_its_words(tmp_path):
    with Workspace(tmp_path / ".kg") as workspace:
        ontology(workspace, tmp_path, {G.Coisa: "coisa"}, "pt")
        for term in ("plantas medicinais", "árvores de frutos", "flores", "limões"):
            workspace.judge(term, "is_a", "coisa", 2)
        assert set(new(workspace)) == {"planta medicinal", "árvore de frutos", "flor", "limão"}


def test_a_label_has_the_ontologys_capitals(workspace, tmp_path):
    ontology(workspace, tmp_path, {G.A: "Legal Entity", G.B: "Data Subject", G.C: "Point of Contact"})
    workspace.judge("brokers of data", "is_a", "legal entity", 2)
    assert list(new(workspace)) == ["Broker of Data"]


def test_the_text_gives_a_definition_and_tells_names_from_plurals(workspace, tmp_path):
    definition = "A bract is a small leaf that grows just below a flower."
    (tmp_path / "book.txt").write_text(
        f"A bract is an important clue to the family of a plant. Under a bract is a stalk that holds it up.\n"
        f"{definition} Some grow in the Azores and in Madeira. Petals fall early."
    )
    (tmp_path / "t.csv").write_text(
        "subject,relation,object\nbracts,is_a,thing\nAzores,is_a,thing\nPetals,is_a,thing"
    )
    ontology(workspace, tmp_path, {G.Thing: "thing"})
    workspace.load(tmp_path / "book.txt", tmp_path / "t.csv")
    workspace.judge("madeira", "is_a", "thing", 2)
    graph = alone(workspace, unreviewed=True)
    assert set(new(workspace, unreviewed=True)) == {"bract", "Azores", "Madeira", "petal"}
    assert list(graph.subject_objects(SKOS.definition)) == [(G.Bract, Literal(definition, "en"))]
    axiom = graph.value(predicate=OWL.annotatedProperty, object=SKOS.definition)
    assert str(graph.value(axiom, DCTERMS.source)) == "book.txt"


def test_of_two_senses_the_definition_is_the_parents(workspace, tmp_path):
    wanted = "A root is the organ of a plant that takes up water."
    (tmp_path / "book.txt").write_text(f"A root is a number that solves an equation in one unknown. {wanted}")
    ontology(workspace, tmp_path, {G.Organ: "organ"})
    workspace.load(tmp_path / "book.txt")
    workspace.judge("root", "is_a", "organ", 2)
    assert str(alone(workspace).value(G.Root, SKOS.definition)) == wanted


def test_a_concept_and_its_axiom_cite_the_passage_but_never_one_that_speaks_against(garden):
    graph = alone(garden, valid=True)
    for node in (G.Basil, graph.value(predicate=OWL.annotatedSource, object=G.Basil)):
        assert [str(graph.value(node, p)) for p in (KG.evidence, DCTERMS.source)] == [
            PASSAGE,
            "herbs.pdf, p. 2",
        ]
    assert (graph.value(predicate=OWL.annotatedSource, object=G.Rake), KG.evidence, None) not in graph


def test_an_accepted_suggestion_cites_its_sentence(workspace, tmp_path):
    (tmp_path / "book.txt").write_text("We grow herbs such as chervil and lovage. Chervil likes shade.")
    ontology(workspace, tmp_path, {G.Herb: "herb"})
    workspace.load(tmp_path / "book.txt")
    workspace.suggest("chervil", min_score=0)
    workspace.judge("chervil", "is_a", "herb", 2)
    graph = alone(workspace)
    assert "herbs such as chervil" in graph.value(G.Chervil, KG.evidence)
    assert str(graph.value(G.Chervil, DCTERMS.source)) == "book.txt"


def test_additions_alone_are_the_difference_that_the_whole_export_makes(garden, tmp_path):
    def named(graph):
        return {t for t in graph if isinstance(t[0], URIRef) and isinstance(t[2], URIRef | Literal)}

    whole = named(Graph().parse(data=garden.export_bytes("turtle", valid=True), format="turtle"))
    original, part = named(Graph().parse(tmp_path / "garden.ttl")), named(alone(garden, valid=True))
    assert part - original - {(URIRef("urn:kg:additions"), RDF.type, OWL.Ontology)} == whole - original
    assert {predicate for _, predicate, _ in part & original} == {RDF.type}


def test_a_thesaurus_spells_each_label_as_its_own_concept_does(workspace, tmp_path):
    ontology(workspace, tmp_path, {G.Bird: "turkey", G.Land: "Turkey"})
    graph = Graph().parse(data=workspace.export_bytes("skos"), format="turtle")
    assert [str(graph.value(each, SKOS.prefLabel)) for each in (G.Bird, G.Land)] == ["turkey", "Turkey"]
