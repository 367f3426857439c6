"""Recording people's judgments, and measuring the scores against them."""

import getpass
import os
import uuid
from datetime import UTC, datetime

import polars as pl

from kg.errors import InputError
from kg.judgments import standing
from kg.model import JUDGMENTS, MAX_TERM_LENGTH, RELATED, identified, name_of
from kg.relations import resolve_relation
from kg.workspace.validating import Validating


class Judging(Validating):
    def judge(
        self,
        subject: str,
        relation: str,
        object: str,
        value: int | None,
        *,
        rater: str | None = None,
        rank: int | None = None,
    ) -> pl.DataFrame:
        """Record one judgment, and return its entry. It never waits for a running job.

        A triple, which need not be in the graph, is 0 (incorrect), 1 (partly right) or 2 (correct).
        With the relation `kg.model.RELATED`, a seed's term is 0 (not similar) or 2 (similar), and a similar
        one may have a `rank`, from 1. None withdraws the rater's earlier judgment. The rater is by
        default `KG_RATER`, or else the login name.
        """
        rater = _rater(rater)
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
        relation, flipped = resolve_relation(relation)
        if flipped:
            subject, object = object, subject
        row = {"subject": subject, "relation": relation, "object": object, "rater": rater}
        frame = pl.DataFrame([row]).with_columns(value=pl.lit(value, pl.Int64), rank=pl.lit(rank, pl.Int64))
        return self._record(identified(frame, self.lang).rename({"id": "edge"}))

    def judgments(self, *, history: bool = False) -> pl.DataFrame:
        """Each rater's standing judgment of each edge, oldest first; with `history`, the whole log."""
        log = self.store.judgments()
        return log if history else standing(log)

    def _record(self, rows: pl.DataFrame, origin: str = "") -> pl.DataFrame:
        entries = rows.with_columns(
            id=pl.Series([origin + uuid.uuid4().hex for _ in range(rows.height)], dtype=pl.String),
            time=pl.lit(datetime.now(UTC), JUDGMENTS["time"]),
        ).select(list(JUDGMENTS))
        self.store.append_judgments(entries)
        return entries


def _rater(name: str | None) -> str:
    try:
        return " ".join((name or os.environ.get("KG_RATER") or getpass.getuser()).split())
    except (KeyError, OSError):  # a container may run under an id that has no account
        raise InputError("Say who is judging, with --rater or KG_RATER.") from None
