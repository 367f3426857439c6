"""Recording people's judgments, and measuring the scores against them."""

import typer

app = typer.Typer()
