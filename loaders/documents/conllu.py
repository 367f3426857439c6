"""Text that is already parsed, in Universal Dependencies' CoNLL-U."""

import re
from collections.abc import Iterator

import polars as pl

from kg.loaders.inputs import Input

TOKEN_LINE = re.compile(r"^\d+(?:[-.]\d+)?(?:\t[^\t\n]*){9}$", re.MULTILINE)

_DOCUMENT = re.compile(r"^# *newdoc(?: +id *= *(.*))?", re.MULTILINE)
_PARAGRAPH = re.compile(r"^# *newpar\b", re.MULTILINE)
_SENTENCE = re.compile(r"[^\n]+(?:\n[^\n]+)*")


def read_conllu(file: Input) -> Iterator[pl.DataFrame]:
    """`title`, `text` and `annotation` for each `newdoc`. Without `newpar`, a sentence is a paragraph."""
    line = 1
    for block in file.blocks():
        content = file.decode(block)
        separator = " " if _PARAGRAPH.search(content) else "\n"
        documents: list[tuple[str, list[str], list[str]]] = []
        position = 0
        for found in _SENTENCE.finditer(content):
            line, position = line + content.count("\n", position, found.start()), found.start()
            sentence = found[0]
            if (start := _DOCUMENT.search(sentence)) or not documents:
                documents.append(((start and start[1]) or file.title, [], []))
            _, text, annotation = documents[-1]
            text += ["\n" if _PARAGRAPH.search(sentence) else separator, _sentence_text(file, sentence, line)]
            annotation.append(sentence + "\n\n")
        line += content.count("\n", position)
        rows = [(title, "".join(text).strip(), "".join(annotation)) for title, text, annotation in documents]
        yield pl.DataFrame(
            rows, schema=dict.fromkeys(("title", "text", "annotation"), pl.String), orient="row"
        )


def _sentence_text(file: Input, sentence: str, first_line: int) -> str:
    """The surface tokens: a multi-word token stands for its words, and empty nodes have no text."""
    pieces, covered = [], 0
    for line, row in enumerate(sentence.split("\n"), first_line):
        if row.startswith("#") or row.isspace():
            continue
        if not TOKEN_LINE.match(row):
            raise file.error("a CoNLL-U row needs a number and nine more fields, with tabs between.", line)
        number, form, *fields = row.split("\t")
        first, _, last = number.partition("-")
        if "." not in number and int(first) > covered:
            pieces += [form, "" if "SpaceAfter=No" in fields[-1] else " "]
            covered = int(last or first)
    return "".join(pieces).strip()
