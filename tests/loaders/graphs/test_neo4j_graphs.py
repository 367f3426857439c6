"""Users' own graphs on a real server: reading them, and writing the verdicts back."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from kg.annotations import PROPERTIES
from kg.errors import InputError, NotFoundError, StoreError
from kg.scoring.entailment.readers import BuiltInReader
from kg.store.neo4j import batches
from kg.store.neo4j.server import Server
from tests.conftest import unavailable
from tests.loaders.graphs.conftest import edges

CHUNKS = [
    {
        "text": "Bill Gates founded Microsoft in 1975. Mercury is a planet.",
        "triples": [
            ["Microsoft", "Company", "FOUNDED_BY", "Bill Gates", "Person"],
            ["Mercury", "Planet", "IS_A", "Planet", "Kind"],
        ],
    },
    {
        "text": "Microsoft makes software. Its name appears in a document about taxes.",
        "triples": [
            ["Microsoft", "Company", "MAKES", "Software", "Product"],
            ["Microsoft", "Company", "LOCATED_IN", "Paris", "City"],
            ["Tax Report", "Document", "MENTIONS", "Microsoft", "Company"],
        ],
    },
]
GARDEN = """
CREATE (dill:Plant {name: 'dill', embedding: [0.1]}), (herb:Kind {name: 'herb'}), (rake:Tool {name: 'rake'}),
  (dill)-[:IS_A {weight: 2}]->(herb), (rake)-[:IS_A]->(herb),
  (text:Chunk {text: 'Dill is a herb. Herbs such as dill grow by the rake.'}),
  (text)-[:MENTIONS]->(dill), (text)-[:MENTIONS]->(herb), (text)-[:MENTIONS]->(rake)
"""


def everything(tool):
    """All that the database holds, with its element ids, indexes and constraints."""
    queries = (
        "MATCH (n) RETURN elementId(n), labels(n), properties(n) ORDER BY elementId(n)",
        "MATCH (a)-[r]->(b) RETURN elementId(r), elementId(a), type(r), elementId(b), properties(r) "
        "ORDER BY elementId(r)",
        "SHOW INDEXES YIELD name RETURN name ORDER BY name",
        "SHOW CONSTRAINTS YIELD name RETURN name ORDER BY name",
    )
    return [tool(query) for query in queries]


def verdicts(tool):
    query = (
        "MATCH (a)-[r]->() WHERE r.kg_status IS NOT NULL RETURN coalesce(a.name, a.id, a.code), r.kg_status"
    )
    return sorted(map(tuple, tool(query)))


def checked(workspace, tool, **queries):
    report = workspace.load(tool.uri, **queries)
    workspace.validate("webp", 0)
    return report


@pytest.fixture
def garden(workspace, tool):
    tool(GARDEN)
    checked(workspace, tool)
    return workspace


@pytest.fixture
def builder(tool):
    """Write `CHUNKS` with a builder's own code, and drop the indexes that it made afterwards."""
    if not (python := os.environ.get("KG_TEST_BUILDERS")):
        unavailable("KG_TEST_BUILDERS does not name a Python that has neo4j-graphrag and langchain-neo4j")
    script, (*_, indexes, constraints) = Path(__file__).parents[2] / "servers/builders.py", everything(tool)
    yield lambda name: subprocess.run(
        [python, script, name, tool.uri], input=json.dumps(CHUNKS), text=True, check=True
    )
    for kind, at, before in (("CONSTRAINT", 3, constraints), ("INDEX", 2, indexes)):
        for (name,) in (row for row in everything(tool)[at] if row not in before):
            tool(f"DROP {kind} `{name}`")


@pytest.mark.parametrize(
    ("writer", "layout"),
    [("neo4j-graphrag", "neo4j-graphrag"), ("langchain", "LangChain"), ("langchain-entities", "LangChain")],
)
def test_a_builders_graph_is_loaded_annotated_and_restored(workspace, tool, builder, writer, layout):
    builder(writer)
    before = everything(tool)
    report = checked(workspace, tool)
    assert f"the layout is {layout}'s" in report["notes"][0]
    assert everything(tool) == before
    triples = workspace.triples()
    assert triples["documents"].list.len().to_list() == [1] * 5
    assert triples["documents"].n_unique() == workspace.counts()["documents"].item() == 2

    assert workspace.annotate(tool.uri).select("edges", "written").row(0) == (5, 5)
    written = "MATCH (a)-[r]->() WHERE r.kg_status IS NOT NULL AND r.kg_reason IS NOT NULL RETURN type(r)"
    assert sorted(tool(written)) == sorted([triple[2]] for chunk in CHUNKS for triple in chunk["triples"])
    assert ("Mercury", "valid") in verdicts(tool)
    during = everything(tool)
    for *_, properties in during[1]:
        for name in PROPERTIES:
            properties.pop(name, None)
    assert during == before

    assert workspace.annotate(tool.uri, remove=True)["removed"].item() == 5
    assert everything(tool) == before


