"""Taking out what a PDF's margins hold: line numbers, page numbers and running heads."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, takewhile
from math import inf
from statistics import median
from typing import NamedTuple

from kg.loaders.documents.paragraphs import SENTENCE_END
from kg.loaders.documents.pdf_rows import Page, Row, Word

_PAGE_NUMBER = re.compile(
    r"(?i)[-–—(\[ ]*(?:(?:page|página|p\.) ?)?(?:0|(?-i:[ivx]{1,6}))(?: ?(?:of|de|/) ?0)?[-–—)\] ]*"
)
_EDGE_ROWS = 8
_SENTENCE = re.compile(r"(?<! et al)(?<! Inc)(?<! Ltd)\.$")
_MARGIN = 0.15  # of the page's height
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
    """`size` and `leading` are those of the text."""
    heads = _RunningHeads(pages, size, leading)
    running = {row for edge in heads.edges for row in takewhile(partial(heads.holds, edge), edge.rows)}
    kept = [page._replace(rows=[row for row in page.rows if row not in running]) for page in pages]
    return kept if any(page.rows for page in kept) else list(pages)


class _Edge(NamedTuple):
    """The top or the bottom of a page."""

    page: int
    rows: list[Row]  # from the edge inwards
    margin: tuple[float, float]
    is_top: bool


class _RunningHeads:
    """Heads and feet repeat. In a short file they stand apart, where other pages have theirs."""

    def __init__(self, pages: Sequence[Page], size: float, leading: float) -> None:
        self._size, self._pages = size, len(pages)
        self.edges = []
        for number, page in enumerate(pages):
            rows, margin = sorted(page.rows, key=lambda row: row.baseline), _MARGIN * (page.bottom - page.top)
            self.edges += [
                _Edge(number, rows[:_EDGE_ROWS], (-inf, page.top + margin), is_top=True),
                _Edge(number, rows[::-1][:_EDGE_ROWS], (page.bottom - margin, inf), is_top=False),
            ]
        self._repeats: dict[str, set[int]] = defaultdict(set)
        for edge in self.edges:
            for row in edge.rows:
                self._repeats[_shape(row)].add(edge.page)
        self._in_place = Counter(
            (_shape(row), _level(row)) for row in {r for edge in self.edges for r in edge.rows}
        )
        self._apart = {row: edge for edge in self.edges for row in _set_apart(edge.rows, leading)}
        self._levels = self._head_levels(
            {_level(row) for page in pages for row in page.rows if row not in self._apart}
        )

    def holds(self, edge: _Edge, row: Row) -> bool:
        shape, apart = _shape(row), row in self._apart
        outermost = abs(row.baseline - edge.rows[0].baseline) < _NEAR
        in_margin = edge.margin[0] < row.baseline < edge.margin[1]
        count, is_sentence = len(self._repeats[shape]), bool(_SENTENCE.search(shape))
        if outermost and _PAGE_NUMBER.fullmatch(shape):
            return True
        if count >= max(3, self._pages / 3):
            return outermost or in_margin
        if row.size > 1.1 * self._size:
            return False
        # A cover or a chapter's first page may have a foot of its own.
        if self._in_place[shape, _level(row)] >= max(5, self._pages / 10) and in_margin and not is_sentence:
            return True
        if count >= 2 and (apart or (outermost and not is_sentence and self._pages <= 8)):
            return in_margin or not is_sentence
        return apart and in_margin and not is_sentence and _level(row) in self._levels

    def _head_levels(self, text_levels: set[int]) -> set[int]:
        """The heights at which pages have no text, but several have a line that is no heading."""
        found: dict[int, list[Row]] = defaultdict(list)
        for row in self._apart:
            for step in (-1, 0, 1):
                found[_level(row) + step].append(row)
        return {
            level
            for level, rows in found.items()
            if level not in text_levels
            and len({self._apart[row].page for row in rows}) >= 2
            and any(map(self._is_no_heading, rows))
        }

    def _is_no_heading(self, row: Row) -> bool:
        edge, shape = self._apart[row], _shape(row)
        inner = next((other.text for other in edge.rows if other not in self._apart), ".")
        interrupts = inner[0].islower() if edge.is_top else not SENTENCE_END.search(inner)
        has_number = shape.startswith("0 ") or shape.endswith("0")
        return interrupts or has_number or row.size < 0.95 * self._size or len(self._repeats[shape]) >= 2


def _level(row: Row) -> int:
    return round(row.baseline / _NEAR)


def _shape(row: Row) -> str:
    return re.sub(r"\d+", "0", row.text)


def _set_apart(rows: Sequence[Row], leading: float) -> Sequence[Row]:
    """The outermost line's rows, if a wide space parts them from the rest."""
    line = [row for row in rows[:_EDGE_ROWS] if abs(row.baseline - rows[0].baseline) < _NEAR]
    rest = rows[len(line) : len(line) + 1]
    if not rest:
        return ()
    wide = 1.5 if rows[0].size > 0.95 * rest[0].size else 1.15
    return line if abs(rest[0].baseline - rows[0].baseline) > wide * leading else ()
