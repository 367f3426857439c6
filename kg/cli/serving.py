"""Serving the graph to browsers and Cypher tools."""

import os
import signal
import time
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

import typer

from kg.cli.context import open_workspace
from kg.cli.querying import TimeoutOption

app = typer.Typer()


@app.command()
def serve(
    ctx: typer.Context,
    bolt_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="PORT", help="The port for Bolt; 0 takes a free one.")
    ] = 7687,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. Any other than loopback is for containers.")
    ] = "127.0.0.1",
    timeout: TimeoutOption = 30,
) -> None:
    """Serve the graph, read-only, to tools that speak Neo4j's Bolt protocol.

    \b
    The user is kg. The password is KG_SERVE_PASSWORD, or else a new one that is printed. Examples:
      kg serve
      kg serve --bolt-port 7688 --timeout 120
    """
    workspace = open_workspace(ctx)
    if workspace.neo4j is not None:
        server = urlsplit(workspace.neo4j)
        typer.echo(f"Bolt: use the Neo4j server, at {server.scheme}://{server.netloc.rpartition('@')[2]}")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), workspace.serve_bolt(bolt_port, host=host, timeout=timeout) as bolt:
        password = "from KG_SERVE_PASSWORD" if os.environ.get("KG_SERVE_PASSWORD") else bolt.password
        typer.echo(f"Bolt: {bolt.uri}  user: {bolt.user}  password: {password}")
        workspace.reporter.notice("Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)