LAYOUTS = {
    "llm-graph-builder": """
        CREATE (a:__Entity__:Plant {id: 'Dill', title: 'Sir'})-[:IS_A]->(b:__Entity__ {id: 'Herb'}),
          (c:Chunk {id: 'c1', text: 'Dill is a herb.', fileName: 'a.pdf'})
          -[:PART_OF]->(d:Document {fileName: 'a.pdf'}),
          (d)-[:FIRST_CHUNK]->(c)-[:HAS_ENTITY]->(a), (c)-[:HAS_ENTITY]->(b), (c)-[:SIMILAR]->(c),
          (a)-[:IN_COMMUNITY]->(:__Community__ {id: '0-1', title: 'Plants'}),
          (:Session {id: 's'})-[:LAST_MESSAGE]->(:Message {content: 'What is dill, and is it a herb?'})""",
    "LightRAG": """
        CREATE (:base {entity_id: 'Dill', description: 'A plant.', source_id: 'chunk-0'})
          -[:DIRECTED {description: 'Dill is a herb.', keywords: 'kind', source_id: 'chunk-1'}]
          ->(:base {entity_id: 'Herb'})""",
    "Microsoft GraphRAG": """
        CREATE (a:__Entity__ {id: '66112f07-d45e-4394-92ad-66e87c8579ff', title: 'DILL WEED'})
          -[:RELATED {description: 'Dill is a herb.', text_unit_ids: ['c1', 'c2']}]
          ->(:__Entity__ {id: '7', title: 'HERBAGE'}),
          (:__Document__ {title: 'a.txt'})<-[:PART_OF]-(:__Chunk__ {id: 'c1', text: 'Dill is a herb.'})
          -[:HAS_ENTITY]->(a)""",
}


@pytest.mark.parametrize(
    ("layout", "edge"),
    [
        ("llm-graph-builder", ("dill", "is_a", "herb", None, ["c1"])),
        ("LightRAG", ("dill", "related_to", "herb", "Dill is a herb.", ["chunk-1"])),
        ("Microsoft GraphRAG", ("dill weed", "related_to", "herbage", "Dill is a herb.", ["c1", "c2"])),
    ],
)
def test_the_other_layouts_give_their_one_edge(workspace, tool, layout, edge):
    tool(LAYOUTS[layout])
    report = workspace.load(tool.uri)
    assert edges(workspace, "claim", "documents") == [edge]
    assert f"the layout is {layout}'s" in report["notes"][0]
    assert ["no text" in warning for warning in report["warnings"][0]] == [True] * (layout == "LightRAG")
    workspace.judge(*edge[:3], 2, rater="ana")
    assert workspace.annotate(tool.uri)["written"].item() == 1


def test_any_other_graph_is_named_by_its_evident_properties(workspace, tool):
    tool("""CREATE (p:Person {firstName: 'Ada', lastName: 'Byron', id: 'p1'})-[:BOUGHT]
          ->(:Product {productName: 'Tea'}),
        (p)-[:VISITED]->(:Place {`the town`: 'Bath', id: 7}),
          (p)-[:READ]->(:Book {rdfs__label: ['Emma', 'Ema']}),
        (p)-[:PLACED]->(:Order {id: 9, total: 3, day: 2})""")
    report = workspace.load(tool.uri)
    assert edges(workspace) == [
        ("ada byron", *rest) for rest in (("BOUGHT", "tea"), ("READ", "emma"), ("VISITED", "bath"))
    ]
    assert "an end has no name (labels: Order): 1" in report["warnings"][0][0]
    for edge in edges(workspace):
        workspace.judge(*edge, 0, rater="ana")
    assert workspace.annotate(tool.uri).select("invalid", "written").row(0) == (3, 3)


