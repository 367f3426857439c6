"""Samples of the sets behind the README's figures. A floor is two standard errors below its figure."""

import polars as pl
import pytest

from benchmarks import reading_wordnet
from benchmarks.reading import assessed, balanced_accuracy


@pytest.mark.parametrize(
    ("name", "share", "floor"), [("WebNLG", 0.08, 87), ("Re-DocRED", 0.08, 85), ("RefChecker", 0.2, 65)]
)
def test_valid_agrees_with_peoples_labels(data, name, share, floor):
    rows = assessed(name, share)
    assert balanced_accuracy(rows["status"] == "valid", rows["label"]) > floor


def test_near_misses_in_real_sentences_are_rarely_valid(data, workspace):
    workspace.load(data / "wikipedia" / "simplewiki-003.jsonl.zst", kind="corpus")
    rows = reading_wordnet.assessed(workspace, 0.06)
    valid = dict(rows.group_by("label").agg((pl.col("status") == "valid").mean()).rows())
    assert valid[0] < 0.05
    assert valid[1] > 0.1
