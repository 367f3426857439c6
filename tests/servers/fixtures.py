"""Real Neo4j servers for the tests. The one that KG_TEST_NEO4J_URI names is emptied before each test."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import neo4j
import pytest

from kg import Workspace
from tests.conftest import unavailable


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Neo4j:
    """A server of our own, which keeps its port and data when it is killed and started again."""

    def __init__(self, password=None, apoc=False, setting=None):
        if not (shutil.which("mvn") and (shutil.which("java") or os.environ.get("JAVA_HOME"))):
            unavailable("Neo4j needs Java and Maven, or KG_TEST_NEO4J_URI")
        self._home = tempfile.TemporaryDirectory(prefix="kg-neo4j-")
        port = free_port()
        self.uri = f"bolt://127.0.0.1:{port}"
        self._command = [Path(__file__).with_name("neo4j"), str(port), "--home", self._home.name]
        self._command += ["--password", password] if password else []
        self._command += ["--plugin", "apoc"] if apoc else []
        self._command += ["--setting", setting] if setting else []
        self.start()

    def start(self, *options):
        log = Path(self._home.name, "console.log")
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*self._command, *options], stdout=output, stderr=subprocess.STDOUT
            )
        deadline = time.monotonic() + 600
        while "Started." not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                unavailable(f"Neo4j did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        self._home.cleanup()


@cache
def shared_uri():
    """One server for the whole run. A fixture that several modules import would start one for each."""
    if uri := os.environ.get("KG_TEST_NEO4J_URI"):
        return uri
    server = Neo4j(apoc="KG_TEST_BUILDERS" in os.environ)
    atexit.register(server.close)
    return server.uri


class Tool:
    """Another program on the same database, which speaks Cypher through the official driver."""

    def __init__(self, uri):
        self.uri = uri
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None
        self.driver = neo4j.GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")

    def session(self):
        return self.driver.session(database=os.environ.get("NEO4J_DATABASE"))

    def __call__(self, query, **parameters):
        with self.session() as session:
            return session.run(query, parameters).values()

    def empty(self):
        self("MATCH ()-[e]->() CALL (e) { DELETE e } IN TRANSACTIONS")
        self("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS")

    def graph(self):
        """Every node and edge with its properties, kg's bookkeeping aside, in an order fit for comparing."""
        nodes = self("MATCH (n) WHERE NOT n:KgMeta|KgChunk|KgJudgment RETURN labels(n), properties(n)")
        edges = self(
            "MATCH (a)-[e]->(b) RETURN [coalesce(a.id, a.uri), type(e), coalesce(b.id, b.uri)], properties(e)"
        )
        rows = [(sorted(labels), properties) for labels, properties in nodes] + edges
        return sorted(((names, dict(sorted(properties.items()))) for names, properties in rows), key=repr)

    def close(self):
        self.driver.close()


@contextmanager
def emptied(uri):
    with closing(Tool(uri)) as other:
        other.empty()
        yield other


@pytest.fixture
def tool():
    """A `Tool` on the shared server, which is empty."""
    with emptied(shared_uri()) as other:
        yield other


@pytest.fixture
def remote(tool, tmp_path):
    """A workspace whose graph is on the shared server."""
    with Workspace(tmp_path / "remote", neo4j=tool.uri) as opened:
        yield opened
