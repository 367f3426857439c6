import pytest

from kg import Workspace
from kg.errors import InputError
from kg.model import TABLES
from tests.store.sample import assert_same_rows


@pytest.fixture
def local(workspace, garden):
    workspace.load(*garden)
    workspace.validate("webp", 16)
    return workspace


def test_a_push_gives_the_graph_that_the_same_commands_give_on_neo4j(local, remote, tool, garden, run):
    remote.load(*garden)
    remote.validate("webp", 16)
    expected = tool.graph()
    tool.empty()
    assert {"table": "triples", "rows": 6} in run("push", tool.uri, "--format", "json").rows()
    assert tool.graph() == expected
    for table in TABLES.keys() - {"corpus_sources"}:
        assert_same_rows(remote.store.snapshot().read(table), local.store.snapshot().read(table))
    local.push(tool.uri)
    assert tool.graph() == expected


def test_a_push_keeps_both_sides_judgments(local, remote, tool):
    local.judge("mint", "is_a", "weed", 2, rater="ann")
    local.push(tool.uri)
    remote.judge("basil", "is_a", "herb", 0, rater="bo")
    local.judge("spade", "is_a", "weed", 0, rater="ann")
    for _ in range(2):
        local.push(tool.uri)
    judged = "MATCH (s)-[t:TRIPLE]->() WHERE t.judgment IS NOT NULL RETURN s.name, t.status ORDER BY s.name"
    assert tool(judged) == [["basil", "invalid"], ["mint", "valid"], ["spade", "invalid"]]
    assert (remote.judgments(history=True).height, local.judgments(history=True).height) == (3, 2)


def test_a_push_follows_an_unload_and_leaves_other_tools_triples(local, remote, tool, garden):
    local.push(tool.uri)
    tool("MATCH (a {name: 'spade'}), (b {name: 'tool'}) CREATE (a)-[:TRIPLE {relation: 'is_a'}]->(b)")
    with Workspace(local.path, neo4j=tool.uri) as pushed:
        pushed.validate("webp", 16)
    garden[2].write_text("Basil is a herb.")
    local.load(garden[2])
    local.unload("triples.csv")
    local.validate("webp", 16)
    local.push(tool.uri)
    rows = remote.triples().select("subject", "stale").rows()
    assert sorted(rows) == [("basil", False), ("dill", False), ("spade", True)]


def test_a_push_removes_sources_from_elsewhere_only_when_told(local, remote, tool, tmp_path):
    (tmp_path / "theirs.csv").write_text("subject,relation,object\noak,is_a,tree\n")
    remote.load(tmp_path / "theirs.csv")
    before = tool.graph()
    with pytest.raises(InputError, match=r"theirs\.csv.*--replace"):
        local.push(tool.uri)
    assert tool.graph() == before
    local.push(tool.uri, replace=True)
    assert remote.triples().equals(local.triples())


def test_an_empty_workspace_is_not_pushed(workspace, tool):
    with pytest.raises(InputError, match="no graph to push"):
        workspace.push(tool.uri, replace=True)


def test_a_push_leaves_the_folders_own_settings_behind(local, remote, tool):
    with local.store.writing() as graph:
        graph.meta["counts"] = "opensearch:http://127.0.0.1:1/private"
    local.push(tool.uri)
    assert remote.store.snapshot().meta["verdicts"]["measure"] == "webp"
    assert not {"counts", "segments"} & remote.store.snapshot().meta.keys()
    assert "private" not in str(tool("MATCH (n) RETURN properties(n)"))
