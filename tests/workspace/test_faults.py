"""Kills, a full disk and damaged files: the workspace is whole or says what to reload, and judgments stay.

`KG_TEST_KILLS=100` runs the long version.
"""

import errno
import itertools
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from kg import KgError, Workspace
from kg.cli.demo import EXAMPLE
from kg.model import TABLES
from tests.treebank import require_pipeline

# Runs `kg`, and kills it at the Nth change to a file of the workspace, or a moment after that.
DOOMED = """
import os, signal, sys, threading
left, delay = int(sys.argv.pop(1)), float(sys.argv.pop(1))
def watch(event, details):
    global left
    changes = event in ("os.rename", "os.remove", "sqlite3.connect") or (event == "open" and details[2] & 3)
    if changes and ".kg" in str(details[0]):
        left -= 1
        if left == 0 and delay:
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()
        elif left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
from kg.cli import main
main()
"""
COMMANDS = {
    "load more.txt more.csv": lambda w, here: w.load(here / "more.txt", here / "more.csv"),
    "validate --measure webp --theta 30": lambda w, here: w.validate("webp", 30),
    "unload handbook/tending.md extracted.csv": lambda w, here: w.unload(
        "handbook/tending.md", "extracted.csv"
    ),
    "score --measure pmi": lambda w, here: w.score("pmi"),
    "load sheet.csv --as judgments": lambda w, here: w.load(here / "sheet.csv", kind="judgments"),
    "judge okra is_a herb 0 --rater c": lambda w, here: w.judge("okra", "is_a", "herb", 0, rater="c"),
    "extract": lambda w, here: w.extract(),
    "suggest": lambda w, here: w.suggest(),
    "thesaurus --encoder none": lambda w, here: w.thesaurus(encoder="none"),
}


@pytest.fixture
def before(tmp_path):
    """A folder with the example validated and judged, and a copy of its workspace to restore."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "more.txt").write_text("Okra is a vegetable from warm lands.")
    (tmp_path / "more.csv").write_text("subject,relation,object\nchives,is_a,herb\n")
    (tmp_path / "sheet.csv").write_text("subject,relation,object,rater,judgment\nokra,is_a,vegetable,b,2\n")
    with Workspace(tmp_path / ".kg") as workspace:
        workspace.load(*(tmp_path / name for name in ("garden.ttl", "extracted.csv", "handbook")))
        workspace.validate("webp")
        workspace.judge("slug", "is_a", "vegetable", 0, rater="a")
    shutil.copytree(tmp_path / ".kg", tmp_path / "saved")
    return tmp_path


def restore(here):
    shutil.rmtree(here / ".kg")
    shutil.copytree(here / "saved", here / ".kg")


def state(here):
    with Workspace(here / ".kg") as workspace:
        graph = workspace.store.snapshot()
        tables = {name: sorted(map(repr, graph.read(name).rows())) for name in TABLES}
        judged = workspace.judgments().select("edge", "rater", "value").rows()
        return tables, judged, workspace.concord("vegetable").sort("*").rows()


def finished(here, command):
    with Workspace(here / ".kg") as workspace:
        COMMANDS[command](workspace, here)
    return state(here)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_leaves_the_old_state_or_the_new(before, command):
    if command.startswith("thesaurus"):
        require_pipeline("en_core_web_sm")
    old, new = state(before), finished(before, command)
    assert old != new
    chance, points = random.Random(command), 20
    kills = -(-int(os.environ.get("KG_TEST_KILLS", len(COMMANDS))) // len(COMMANDS))
    while kills:
        restore(before)
        point, delay = chance.randint(1, points), chance.choice([0, chance.uniform(0, 0.01)])
        arguments = [sys.executable, "-c", DOOMED, str(point), str(delay), *shlex.split(command)]
        done = subprocess.run(arguments, cwd=before, capture_output=True, text=True, timeout=300)
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        if done.returncode:
            kills -= 1
        else:
            points = max(point - 1, 1)  # the command makes fewer changes than that
        left = state(before)
        assert left in (old, new)
        assert left == new or finished(before, command) == new


@pytest.mark.parametrize("command", [*COMMANDS][:3])
def test_a_full_disk_changes_nothing_and_leaves_no_scraps(before, monkeypatch, command):
    old, files, fsync = state(before), sorted(before.glob(".kg/*/*")), os.fsync
    for failing in itertools.count(1):
        calls = itertools.count(1)

        def filling(descriptor, calls=calls, failing=failing):
            if not os.path.isdir(descriptor) and next(calls) >= failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        monkeypatch.setattr(os, "fsync", filling)
        try:
            finished(before, command)
        except KgError as error:
            assert "No space left" in str(error)
            assert (state(before), sorted(before.glob(".kg/*/*"))) == (old, files)
        else:
            break
    assert failing > 2


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 100)], ids=["missing", "cut"])
def test_a_damaged_segment_is_mended_by_loading_its_sources_again(before, damage):
    old = state(before)
    damage(next(before.glob(".kg/segments/*")))
    with Workspace(before / ".kg") as workspace:
        with pytest.raises(KgError, match=r"`kg load` again: handbook/growing\.md, handbook/tending\.md"):
            workspace.validate("pmi")
        workspace.load(before / "handbook")
    assert state(before) == old


@pytest.mark.parametrize("pattern", ["tables/triples-*", "manifest.json"])
def test_a_damaged_table_names_a_remedy_that_keeps_the_judgments(before, pattern):
    judged = state(before)[1]
    os.truncate(next((before / ".kg").glob(pattern)), 100)
    with Workspace(before / ".kg") as workspace:
        with pytest.raises(KgError, match=r"damaged.*load your files again"):
            workspace.triples()
        (before / ".kg" / "manifest.json").unlink()
        workspace.load(before / "extracted.csv", before / "handbook")
        assert workspace.triples(status="invalid")["subject"].to_list() == ["slug"]
    assert state(before)[1] == judged
