"""Mapping seeds to the terms that the corpus uses."""

import typer

app = typer.Typer()