def test_a_graph_that_kg_cannot_tell_gets_an_example_that_works(workspace, tool):
    tool("""CREATE (:`Kitchen Plant` {code: 'dill', latin: 'A. g.'})-[:IS_A]
          ->(:Kind {code: 'herb', rank: 'low'}),
        (:Note {words: 'Dill is a herb. Herbs such as dill grow.', by: 'me'})""")
    with pytest.raises(InputError, match="cannot tell") as error:
        workspace.load(tool.uri)
    _, edge_query, _, text_query = shlex.split(str(error.value).partition("\n")[2])
    checked(workspace, tool, edges=edge_query, text=text_query)
    assert workspace.load(tool.uri)["result"].item() == "unchanged"  # the queries are remembered
    workspace.annotate(tool.uri)
    assert verdicts(tool) == [("dill", "valid")]
    tool("MATCH (k:Kind) SET k.code = 'weed'")
    assert workspace.annotate(tool.uri)["written"].item() == 0


def test_a_query_may_give_an_edge_once_for_each_chunk(workspace, tool):
    tool(GARDEN)
    query = "MATCH (a:Plant)-[r]->(b) UNWIND ['y', 'x'] AS document RETURN r AS id, a.name AS subject, "
    workspace.load(tool.uri, edges=query + "type(r) AS relation, b.name AS object, document")
    assert edges(workspace, "documents") == [("dill", "is_a", "herb", ["x", "y"])]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (a)-[r]->(b) RETURN a.name AS subject, b.name AS object", "must also return id"),
        ("MATCH (a:Absent) RETURN a", "returns no rows"),
        ("MATCH (a) SET a.touched = true RETURN a", "(?i)read access"),
        ("MATCH (a RETURN", "Invalid input"),
        ("RETURN 'x' AS id, 'a' AS subject, 'r' AS relation, 'b' AS object", "elementId"),
    ],
)
def test_a_bad_query_changes_nothing(workspace, tool, query, message):
    tool(GARDEN)
    before = everything(tool)
    with pytest.raises((InputError, StoreError), match=message):
        workspace.load(tool.uri, edges=query)
    assert everything(tool) == before
    assert workspace.status().is_empty()


def test_loading_again_picks_up_changes_and_keeps_the_other_verdicts(garden, tool):
    garden.annotate(tool.uri)
    assert garden.load(tool.uri.replace("bolt", "neo4j"))["result"].item() == "unchanged"
    tool("MATCH (rake:Tool)-[r:IS_A]->(herb) DELETE r CREATE (herb)-[:NEAR]->(rake)")
    garden.load(tool.uri)
    assert edges(garden, "status", "stale") == [
        ("dill", "is_a", "herb", "valid", False),
        ("herb", "NEAR", "rake", None, False),
    ]
    assert garden.status()["source"].to_list() == [tool.uri]
    garden.unload(tool.uri)
    assert garden.counts().select("triples", "words").row(0) == (0, 0)


def test_verdicts_that_are_stale_or_missing_are_refused(workspace, tool):
    tool(GARDEN)
    with pytest.raises(NotFoundError, match="not loaded"):
        workspace.annotate(tool.uri)
    workspace.load(tool.uri)
    with pytest.raises(InputError, match="has a verdict yet"):
        workspace.annotate(tool.uri)
    workspace.validate("webp", 0)
    tool("MATCH (c:Chunk) SET c.text = 'Nothing grows here.'")
    workspace.load(tool.uri)
    with pytest.raises(InputError, match="stale"):
        workspace.annotate(tool.uri)
    assert verdicts(tool) == []


def test_judgments_are_applied_to_one_of_two_namesakes(workspace, tool):
    tool("CREATE ({name: 'Mercury'})-[:IS_A]->({name: 'metal'})<-[:IS_A]-(:Element {name: 'Mercury'})")
    workspace.load(tool.uri)
    for value, id in zip((0, 2), workspace.triples()["id"], strict=True):
        workspace.judge("mercury", "is_a", "metal", value, rater="ana", id=id)
    workspace.annotate(tool.uri)
    assert sorted(tool("MATCH ()-[r]->() RETURN r.kg_status, r.kg_confidence, r.kg_reason")) == [
        ["invalid", 0, "judged incorrect"],
        ["valid", 1, "judged correct"],
    ]


