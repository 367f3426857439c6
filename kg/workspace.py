"""The public interface. Each method is a job of `kg.jobs`, with that job's signature and docstring."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from kg.jobs.annotate import annotate
from kg.jobs.browse import (
    concept,
    concepts,
    count_triples,
    document_names,
    documents,
    find_triples,
    overview,
    revision,
    triples,
    warm_up,
)
from kg.jobs.check import check
from kg.jobs.enrich import extract
from kg.jobs.evaluate import evaluate
from kg.jobs.explain import concord, evidence, explain
from kg.jobs.export import export, export_bytes
from kg.jobs.export_plan import export_plan
from kg.jobs.fetch import fetch
from kg.jobs.grounds import grounds
from kg.jobs.judge import judge, judge_all, judgments, votes
from kg.jobs.load import counts, load, status, unload
from kg.jobs.parse import corpus_terms, is_parsed
from kg.jobs.push import push
from kg.jobs.query import named_queries, query, serve_bolt, sparql, to_networkx, to_rdflib
from kg.jobs.review import judged, review, review_seed, to_judge
from kg.jobs.suggest import suggest, synonyms
from kg.jobs.thesaurus import neighbours, related, related_now, thesaurus
from kg.jobs.thresholds import apply_theta, histogram, passing
from kg.jobs.validate import assess, score, validate
from kg.progress import Reporter
from kg.state import State
from kg.store.protocol import GraphStore

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _method(
    job: Callable[Concatenate[State, _Arguments], _Result],
) -> Callable[Concatenate["Workspace", _Arguments], _Result]:
    @wraps(job)
    def method(self: "Workspace", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return job(self.state, *args, **kwargs)

    return method


class Workspace:
    """An ontology, its triples and a corpus, with one method for each `kg` command.

    Methods return Polars frames and raise `kg.KgError`. Use it in a `with` block, or call `close`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".kg",
        *,
        neo4j: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        reporter: Reporter | None = None,
    ) -> None:
        """Open the workspace in the folder `path`, which the first write creates.

        With `neo4j`, the graph lives on that server and only the corpus index stays in the folder.
        `jobs` limits the cores used, and `scheduler` is the address of a Dask cluster to use instead.
        """
        self.path, self.neo4j = Path(path).expanduser().absolute(), neo4j
        self.state = State(self.path, neo4j, jobs, scheduler, reporter or Reporter())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the workers and close the connections."""
        self.state.close()

    @property
    def lang(self) -> str:
        """The workspace's language, set by the first load."""
        return self.state.view().lang

    @property
    def reporter(self) -> Reporter:
        return self.state.reporter

    @reporter.setter
    def reporter(self, reporter: Reporter) -> None:
        self.state.reporter = reporter

    @property
    def store(self) -> GraphStore:
        """The back end that holds the graph."""
        return self.state.store

    load = _method(load)
    unload = _method(unload)
    status = _method(status)
    counts = _method(counts)

    score = _method(score)
    validate = _method(validate)
    assess = _method(assess)

    explain = _method(explain)
    evidence = _method(evidence)
    grounds = _method(grounds)
    concord = _method(concord)

    thesaurus = _method(thesaurus)
    related = _method(related)
    neighbours = _method(neighbours)
    related_now = _method(related_now)

    corpus_terms = _method(corpus_terms)
    is_parsed = _method(is_parsed)

    extract = _method(extract)
    suggest = _method(suggest)
    synonyms = _method(synonyms)

    judge = _method(judge)
    judge_all = _method(judge_all)
    judgments = _method(judgments)
    votes = _method(votes)
    judged = _method(judged)

    to_judge = _method(to_judge)
    review = _method(review)
    review_seed = _method(review_seed)

    evaluate = _method(evaluate)

    triples = _method(triples)
    find_triples = _method(find_triples)
    count_triples = _method(count_triples)
    documents = _method(documents)
    document_names = _method(document_names)
    histogram = _method(histogram)
    passing = _method(passing)
    apply_theta = _method(apply_theta)
    overview = _method(overview)
    revision = _method(revision)
    concepts = _method(concepts)
    concept = _method(concept)
    warm_up = _method(warm_up)

    query = _method(query)
    named_queries = _method(named_queries)
    sparql = _method(sparql)
    to_rdflib = _method(to_rdflib)
    to_networkx = _method(to_networkx)
    serve_bolt = _method(serve_bolt)

    check = _method(check)

    annotate = _method(annotate)
    export = _method(export)
    export_bytes = _method(export_bytes)
    export_plan = _method(export_plan)

    fetch = _method(fetch)
    push = _method(push)
