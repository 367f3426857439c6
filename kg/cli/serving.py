"""Serving the graph to browsers, programs and Cypher tools."""

import os
import secrets
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Annotated
from urllib.parse import urlsplit

import typer

from kg.cli.context import open_workspace
from kg.cli.querying import TimeoutOption
from kg.progress import Reporter

app = typer.Typer()


class _Warnings(Reporter):
    """Requests overlap and repeat, so they show no progress, and each warning once."""

    def __init__(self, terminal: Reporter) -> None:
        self._warn = lru_cache(1000)(terminal.warn)

    def warn(self, message: str) -> None:
        self._warn(message)


@app.command()
def serve(
    ctx: typer.Context,
    port: Annotated[
        int,
        typer.Option(
            "--port",
            min=0,
            max=65535,
            metavar="PORT",
            help="The port for the page and the API; 0 takes a free one.",
        ),
    ] = 8000,
    bolt_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="PORT", help="The port for Bolt; 0 takes a free one.")
    ] = 7687,
    no_bolt: Annotated[bool, typer.Option("--no-bolt", help="Serve only the page and the API.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. Any other than loopback is for containers.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer to this host name, such as a container's."),
    ] = None,
    timeout: TimeoutOption = 30,
) -> None:
    """Serve the review page, the HTTP API, and read-only Bolt for tools that speak to Neo4j.

    \b
    The printed address signs a browser in. Programs use the password: KG_SERVE_PASSWORD, or else a
    new one that is printed. Examples:
      kg serve
      kg serve --port 8080 --bolt-port 7688 --timeout 120
    """
    from kg.web.app import create_app
    from kg.web.guard import Access
    from kg.web.server import address_of, listen, run

    workspace, chosen = open_workspace(ctx), os.environ.get("KG_SERVE_PASSWORD")
    terminal, workspace.reporter = workspace.reporter, _Warnings(workspace.reporter)
    access = Access(chosen or secrets.token_urlsafe(18), [host, *(allow_host or ())])
    password = "from KG_SERVE_PASSWORD" if chosen else access.password
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        workspace.store.revision()  # a workspace or a server that cannot be read ends the command here
        stack.enter_context(ThreadPoolExecutor(1)).submit(workspace.warm_up)
        if workspace.neo4j is not None:
            server = urlsplit(workspace.neo4j)
            typer.echo(f"Bolt: use the Neo4j server, at {server.scheme}://{server.netloc.rpartition('@')[2]}")
        elif not no_bolt:
            bolt = stack.enter_context(
                workspace.serve_bolt(bolt_port, host=host, password=access.password, timeout=timeout)
            )
            typer.echo(f"Bolt: {bolt.uri}  user: {bolt.user}  password: {password}")
        address = address_of(listener)
        typer.echo(f"API:  {address}/api/docs  bearer token: {password}\nPage: {address}/#key={access.key}")
        terminal.notice("Press Ctrl-C to stop.")
        run(create_app(workspace, access, timeout), listener)
