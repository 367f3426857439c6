"""Recording people's judgments."""

import getpass
import os
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from kg.errors import InputError, NotFoundError
from kg.judged_concepts import redirected
from kg.judgments import standing
from kg.model import JUDGMENTS, MAX_TERM_LENGTH, RELATED, STATEMENT, name_of
from kg.state import State
from kg.view import View


def judge(
    state: State,
    subject: str,
    relation: str,
    object: str,
    value: int | None,
    *,
    rater: str | None = None,
    rank: int | None = None,
    id: str | None = None,
) -> pl.DataFrame:
    """Record one judgment, and return its entry. It never waits for a running job.

    A triple, which need not be in the graph, is 0 (incorrect), 1 (partly right) or 2 (correct).
    With the relation `kg.model.RELATED`, a seed's term is 0 (not similar) or 2 (similar), and a similar
    one may have a `rank`, from 1. None withdraws the rater's earlier judgment. The rater is by
    default `KG_RATER`, or else the login name. `id` picks one of several edges with the same three parts.
    """
    return record(state, _entry(state.view(), subject, relation, object, value, rater, rank, id))


def judge_all(state: State, judgments: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """Record several judgments, each given as the arguments of `judge`: all of them, or none."""
    if not judgments:
        raise InputError("There are no judgments to record.")
    view = state.view()
    return record(state, pl.concat(_entry(view, **judgment) for judgment in judgments))


def _entry(
    view: View,
    subject: str,
    relation: str,
    object: str,
    value: int | None,
    rater: str | None = None,
    rank: int | None = None,
    id: str | None = None,
) -> pl.DataFrame:
    rater = rater_name(rater)
    for part, text in {
        "subject": subject,
        "relation": relation,
        "object": object,
        "rater": rater,
    }.items():
        if len(text) > MAX_TERM_LENGTH or not name_of(text):
            raise InputError(f"The {part} must have 1 to {MAX_TERM_LENGTH} characters.")
    if relation == RELATED and value not in (0, 2, None):
        raise InputError(f"A related term is judged 0 (not similar) or 2 (similar), not {value!r}.")
    if value not in (0, 1, 2, None):
        raise InputError(f"A triple is judged 0 (incorrect), 1 (partly) or 2 (correct), not {value!r}.")
    if rank is not None and not (relation == RELATED and value == 2 and 0 < rank < 2**31):
        raise InputError(f"Cannot rank this {rank}: ranks start at 1, and only similar terms have one.")
    row = {"subject": subject, "relation": relation, "object": object, "rater": rater}
    frame = pl.DataFrame([row]).with_columns(value=pl.lit(value, pl.Int64), rank=pl.lit(rank, pl.Int64))
    frame = with_edges(view, frame)
    if id is not None and id != frame["edge"].item():
        known = id in view.log["edge"] or id in view.read("triples")["id"]  # a judgment outlives its edge
        if not known or not id.startswith(frame["edge"].item()):
            raise NotFoundError(f"This triple has no edge with the id {id!r}.")
        frame = frame.with_columns(edge=pl.lit(id))
    return frame


def judgments(state: State, *, history: bool = False) -> pl.DataFrame:
    """Each rater's standing judgment of each edge, oldest first; with `history`, the whole log."""
    log = state.view().log
    return log if history else standing(log)


def votes(
    state: State,
    statement: tuple[str, str, str] | None = None,
    rater: str | None = None,
    id: str | None = None,
) -> pl.DataFrame:
    """The rows of `judgments`: all, or those on one statement, or those of one rater.

    `id` picks one of several edges with the same three parts.
    """
    votes = standing(state.view().log)
    if id is not None:
        votes = votes.filter(edge=id)
    elif statement is not None:
        edge = with_edges(state.view(), pl.DataFrame([statement], STATEMENT, orient="row"))["edge"]
        votes = votes.filter(edge=edge[0])
    if rater is not None:
        votes = votes.filter(pl.col("rater").str.to_lowercase() == rater_name(rater).lower())
    return votes


def with_edges(view: View, rows: pl.DataFrame) -> pl.DataFrame:
    return redirected(view.named(rows).drop("subject_text", "object_text").rename({"id": "edge"}), view)


def record(state: State, rows: pl.DataFrame, origin: str = "") -> pl.DataFrame:
    """Add rows to the log. `origin` begins the ids of a sheet's, which may come with a `time`."""
    now = pl.lit(datetime.now(UTC), JUDGMENTS["time"])
    entries = rows.with_columns(
        id=pl.Series([origin + uuid.uuid4().hex for _ in range(rows.height)], dtype=pl.String),
        time=pl.col("time").fill_null(now) if "time" in rows else now,
    ).select(list(JUDGMENTS))
    state.store.append_judgments(entries)
    return entries


def rater_name(name: str | None) -> str:
    try:
        name = " ".join((name or os.environ.get("KG_RATER") or getpass.getuser()).split())
    except (KeyError, OSError):  # a container may run under an id that has no account
        raise InputError("Say who is judging, with --rater or KG_RATER.") from None
    if not 0 < len(name) <= MAX_TERM_LENGTH:
        raise InputError(f"The rater must have 1 to {MAX_TERM_LENGTH} characters.")
    return name
