"""Bringing sources in, and taking them out."""

import typer

app = typer.Typer()
