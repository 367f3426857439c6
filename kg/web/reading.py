"""The routes that read the graph and the text. No request can name a count service."""

from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from kg.errors import require_choice
from kg.jobs.count_sources import Service
from kg.queries.library import named_queries
from kg.scoring.measures import MEASURES
from kg.web.exchange import (
    MAX_ROWS,
    EdgeId,
    Limit,
    Measure,
    Offset,
    Opened,
    Selected,
    Text,
    Triple,
    record,
    rows,
)

router = APIRouter()


async def _service(request: Request) -> Service:
    return Service(time_limit=request.app.state.timeout)


Counts = Annotated[Service, Depends(_service)]


class ScoreRequest(BaseModel, extra="forbid"):
    triples: list[Triple] = Field(max_length=MAX_ROWS, fail_fast=True)
    measures: list[Text] = Field([], max_length=100, description="The first one gives the verdict.")
    theta: float | None = None

    model_config = {
        "json_schema_extra": {
            "examples": [{"triples": [{"subject": "dog", "relation": "is_a", "object": "animal"}]}]
        }
    }


@router.get("/status", tags=["Graph"])
def status(workspace: Opened) -> Response:
    """The workspace's counts, `relations`, `sources`, the `thetas` of its measures, and `raters`."""
    return record(workspace.overview())


@router.get("/revision", tags=["Graph"])
def revision(workspace: Opened) -> Response:
    """A quick way to notice changes: `graph` differs after each commit, `judgments` after each judgment."""
    return record(workspace.revision())


@router.get("/documents", tags=["Graph"])
def documents(
    workspace: Opened,
    search: Annotated[Text | None, Query(description="Part of the name.")] = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """Each `document` that triples came from or have their evidence in, with its number of `triples`."""
    return rows(workspace.documents(search or ""), offset, limit)


@router.get("/concepts", tags=["Graph"])
def concepts(
    workspace: Opened,
    search: Annotated[Text | None, Query(description="Words of a label in any language, or an IRI.")] = None,
    parent: Annotated[Text | None, Query(description="The IRI whose children to list.")] = None,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """Rows of `uri`, `label`, `deprecated`, `children` and `parent`. With no parameters, the roots."""
    return rows(workspace.concepts(parent=parent, search=search), offset, limit)


@router.get("/concept", tags=["Graph"])
def concept(
    workspace: Opened, term: Annotated[Text, Query(description="An IRI, a label or any term.")]
) -> Response:
    """A concept's `definition`, `labels`, `path`, `parents`, and first 100 `children` and `triples`."""
    return record(workspace.concept(term))


@router.get("/triples", tags=["Graph"])
def triples(
    workspace: Opened,
    selection: Selected,
    measure: Measure = None,
    theta: Annotated[float | None, Query(description="Keep the triples that score more.")] = None,
    sort: Annotated[
        Text | None, Query(description="`name`, `highest` or `lowest`; `highest` with a measure or a theta.")
    ] = None,
    passing: Annotated[bool, Query(description="Keep what `/histogram` counts as passing.")] = False,
    offset: Offset = 0,
    limit: Limit = None,
) -> Response:
    """The rows of `kg triples`: `subject`, `relation`, `object`, the scores and the verdict."""
    sort = sort or ("name" if measure is None and theta is None else "highest")
    selection = selection.but(measure=measure, theta=theta, sort=sort, limit=limit and offset + limit)
    selection = workspace.passing(selection) if passing else selection
    return rows(workspace.find_triples(selection), offset, limit, workspace.count_triples(selection))


@router.get("/histogram", tags=["Graph"])
def histogram(
    workspace: Opened, selection: Selected, measure: Measure = None, theta: float | None = None
) -> Response:
    """How many triples are `passing`, with `precision` and `recall`, `at` theta and at round `steps`."""
    return record(workspace.histogram(selection, measure, theta))


@router.get("/queries", tags=["Graph"])
def queries(workspace: Opened) -> Response:
    """The named queries: each one's `name`, `parameters` and `question`."""
    return rows(workspace.named_queries())


_QUERIES = {
    name: {
        "question": query.question,
        "parameters": [
            {"name": each.name, "required": each.default is None, "description": each.meaning}
            for each in query.parameters.values()
        ],
    }
    for name, query in named_queries().items()
}


@router.get("/queries/{name}", tags=["Graph"], openapi_extra={"x-queries": _QUERIES})
def query(workspace: Opened, request: Request, name: Text) -> Response:
    """Run a named query. Its parameters follow in the address, as in `ancestors?term=dog`."""
    name = require_choice("query", name, named_queries())
    return rows(workspace.query(name, dict(request.query_params), timeout=request.app.state.timeout))


@router.get("/related", tags=["Text"])
def related(
    workspace: Opened,
    term: Annotated[Text, Query(description="A concept's label or IRI, or any term of the corpus.")],
    method: Annotated[Text, Query(description="`first`, `second`, `third` or `fused`.")] = "fused",
    top: Annotated[int, Query(ge=1, le=1000)] = 10,
    why: Annotated[bool, Query(description="A row for each shared context, with its sentences.")] = False,
) -> Response:
    """The rows of `kg related`: `seed`, `term`, `score`, `rank`, `method`, `relation` and `judgment`."""
    return rows(workspace.related_now(term, method, top, why))


@router.get("/explain", tags=["Text"])
def explain(
    workspace: Opened,
    subject: Text,
    relation: Text,
    object: Text,
    counts: Counts,
    id: EdgeId = None,
    measure: Measure = None,
    theta: float | None = None,
    sentences: Annotated[int, Query(ge=0, le=100, description="Examples of each pattern.")] = 3,
) -> Response:
    """Any triple's verdict and the scores of all `measures`, with its `patterns` and `sentences`."""
    found = workspace.explain(
        subject, relation, object, measure=measure, theta=theta, sentences=sentences, counts=counts, id=id
    )
    return record(
        {**found.row(0, named=True), "measures": [name for name in found.columns if name in MEASURES]}
    )


@router.get("/evidence", tags=["Text"])
def evidence(workspace: Opened, subject: Text, relation: Text, object: Text, id: EdgeId = None) -> Response:
    """Quicker than `explain`, since it scores nothing: the stored `triple`, and `sentences` on it."""
    return record(workspace.evidence(subject, relation, object, id))


@router.get("/grounds", tags=["Text"])
def grounds(workspace: Opened, id: Text) -> Response:
    """A stored `triple`, its `passages` in context, its ends' `places`, and any axiom `proposed`."""
    return record(workspace.grounds(id))


@router.get("/concordance", tags=["Text"])
def concordance(
    workspace: Opened, term: Text, limit: Annotated[int, Query(ge=1, le=MAX_ROWS)] = 50
) -> Response:
    """A term's first occurrences in the corpus: `left`, `match`, `right`, `source` and `title`."""
    response = rows(workspace.concord(term, limit))
    del response.headers["x-total-count"]  # the search stopped at the limit
    return response


@router.post("/score", tags=["Text"])
def score(workspace: Opened, batch: ScoreRequest, counts: Counts) -> Response:
    """Score up to 10,000 triples and store nothing. Rows come back in order, with scores and a verdict."""
    if not batch.triples:
        return rows(pl.DataFrame())
    frame = pl.DataFrame(
        [dict(triple) for triple in batch.triples], dict.fromkeys(Triple.model_fields, pl.String)
    )
    return rows(workspace.assess(frame, batch.measures, batch.theta, counts=counts))
