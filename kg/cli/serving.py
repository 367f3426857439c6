"""Serving the graph to browsers and Cypher tools."""

import typer

app = typer.Typer()
