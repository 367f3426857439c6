"""Writes docs/commands.md from the CLI's own help."""

from pathlib import Path

import typer.main
from typer.testing import CliRunner

from kg.cli import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

This page is the output of `--help`. Global options go before the command.

Rows go to stdout; progress and warnings go to stderr. `--format json` prints one array of objects. In CSV
and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe, which `kg load` takes off
again. The exit status is 1 for a mistake in the input, and 2 for one in the usage.
"""


def page():
    sections = [INTRODUCTION]
    for command in [[], *([name] for name in typer.main.get_command(app).commands)]:
        shown = CliRunner().invoke(app, [*command, "--help"], prog_name="kg", terminal_width=110).output
        sections.append(f"## {' '.join(['kg', *command])}\n\n```text\n{shown}```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
