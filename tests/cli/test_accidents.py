import subprocess
import sys

import pytest

INTERRUPTED = """
import runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == sys.argv[-1]:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
runpy.run_module("kg", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["kg.errors", "typer", "polars"])
def test_ctrl_c_during_imports_is_quiet(tmp_path, module):
    command = [sys.executable, "-c", INTERRUPTED, "unload", module]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_a_table_prints_in_an_encoding_that_lacks_a_letter(workspace, tmp_path, run):
    (tmp_path / "t.csv").write_text("β-carotene,is_a,pigment\n", "utf-8")
    workspace.load(tmp_path / "t.csv")
    assert "\\u03b2-carotene" in run("triples", env={"PYTHONIOENCODING": "cp1252"}).stdout


def test_the_advised_bare_validate_repeats_the_last_settings(workspace, tmp_path, run):
    (tmp_path / "t.csv").write_text("dill,is_a,herb\nwheel,part_of,barrow\n")
    (tmp_path / "a.txt").write_text("Dill is a herb. A wheel is part of a barrow.")
    workspace.load(tmp_path)
    workspace.validate("webp", 16, thetas={"part_of": 33})
    (tmp_path / "b.txt").write_text("More text.")
    workspace.load(tmp_path)
    assert "`kg validate`" in run("status").stdout
    rows = run("validate", "--format", "json").rows()
    assert [(row["measure"], row["theta"]) for row in rows] == [("webp", 16), ("webp", 33)]


def test_a_bare_validate_keeps_the_settings_of_each_relation(workspace, tmp_path):
    """`kg evaluate` recommends one command for each."""
    (tmp_path / "t.csv").write_text("dill,is_a,herb\nwheel,part_of,barrow\n")
    (tmp_path / "a.txt").write_text("Dill is a herb. A wheel is part of a barrow.")
    workspace.load(tmp_path)
    workspace.validate("webp", 16, relations=["is_a"])
    workspace.validate("webj", 0.1, relations=["part_of"])
    (tmp_path / "b.txt").write_text("More text.")
    workspace.load(tmp_path)
    assert workspace.validate()["measure", "theta"].rows() == [("webp", 16), ("webj", 0.1)]
    assert workspace.counts()["stale"].item() == 0
    workspace.validate("webp", 5)
    assert workspace.validate()["measure", "theta"].rows() == [("webp", 5)] * 2
