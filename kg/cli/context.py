"""The global options, and the workspace that they name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from kg.cli.output import TerminalReporter

if TYPE_CHECKING:
    from kg.workspace import Workspace


@dataclass(frozen=True)
class GlobalOptions:
    workspace: Path
    neo4j: str | None
    jobs: int | None
    scheduler: str | None
    quiet: bool


def open_workspace(ctx: typer.Context) -> "Workspace":
    """The workspace of this run; it is closed when the command ends."""
    from kg.workspace import Workspace

    settings: GlobalOptions = ctx.obj
    workspace = Workspace(
        settings.workspace,
        neo4j=settings.neo4j,
        jobs=settings.jobs,
        scheduler=settings.scheduler,
        reporter=TerminalReporter(settings.quiet),
    )
    ctx.call_on_close(workspace.close)
    return workspace
