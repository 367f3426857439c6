"""The running text of HTML and Markdown."""

import re
from itertools import accumulate

from kg.loaders.documents.reference_marks import MARK, raised
from kg.loaders.documents.running_text import HEADING, MAX_DEPTH, TOO_DEEP, RunningText, under_headings
from kg.loaders.inputs import Input

_NOT_TEXT = (
    "head, script, style, template, noscript, svg, nav, select, iframe, rt, annotation, [hidden], "
    ".headerlink, .mw-editsection"
)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, dd, details, div, dl, dt, figcaption, figure, "
    f"footer, form, header, hr, li, main, ol, p, pre, section, summary, table, td, th, tr, ul, {_HEADINGS}"
)
_NOTE_LINKS = 'sup a[href*="#"], a[href*="#"] sup, [role="doc-noteref"], a.footnote-ref, a.footnote-reference'
_RAISED = 'sup, span[style*="vertical-align:super"], span[style*="vertical-align: super"]'
# These stand for the breaks that tags make, while the source's own line breaks turn into spaces.
_LINE, _PARAGRAPH = "\ufdd2", "\ufdd3"
_NESTING = re.compile(
    r"<(/?)(?:div|span|sup|h[1-6]|blockquote|[uod]l|section|article|table)\b", re.IGNORECASE
)
_DECLARED = re.compile(rb"<meta[^<>]+charset\s*=\s*[\"']?(?!utf)\w", re.IGNORECASE)

_FRONT_MATTER = re.compile(r"\A(?:---\n[\w-]+:.*?\n(?:---|\.\.\.)|\+\+\+\n.*?\n\+\+\+)\n", re.DOTALL)
_PAIR = r"""[\w:-]++=(?:"[^"]{0,5000}+"|'[^'\n]*+'|[\w.%-]++)"""
_NAME = r"[#.][\w:.-]++"
# Kramdown's {: .note} and {::comment}, Pandoc's {#id .note}, and Liquid's {% include note %}.
_ATTRIBUTES = re.compile(
    rf"\{{(?:::comment\}}[^{{]*+\{{:/\w*+|:[:/]?(?:\s*+(?:{_PAIR}|{_NAME}|[\w:-]++))*+\s*+/?"
    rf"|{_NAME}(?: ++(?:{_NAME}|{_PAIR}))*+|%[^%\n]*+%)\}}"
)
_KRAMDOWN = re.compile(r"""markdown=["']?(?:1|block)""")
_KRAMDOWN_EDGE = re.compile(rf"((?:{_KRAMDOWN.pattern}[^<>\n]{{0,500}}|</div|</table)>)[ \t]*\n")


def html_text(file: Input, lang: str) -> RunningText:
    # Saved pages are often UTF-8 whatever they declare. The others are left to the parser, as in a browser.
    is_legacy = _DECLARED.search(file.head[:1024]) and "\ufffd" in file.preview
    return _rendered(file, file.content() if is_legacy else file.text(), lang)


def markdown_text(file: Input, lang: str) -> RunningText:
    from pyromark import Options, html

    text = _ATTRIBUTES.sub("", _FRONT_MATTER.sub("", file.text()))
    if _KRAMDOWN.search(text):
        # CommonMark reads Markdown beside HTML only after an empty line, and then takes indents for code.
        text = _KRAMDOWN_EDGE.sub("\\1\n\n", re.sub(r"\n[ \t]++<", "\n<", text))
    text = re.sub(r"\^(?<=[\w.,;)]\^)(\d[\d,–+-]*)\^", r"<sup>\1</sup>", text)
    rendered = html(
        text, options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
    )
    # A line break inside a paragraph is a space, but one after a hyphen is for `joined` to judge.
    return _rendered(file, re.sub(r"-(?<=\w-)\n", f"-{_LINE}", rendered), lang)


def _rendered(file: Input, html: str | bytes, lang: str) -> RunningText:
    from selectolax.lexbor import LexborHTMLParser

    # The parser's time grows with the square of the depth.
    tags = _NESTING.findall(html if isinstance(html, str) else html.decode("latin-1"))
    if max(accumulate(-1 if closing else 1 for closing in tags), default=0) > MAX_DEPTH:
        raise file.error(TOO_DEEP)

    tree = LexborHTMLParser(html, encoding=True)
    # Without `:is`, a node comes once for each selector that it matches.
    for node in reversed(tree.css(f":is({_NOT_TEXT})")):
        node.decompose()
    for node in reversed(tree.css("pre")):
        node.replace_with(f"{_PARAGRAPH}{node.text().replace(chr(10), _LINE)}{_PARAGRAPH}")
    for node in reversed(tree.css(f":is({_NOTE_LINKS})")):
        node.replace_with(MARK)
    for node in reversed(tree.css(f":is({_RAISED})")):
        node.replace_with(raised(node.text()))
    for node in tree.css("br"):
        node.insert_after(_LINE)
    for node in tree.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    for node in tree.css(_HEADINGS):
        if node.text().replace(_PARAGRAPH, "").strip():
            node.insert_before(HEADING)
    text = re.sub(f"{HEADING}[ {_PARAGRAPH}{_LINE}]+", HEADING, " ".join(tree.text().split()))
    return under_headings(text.replace(_PARAGRAPH, "\n\n").replace(_LINE, "\n"), lang)
