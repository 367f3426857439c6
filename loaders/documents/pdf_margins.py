"""Taking out what a PDF's margins hold: line numbers, page numbers and running heads."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from kg.loaders.documents.pdf_rows import Page, Row, Word

_PAGE_NUMBER = re.compile(
    r"(?i)[-–—(\[ ]*(?:(?:page|página|p\.) ?)?(?:0|(?-i:[ivx]{1,6}))(?: ?(?:of|de|/) ?0)?[-–—)\] ]*"
)
_EDGE_ROWS = 8
_MARGIN = 0.13  # of the page's height
_NEAR = 3  # points


def without_line_numbers(pages: Sequence[Page]) -> list[Page]:
    """Line numbers count up evenly in a strip of their own, beside prose."""
    strips = [_numbered_strips(page.rows) for page in pages]
    sure = {round(strip[0].right / 10) for found in strips for strip in found if len(strip) > 2}
    kept = []
    for page, found in zip(pages, strips, strict=True):
        numbers = {
            word
            for strip in found
            if len(strip) > 2 or round(strip[0].right / 10) in sure or (strip[1:] and _step(strip) > 1)
            for word in strip
        }
        rows = ([word for word in row.words if word not in numbers] for row in page.rows)
        kept.append(page._replace(rows=[Row(words) for words in rows if words]) if numbers else page)
    return kept


def _step(strip: Sequence[Word]) -> int:
    return int(strip[1].text) - int(strip[0].text)


def _numbered_strips(rows: Sequence[Row]) -> list[list[Word]]:
    numbers = [
        word
        for row in rows
        for before, word, after in zip([None, *row.words], row.words, [*row.words[1:], None], strict=False)
        if word.text.isdecimal()
        and len(word.text) < 6
        and not (before and after and word.left - before.right < word.size / 2 > after.left - word.right)
    ]
    columns: list[list[Word]] = []
    for word in sorted(numbers, key=lambda word: word.right):
        if columns and word.left < columns[-1][0].right:
            columns[-1].append(word)
        else:
            columns.append([word])
    strips = (_counting(sorted(column, key=lambda word: word.baseline)) for column in columns)
    return [strip for strip in strips if _is_beside_prose(strip, rows)]


def _counting(column: list[Word]) -> list[Word]:
    """The longest run that counts by ones, fives or tens. The page's own number may share its strip."""
    runs = [column[:1]]
    for above, word in pairwise(column):
        step = _step([above, word])
        if step in (1, 5, 10) and (len(runs[-1]) == 1 or step == _step(runs[-1])):
            runs[-1].append(word)
        else:
            runs.append([word])
    return max(runs, key=len)


def _is_beside_prose(strip: list[Word], rows: Sequence[Row]) -> bool:
    narrowest, members = min(strip, key=lambda word: word.right - word.left), set(strip)
    top, bottom = strip[0].baseline - _NEAR, strip[-1].baseline + _NEAR
    beside = [row for row in rows if top <= row.baseline <= bottom and not members.issuperset(row.words)]
    if not beside or (len(strip) > 1 and len(beside) > 3 * _step(strip) * len(strip)):
        return False
    others = [word for row in beside for word in row.words if word not in members]
    if any(word.left < narrowest.right and word.right > narrowest.left for word in others):
        return False
    return median(sum(word.text[0].isalpha() for word in row.words) for row in beside) >= 4


def without_running_heads(pages: Sequence[Page], size: float, leading: float) -> list[Page]:
    """Heads and feet repeat, or else stand apart from the text, where other pages have theirs.

    `size` and `leading` are those of the text.
    """
    edges = []
    for number, page in enumerate(pages):
        rows = sorted(page.rows, key=lambda row: row.baseline)
        edges += [(number, rows, page.top), (number, rows[::-1], page.bottom)]
    repeats: dict[str, set[int]] = defaultdict(set)
    apart: dict[Row, int] = {}
    apart_at: dict[int, set[int]] = defaultdict(set)
    for number, rows, _ in edges:
        for row in rows[:_EDGE_ROWS]:
            repeats[_shape(row)].add(number)
        for row in _set_apart(rows, leading):
            apart[row] = number
            apart_at[round(row.baseline / _NEAR)].add(number)
    text_at = {round(row.baseline / _NEAR) for page in pages for row in page.rows if row not in apart}

    def is_running(row: Row, outermost: bool, in_margin: bool) -> bool:
        shape, level = _shape(row), round(row.baseline / _NEAR)
        count, is_sentence = len(repeats[shape]), shape.endswith(".")
        if outermost and _PAGE_NUMBER.fullmatch(shape):
            return True
        if count >= max(3, len(pages) / 3):
            return outermost or in_margin or row in apart
        if row.size > 1.1 * size:
            return False
        if count >= 2 and (row in apart or (outermost and not is_sentence and len(pages) <= 8)):
            return in_margin or not is_sentence
        if not (row in apart and in_margin) or is_sentence:
            return False
        near = (level - 1, level, level + 1)
        return text_at.isdisjoint(near) and len(set().union(*(apart_at.get(at, ()) for at in near))) >= 2

    running = set()
    for number, rows, edge in edges:
        for row in rows[:_EDGE_ROWS]:
            in_margin = abs(row.baseline - edge) < _MARGIN * (pages[number].bottom - pages[number].top)
            if not is_running(row, abs(row.baseline - rows[0].baseline) < _NEAR, in_margin):
                break
            running.add(row)
    kept = [page._replace(rows=[row for row in page.rows if row not in running]) for page in pages]
    return kept if any(page.rows for page in kept) else list(pages)


def _shape(row: Row) -> str:
    return re.sub(r"\d+", "0", row.text)


def _set_apart(rows: Sequence[Row], leading: float) -> Sequence[Row]:
    """The outermost line's rows, if a wide space parts them from the rest."""
    line = [row for row in rows[:_EDGE_ROWS] if abs(row.baseline - rows[0].baseline) < _NEAR]
    rest = rows[len(line) : len(line) + 1]
    return line if rest and abs(rest[0].baseline - rows[0].baseline) > 1.5 * leading else ()