@pytest.mark.parametrize(
    "change",
    [
        "SET rake.name = 'hoe'",
        "DELETE r",
        "DELETE r CREATE (rake)-[:NEAR]->(herb)",
    ],
)
def test_an_edge_that_has_changed_since_the_load_is_left_alone(garden, tool, caplog, change):
    tool(f"MATCH (rake:Tool)-[r:IS_A]->(herb) {change}")
    assert garden.annotate(tool.uri).select("edges", "written").row(0) == (2, 1)
    assert verdicts(tool) == [("dill", "valid")]
    assert "1 of 2 relationships were changed or deleted" in caplog.text


@pytest.mark.parametrize(
    "heir", ["(rake)-[r:NEAR]->(herb)", "(:Tool {name: 'rake'})-[r:IS_A]->(herb)", "(herb)-[r:IS_A]->(rake)"]
)
def test_an_element_id_that_now_names_another_edge_is_left_alone(garden, tool, heir):
    # When the server hands out a freed id is up to it, so the stored id is pointed at the new edge instead.
    match = "MATCH (rake:Tool)-[old:IS_A]->(herb) WITH *, elementId(old) AS id DELETE old"
    ((old, new),) = tool(f"{match} CREATE {heir} RETURN id, elementId(r)")
    with garden.state.writing() as change:
        rows = change.graph.read("assertions")
        change.graph.put("assertions", rows.with_columns(rows["origin"].str.replace(f"^{old}\\b", new)))
    assert garden.annotate(tool.uri)["written"].item() == 1
    assert verdicts(tool) == [("dill", "valid")]


def test_an_interrupted_run_says_how_far_it_came_and_the_next_one_finishes(garden, tool, monkeypatch, caplog):
    def interrupted(server, query, **parameters):
        if verdicts(tool):
            raise KeyboardInterrupt
        return run(server, query, **parameters)

    run = Server.run
    with monkeypatch.context() as patch:
        patch.setattr(batches, "BATCH_ROWS", 1)
        patch.setattr(batches, "SESSIONS", 1)
        patch.setattr(Server, "run", interrupted)
        with pytest.raises(KeyboardInterrupt):
            garden.annotate(tool.uri)
    assert "1 of 2 relationships were done" in caplog.text
    garden.annotate(tool.uri)
    assert verdicts(tool) == [("dill", "valid"), ("rake", "unknown")]


def test_kgs_own_graph_on_the_same_server_is_not_read(garden, tool):
    garden.push(tool.uri)
    assert garden.load(tool.uri)["result"].item() == "unchanged"
    tool("MATCH (n:Plant|Kind|Tool|Chunk) DETACH DELETE n")
    with pytest.raises(InputError, match="--neo4j"):
        garden.load(tool.uri)


@pytest.mark.parametrize("command", ["load", "annotate", "unload"])
@pytest.mark.parametrize("start", ["bolt://neo4j:", "NEO4J+S:/neo4j:", "http://neo4j:", "neo4j:", "ana:"])
def test_a_password_in_an_address_is_never_shown(workspace, command, start):
    with pytest.raises(InputError) as error:
        getattr(workspace, command)(f"{start}hunter2@127.0.0.1:1")
    assert "hunter2" not in str(error.value)


def test_namesakes_are_read_against_their_own_chunks_and_only_once(workspace, tool, monkeypatch):
    def add(text):
        tool(
            "CREATE (c:Chunk {text: $text}), (a {name: 'Mercury'})-[:ORBITS]->(b {name: 'Sun'}), "
            "(a)-[:FROM_CHUNK]->(c)<-[:FROM_CHUNK]-(b)",
            text=text,
        )
        workspace.load(tool.uri)
        read.clear()
        workspace.validate()
        return "".join(map(str, read))

    def noted(reader, *arguments):
        read.append(arguments)
        return reading(reader, *arguments)

    read, reading = [], BuiltInReader.read
    monkeypatch.setattr(BuiltInReader, "read", noted)
    assert "88 days" in add("Mercury orbits the Sun in 88 days.")
    assert "88 days" not in add("The singer Mercury gave an interview to the Sun.")
    workspace.annotate(tool.uri)
    query = "MATCH (c:Chunk)<--()-[r:ORBITS]->() RETURN r.kg_status, r.kg_evidence ORDER BY c.text"
    assert tool(query) == [["valid", "Mercury orbits the Sun in 88 days."], ["unknown", None]]
