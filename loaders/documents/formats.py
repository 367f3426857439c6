"""The running text of HTML, Markdown, Word and PDF files, with one paragraph on each line."""

import re
from collections import Counter
from io import BytesIO
from itertools import accumulate
from typing import Any

from kg.loaders.documents.paragraphs import unwrapped
from kg.loaders.inputs import Input

MAX_DEPTH = 5000

_NOT_TEXT = "head, script, style, template, noscript, svg, nav, select, iframe, rt, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, dd, details, div, dl, dt, figcaption, figure, "
    "footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, ol, p, pre, section, summary, table, td, "
    "th, tr, ul"
)
# These stand for the breaks that tags make, while the source's own line breaks turn into spaces.
_LINE, _PARAGRAPH = "\ue000", "\ue001"
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
_NESTING = re.compile(r"<(/?)(?:div|span|blockquote|[uod]l|section|article|table)\b", re.IGNORECASE)
_MARGIN_LINES = 3


def html_text(file: Input) -> str:
    return _rendered(file, file.text())


def _rendered(file: Input, html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # The parser's time grows with the square of the depth.
    if max(accumulate(-1 if closing else 1 for closing in _NESTING.findall(html)), default=0) > MAX_DEPTH:
        raise file.error(f"its markup is nested more than {MAX_DEPTH:,} levels deep. Save it as plain text.")

    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_NOT_TEXT)):
        node.decompose()
    for node in reversed(tree.css("pre")):
        node.replace_with(f"{_PARAGRAPH}{node.text().replace(chr(10), _LINE)}{_PARAGRAPH}")
    for node in tree.css("br"):
        node.insert_after(_LINE)
    # A footnote's number would otherwise become part of the word before it.
    for node in tree.css("sup"):
        node.insert_before(" ")
    for node in tree.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    text = " ".join(tree.text().split())
    return unwrapped(text.replace(_PARAGRAPH, "\n\n").replace(_LINE, "\n"))


def markdown_text(file: Input) -> str:
    from pyromark import Options, html

    options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
    rendered = html(_FRONT_MATTER.sub("", file.text()), options=options)
    # A line break inside a paragraph is a space, but one after a hyphen is for `unwrapped` to judge.
    return _rendered(file, re.sub(r"(?<=\w-)\n", _LINE, rendered))


def docx_text(file: Input) -> str:
    """Paragraphs, table cells and notes, with tracked changes accepted."""
    from xml.etree.ElementTree import ParseError, iterparse

    marks = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
    pieces, hidden = [], 0
    try:
        for part in file.members(r"word/(document\d*|footnotes|endnotes)\.xml"):
            for event, element in iterparse(BytesIO(part), ("start", "end")):
                tag = element.tag.rpartition("}")[2]
                # Both hold a second copy of text that is elsewhere in the document.
                if tag in ("Fallback", "moveFrom"):
                    hidden += 1 if event == "start" else -1
                elif event == "end" and not hidden:
                    pieces.append((element.text or "") if tag == "t" else marks.get(tag, ""))
                    element.clear()
    except ParseError as error:
        raise file.error(f"the file is damaged ({error}). Save it again.") from None
    return unwrapped("".join(pieces))


def pdf_text(file: Input) -> str:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file.content()) as pdf:
            pages = [_page_lines(pdf, number) for number in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        raise file.error(f"the PDF is damaged or needs a password ({error}).") from None
    text = unwrapped("\n".join(_without_margins(pages)), wrapped=True)
    if not re.search(r"[^\W\d]", text):
        raise file.error("the PDF has no text, so it is probably a scan. Run OCR on it first.")
    return text


def _page_lines(pdf: Any, number: int) -> list[str]:
    page = pdf[number]
    text: str = page.get_textpage().get_text_range()
    page.close()
    # PDFium joins a line that ends in a hyphen to the next, and leaves a mark in the hyphen's place.
    return [line for line in re.sub("[\x02\ufffe]", "-\n", text).splitlines() if line.strip()]


def _without_margins(pages: list[list[str]]) -> list[str]:
    """All lines but the running heads and page numbers, which would land in mid-sentence."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    margins = (page[:_MARGIN_LINES] + page[-_MARGIN_LINES:] for page in pages)
    counts = Counter(found for margin in margins for found in set(map(shape, margin)))
    running = {found for found, count in counts.items() if count >= max(3, len(pages) / 3)} | {"0"}
    lines = []
    for page in pages:
        inner = range(_MARGIN_LINES, len(page) - _MARGIN_LINES)
        lines += [line for at, line in enumerate(page) if at in inner or shape(line) not in running]
    return lines
