"""Fetching the models ahead of time."""

from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, show

app = typer.Typer()


@app.command()
def fetch(
    ctx: typer.Context,
    lang: Annotated[
        list[str] | None, typer.Option(metavar="L", help="Only this language's parser. Repeatable.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Download every model now, so that no command needs a network later.

    For a closed network, set KG_CACHE and HF_HOME to two folders, run this, and copy both.

    \b
    kg fetch
    kg fetch --lang en
    """
    show(open_workspace(ctx).fetch(lang or ()), format)
