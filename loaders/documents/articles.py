"""The running text of articles and books in XML: JATS, BITS, PubMed, TEI and DocBook."""

import re

from kg.loaders.documents.reference_marks import MARK, raised
from kg.loaders.documents.running_text import HEADING, RunningText, under_headings
from kg.loaders.documents.xml_walk import XmlWalk
from kg.loaders.inputs import Input
from kg.loaders.ontology.syntaxes import XML_PROLOG
from kg.loaders.text_encoding import encoding_of

_ROOT = re.compile(
    rf"{XML_PROLOG}<(?:\w+:)?(?:article|pmc-articleset|book|book-part|book-part-wrapper|PubmedArticleSet|TEI)[\s>]",
    re.DOTALL,
)
_TITLES = frozenset({"title", "article-title", "book-title", "ArticleTitle", "head"})
_PARAGRAPHS = _TITLES | {
    "p",
    "para",
    "simpara",
    "AbstractText",
    "td",
    "th",
    "term",
    "kwd",
    "license-p",
    "item",
}
# These may stand inside a sentence, and are read after its paragraph.
_ASIDES = frozenset(
    {"fn", "footnote", "note", "fig", "figure", "table-wrap", "boxed-text", "supplementary-material"}
)
_BLOCKS = _PARAGRAPHS | {"list-item", "disp-quote", "def-item", "preformat", "break"}
# In these, only the titles and abstracts are the authors' text.
_METADATA = frozenset(
    {"front", "front-stub", "book-meta", "book-part-meta", "PubmedArticle", "teiHeader", "info"}
)
_CONTENT = frozenset({"article-title", "book-title", "ArticleTitle", "abstract", "AbstractText", "kwd"})
_SKIPPED = frozenset(
    {
        "ref-list",
        "listBibl",
        "bibliography",
        "contrib-group",
        "related-article",
        "product",
        "object-id",
        "label",
    }
    | {"tex-math", "annotation", "alt-text", "processing-meta", "indexterm", "index-term"}
)
_REFERENCES = frozenset({"bibr", "fn", "table-fn", "author-notes", "aff", "foot"})
_BREAK = "\ufdd3"


def is_article(file: Input) -> bool:
    start = file.head[:8192].decode(encoding_of(file.head), "replace")
    return bool(_ROOT.match(start)) and "<!doctype html" not in start.lower()


def article_text(file: Input, lang: str) -> RunningText:
    article = _Article()
    article.walk(file, [file.content().lstrip()])
    text = " ".join("".join(article.texts[0]).split())
    return under_headings(text.replace(_BREAK, "\n\n"), lang)


class _Article(XmlWalk):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[list[str]] = [[]]
        """The article's text, and then that of each open element which is rewritten or moved at its end."""
        self._roles: list[str] = []
        self._asides: list[str] = []
        self._paragraphs = self._metadata = self._content = 0

    def start(self, tag: str, attributes: dict[str, str]) -> bool:
        if tag in _SKIPPED:
            return False
        kind = attributes.get("ref-type") or attributes.get("type")
        if tag in ("xref", "ref") and kind in _REFERENCES:
            role = "reference"
        elif tag in ("sup", "superscript") or attributes.get("rend") in ("sup", "superscript"):
            role = "raised"
        elif tag in _ASIDES and self._paragraphs:
            role = "aside"
        else:
            role = "block" if tag in _BLOCKS or not self._paragraphs else "inline"
        self._roles.append(role)
        if role == "block":
            is_heading = tag in _TITLES and self.open[-1:] != ["caption"] and self._is_read(tag)
            self.texts[-1].append(_BREAK + HEADING * is_heading)
        elif role != "inline":
            self.texts.append([])
        self._count(tag, 1)
        return True

    def end(self, tag: str) -> None:
        self._count(tag, -1)
        role = self._roles.pop()
        if role == "block":
            self.texts[-1].append(_BREAK)
            if not self._paragraphs:
                self.texts[-1] += self._asides
                self._asides = []
        elif role != "inline":
            text = "".join(self.texts.pop())
            if role == "aside":
                self._asides.append(text + _BREAK)
            elif role == "raised":
                self.texts[-1].append(MARK if MARK in text else raised(text))
            else:
                # "Smith et al., 2019" may be the sentence's subject.
                self.texts[-1].append(text if re.search(r"[^\W\d]{2}|\d{4}", text) else MARK)

    def text(self, text: str) -> None:
        if self._is_read():
            self.texts[-1].append(text)

    def _is_read(self, tag: str = "") -> bool:
        return not self._metadata or self._content > 0 or tag in _CONTENT

    def _count(self, tag: str, step: int) -> None:
        self._paragraphs += step * (tag in _PARAGRAPHS)
        self._metadata += step * (tag in _METADATA)
        self._content += step * (tag in _CONTENT)
