"""A quick version of benchmarks.audit, on the ontology that the networks never saw."""

import polars as pl

from benchmarks.audit import audited, copies, found


def test_most_errors_planted_in_dpv_come_first(data, tmp_path):
    rows = found(
        audited("DPV", *next(copies("DPV", None, tmp_path)), blind=False).with_columns(copy=0), "confidence"
    )
    true, wrong = rows.filter(kind="correct"), rows.filter(pl.col("kind") != "correct")
    assert wrong["found"].mean() > 0.6
    assert (true["status"] == "invalid").mean() < 0.015 and (rows["status"] == "unknown").mean() < 0.2
