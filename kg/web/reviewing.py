"""The routes that take people's judgments, and hand back the result."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import ConfigDict, Field

from kg.errors import InputError, require_choice
from kg.export.formats import FORMATS
from kg.web.exchange import Limit, Offset, Opened, Text, Triple, rows

router = APIRouter(tags=["Review"])

Blind = Annotated[bool, Query(description="Leave out scores, verdicts and methods.")]
_TELLING = ("status", "measure", "score", "methods")


class Judgment(Triple):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [
                {"subject": "dog", "relation": "is_a", "object": "animal", "value": 2, "rater": "me"}
            ]
        },
    )

    value: int | None = Field(strict=True, description="2 right, 1 partly, 0 wrong; null withdraws.")
    rater: Text
    rank: int | None = Field(None, strict=True, description="Of a similar term, from 1.")


@router.get("/judgments")
def judgments(
    workspace: Opened,
    subject: Text | None = None,
    relation: Text | None = None,
    object: Text | None = None,
    rater: Text | None = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """Each rater's standing judgments, oldest first: all of them, or those of one statement or rater."""
    statement = (subject, relation, object) if subject and relation and object else None
    if statement is None and (subject or relation or object):
        raise InputError("Give subject, relation and object together, or none of them.")
    return rows(workspace.votes(statement, rater), offset, limit)


@router.post("/judgments")
def judge(workspace: Opened, judgment: Judgment) -> Response:
    """Record a judgment, which is on disk when the answer comes. A related term's relation is `RELATED`."""
    return rows(workspace.judge(**dict(judgment)))


@router.get("/review/related")
def review_related(
    workspace: Opened,
    rater: Text,
    seed: Annotated[Text | None, Query(description="By default, the next one with terms to judge.")] = None,
    offset: Annotated[int, Query(ge=0, lt=2**31, description="Seeds to skip.")] = 0,
    blind: Blind = False,
) -> Response:
    """One seed's related terms, mixed, with the rater's `value` and `rank`. The total counts seeds."""
    terms, waiting = workspace.review_seed(rater, seed, offset)
    return rows(terms.drop(_TELLING if blind else (), strict=False), total=waiting)


@router.get("/review/{kind}")
def review(
    workspace: Opened,
    kind: Literal["triples", "suggestions"],
    rater: Text,
    order: Annotated[
        Text, Query(description="`random`, `uncertain` (nearest to theta) or `best`.")
    ] = "random",
    relation: Text | None = None,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    blind: Blind = False,
) -> Response:
    """The next `triples` or `suggestions` that the rater has not judged."""
    batch, waiting = workspace.review(kind, rater, order, relation, offset, limit)
    return rows(batch.drop((*_TELLING, "rank") if blind else (), strict=False), total=waiting)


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
