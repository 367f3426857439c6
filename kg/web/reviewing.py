"""The routes that take people's decisions."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from kg.errors import InputError
from kg.web.exchange import EdgeId, Limit, Offset, Opened, Selected, Text, Triple, rows

router = APIRouter(tags=["Review"])

Blind = Annotated[bool, Query(description="Leave out scores, verdicts and methods.")]
_TELLING = ("status", "stale", "measure", "score", "methods")
_EXAMPLE: dict[str, Any] = {
    "subject": "dog",
    "relation": "is_a",
    "object": "animal",
    "value": 2,
    "rater": "me",
}


class Judgment(Triple, extra="forbid", json_schema_extra={"examples": [_EXAMPLE]}):
    value: int | None = Field(strict=True, description="2 right, 1 partly, 0 wrong; null withdraws.")
    rater: Text
    rank: int | None = Field(None, strict=True, description="Of a similar term, from 1.")
    id: Text | None = Field(None, description="Picks one of several edges with the same three parts.")


class Judgments(BaseModel, extra="forbid", json_schema_extra={"examples": [{"judgments": [_EXAMPLE]}]}):
    judgments: list[Judgment] = Field(min_length=1, max_length=1000, fail_fast=True)


class Threshold(BaseModel, extra="forbid", json_schema_extra={"examples": [{"theta": 0.5}]}):
    theta: float = Field(strict=True)
    measure: Text | None = Field(None, description="By default, that of the last `kg validate`.")
    relation: Text | None = Field(None, description="By default, all that have no theta of their own.")


@router.get("/judgments")
def judgments(
    workspace: Opened,
    subject: Text | None = None,
    relation: Text | None = None,
    object: Text | None = None,
    rater: Text | None = None,
    id: EdgeId = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """Each rater's standing judgments, oldest first: all of them, or those of one statement or rater."""
    statement = (subject, relation, object) if subject and relation and object else None
    if statement is None and (subject or relation or object):
        raise InputError("Give subject, relation and object together, or none of them.")
    return rows(workspace.votes(statement, rater, id), offset, limit)


@router.post("/judgments")
def judge(workspace: Opened, judgment: Judgment) -> Response:
    """Record a judgment, which is on disk when the answer comes. A related term's relation is `RELATED`."""
    return rows(workspace.judge(**dict(judgment)))


@router.post("/judgments/batch")
def judge_all(workspace: Opened, batch: Judgments) -> Response:
    """Record up to 1,000 judgments: all of them, or none."""
    return rows(workspace.judge_all([dict(judgment) for judgment in batch.judgments]))


@router.get("/judged")
def judged(
    workspace: Opened,
    rater: Annotated[Text | None, Query(description="Keep what this rater has judged.")] = None,
    disputed: Annotated[bool, Query(description="Keep what raters disagree on.")] = False,
    search: Annotated[Text | None, Query(description="Part of the subject or of the object.")] = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """A row for each judged statement, newest first, with all its `votes` and the majority's `judgment`."""
    return rows(workspace.judged(rater, disputed=disputed, search=search), offset, limit)


@router.get("/review/related")
def review_related(
    workspace: Opened,
    rater: Text,
    seed: Annotated[Text | None, Query(description="By default, the next one to judge or rank.")] = None,
    after: Annotated[Text | None, Query(description="The seed that the next one is to follow.")] = None,
    offset: Annotated[int, Query(ge=0, lt=2**31, description="Seeds to skip.")] = 0,
    blind: Blind = False,
) -> Response:
    """One seed's related terms, mixed, with the rater's `value` and `rank`. The total counts seeds."""
    terms, waiting = workspace.review_seed(rater, seed, offset, after)
    return rows(terms.drop(_TELLING if blind else (), strict=False), total=waiting)


@router.get("/review/{kind}")
def review(
    workspace: Opened,
    kind: Literal["triples", "suggestions"],
    rater: Text,
    selection: Selected,
    order: Annotated[
        Text, Query(description="`random`, `uncertain` (nearest to theta), `best` or `worst`.")
    ] = "random",
    start: Annotated[Text | None, Query(description="The id to begin at, judged or not.")] = None,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    blind: Blind = False,
) -> Response:
    """The next `triples` or `suggestions` that the rater has not judged. Suggestions heed only `relation`."""
    batch, waiting = workspace.review(
        kind, rater, order, None, offset, limit, selection=selection, start=start
    )
    return rows(batch.drop((*_TELLING, "rank") if blind else (), strict=False), total=waiting)


@router.post("/theta")
def apply_theta(workspace: Opened, threshold: Threshold) -> Response:
    """Give verdicts by another theta, as the `command` of `/histogram` does. Rows count them by relation."""
    return rows(workspace.apply_theta(**dict(threshold)))
