"""`confidence`, the default measure. It is above a half only on grounds that can be shown."""

from typing import Any

import polars as pl

from kg.corpus.counts import DEFINITIONS
from kg.model import RELATIONS
from kg.scoring.measure import Batch, Options
from kg.scoring.measures.entailment import ENTAILMENT, REFUTED, Entailment
from kg.scoring.measures.fit import FIT, FITS, MISFITS
from kg.scoring.measures.plausibility import PLAUSIBILITY

IN_THE_TEXT = "In the text: "
"""In an axiom's evidence, this leads the quotation that follows the ontology's own lines."""
_REFUTED_BELOW = 0.05
_PLAUSIBLE, _DOUBT = 0.7, 2  # below that plausibility, a reading loses up to this much of its log odds
_DISPUTED = 0.1  # the fit below which one passage is not enough to make an axiom valid
_STATED, _FIT, _BY_ONTOLOGY = pl.col("entailment") > 0.5, pl.col("fit"), pl.col("basis") == "ontology"


class Confidence(Entailment):
    def settings(self, options: Options) -> dict[str, Any]:
        return ENTAILMENT.settings(options) | PLAUSIBILITY.settings(options) | FIT.settings(options)

    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        fit = batch.scores(FIT, options).select(
            "fit", "support", "doubt", "limit", "proposal", grounds="evidence"
        )
        return _with_ontology(_from_text(batch, options, fit["fit"].is_not_null()).hstack(fit))

    def passes(self) -> pl.Expr:
        # Plausibility may lift a score over a low theta, but is no ground.
        stated = super().passes() & (pl.col("entailment") > pl.min_horizontal("theta", 0.5))
        return pl.when(_BY_ONTOLOGY).then(FIT.passes()).otherwise(stated)

    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        (refuted, read), (misfits, audited) = super().rule(passes), FIT.rule(passes)
        plausible = read.str.starts_with("not stated") & (pl.col("plausibility") > PLAUSIBILITY.theta)
        reason = (
            pl.when(_BY_ONTOLOGY & _STATED)
            .then(audited + "; but a passage states it")
            .when(_BY_ONTOLOGY & refuted)
            .then(
                audited
                + pl.when(FITS).then(pl.lit("; but ")).otherwise(pl.lit("; "))
                + "a passage says otherwise"
            )
            .when(_BY_ONTOLOGY)
            .then(audited)
            .when(FITS)
            .then(read + ", and fits: " + pl.col("support"))
            .when(plausible)
            .then("plausible, but " + read)
            .otherwise(read)
        )
        return pl.when(_BY_ONTOLOGY).then(misfits).otherwise(refuted), reason

    def quotes(self, passes: pl.Expr) -> pl.Expr:
        return _BY_ONTOLOGY | super().quotes(passes)


def _from_text(batch: Batch, options: Options, audited: pl.Series) -> pl.DataFrame:
    """With no corpus the only text is the definitions, which do not count twice, nor for their own axioms."""
    unread = (audited | (batch.triples["axioms"].list.len().fill_null(0) > 0)) & (
        batch.source.name == DEFINITIONS
    )
    texts, numbers = (
        ("finding", "evidence", "document", "place", "failed"),
        ("value", "entailment", "plausibility"),
    )
    schema = {
        **dict.fromkeys(texts, pl.String()),
        **dict.fromkeys(numbers, pl.Float64()),
        "by_patterns": pl.Boolean(),
    }
    reason = pl.lit("only `is_a` and `part_of` axioms can be checked without a corpus")
    parts = [
        pl.DataFrame(schema=schema)
        .clear(int(unread.sum()))
        .with_columns(absent=reason, row=unread.arg_true())
    ]
    if not unread.all():
        if unread.any():
            batch = Batch(batch.triples.filter(~unread), batch.source, batch.graph, batch.resources)
        table = batch.scores(ENTAILMENT, options).hstack(_plausibility(batch, options))
        table = _doubted(table).with_columns(value=_combined())
        parts.append(table.with_columns(row=(~unread).arg_true()))
    return pl.concat(parts, how="diagonal").sort("row").drop("row")


def _with_ontology(table: pl.DataFrame) -> pl.DataFrame:
    """The text may settle what the audit left open, and add to what it found. It overturns none of that."""
    stated, refuted, text = _STATED.fill_null(False), REFUTED.fill_null(False), pl.col("value")
    confirmed = stated & ((_FIT >= _DISPUTED) | pl.col("doubt").is_null())
    failed = pl.col("failed").is_not_null()
    by_text = _FIT.is_null() | confirmed | ((refuted | failed) & ~FITS & ~MISFITS)
    value = (
        pl.when(_FIT.is_null())
        .then(text)
        .when(confirmed)
        .then(1 - (1 - text) * (2 - 2 * _FIT).clip(upper_bound=1))
        .when(refuted & FITS)
        .then(0.5 + (_FIT - 0.5) / 2)
        .when(refuted)
        .then(pl.min_horizontal(_FIT, text))
        .otherwise(_FIT)
    )
    quoted = pl.when(stated | refuted).then(IN_THE_TEXT + pl.col("evidence"))
    return table.with_columns(
        pl.when(by_text).then(pl.col("absent", "failed")),
        pl.when(by_text | stated | refuted).then(pl.col("document", "place")),
        value=value.round(6),
        basis=pl.when(by_text).then(pl.lit("text")).otherwise(pl.lit("ontology")),
        evidence=pl.when(by_text)
        .then("evidence")
        .otherwise(pl.concat_str("grounds", quoted, separator="\n", ignore_nulls=True)),
        proposal=pl.when(~confirmed).then("proposal"),
    )


def _plausibility(batch: Batch, options: Options) -> pl.DataFrame:
    """Counts say little of other relations than the five, so a batch of those is spared them."""
    known = batch.triples["relation"].is_in(RELATIONS)
    if not known.any():
        return pl.DataFrame(schema={"plausibility": pl.Float64, "ample": pl.Boolean}).clear(len(known))
    scores = batch.scores(PLAUSIBILITY, options)
    ample = pl.col("thin").is_null() & pl.col("uncalibrated").is_null() & batch.triples["documents"].is_null()
    return scores.select("readings", plausibility=pl.when(known).then("value"), ample=ample)


def _doubted(table: pl.DataFrame) -> pl.DataFrame:
    """Some of a large corpus's many passages mislead, so there the counts may outweigh a weak reading.

    A plain statement or denial stands, however implausible.
    """
    plausible, read = pl.when("ample").then("plausibility"), pl.col("value")
    odds = (-_DOUBT * (1 - plausible / _PLAUSIBLE).clip(0)).exp().fill_null(1)
    misread = (pl.col("finding") == "reversed") & (plausible > _PLAUSIBLE)
    return table.with_columns(
        entailment=odds * read / (1 + (odds - 1) * read),
        finding=pl.when(misread).then(pl.lit("unstated")).otherwise("finding"),
    )


def _combined() -> pl.Expr:
    """What is stated comes first, and what is refuted last. Plausibility orders the triples between them."""
    stated = pl.col("entailment")
    plausible = pl.col("plausibility").fill_null(stated)
    return (
        pl.when(stated > 0.5)
        .then(0.5 + (stated - 0.5) * (1 + plausible.clip(stated / 2)) / 2)
        .when(REFUTED)
        .then(_REFUTED_BELOW * (1 - pl.col("against")))
        .otherwise(_REFUTED_BELOW + (0.5 - _REFUTED_BELOW) * (0.9 * plausible + 0.2 * stated))
    )


CONFIDENCE = Confidence("confidence", 0.5, 1)
