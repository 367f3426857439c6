import os
import subprocess
import sys

import psutil
import pytest
from neo4j import GraphDatabase

from tests.small_graph import fill


@pytest.fixture(autouse=True)
def _zoo(workspace):
    fill(workspace.store)


def test_a_query_prints_its_rows_and_nothing_else(run, tmp_path):
    query = "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > $theta AND o.name = $o RETURN s.name, t.webp"
    done = run("query", query, "--param", "theta=25", "--param", "o=mammal", "--format", "csv")
    assert (done.stdout, done.stderr) == ("s.name,t.webp\ndog,40.0\n", "")
    assert os.listdir(tmp_path) == [".kg"]


def test_a_term_that_looks_like_a_number_stays_a_term(run, workspace):
    fill(workspace.store, [("1.50", "is_a", "price", 20.0, "valid", False)])
    assert run("query", "ancestors", "-p", "term=1.50", "--format", "json").rows() == [{"term": "price"}]


def test_a_query_may_come_from_a_file_or_stdin(run, tmp_path):
    (tmp_path / "mine.cypher").write_bytes(
        '// $w (term = "Cão"): a word.\r\nRETURN $w AS w;\r\n'.encode("utf-16")
    )
    assert run("query", "mine.cypher", "--format", "json").rows() == [{"w": "cão"}]
    assert run("sparql", "-", "--format", "json", stdin="ASK { ?t kg:webp 40e0 }").rows() == [
        {"answer": True}
    ]
    assert "no file lost.cypher" in run("query", "lost.cypher", status=1).stderr


def test_the_library_is_listed(run):
    listed = {row["name"]: row for row in run("query", "--list", "--format", "json").rows()}
    assert listed["ancestors"]["parameters"] == ["term", 'relation="is_a"']
    assert "MATCH" in run("query", "--list", "ancestors").stdout


def test_stale_scores_are_warned_of_once_a_revision(workspace, caplog):
    with workspace.store.writing() as graph:
        graph.meta["scores"] = {"webp": {}}
        graph.put("triples", graph.read("triples").with_columns(stale=True))
    workspace.query("RETURN 1")
    workspace.sparql("ASK {}")
    assert caplog.text.count("are stale") == 1


def test_serve_prints_a_password_and_ends_cleanly(tmp_path, monkeypatch):
    monkeypatch.delenv("KG_SERVE_PASSWORD", raising=False)
    command = [sys.executable, "-m", "kg", "--quiet", "serve", "--port", "0", "--bolt-port", "0"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as kg:
        try:
            _, uri, _, user, _, password = kg.stdout.readline().split()
            with GraphDatabase.driver(uri, auth=(user, password)) as driver:
                assert driver.execute_query("MATCH (c:Concept) RETURN count(c)").records[0][0] == 6
                children = psutil.Process(kg.pid).children()
                kg.terminate()
                assert kg.communicate(timeout=60)[1] == ""
        finally:
            kg.kill()
    assert kg.returncode == 0
    assert not any(child.is_running() for child in children)
    assert os.listdir(tmp_path) == [".kg"]
    assert not list(tmp_path.glob(".kg/cache/cypher/server-*"))
