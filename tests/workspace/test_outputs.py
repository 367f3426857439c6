"""kg replaces only what it wrote itself, and does not take that for a source."""

import shutil
import stat
from pathlib import Path

import pytest

from kg import Workspace
from kg.cli.demo import EXAMPLE
from kg.errors import InputError

EXPORTS = ["out.ttl", "out.owl", "out.csv", "out.json", "out.xlsx", "out.graphml", "out.txt", "out.sssom.tsv"]


@pytest.fixture
def garden(tmp_path):
    home = shutil.copytree(EXAMPLE, tmp_path / "p1", ignore=shutil.ignore_patterns("handbook"))
    with Workspace(home / ".kg") as workspace:
        workspace.load(home)
        workspace.judge("okra", "is_a", "vegetable", 2)
        workspace.judge("vegetable", "synonym", "greens", 2)
        yield workspace


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_in_a_moved_project_inputs_are_safe_and_exports_can_be_renewed(garden, tmp_path, transfer):
    garden.export(tmp_path / "p1/out.ttl")
    home = Path(transfer(tmp_path / "p1", tmp_path / "p2"))
    with Workspace(home / ".kg") as workspace:
        for name in ("garden.ttl", "extracted.csv"):
            with (home / name).open("a") as file:
                file.write("\n")
            with pytest.raises(InputError, match="never overwrites"):
                workspace.export(home / name, force=True)
        workspace.judge("yam", "is_a", "vegetable", 2)
        assert "yam" in workspace.export(home / "out.ttl").read_text()


def test_another_file_is_replaced_only_by_force_and_keeps_its_mode(garden, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy seeds.")
    notes.chmod(0o600)
    with pytest.raises(InputError, match=r"not kg's own.*--force"):
        garden.export(notes)
    assert notes.read_text() == "Buy seeds."
    garden.export(notes, force=True)
    garden.export(notes)
    assert ("greens" in notes.read_text(), stat.S_IMODE(notes.stat().st_mode)) == (True, 0o600)


def test_an_export_that_was_edited_is_neither_replaced_nor_loaded(garden, tmp_path):
    path = garden.export(tmp_path / "p1/out.ttl")
    path.write_text(path.read_text() + "# Checked by Ana.\n")
    with pytest.raises(InputError, match="changed since kg wrote it"):
        garden.export(path)
    garden.load(tmp_path / "p1")
    assert garden.status().height == 2


def test_a_report_follows_the_same_rule(garden, tmp_path):
    (tmp_path / "index.html").write_text("<p>Home")
    with pytest.raises(InputError, match="--force"):
        garden.evaluate(report=tmp_path / "index.html")


def test_loading_the_project_again_leaves_its_exports_out(garden, tmp_path):
    home, before = tmp_path / "p1", garden.triples()
    for name in EXPORTS:
        garden.export(home / name)
    (home / "out.owl").rename(home / "renamed.owl")
    (home / "redirected.csv").write_text(garden.export_bytes("csv").decode() + "\n")
    (home / "download.rdf").write_bytes(garden.export_bytes("skos", suffix=".rdf"))
    garden.load(home)
    garden.load(*(home / name for name in ("garden.ttl", "out.ttl", "out.txt")))
    assert garden.triples().equals(before)
    assert garden.status().height == 2
    assert garden.load(home / "out.ttl")["result"].item() == "loaded"


def test_a_workspace_that_is_made_afresh_knows_the_earlier_ones_exports(garden, tmp_path):
    path = garden.export(tmp_path / "p1/out.ttl")
    shutil.rmtree(garden.path)
    with Workspace(garden.path) as workspace:
        workspace.load(tmp_path / "p1")
        assert "okra" not in workspace.export(path).read_text()


def test_an_export_that_has_become_the_ontology_is_an_input(garden, tmp_path):
    shutil.move(garden.export(tmp_path / "p1/out.ttl"), tmp_path / "p1/garden.ttl")
    garden.load(tmp_path / "p1")
    assert "okra" in garden.triples()["subject"]
    with pytest.raises(InputError, match="never overwrites"):
        garden.export(tmp_path / "p1/garden.ttl")
