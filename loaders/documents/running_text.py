"""A document's text as it is indexed: whole paragraphs with no reference marks, and where they stand."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Final, NamedTuple

from kg.loaders.documents.paragraphs import joined
from kg.loaders.documents.reference_marks import without_marks

HEADING: Final = "\ufdd1"
"""Starts a line that is a heading. It is a noncharacter, so no text holds it."""
MAX_DEPTH: Final = 5000
TOO_DEEP: Final = f"its markup is nested more than {MAX_DEPTH:,} levels deep. Save it as plain text."
_MAX_LABEL = 200


class RunningText(NamedTuple):
    text: str
    places: list[tuple[int, str]]
    """The character at which each page or heading starts, and its label."""


def running_text(
    lines: Sequence[str], labels: Mapping[int, str], lang: str, full: Sequence[bool] | None = None
) -> RunningText:
    """Join trimmed `lines`. `labels` has the numbers of those that start a place; see `joined` for `full`."""
    text, starts = joined(lines, lang, full)
    at = {starts[number]: label for number, label in labels.items()}
    pieces, places, size = [], [], 0
    for start, end in pairwise([*sorted({0, *at}), len(text)]):
        if start in at:
            places.append((size, at[start]))
        pieces.append(without_marks(text[start:end]))
        size += len(pieces[-1])
    return RunningText("".join(pieces), places)


def under_headings(text: str, lang: str) -> RunningText:
    """`running_text` for a text in which `HEADING` starts some lines."""
    lines, labels = [], {}
    for number, line in enumerate(text.splitlines()):
        lines.append(line.replace(HEADING, "").strip())
        if HEADING in line and (label := " ".join(without_marks(lines[-1][:_MAX_LABEL]).split())):
            labels[number] = label
    return running_text(lines, labels, lang)
