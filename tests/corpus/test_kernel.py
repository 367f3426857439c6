import subprocess
import sys

import pytest

FILES = {
    "sizes": "STEP = 1",
    "steps": "from kg.corpus.kernel import inlined\nfrom toy import sizes\n"
    "@inlined\ndef up(x): return x + sizes.STEP",
    "loop": "from kg.corpus.kernel import kernel\nfrom toy.steps import up\n"
    "@kernel\ndef run(x): return up(x)",
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, source in FILES.items():
        (tmp_path / "toy" / f"{name}.py").write_text(source)
    script = "from toy.loop import run; print(run(10), len(run.stats.cache_hits))"
    return lambda: subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path, text=True).split()


def test_machine_code_is_reused_until_a_step_or_a_constant_in_another_file_changes(tmp_path, run):
    assert [run(), run()] == [["11", "0"], ["11", "1"]]
    (tmp_path / "toy/sizes.py").write_text("STEP = 2")
    assert run() == ["12", "0"]
    (tmp_path / "toy/steps.py").write_text(FILES["steps"].replace("+", "*"))
    assert run() == ["20", "0"]
