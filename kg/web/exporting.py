"""The routes that hand the result back."""

from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Response

from kg.errors import require_choice
from kg.export.formats import ASSERTING, FORMATS, LISTINGS
from kg.web.exchange import Limit, Offset, Opened, Text, record

router = APIRouter(tags=["Export"])

Valid = Annotated[bool, Query(description="Also assert what kg called valid.")]
Unreviewed = Annotated[bool, Query(description="Also assert that, and what nothing has decided.")]


@router.get("/export")
def formats() -> list[dict[str, Any]]:
    """The formats of `kg export`, with whether each `asserts` statements or `lists` a table."""
    return [
        {"name": name, **format._asdict(), "asserts": name in ASSERTING, "lists": name in LISTINGS}
        for name, format in FORMATS.items()
    ]


@router.get("/export-plan")
def export_plan(
    workspace: Opened,
    format: Text = "turtle",
    valid: Valid = False,
    unreviewed: Unreviewed = False,
    reason: Annotated[Text | None, Query(description="List what is left out for this reason.")] = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """How many `changes` and `new_concepts` a download has, what is `left_out`, and the changed `rows`."""
    plan = workspace.export_plan(format, valid=valid, unreviewed=unreviewed)
    listed = plan.filter(pl.col("reason").eq_missing(reason))

    def counted(column: str) -> dict[str, int]:
        return dict(plan[column].drop_nulls().value_counts().sort("count", column, descending=True).rows())

    return record(
        {
            "changes": counted("change"),
            "new_concepts": plan["new"].explode().drop_nulls().n_unique(),
            "left_out": counted("reason"),
            "total": listed.height,
            "rows": listed.slice(offset, limit),
        }
    )


@router.get("/export/{format}", response_class=Response)
def export(
    workspace: Opened,
    format: Text,
    table: Annotated[Text | None, Query(description="`triples`, `suggestions` or `related`.")] = None,
    valid: Valid = False,
    unreviewed: Unreviewed = False,
    ids: Annotated[Text | None, Query(description="The first id for new concepts, as PO:0030000.")] = None,
    namespace: Annotated[Text | None, Query(description="Where new concepts get their names.")] = None,
    additions_only: Annotated[bool, Query(description="Leave out the ontology as it was loaded.")] = False,
) -> Response:
    """Download what `kg export` writes, such as the enriched ontology as `turtle` or `rdfxml`."""
    suffix, media_type, _ = FORMATS[require_choice("format", format, FORMATS)]
    content = workspace.export_bytes(
        format,
        table=table,
        valid=valid,
        unreviewed=unreviewed,
        namespace=namespace,
        ids=ids,
        additions_only=additions_only,
    )
    return Response(
        content, headers={"content-disposition": f'attachment; filename="kg{suffix}"'}, media_type=media_type
    )
