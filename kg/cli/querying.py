"""Reading the graph with Cypher and SPARQL."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, LimitOption, show
from kg.errors import InputError

app = typer.Typer()

TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", help="Stop a query after this long.")]


@app.command()
def query(
    ctx: typer.Context,
    text: Annotated[
        str | None,
        typer.Argument(metavar="CYPHER|NAME|FILE|-", help="Cypher, a named query, a file, or - for stdin."),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="A parameter: JSON, or else text."),
    ] = None,
    list_: Annotated[
        bool, typer.Option("--list", help="List the named queries, or print the one given.")
    ] = False,
    timeout: TimeoutOption = 30,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Read the graph with Cypher.

    \b
    Examples:
      kg query 'MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 16 RETURN s.name, t.relation, o.name, t.webp'
      kg query --list
      kg query ancestors --param term='email address'
      kg query report.cypher --param theta=16 --format csv
    """
    from kg.queries.library import named_queries, resolve

    workspace = open_workspace(ctx)
    if text is None:
        if not list_:
            ctx.fail("Give Cypher, a file or a query's name. `kg query --list` shows the names.")
        show(workspace.named_queries(), format, limit)
        return
    if list_:
        typer.echo(resolve(text).cypher, nl=False)
        return
    # A name wins over a file, so that what it means does not depend on the current folder.
    source = text if text in named_queries() else _read(text)
    declared = resolve(source).parameters
    parameters = {}
    for pair in param or ():
        name, equals, value = pair.partition("=")
        if not (equals and (name := name.strip().removeprefix("$"))):
            ctx.fail(f"--param takes NAME=VALUE, not {pair!r}.")
        parameters[name] = value if name in declared else _json_or_text(value)
    show(workspace.query(source, parameters, timeout=timeout), format, limit)


@app.command()
def sparql(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(metavar="QUERY|FILE|-", help="SPARQL, a file, or - for stdin.")],
    timeout: TimeoutOption = 30,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Read the graph as RDF, with SPARQL.

    \b
    The prefixes kg, rdf, rdfs, owl, skos and xsd are declared. Examples:
      kg sparql 'SELECT ?s ?o { ?t kg:status "valid"; kg:subject/kg:name ?s; kg:object/kg:name ?o }'
      kg sparql report.rq --format csv
    """
    show(open_workspace(ctx).sparql(_read(text), timeout=timeout), format, limit)


def _read(argument: str) -> str:
    """The query that an argument holds or points to."""
    if argument == "-":
        content = sys.stdin.buffer.read()
    elif os.path.exists(argument) and not os.path.isdir(argument):
        content = Path(argument).read_bytes()
    elif re.fullmatch(r"[^\s(){}]*[./][^\s(){}]*", argument):
        raise InputError(f"There is no file {argument}.")
    else:
        return argument
    from kg.loaders.text_encoding import decoded

    return decoded(content)


def _json_or_text(value: str) -> object:
    try:
        return json.loads(value, parse_constant=str)
    except ValueError:
        return value
