"""The `kg` command. Each command parses its options, calls one `Workspace` method and renders the result."""

import gc
import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli import (
    annotating,
    demo,
    enriching,
    exporting,
    fetching,
    judging,
    loading,
    pushing,
    querying,
    serving,
    thesaurus,
    validating,
)
from kg.cli.context import GlobalOptions
from kg.cli.output import printable

app = typer.Typer(
    name="kg",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for module in (
    demo,
    loading,
    validating,
    thesaurus,
    enriching,
    judging,
    querying,
    exporting,
    fetching,
    annotating,
    pushing,
    serving,
):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"kg {kg.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    ctx: typer.Context,
    workspace: Annotated[
        Path, typer.Option(envvar="KG_WORKSPACE", metavar="DIR", help="The workspace's folder.")
    ] = Path(".kg"),
    neo4j: Annotated[
        str | None,
        typer.Option(
            envvar="KG_NEO4J_URI",
            metavar="URI",
            help="Keep the graph on this server. Reads NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.",
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use; all by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Index, parse and count on this Dask cluster.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress and no notices.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check an ontology's triples against text, and map its concepts to the terms that the text uses.

    \b
    Start with `kg demo`, or with your own files:
      kg load ontology.owl documents/
      kg validate
      kg triples --status invalid
    """
    if jobs is not None:
        for variable in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
            os.environ.setdefault(variable, str(jobs))
    ctx.obj = GlobalOptions(workspace, neo4j, jobs, scheduler, quiet)


def main() -> None:
    """Run the command line, turning every expected failure into one message and exit status 1."""
    # Importing the libraries makes many objects and no garbage, and at exit none needs collecting.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # its encoding may lack a term's letters
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except (kg.KgError, OSError) as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()
