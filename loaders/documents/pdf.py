"""The running text of a PDF: its columns in order, and its sentences whole across pages and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kg.loaders.confinement import Exhausted, confined
from kg.loaders.documents.paragraphs import SENTENCE_END
from kg.loaders.documents.pdf_columns import in_reading_order
from kg.loaders.documents.pdf_margins import without_line_numbers, without_running_heads
from kg.loaders.documents.pdf_rows import Page, Row, pdf_pages
from kg.loaders.documents.reference_marks import without_marks
from kg.loaders.documents.running_text import RunningText, running_text
from kg.loaders.inputs import Input

_LEADER = re.compile(r" ?(?:\. ?){5,}")  # the dots in a table of contents
_CAPTION = re.compile(r"(?i:fig\.?|figur[ea]|table|tabela|box|scheme) \d+(?:\.\d+)*[.:]? [^a-z]")
_NEIGHBOURS = 5


class _Block(NamedTuple):
    """Lines of one size that follow each other closely."""

    page: int
    size: float
    lines: list[str]
    full: list[bool]


def pdf_text(file: Input, lang: str) -> RunningText:
    try:
        blocks = confined(_blocks, "pypdfium2", file.content())
    except Exhausted as limit:
        raise file.error(
            f"reading the PDF takes more than {limit}, which is too much for its size. "
            "Print it to a new PDF, or save its text."
        ) from None
    except ValueError as error:
        raise file.error(f"the PDF is damaged or needs a password ({error}).") from None
    lines: list[str] = []
    full: list[bool] = []
    labels, page = {}, 0
    for block in blocks:
        if block.page != page:
            labels[len(lines)], page = f"page {block.page}", block.page
        lines += block.lines
        full += block.full
    text = running_text(lines, labels, lang, full)
    if not re.search(r"[^\W\d]", text.text):
        raise file.error("the PDF has no text, so it is probably a scan. Run OCR on it first.")
    return text


def _blocks(content: bytes) -> list[_Block]:
    pages = without_line_numbers(list(pdf_pages(content)))
    size, leading = _measures(pages)
    blocks = []
    for number, page in enumerate(without_running_heads(pages, size, leading), 1):
        blocks += _page_blocks(in_reading_order(page.rows), number, leading / size)
        blocks += [_Block(number, 0, [_encodable(line)], [False]) for line in page.turned if line]
    return list(_in_paragraphs(blocks))


def _measures(pages: Sequence[Page]) -> tuple[float, float]:
    """The usual size of the text, and the usual distance between its lines."""
    sizes: Counter[float] = Counter()
    steps: Counter[float] = Counter()
    for page in pages:
        for row in page.rows:
            sizes[round(row.size, 1)] += len(row.text)
    size = max(sizes, key=sizes.__getitem__, default=1)
    for page in pages:
        for row, below in pairwise(page.rows):
            if 0.7 * size < (step := below.baseline - row.baseline) < 2.8 * size:
                steps[round(step)] += len(row.text) * (1 + 3 * below.text[0].islower())
    return size, max(steps, key=steps.__getitem__, default=1.2 * size)


def _is_like(size: float, other: float) -> bool:
    return abs(size - other) < 0.09 * max(size, other)


def _page_blocks(rows: Sequence[Row], page: int, spacing: float) -> list[_Block]:
    blocks: list[_Block] = []
    for at, row in enumerate(rows):
        above = rows[at - 1] if at else None
        text = _encodable(row.text)
        close = above is not None and 0 < row.baseline - above.baseline < 1.35 * spacing * row.size
        # A formula or a word in another font changes a row's size, but its sentence goes on.
        if not (close and (_is_like(row.size, blocks[-1].size) or text[0].islower())):
            blocks.append(_Block(page, row.size, [], []))
        blocks[-1].lines.append(_LEADER.sub(" … ", text).strip())
        blocks[-1].full.append(_is_full(rows, at) and not _LEADER.search(text))
    return blocks


def _encodable(text: str) -> str:
    """Join the halves of surrogate pairs, which PDFium may give apart."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_full(rows: Sequence[Row], at: int) -> bool:
    """Whether the next row's first word would not have fitted on this one."""
    row = rows[at]
    indented = any(0.5 < (below.left - row.left) / row.size < 5 for below in rows[at + 1 : at + 2])
    if len(row.words) < 3 or (indented and SENTENCE_END.search(row.text)):
        return False
    near = rows[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
    column = [other for other in near if other.left < row.right and other.right > row.left]
    if any(
        other is not row and abs(other.right - row.right) < 0.5 and len(row.words) > 5 for other in column
    ):
        return True
    room = max((other.right for other in column), default=row.right) - row.right
    word = rows[at + 1].words[0] if at + 1 < len(rows) else None
    return room < (word.right - word.left if word else 3 * row.size) + 1.5 * row.size


def _in_paragraphs(blocks: list[_Block]) -> Iterator[_Block]:
    """Each block, followed by the one in which its sentence goes on. What stood between comes after."""
    taken: set[int] = set()
    for start in range(len(blocks)):
        at = None if start in taken else start
        while at is not None:
            block, following = blocks[at], _continuation(blocks, at, taken)
            if following is None:
                yield block._replace(lines=[*block.lines, ""], full=[*block.full, False])
            else:
                taken.add(following)
                turns = blocks[following].page != block.page
                yield block._replace(
                    full=[*block.full[:-1], block.full[-1] and (turns or len(block.lines) > 1)]
                )
            at = following


def _continuation(blocks: list[_Block], at: int, taken: set[int]) -> int | None:
    """The block that goes on with this one's last sentence, past any footnotes, captions and stray heads."""
    block = blocks[at]
    last = without_marks(block.lines[-1])
    if not block.size or SENTENCE_END.search(last) or last.endswith((":", ";")):
        return None
    alike = None
    for later in range(at + 1, min(at + 30, len(blocks))):
        other = blocks[later]
        if other.page > block.page + 1 or (later > at + 1 and not block.full[-1]):
            break
        if later in taken or not other.size or _CAPTION.match(other.lines[0]):
            continue
        if other.lines[0][:1].islower() and (later == at + 1 or _is_like(other.size, block.size)):
            return later
        if other.size > 1.09 * block.size and later == at + 1 and other.page == block.page:
            break
        if _is_like(other.size, block.size):
            alike = later if alike is None else alike
            # A head, a caption or a foot in the text's own size is short.
            if len(other.lines) > 2 or later > alike + 2:
                break
    return alike
