"""What the routes share: the workspace, the limits on parameters, and answers in JSON."""

from typing import Annotated, Any

import polars as pl
from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, StringConstraints
from pydantic_core import to_json

from kg.model import MAX_TERM_LENGTH
from kg.workspace import Workspace

JSON = "application/json"
MAX_ROWS = 10_000


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Opened = Annotated[Workspace, Depends(_workspace)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TERM_LENGTH)]
Offset = Annotated[int, Query(ge=0, lt=2**31, description="Rows to skip.")]
Limit = Annotated[int | None, Query(ge=0, lt=2**31, description="Rows to return; all by default.")]


class Triple(BaseModel):
    subject: Text
    relation: Text
    object: Text


def rows(
    frame: pl.DataFrame, offset: int = 0, limit: int | None = None, total: int | None = None
) -> Response:
    """An array of objects, as `--format json` prints it."""
    count = {"x-total-count": str(frame.height if total is None else total)}
    return Response(frame.slice(offset, limit).write_json(), headers=count, media_type=JSON)


def record(content: dict[str, Any]) -> Response:
    """One object, whose values may be frames."""
    return Response(to_json(content, fallback=pl.DataFrame.to_dicts, inf_nan_mode="null"), media_type=JSON)
