"""Writing verdicts back to the user's own graph or file."""

from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import ForceOption, Format, FormatOption, show

app = typer.Typer()


@app.command()
def annotate(
    ctx: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A Neo4j address, a file or a folder that was loaded.")
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="For a file: where to write the copy."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the four properties off again.")] = False,
    force: ForceOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Write the verdicts onto your own graph's edges.

    It sets kg_status, kg_confidence, kg_reason and kg_evidence, with people's judgments applied, and changes
    nothing else. A file is copied, with every row and column. If it is interrupted, run it again.

    \b
    Examples:
      kg annotate bolt://localhost:7687
      kg annotate bolt://localhost:7687 --remove
      kg annotate triples.csv --output checked.csv
    """
    workspace = open_workspace(ctx)
    show(workspace.annotate(source, output, remove=remove, force=force), format)
    if output is not None:
        workspace.reporter.notice(f"Wrote {output}.")
    elif not remove:
        workspace.reporter.notice(
            "\nIn Cypher, WHERE r.kg_status = 'valid' keeps the edges that the text states."
        )
