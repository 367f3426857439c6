"""Samples of the sets behind the README's figures. A floor is two standard errors below its figure."""

import pytest

from benchmarks.reading import assessed, balanced_accuracy


@pytest.mark.parametrize(
    ("name", "share", "floor"), [("WebNLG", 0.08, 87), ("Re-DocRED", 0.08, 85), ("RefChecker", 0.2, 65)]
)
def test_valid_agrees_with_peoples_labels(data, name, share, floor):
    rows = assessed(name, share)
    assert balanced_accuracy(rows["status"] == "valid", rows["label"]) > floor
