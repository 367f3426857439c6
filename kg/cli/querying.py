"""Reading the graph with Cypher and SPARQL."""

import typer

app = typer.Typer()
