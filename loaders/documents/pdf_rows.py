"""A PDF's words with their positions, in rows, in the order in which they are drawn."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from ctypes import CFUNCTYPE, addressof, c_double, c_float, c_int, c_ushort, c_void_p, cast
from dataclasses import dataclass, field
from itertools import count
from statistics import median_low
from typing import Any, NamedTuple

from kg.loaders.documents.reference_marks import raised

# PDFium joins a line that ends in a hyphen to the next, and leaves a mark in the hyphen's place.
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")
_PLAIN = str.maketrans(
    {
        "\x02": "-",
        "\ufffe": "-",
        "\uf0b7": "•",
        "\uf0a7": "▪",
        "ﬀ": "ff",
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬃ": "ffi",
        "ﬄ": "ffl",
    }
)
# PDFium keeps each page's fonts until the document is closed: 400 MB for one file of 146 pages.
_PAGES_AT_ONCE = 16
_MAY_BE_RAISED = re.compile(r"[\d*∗†‡+−]")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float  # down the page
    size: float


@dataclass(eq=False)
class Row:
    """Words that are drawn one after another on one baseline, perhaps across several columns."""

    words: list[Word]
    left: float = field(init=False)
    right: float = field(init=False)
    baseline: float = field(init=False)
    size: float = field(init=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        texts, lefts, rights, baselines, sizes = zip(*self.words, strict=True)
        self.left, self.right, self.text = min(lefts), max(rights), " ".join(texts)
        self.baseline, self.size = median_low(baselines), median_low(sizes)


class Page(NamedTuple):
    rows: list[Row]
    turned: list[str]
    """Lines at an angle to the rest, such as stamps and the labels of axes."""
    top: float
    bottom: float


def pdf_pages(content: bytes) -> Iterator[Page]:
    import pypdfium2

    try:
        for start in count(0, _PAGES_AT_ONCE):
            with pypdfium2.PdfDocument(content) as pdf:
                for number in range(start, min(start + _PAGES_AT_ONCE, len(pdf))):
                    page = pdf[number]
                    yield _Characters(page).page()
                    page.close()
                if start + _PAGES_AT_ONCE >= len(pdf):
                    return
    except pypdfium2.PdfiumError as error:
        raise ValueError(str(error)) from None


class _Characters:
    def __init__(self, page: Any) -> None:
        from pypdfium2 import raw

        self._raw, self._page, self._textpage = raw, page, page.get_textpage()
        self._handle = cast(self._textpage.raw, c_void_p).value
        # These run for each word, and plain addresses spare ctypes most of its work.
        self._origin = _by_address(raw.FPDFText_GetCharOrigin, 2)
        self._box = _by_address(raw.FPDFText_GetLooseCharBox, 1)
        self._point, self._edges = (c_double * 2)(), (c_float * 4)()
        self._point_at, self._edges_at = addressof(self._point), addressof(self._edges)
        self._cos, self._sin = 1, 0

    def page(self) -> Page:
        text = self._text()
        lines = [found.span() for found in re.finditer(r"\S[^\r\n]*", text)]
        angles = [math.degrees(self._raw.FPDFText_GetCharAngle(self._textpage, start)) for start, _ in lines]
        weights: Counter[int] = Counter()
        for angle, (start, end) in zip(angles, lines, strict=True):
            weights[round(angle / 90) % 4] += end - start
        quarter = max(weights, key=weights.__getitem__, default=0)
        self._cos, self._sin = ((1, 0), (0, -1), (-1, 0), (0, 1))[quarter]
        words: list[Word] = []
        turned = []
        for angle, (start, end) in zip(angles, lines, strict=True):
            # A slanted font counts as a small angle.
            if abs((angle - 90 * quarter + 180) % 360 - 180) > 25:
                turned.append(" ".join(_WORD.findall(text, start, end)).translate(_PLAIN))
            else:
                for found in _WORD.finditer(text, start, end):
                    words += self._pieces(found[0].translate(_PLAIN), found[0], found.start())
        left, bottom, right, top = self._page.get_bbox()
        ends = [x * self._sin - y * self._cos for x, y in ((left, top), (right, bottom))]
        return Page([Row(_spelt(row)) for row in _rows(words)], turned, min(ends), max(ends))

    def _text(self) -> str:
        """A character for each of PDFium's, so that their numbers agree."""
        length = max(self._textpage.count_chars(), 0)
        buffer = (c_ushort * (length + 1))()
        if length and self._raw.FPDFText_GetText(self._textpage, 0, length, buffer) == length + 1:
            text = bytes(buffer)[:-2].decode("utf-16-le", "replace")
            if len(text) == length:
                return text
        codes = (self._raw.FPDFText_GetUnicode(self._textpage, at) for at in range(length))
        return "".join(chr(code) if code < 0x110000 else " " for code in codes)

    def _place(self, at: int) -> tuple[float, float, float, float]:
        """A character's left, right, baseline and size, as if its page were upright."""
        self._origin(self._handle, at, self._point_at, self._point_at + 8)
        self._box(self._handle, at, self._edges_at)
        (x, y), (left, top, right, bottom) = self._point[:], self._edges[:]
        if self._cos == 1:
            return left, right, -y, max(top - bottom, 1)
        ends = [self._cos * a + self._sin * b for a, b in ((left, bottom), (right, top))]
        size = right - left if self._sin else top - bottom
        return min(ends), max(ends), x * self._sin - y * self._cos, max(size, 1)

    def _pieces(self, text: str, drawn: str, start: int) -> list[Word]:
        """A word, or its parts where the baseline moves within it."""
        first = self._place(start)
        last = self._place(start + len(drawn) - 1) if len(drawn) > 1 else first
        level = abs(first[2] - last[2]) < 0.1 * first[3]
        if level and (
            len(drawn) < 3 or drawn.isalpha() or not _MAY_BE_RAISED.search(drawn, 1, len(drawn) - 1)
        ):
            return [Word(text, min(first[0], last[0]), max(first[1], last[1]), first[2], first[3])]
        pieces: list[Word] = []
        for at, character in enumerate(drawn, start):
            piece = Word(character.translate(_PLAIN), *self._place(at))
            if pieces and abs(pieces[-1].baseline - piece.baseline) < 0.1 * pieces[-1].size:
                pieces[-1] = _glued(pieces[-1], piece.text, piece)
            else:
                pieces.append(piece)
        return pieces


