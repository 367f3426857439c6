import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest
import typer.main

from kg.cli import app
from kg.cli.demo import EXAMPLE
from tests.docs import commands

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return [
        body
        for tag, body in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.S)
        if tag == language
    ]


def typed(page):
    """The arguments of each `kg` command in a page's shell blocks."""
    lines = [
        line
        for tag in ("", "sh")
        for block in blocks(page, tag)
        for line in block.replace("\\\n", "").splitlines()
    ]
    words = [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if line.startswith("kg ") and line.count("'") % 2 == 0
    ]
    return [list(takewhile(lambda word: word not in ("<", ">", "|"), arguments)) for arguments in words]


def test_the_command_page_is_the_help():
    assert commands.PAGE.read_text("utf-8") == commands.page(), "run: python -m tests.docs.commands"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_options_exist(page):
    for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    root = typer.main.get_command(app)
    for arguments in typed(page):
        named = [root, *(root.commands[word] for word in arguments if word in root.commands)]
        known = {"--help", *(name for command in named for p in command.params for name in p.opts)}
        assert {word.split("=")[0] for word in arguments if word.startswith("--")} <= known, arguments


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "demo"))
    (example,) = blocks(ROOT / "docs" / "python.md", "python")
    exec(example, {})


def test_the_pattern_files_of_the_language_page_work(workspace, tmp_path):
    files = {
        "spanish.toml": blocks(ROOT / "docs" / "languages.md", "toml")[1],
        "text.txt": "Comemos frutas secas, como las nueces y el higo.",
        "triples.csv": "subject,relation,object\nnuez,is_a,fruta\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    workspace.load(*(tmp_path / name for name in files), lang="es")
    assert workspace.validate("webp")["valid"].item() == 1


def test_the_tutorial_runs(data, run, tmp_path):
    shutil.copy(data / "ontologies" / "dpv-owl.rdf", tmp_path)
    # A part of the corpus keeps the parse short.
    (tmp_path / "privacy").mkdir()
    for path in sorted((data / "privacy" / "policies-ota").iterdir())[:12]:
        shutil.copy(path, tmp_path / "privacy")
    for arguments in typed(ROOT / "docs" / "tutorial.md"):
        if arguments[0] not in ("serve", "judge"):
            run(*arguments)
    assert (tmp_path / "dpv-enriched.ttl").stat().st_size > 100_000
