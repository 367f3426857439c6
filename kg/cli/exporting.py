"""Checking the graph, and writing it out for other tools."""

import typer

app = typer.Typer()