def _by_address(function: Any, pointers: int) -> Any:
    return cast(function, CFUNCTYPE(c_int, c_void_p, c_int, *[c_void_p] * pointers))


def _glued(word: Word, text: str, other: Word) -> Word:
    main = other if other.size > 1.1 * word.size else word
    return Word(word.text + text, min(word.left, other.left), max(word.right, other.right), *main[3:])


def _rows(words: list[Word]) -> Iterator[list[Word]]:
    row: list[Word] = []
    main = None
    for word in words:
        if main and abs(word.baseline - main.baseline) > 0.55 * max(word.size, main.size):
            yield row
            row, main = [], None
        row.append(word)
        if not main or word.size > 1.1 * main.size:
            main = word
    if row:
        yield row


def _spelt(row: list[Word]) -> list[Word]:
    """The row with what is raised or lowered joined to its word."""
    if max(word.baseline for word in row) - min(word.baseline for word in row) < 0.1 * row[0].size:
        return row
    words: list[Word] = []
    main = max(row[:3], key=lambda word: (len(word.text) > 2 and word.text[0].isalpha(), word.size))
    was_shifted = False
    for word in row:
        gap = word.left - words[-1].right if words else math.inf
        if words and gap > main.size and word.size > 0.9 * main.size:
            main = word
        lift = (main.baseline - word.baseline) / main.size
        is_raised = lift > 0.15 and (word.size < 0.95 * main.size or not word.text.isalpha())
        text = raised(word.text).strip() if is_raised else word.text
        shifted = is_raised or lift < -0.08
        if (shifted or was_shifted) and -main.size < gap < 0.12 * main.size:
            words[-1] = _glued(words[-1], text, word)
        else:
            words.append(word._replace(text=text, baseline=main.baseline if shifted else word.baseline))
        was_shifted = shifted
    return words
