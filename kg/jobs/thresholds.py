"""Trying a theta out, and applying it. What is shown and what is applied come from one rule."""

import shlex
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from kg.corpus.counts import CORPUS, DEFINITIONS
from kg.jobs.count_sources import Service
from kg.jobs.validate import validate
from kg.scoring.measure import Measure, Options
from kg.scoring.verdicts import Validation
from kg.state import State
from kg.view import Selection, View


def histogram(
    state: State, selection: Selection, measure: str | None = None, theta: float | None = None
) -> dict[str, Any]:
    """What passes `at` this theta or the last one, and at about a hundred `steps` across the scores.

    The theta is that of the selection's relation, if it has one. Otherwise the relations in `kept` stay at
    their own. At a theta under `grounds_below` a score alone is not enough, so fewer triples may be valid.
    `command` does what `apply_theta` does.
    """
    from kg.scoring.evaluation.histogram import selections, theta_steps

    view, selection = state.view(), selection.but(measure=measure, theta=theta)
    rule, relations = _trial(view, selection)
    name, kept = rule.measure.name, {} if relations else rule.thetas
    at = rule.thetas.get(relations[0], rule.theta) if relations else rule.theta
    fixed, passes = pl.col("relation").is_in(list(kept)), pl.col(name) > rule.limit
    # A score that is held to another theta passes at every step, or at none.
    held = pl.when(passes).then(float("inf")).when(~passes).then(0.0)
    triples = (
        view.judged.lazy()
        .filter(view.matching(selection))
        .select("judgment", free=pl.when(~fixed).then(name), score=pl.when(fixed).then(held).otherwise(name))
        .collect()
    )
    scores, judgments = triples["score"], triples["judgment"]
    steps = selections(scores, judgments, [at, *theta_steps(triples["free"], at)])
    return {
        "measure": name,
        "triples": triples.height,
        "scored": scores.count(),
        "judged": judgments.is_in([0, 2]).sum(),
        "at": steps.row(0, named=True),
        "steps": steps.slice(1),
        "kept": dict(kept),
        "always_passing": scores.is_infinite().sum(),
        "grounds_below": rule.measure.theta if type(rule.measure).passes is not Measure.passes else 0,
        "command": _command(state, rule, relations),
    }


def passing(state: State, selection: Selection) -> Selection:
    """The selection narrowed to the triples that `histogram` counts as passing."""
    rule, _ = _trial(state.view(), selection)
    return selection.but(theta=rule.theta, thetas=rule.thetas)


def apply_theta(
    state: State, theta: float, measure: str | None = None, relation: str | None = None
) -> pl.DataFrame:
    """`validate` with another theta, for one relation or for those that have none of their own.

    All else stays as it was when the scores were made. No request is sent to a count service.
    """
    view = state.view()
    rule, relations = _trial(view, Selection(relation=relation, measure=measure, theta=theta))
    return validate(
        state,
        rule.measure.name,
        rule.theta,
        thetas=rule.thetas,
        relations=relations,
        counts=Service(_service(view, rule) or "corpus", offline=True),
        **_unusual(rule),
    )


def _trial(view: View, selection: Selection) -> tuple[Validation, list[str]]:
    """The rule with the selection's theta, and the relations that it is limited to."""
    rule, relations = view.stored_validation(selection.measure, None), view.meant(selection.relation)
    if record := view.graph.meta.get("scores", {}).get(rule.measure.name):
        rule = replace(rule, options=Options.among(asdict(rule.options) | record["settings"]))
    if selection.theta is not None and relations:
        rule = replace(rule, thetas={**rule.thetas, **dict.fromkeys(relations, selection.theta)})
    elif selection.theta is not None:
        rule = replace(rule, theta=selection.theta)
    return rule, relations


def _unusual(rule: Validation) -> dict[str, Any]:
    """The options of `validate` that are not at their defaults."""
    usual, given = asdict(Options()) | {"strict": False}, asdict(rule.options) | {"strict": rule.strict}
    return {name: value for name, value in given.items() if value != usual[name]}


def _service(view: View, rule: Validation) -> str | None:
    """The count service that the measure's values came from, if any."""
    record = view.graph.meta.get("scores", {}).get(rule.measure.name)
    return None if record is None or record["source"] in (CORPUS, DEFINITIONS) else record["source"]


def _command(state: State, rule: Validation, relations: list[str]) -> str:
    words = ["kg", "--workspace", str(state.path)]
    if state.neo4j is not None:
        server = urlsplit(state.neo4j)
        words += ["--neo4j", server._replace(netloc=server.netloc.rpartition("@")[2]).geturl()]
    words += ["validate", "--measure", rule.measure.name, "--theta", f"{rule.theta:.15g}"]
    for relation, theta in rule.thetas.items():
        words += ["--theta", f"{relation}={theta:.15g}"]
    for relation in relations:
        words += ["--relation", relation]
    for name, value in _unusual(rule).items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    service = _service(state.view(), rule)
    if service or "counts" in state.local.snapshot().meta:
        words += ["--counts", service or "corpus"]
    return shlex.join(words)
