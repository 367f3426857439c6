"""Putting columns one after the other, where a PDF draws them line by line across the page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from kg.loaders.documents.paragraphs import SENTENCE_END
from kg.loaders.documents.pdf_rows import Row

_GUTTER, _WIDE_GUTTER = 0.65, 1.3  # times the height of a line's letters

Gap = tuple[float, float]


def in_reading_order(rows: Sequence[Row]) -> list[Row]:
    """The rows as they are drawn, but for each run of them that a gutter cuts into columns of prose."""
    ordered: list[Row] = []
    done = 0
    tried: list[tuple[int, Gap]] = []
    for at in range(len(rows)):
        tried = [(end, gutter) for end, gutter in tried if end > at]
        for gap in _seeds(rows, at) if at >= done else ():
            if any(gap[0] <= gutter[0] and gutter[1] <= gap[1] for _, gutter in tried):
                continue
            start, end, gutter = _run(rows, at, gap, done)
            sides = _sides(rows[start:end], gutter)
            if _are_columns(*sides, gutter):
                ordered += [*rows[done:start], *in_reading_order(sides[0]), *in_reading_order(sides[1])]
                done = end
                break
            tried.append((end, gutter))
    return [*ordered, *rows[done:]]


def _seeds(rows: Sequence[Row], at: int) -> Iterator[Gap]:
    """The wide gaps in a row, and the one to the next row if that is beside it."""
    row = rows[at]
    words = sorted(row.words, key=lambda word: word.left)
    gaps = [(a.right, b.left) for a, b in pairwise(words)]
    for other in rows[at + 1 : at + 2]:
        if abs(other.baseline - row.baseline) < 2 * row.size:
            gaps += [(row.right, other.left), (other.right, row.left)]
    return (gap for gap in gaps if gap[1] - gap[0] > _GUTTER * row.size)


def _run(rows: Sequence[Row], at: int, gutter: Gap, first: int) -> tuple[int, int, Gap]:
    """The rows around `at` that leave some of `gutter` free, and what they leave."""
    least, start, end = _GUTTER * rows[at].size, at, at
    while end < len(rows) and (rest := _free(rows[end], gutter))[1] - rest[0] > least:
        end, gutter = end + 1, rest
    while start > first and (rest := _free(rows[start - 1], gutter))[1] - rest[0] > least:
        start, gutter = start - 1, rest
    return start, end, gutter


def _free(row: Row, gap: Gap) -> Gap:
    """The widest part of `gap` that none of the row's words covers."""
    inside = sorted(
        (word.left, word.right) for word in row.words if word.right > gap[0] and word.left < gap[1]
    )
    parts = zip(
        [gap[0], *(right for _, right in inside)], [*(left for left, _ in inside), gap[1]], strict=True
    )
    return max(parts, key=lambda part: part[1] - part[0])


def _sides(rows: Sequence[Row], gutter: Gap) -> tuple[list[Row], list[Row]]:
    lefts = ([word for word in row.words if word.left < gutter[1]] for row in rows)
    rights = ([word for word in row.words if word.left >= gutter[1]] for row in rows)
    return [Row(words) for words in lefts if words], [Row(words) for words in rights if words]


def _are_columns(left: list[Row], right: list[Row], gutter: Gap) -> bool:
    """Tables, labelled lists and rivers in justified text have a gutter too, but no prose on each side."""
    if not left or not right:
        return False
    size = left[0].size
    if min(len(left), len(right)) < (2 if gutter[1] - gutter[0] > _WIDE_GUTTER * size else 4):
        return False
    aligned = sum(row.left - gutter[1] < 0.2 * size for row in right)
    return aligned >= len(right) / 2 and _is_prose(left) and _is_prose(right)


def _is_prose(rows: list[Row]) -> bool:
    words = median(sum(word.text[0].isalpha() for word in row.words) for row in rows)
    running = sum(not SENTENCE_END.search(a.text) and b.text[0].islower() for a, b in pairwise(rows))
    sentences = sum(bool(SENTENCE_END.search(row.text)) for row in rows)
    return words >= 3 and running + sentences >= len(rows) / 3
