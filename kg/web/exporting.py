"""The routes that hand the result back."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from kg.errors import require_choice
from kg.export.formats import FORMATS
from kg.web.exchange import Opened, Text

router = APIRouter(tags=["Export"])


@router.get("/export")
def formats() -> list[dict[str, str]]:
    """The formats of `kg export`: each one's `name`, `suffix`, `media_type` and `purpose`."""
    return [{"name": name, **format._asdict()} for name, format in FORMATS.items()]


@router.get("/export/{format}", response_class=Response)
def export(
    workspace: Opened,
    format: Text,
    table: Annotated[Text | None, Query(description="`triples`, `suggestions` or `related`.")] = None,
    unreviewed: Annotated[bool, Query(description="Also assert what nothing has decided.")] = False,
) -> Response:
    """Download what `kg export` writes, such as the enriched ontology as `turtle` or `rdfxml`."""
    suffix, media_type, _ = FORMATS[require_choice("format", format, FORMATS)]
    return Response(
        workspace.export_bytes(format, table=table, unreviewed=unreviewed),
        headers={"content-disposition": f'attachment; filename="kg{suffix}"'},
        media_type=media_type,
    )
