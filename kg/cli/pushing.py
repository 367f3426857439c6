"""Copying the graph to Neo4j."""

from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, show

app = typer.Typer()


@app.command()
def push(
    ctx: typer.Context,
    uri: Annotated[
        str, typer.Argument(metavar="URI", help="The Neo4j server, such as bolt://localhost:7687.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the server's sources that this workspace does not have.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Copy the embedded graph to Neo4j.

    Pushing again writes only what has changed. The server keeps its own judgments, and other tools' nodes
    and edges. The login comes from NEO4J_USERNAME and NEO4J_PASSWORD, the database from NEO4J_DATABASE.

    \b
    Examples:
      kg push bolt://localhost:7687
      kg --neo4j bolt://localhost:7687 triples --status invalid
    """
    show(open_workspace(ctx).push(uri, replace=replace), format)
