"""kg on a database that other tools and other people use too."""

import pytest

from kg import Workspace
from kg.errors import BusyError, InputError
from kg.model import empty, measure_columns
from tests.store.sample import fill

SCORES = {"kg_grounds", "webp", "valid", "status", "reason", "measure", "theta", "stale"}


@pytest.fixture
def shared(remote, garden):
    remote.load(*garden)
    return remote


def link(tool, start, end, kind="TRIPLE", **properties):
    """Add an edge as another tool would, and return a function that gives its properties."""
    match = "MATCH (a:Kg:Term {name: $start}), (b:Kg:Term {name: $end})"
    query = f"{match} CREATE (a)-[e:{kind}]->(b) SET e = $properties RETURN elementId(e)"
    [[element]] = tool(query, start=start, end=end, properties=properties)
    return lambda: tool("MATCH ()-[e]->() WHERE elementId(e) = $id RETURN properties(e)", id=element)[0][0]


@pytest.mark.parametrize(
    ("start", "end", "properties"),
    [
        ("spade", "tool", {"relation": "is_a"}),
        (
            "spade",
            "tool",
            {"relation": "subClassOf", "weight": 0.5, "evidence": "theirs", "document": "a.pdf", "id": 7},
        ),
        ("tool", "spade", {"relation": "skos:narrower", "id": "x1", "sources": ["theirs"], "axioms": [1]}),
        ("basil", "herb", {"relation": "is_a"}),
    ],
)
def test_their_triple_gets_scores_and_a_verdict_and_nothing_else(
    shared, tool, garden, start, end, properties
):
    shared.validate("webp", 16)
    edges = [link(tool, start, end, **properties) for _ in range(2)]
    shared.validate("webp", 16)
    for edge in edges:
        assert edge()["status"] == "valid"
        assert edge()["webp"] > 16
    assert shared.triples()["id"].is_unique().all()
    assert measure_columns(shared.store.snapshot().read("triples")) == ["webp"]
    shared.unload(*garden)
    for edge in edges:
        assert {name: value for name, value in edge().items() if name not in SCORES} == properties


def test_their_own_status_and_score_are_not_taken_for_ours(shared, tool, garden):
    shared.validate("webp", 16)
    properties = {"relation": "is_a", "status": "proposed", "webp": 99.0, "valid": "maybe"}
    edge = link(tool, "mint", "rake", **properties)
    garden[2].write_text("Mint is not a tool. A rake rakes.")
    shared.load(*garden)
    assert edge() == properties
    shared.validate("webp", 16)
    assert (edge()["status"], edge()["webp"]) == ("unknown", 0.0)


def test_their_triple_outlives_a_source_that_also_asserts_it(shared, tool, tmp_path):
    edge = link(tool, "spade", "tool", relation="is_a")
    (tmp_path / "more.csv").write_text("subject,relation,object\nspade,is_a,tool\n")
    shared.load(tmp_path / "more.csv")
    shared.unload("more.csv")
    assert edge() == {"relation": "is_a"}
    where = {"subject": ["spade"], "object": ["tool"]}
    assert shared.store.snapshot().read("triples", ["sources"], where).rows() == [([],)]


def test_their_triple_can_be_judged(shared, tool):
    edge = link(tool, "rake", "mint", relation="has part")
    shared.judge("mint", "part_of", "rake", 0, rater="ann")
    assert (edge()["judgment"], edge()["status"]) == (0, "invalid")
    shared.judge("mint", "part_of", "rake", None, rater="ann")
    assert edge() == {"relation": "has part"}


def test_a_triple_that_they_delete_during_a_job_stays_deleted(shared, tool):
    link(tool, "spade", "tool", relation="is_a")
    with shared.store.writing() as change:
        triples = change.read("triples")
        tool("MATCH (:Term {name: 'spade'})-[e]->(:Term {name: 'tool'}) DELETE e")
        other = link(tool, "mint", "tool", relation="is_a")
        change.put("triples", triples.with_columns(webp=1.0))
    assert tool("MATCH ()-[e:TRIPLE]->() RETURN count(e), count(e.webp)") == [[7, 6]]
    assert other() == {"relation": "is_a"}


def test_their_nodes_are_never_changed_even_with_our_labels(remote, tool, garden):
    tool(
        "CREATE (:Concept {uri: 'http://example.org/garden#Basil'})-[:HAS_LABEL]->"
        "(:Term {id: 'en:basil', name: 'basil'})-[:TRIPLE {relation: 'is_a'}]->(:Term {id: 'en:herb'})"
    )
    before = tool.graph()
    remote.load(*garden)
    assert remote.validate("webp")["triples"].sum() == 6
    remote.unload(*garden)
    assert tool.graph() == before


def test_what_they_add_to_our_nodes_and_edges_survives(shared, tool, garden):
    tool("MATCH (n:Term|Concept) SET n:Seen, n.note = 'n'")
    tool("MATCH ()-[e]->() SET e.weight = 0.5")
    garden[0].write_text(garden[0].read_text().replace("A sweet herb.", "A green herb."))
    shared.load(*garden)
    shared.validate("webp")
    assert tool("MATCH (n:Seen {definition: 'A green herb.'}) RETURN n.note") == [["n"]]
    assert tool("MATCH (n:Term|Concept) RETURN DISTINCT n.note") == [["n"]]
    assert tool("MATCH ()-[e]->() RETURN DISTINCT e.weight") == [[0.5]]
    assert "weight" not in shared.triples().columns


def test_a_node_with_their_edges_is_never_deleted(shared, tool, garden):
    related = link(tool, "mint", "dill", "RELATED", method="fused", score=1.0)
    tool("MATCH (c:Concept {uri: 'http://example.org/garden#Basil'}) CREATE (:Paper)-[:CITES]->(c)")
    shared.unload(*garden)
    assert related() == {"method": "fused", "score": 1.0}
    left = tool("MATCH (n:Term|Concept) RETURN coalesce(n.name, n.definition) AS name ORDER BY name")
    assert left == [["A sweet herb."], ["dill"], ["mint"]]
    assert shared.counts().select("concepts", "related").row(0) == (0, 0)
    shared.load(garden[0])
    assert tool("MATCH (:Paper)-->(c)-[:SUBCLASS_OF]->(p) RETURN p.label, c.unloaded") == [["herb", None]]


def test_a_second_person_sees_the_sources_and_keeps_the_edges(shared, tool, tmp_path):
    shared.validate("webp", 16)
    before = shared.triples()
    (tmp_path / "more.csv").write_text("subject,relation,object\nspade,is_a,tool\n")
    (tmp_path / "other.txt").write_text("A spade is a tool.")
    with Workspace(tmp_path / "second", neo4j=tool.uri) as second:
        assert second.status()["source"].to_list() == ["garden.ttl", "triples.csv"]
        second.load(tmp_path / "more.csv", tmp_path / "other.txt")
        with pytest.raises(InputError, match="--rescore"):
            second.validate("webp", 16)
        assert shared.triples().join(before, "id", "semi").equals(before)
        assert second.validate("webp", 16, rescore=True)["triples"].sum() == 7


def test_a_reader_never_mixes_two_commits(remote, tool):
    fill(remote.store)
    early = remote.store.snapshot()
    early.read("related")
    tool("CREATE (:Paper)")
    late = remote.store.snapshot()
    fill(remote.store, related=empty("related"), triples=empty("triples"))
    with pytest.raises(BusyError, match="changed while it was being read"):
        early.read("triples")
    assert late.read("triples").is_empty()
    assert late.read("related").is_empty()
