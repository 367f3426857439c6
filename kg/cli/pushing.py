"""Copying the graph to Neo4j."""

import typer

app = typer.Typer()
