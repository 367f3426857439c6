"""What the routes share: the workspace, the limits on parameters, and answers in JSON."""

from typing import Annotated, Any

import polars as pl
from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, StringConstraints
from pydantic_core import to_json

from kg.model import MAX_TERM_LENGTH
from kg.view import Selection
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
Measure = Annotated[Text | None, Query(description="By default, that of the last `kg validate`.")]
EdgeId = Annotated[Text | None, Query(description="Picks one of several edges with the same three parts.")]


def _selection(
    workspace: Opened,
    status: Annotated[Text | None, Query(description="`valid`, `invalid`, `unknown` or `unchecked`.")] = None,
    relation: Text | None = None,
    source: Annotated[Text | None, Query(description="As `kg status` names it.")] = None,
    document: Annotated[Text | None, Query(description="As `/documents` names it, or a chunk's id.")] = None,
    concept: Annotated[Text | None, Query(description="An IRI, a label or a whole term.")] = None,
    search: Annotated[Text | None, Query(description="Part of the subject or of the object.")] = None,
    id: Annotated[list[Text] | None, Query(description="Repeat it for several.")] = None,
) -> Selection:
    documents = workspace.document_names(document) if document else ()
    return Selection(status, relation, source, search, id, concept=concept, documents=documents)


Selected = Annotated[Selection, Depends(_selection)]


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
