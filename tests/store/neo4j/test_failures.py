"""Jobs that are cut off, and servers that are down, locked or not what kg expects."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import polars as pl
import pytest
from neo4j.exceptions import DriverError

from kg import Workspace
from kg.errors import BusyError, InputError, StoreError
from kg.model import empty
from kg.store.neo4j import connect
from kg.store.neo4j.server import Server
from tests.servers.fixtures import Neo4j, Tool, emptied, free_port
from tests.small_graph import csv_server, wait_until
from tests.store.sample import fill

PASSWORD = "sesame-4f9c1"
EDGES = 3000
SCORED = "MATCH ()-[t:TRIPLE]->() RETURN count(t.status)"


@pytest.fixture(scope="module")
def own_server():
    with closing(Neo4j(PASSWORD)) as server:
        yield server


@pytest.fixture
def locked_server(own_server, monkeypatch):
    monkeypatch.delenv("NEO4J_USERNAME", raising=False)
    monkeypatch.delenv("NEO4J_DATABASE", raising=False)
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    return own_server


@pytest.fixture
def many(tmp_path):
    """Enough triples for a write-back of several transactions."""
    rows = [f"plant{n},is_a,kind{n % 50}\n" for n in range(EDGES)]
    (tmp_path / "many.csv").write_text("subject,relation,object\n" + "".join(rows))
    (tmp_path / "many.txt").write_text("".join(f"A plant{n} is a kind{n % 50}.\n\n" for n in range(200)))
    return tmp_path / "many.csv", tmp_path / "many.txt"


def left_alone_then_reloaded(workspace, tool, files):
    """The graph that an undisturbed `validate` leaves. The server is then as it was before that."""
    workspace.load(*files)
    workspace.validate("webp", 16)
    graph = tool.graph()
    tool.empty()
    workspace.load(*files)
    return graph


@contextmanager
def one_edge_locked(tool):
    """A write-back gets this far and no further, which is where a test can cut it off."""
    with suppress(DriverError), tool.session() as session, closing(session.begin_transaction()) as held:
        held.run("MATCH (:Term {name: 'plant999'})-[t:TRIPLE]->() SET t.held = true").consume()
        yield


def test_killing_kg_during_a_write_back_loses_nothing(remote, tool, many, caplog):
    expected = left_alone_then_reloaded(remote, tool, many)
    command = [sys.executable, "-m", "kg", "--workspace", remote.path, "--neo4j", tool.uri]
    with one_edge_locked(tool), subprocess.Popen([*command, "validate", "--measure", "webp"]) as job:
        try:
            wait_until(lambda: tool(SCORED) != [[0]])
        finally:
            job.kill()
    assert 0 < tool(SCORED)[0][0] < EDGES

    assert remote.triples()["status"].null_count() == 0
    assert "the graph there is incomplete" in caplog.text
    with pytest.raises(StoreError, match="run it again"):
        remote.query("verdict-counts", timeout=0.5)

    remote.validate("webp", 16)
    assert tool.graph() == expected
    assert remote.query("verdict-counts")["unvalidated"].to_list() == [0]
    assert tool("MATCH (c:KgChunk) WHERE c.version STARTS WITH 'triples' RETURN c") == []


def test_killing_neo4j_during_a_write_back_loses_nothing(locked_server, many, tmp_path, monkeypatch):
    monkeypatch.setattr("kg.store.neo4j.server.RETRY_SECONDS", 0)
    uri = locked_server.uri
    with closing(Tool(uri)) as tool, Workspace(tmp_path / ".kg", neo4j=uri) as workspace:
        expected = left_alone_then_reloaded(workspace, tool, many)
        with ThreadPoolExecutor(1) as background, one_edge_locked(tool):
            job = background.submit(workspace.validate, "webp", 16)
            wait_until(lambda: tool(SCORED) != [[0]])
            locked_server.kill()
        with pytest.raises(StoreError, match="Cannot reach Neo4j"):
            job.result()
    locked_server.start()
    with closing(Tool(uri)) as tool, Workspace(tmp_path / ".kg", neo4j=uri) as workspace:
        assert 0 < tool(SCORED)[0][0] < EDGES
        workspace.validate("webp", 16)
        assert tool.graph() == expected


def test_a_judgment_between_two_batches_is_shown_and_keeps_the_new_verdict(remote, tool, many):
    remote.load(*many)
    names = [f"plant{n}" for n in range(0, 200, 50)]
    with ThreadPoolExecutor(1 + len(names)) as background, one_edge_locked(tool):
        jobs = [background.submit(remote.validate, "webp", 16)]
        wait_until(lambda: tool(SCORED) != [[0]])
        jobs += [background.submit(remote.judge, name, "is_a", "kind0", 0, rater="ann") for name in names]
        wait_until(lambda: any(job.done() for job in jobs))
    for job in jobs:
        job.result()
    shown = "MATCH (s:Term)-[t:TRIPLE]->() WHERE s.name IN $names RETURN DISTINCT t.status, t.scored_status"
    assert tool(shown, names=names) == [["invalid", "valid"]]


def test_a_load_that_breaks_someones_constraint_is_refused_before_the_commit(remote, tool, garden):
    tool("CREATE CONSTRAINT theirs FOR (t:Term) REQUIRE t.name IS UNIQUE")
    try:
        tool("CREATE (:Term {name: 'basil'})")
        before = tool.graph()
        with pytest.raises(StoreError, match="already exists"):
            remote.load(garden[0])
        assert tool.graph() == before
        assert remote.query("verdict-counts").is_empty()
    finally:
        tool("DROP CONSTRAINT theirs")


def test_a_writer_that_has_lost_its_lease_writes_nothing(remote, tool):
    with pytest.raises(BusyError, match="lost touch"), remote.store.writing() as change:
        change.meta["lang"] = "pt"
        tool("MATCH (m:KgMeta) SET m.writer = 'another'")
    assert remote.lang == "en"


def test_a_later_format_is_refused(remote, tool, garden):
    remote.load(garden[0])
    tool("MATCH (m:KgMeta) SET m.format = 99")
    for job in (remote.status, lambda: remote.load(garden[1]), lambda: remote.query("verdict-counts")):
        with pytest.raises(StoreError, match="format version 99"):
            job()


def test_missing_records_are_never_read_as_empty_and_the_remedy_works(remote, tool, garden):
    remote.load(*garden)
    before = tool.graph()
    tool("MATCH (c:KgChunk) DELETE c")
    with pytest.raises(StoreError, match="damaged or missing") as error:
        remote.load(garden[1])
    tool(str(error.value).split("`")[1])
    remote.load(*garden)
    assert tool.graph() == before


def test_queries_reach_nothing_but_the_graph(remote):
    fill(remote.store)
    with csv_server() as (url, requests):
        for query in (
            f"CALL () {{ LOAD CSV FROM '{url}' AS row RETURN row }} RETURN row",
            "CALL dbms.listConfig()",
            "CREATE USER someone SET PASSWORD 'long enough'",
        ):
            with pytest.raises(InputError):
                remote.query(query)
    assert requests == []
    assert "Term" in remote.query("CALL db.labels()")["label"]


def test_a_wrong_password_gets_one_message_that_does_not_hold_it(locked_server, run):
    done = run("--neo4j", locked_server.uri, "status", env={"NEO4J_PASSWORD": "wrong-7d2e"}, status=1)
    assert done.stderr.count("\n") == 1
    assert "NEO4J_PASSWORD" in done.stderr
    assert "wrong-7d2e" not in done.stderr + done.stdout


def test_no_password_and_a_missing_database_are_named(locked_server, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    for uri in (locked_server.uri, locked_server.uri.replace("bolt", "neo4j")):
        with pytest.raises(StoreError, match="no database 'absent'"):
            connect(uri)
    monkeypatch.delenv("NEO4J_PASSWORD")
    with pytest.raises(StoreError, match="NEO4J_PASSWORD"):
        connect(locked_server.uri)


def test_the_password_is_in_no_file_of_the_workspace(locked_server, garden, tmp_path):
    with Workspace(tmp_path / ".kg", neo4j=locked_server.uri) as workspace:
        workspace.load(*garden)
    files = [path for path in workspace.path.rglob("*") if path.is_file()]
    assert files
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down_gets_one_message(run, scheme):
    uri = f"{scheme}://127.0.0.1:{free_port()}"
    message = run("--neo4j", uri, "status", status=1).stderr
    assert message.startswith(f"Error: Cannot reach Neo4j at {uri}")
    assert message.count("\n") == 1


@pytest.mark.parametrize("form", ["bolt://neo4j:hunter2@{}", "{}", "http://{}", "bolt://{}x"])
def test_a_uri_that_cannot_be_used_is_refused_without_its_password(form):
    with pytest.raises(InputError, match="Neo4j URI") as error:
        connect(form.format(f"127.0.0.1:{free_port()}"))
    assert "hunter2" not in str(error.value)


def test_a_users_graph_behind_a_password_on_a_server_that_goes_away(
    locked_server, workspace, run, monkeypatch
):
    """The last test of this server, which ends up read-only."""
    uri, commit = locked_server.uri, Server.run
    with emptied(uri) as tool:
        tool("UNWIND ['dill', 'mint'] AS name CREATE ({name: name})-[:IS_A]->({name: 'herb'})")
        tool("CREATE (:Chunk {text: 'Dill is a herb.'})")
    refused = run("load", uri, env={"NEO4J_PASSWORD": "wrong-7d2e"}, status=1).stderr
    assert (refused.count("\n"), "NEO4J_PASSWORD" in refused, "wrong-7d2e" in refused) == (1, True, False)
    workspace.load(uri)
    workspace.validate("webp", 0)
    files = [path for path in workspace.path.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)

    def commit_then_die(server, query, **parameters):
        rows = commit(server, query, **parameters)
        locked_server.kill()
        return rows

    monkeypatch.setattr("kg.store.neo4j.server.RETRY_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr("kg.store.neo4j.batches.BATCH_ROWS", 1)
        patch.setattr("kg.store.neo4j.batches.SESSIONS", 1)
        patch.setattr(Server, "run", commit_then_die)
        with pytest.raises(StoreError, match=r"Cannot reach Neo4j.* 1 of 2 relationships were done"):
            workspace.annotate(uri)

    locked_server.start("--setting", "server.databases.default_to_read_only=true")
    assert workspace.load(uri)["result"].item() == "unchanged"
    with pytest.raises(StoreError, match=r"does not let user 'neo4j' do this.*No relationship"):
        workspace.annotate(uri)


@pytest.mark.parametrize(
    "inner",
    [
        "LOAD CSV FROM '{url}' AS r RETURN r",
        "load /* ' */ csv from '{url}' AS r RETURN r",
        "\\u004cOAD CSV FROM '{url}' AS r RETURN r",
        "CALL dbms.listConfig() YIELD name RETURN name",
        "WITH 1 AS x CALL `dbms` . `listConfig`() YIELD name RETURN name",
    ],
)
def test_a_subquery_inside_an_expression_is_guarded_too(remote, inner):
    with csv_server() as (url, requests), pytest.raises(InputError, match="read only the graph"):
        remote.query(f"RETURN [i IN [1] | COLLECT {{ {inner.format(url=url)} }}]")
    assert requests == []


def test_the_servers_own_affairs_are_refused_and_the_same_words_as_data_are_not(remote):
    for query in ("SHOW SETTINGS", "SHOW TRANSACTIONS", "SHOW DATABASES"):
        with pytest.raises(InputError):
            remote.query(query)
    assert "name" in remote.query("SHOW INDEXES")
    query = """WITH {call: 1, csv: 'LOAD CSV'} AS load, 2 AS call // CALL dbms.listConfig()
        RETURN load.call AS a, load.csv AS b, call AS c, duration.between(date(), date()).days AS d"""
    assert remote.query(query).row(0) == (1, "LOAD CSV", 2, 0)


@pytest.mark.parametrize("pushed", [False, True])
def test_what_neo4j_cannot_index_is_refused_before_the_commit(workspace, remote, tool, tmp_path, pushed):
    def write(term, relation):
        (tmp_path / "t.csv").write_text(f"subject,relation,object\n{term},{relation},thing\n")
        (workspace if pushed else remote).load(tmp_path / "t.csv")
        return pushed and workspace.push(tool.uri)

    longest = "\U00020000" * 2000
    write(longest, longest)
    remote.judge(longest, longest, "thing", 2, rater=longest)
    before = tool.graph()
    with pytest.raises(InputError, match="cannot index"):
        write("\U0001d160" * 2000, "is_a")  # its normal form is three times as long
    assert tool.graph() == before
    assert remote.query("MATCH ()-[t:TRIPLE]->() RETURN t.judgment").item() == 2


def test_the_store_itself_refuses_a_long_iri(remote, tool):
    concepts = pl.concat([empty("concepts"), pl.DataFrame({"uri": ["urn:" + "x" * 9000]})], how="diagonal")
    with pytest.raises(InputError, match="cannot index"), remote.store.writing() as change:
        change.put("concepts", concepts)
    assert tool("MATCH (m:KgMeta) RETURN m.pending") == [[[]]]
