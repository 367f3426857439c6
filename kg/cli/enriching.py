"""Finding what the ontology lacks."""

import typer

app = typer.Typer()
