"""Scoring triples, and showing the verdicts and their evidence."""

import typer

app = typer.Typer()
