import socket
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from kg import Workspace
from kg.errors import InputError
from kg.queries.library import named_queries
from tests.small_graph import ENDLESS, TRIPLES, WRITES, csv_server, fill, judge, wait_until

THRESHOLD = (
    "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 25 RETURN s.name, t.relation, o.name, t.webp ORDER BY s.name"
)
OVER = [["dog", "is_a", "mammal", 40.0], ["mammal", "is_a", "animal", 30.0]]


@contextmanager
def serving(folder, **options):
    with Workspace(folder) as workspace:
        fill(workspace.store)
        with (
            workspace.serve_bolt(0, **options) as bolt,
            GraphDatabase.driver(bolt.uri, auth=bolt.auth) as driver,
        ):
            yield workspace, bolt, driver


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def driver(server):
    return server[2]


def rows(driver, query, **parameters):
    with driver.session() as session:
        return session.run(query, parameters).values()


def assert_refuses_writes(driver):
    everything = "MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN labels(n), properties(n), properties(e)"
    before = rows(driver, everything)
    for query in WRITES:
        with pytest.raises(Neo4jError):
            rows(driver, query)
        with (
            pytest.raises(Neo4jError),
            driver.session() as session,
            session.begin_transaction() as transaction,
        ):
            transaction.run(query).consume()
    assert rows(driver, everything) == before


def test_the_official_driver_runs_the_threshold_query(server):
    _, bolt, driver = server
    assert [record.values() for record in driver.execute_query(THRESHOLD, database_="neo4j").records] == OVER
    with GraphDatabase.driver(bolt.uri.replace("bolt:", "neo4j:"), auth=bolt.auth) as routing:
        assert rows(routing, THRESHOLD) == OVER


def test_nodes_and_edges_arrive_as_such(driver):
    ((term, edge),) = rows(driver, "MATCH (s:Term {name: 'tail'})-[t]->() RETURN s, t")
    assert (term.labels, edge.type, edge["sources"]) == ({"Term", "Kg"}, "TRIPLE", ["notes.tsv"])


def test_a_named_query_runs_as_it_is_written(driver):
    assert rows(driver, named_queries()["ancestors"].cypher, term="dog", relation="is_a") == [
        ["animal"],
        ["mammal"],
    ]


def test_writes_are_refused(driver):
    assert_refuses_writes(driver)


def test_files_and_the_network_are_out_of_reach(driver, tmp_path):
    (file := tmp_path / "rows.csv").write_text("a,b\n")
    with csv_server() as (url, requests):
        for address in (file.as_uri(), str(file), url):
            with pytest.raises(Neo4jError, match="Forbidden"):
                rows(driver, "LOAD CSV FROM $address AS row RETURN row", address=address)
    assert not requests


def test_a_wrong_password_or_none_is_refused(server):
    _, bolt, _ = server
    for auth in [("kg", "wrong"), ("root", bolt.password), None]:
        with GraphDatabase.driver(bolt.uri, auth=auth) as stranger, pytest.raises(AuthError):
            rows(stranger, "RETURN 1")


def test_only_the_bolt_port_is_open_and_only_on_loopback(server):
    ours = [child for child in psutil.Process().children() if "kg.store.arcade.jvm" in child.cmdline()]
    sockets = [each for child in ours for each in child.net_connections()]
    listening = {(s.laddr.ip.removeprefix("::ffff:"), s.laddr.port) for s in sockets if not s.raddr}
    assert [f"bolt://{ip}:{port}" for ip, port in listening] == [server[1].uri]


def test_new_results_show_on_open_connections_and_stay_read_only(server):
    workspace, _, driver = server
    verdict = "MATCH (:Term {name: 'whale'})-[t:TRIPLE]->() RETURN t.status, t.webp"
    with Workspace(workspace.path) as other:
        judge(other.store, "whale", "is_a", "fish", 2)
        wait_until(lambda: rows(driver, verdict) == [["valid", 0.0]])
        fill(other.store, [(*t[:3], 2.0, *t[4:]) if t[0] == "whale" else t for t in TRIPLES])
        wait_until(lambda: rows(driver, verdict) == [["valid", 2.0]])
    wait_until(lambda: len(list(workspace.path.glob("cache/cypher/server-*/databases/kg*"))) == 1)
    assert rows(driver, verdict) == [["valid", 2.0]]
    assert_refuses_writes(driver)


def test_a_refresh_disturbs_no_transaction_and_waits_for_none(server):
    workspace, _, driver = server
    judgment = "MATCH (:Term {name: 'bat'})-[t:TRIPLE]->() RETURN t.judgment"
    with driver.session() as session, session.begin_transaction() as slow:
        assert slow.run(judgment).value() == [None]
        for value in (0, 2):
            assert rows(driver, judgment) != [[value]]
            judge(workspace.store, "bat", "is_a", "mammal", value)
            wait_until(lambda value=value: rows(driver, judgment) == [[value]])
        assert slow.run(judgment).value() == [None]


def test_a_busy_client_never_loses_a_transaction_to_a_refresh(server):
    workspace, _, driver = server
    judgment = "MATCH (:Term {name: 'dog'})-[t:TRIPLE]->(:Term {name: 'mammal'}) RETURN t.judgment"
    for value in (0, 2) * 8:
        judge(workspace.store, "dog", "is_a", "mammal", value)
        seen, deadline = None, time.monotonic() + 60
        while seen != [value]:
            assert time.monotonic() < deadline
            with driver.session() as session, session.begin_transaction() as transaction:
                seen = transaction.run(judgment).value()


def test_runaway_queries_are_stopped(tmp_path, caplog):
    with serving(tmp_path, timeout=1) as (_, _, driver):
        with pytest.raises(Neo4jError, match=r"(?i)timeout"):
            rows(
                driver,
                "MATCH (a), (b), (c), (d), (e), (f), (g) RETURN max([a, b, c, d, e, f, g][6].id)",
            )
        with driver.session(fetch_size=1) as session:
            # A client that dawdles over its rows is no reason to drop the others.
            next(session.run("UNWIND range(1, 9) AS n RETURN n"))
            time.sleep(3.5)
            with suppress(Neo4jError):
                session.close()
        assert "restarts" not in caplog.text
        with pytest.raises(DriverError):
            rows(driver, ENDLESS)
        assert "ignored the time limit" in caplog.text
        assert [record.values() for record in driver.execute_query(THRESHOLD).records] == OVER
        assert_refuses_writes(driver)
    assert not list(tmp_path.glob("cache/cypher/server-*"))


def test_a_port_in_use_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} .*--bolt-port"), workspace.serve_bolt(port):
            pass
