import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kg import Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip a test for want of a server or of data; in CI, which provides them all, fail it."""
    (pytest.fail if os.environ.get("KG_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _no_outer_workspace(monkeypatch):
    for variable in ("KG_WORKSPACE", "KG_NEO4J_URI"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, ontologies and gold sets."""
    if not os.environ.get("KG_DATA"):
        unavailable("KG_DATA does not name the folder of public data")
    return Path(os.environ["KG_DATA"])


@pytest.fixture(scope="session")
def cases():
    """The folder of small, hard inputs."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / ".kg") as opened:
        yield opened


@pytest.fixture
def run(tmp_path):
    """Run the `kg` command in `tmp_path`, so on the `workspace` fixture. `rows()` parses JSON output."""

    def command(*arguments, status=0, stdin=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "kg", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin or "",
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        done.rows = lambda: json.loads(done.stdout)
        return done

    return command
