import subprocess
import sys

import pytest


@pytest.fixture
def loaded(workspace, cases):
    workspace.load(cases / "unseen-term.tsv", cases / "direction.txt")
    return workspace


def test_validate_explains_its_verdicts_and_triples_lists_them(loaded, run):
    done = run("validate", "--measure", "webp", "--theta", "16", "--theta", "part_of=33")
    assert "1 valid, 0 invalid, 1 unknown" in done.stderr
    assert "not a rejection" in done.stderr
    (row,) = run("triples", "--status", "unknown", "--format", "json").rows()
    assert (row["subject"], row["valid"], row["webp"]) == ("zorblewort", None, None)
    assert "zorblewort" in row["reason"]


def test_explain_and_concord_show_the_sentences(loaded, run):
    assert (
        "They stock herbs such as basil and dill."
        in run("explain", "dill", "is_a", "herb", "--measure", "webp").stdout
    )
    assert run("concord", "herb", "--format", "tsv").stdout.count("\therbs\t") == 2


def test_fail_on_invalid_sets_the_exit_status(loaded, run):
    assert run("--quiet", "validate", "--measure", "webp", "--fail-on-invalid").stderr == ""
    assert "invalid" in run("validate", "--measure", "webp", "--strict", "--fail-on-invalid", status=1).stderr


def test_mistakes_get_one_message(loaded, run):
    assert "RELATION=NUMBER" in run("validate", "--theta", "high", status=2).stderr
    assert run("score", "--measure", "pmi", "wepb", status=1).stderr.count("\n") == 1


def test_users_text_stays_text_in_terminals_and_spreadsheets(workspace, run, tmp_path):
    (tmp_path / "text.txt").write_text("=cmd() dill \x1b[2J clears.")
    workspace.load(tmp_path / "text.txt", kind="corpus")
    assert "\x1b" not in run("concord", "dill").stdout
    assert run("concord", "dill", "--format", "csv").stdout.splitlines()[1].startswith("'=cmd()")


def test_help_imports_nothing_heavy():
    code = "import sys, kg.cli; print(sorted({'polars', 'numpy', 'numba', 'rich'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
