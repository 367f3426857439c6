"""Documents for the corpus, as frames of bounded size in which each line of `text` is a paragraph."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import polars as pl

from kg.loaders.documents.articles import article_text
from kg.loaders.documents.conllu import read_conllu
from kg.loaders.documents.docx import docx_text
from kg.loaders.documents.paragraphs import needs_unwrapping, unwrapped
from kg.loaders.documents.pdf import pdf_text
from kg.loaders.documents.reference_marks import may_hold_marks, without_marks
from kg.loaders.documents.web_pages import html_text, markdown_text
from kg.loaders.inputs import BLOCK, Input
from kg.loaders.table_cells import cell_text, json_lines, read_grids
from kg.loaders.tables import Columns, find_header, read_table

DOCUMENT_COLUMNS: Columns = {
    "text": (
        "text",
        "content",
        "contents",
        "body",
        "full text",
        "texto",
        "abstract",
        "sentence",
        "paragraph",
    ),
    "title": ("title", "título", "headline", "name"),
    "id": ("id", "doc id", "document id", "chunk id", "pmid"),
}

_WHOLE_FILE = {
    "html": html_text,
    "markdown": markdown_text,
    "pdf": pdf_text,
    "docx": docx_text,
    "xml": article_text,
}
_PLACES = pl.List(pl.Struct({"start": pl.Int64, "label": pl.String}))


def read_documents(file: Input, format: str, notes: list[str], lang: str = "en") -> Iterator[pl.DataFrame]:
    """Frames of `title` and `text`, with a record's `id`, a file's `places` or CoNLL-U's `annotation`.

    What is skipped goes into `notes`.
    """
    read = _files if format == "text" or format in _WHOLE_FILE else _records
    documents = 0
    for frame in read(file, format, notes, lang):
        documents += frame.height
        yield frame
    if not documents:
        raise file.error("it holds no text.")


def _files(file: Input, format: str, notes: list[str], lang: str) -> Iterator[pl.DataFrame]:
    texts: Iterable[tuple[str, list[tuple[int, str]]]]
    if format == "text":
        texts = ((_cleaned(file.decode(block), lang), []) for block in file.blocks())
    else:
        texts = [_WHOLE_FILE[format](file, lang)]
    for text, places in texts:
        if text and not text.isspace():
            columns = [pl.Series("title", [file.title], pl.String), pl.Series("text", [text], pl.String)]
            if places:
                starts = [{"start": start, "label": label} for start, label in places]
                columns.append(pl.Series("places", [starts], _PLACES))
            yield pl.DataFrame(columns)


def _records(file: Input, format: str, notes: list[str], lang: str) -> Iterator[pl.DataFrame]:
    empty = 0
    for frame in {"conllu": read_conllu, "jsonl": _json_lines}.get(format, _table_rows)(file):
        filled = frame.filter(pl.col("text").str.contains(r"\S")).with_columns(pl.col("title").fill_null(""))
        empty += frame.height - filled.height
        if filled.height:
            yield filled if format == "conllu" else filled.with_columns(cleaned_column(filled["text"], lang))
    if empty:
        notes.append(f"records skipped for having no text: {empty:,}")


def _cleaned(text: str, lang: str) -> str:
    return without_marks(unwrapped(text, lang))


def cleaned_column(texts: pl.Series, lang: str) -> pl.Series:
    """Whole paragraphs with no reference marks, for many documents, most of which need nothing."""
    steps: tuple[tuple[pl.Series, Callable[[str], str]], ...] = (
        (needs_unwrapping(texts), partial(unwrapped, lang=lang)),
        (may_hold_marks(texts), without_marks),
    )
    for suspect, clean in steps:
        if len(rows := suspect.arg_true()):
            texts = texts.scatter(rows, [clean(text) for text in texts.gather(rows)])
    return texts


def _table_rows(file: Input) -> Iterator[pl.DataFrame]:
    rows = read_table(file, DOCUMENT_COLUMNS, ["text"]).rows.select("id", "title", "text")
    size = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0)
    yield from rows.with_columns(part=size.cum_sum() // BLOCK).partition_by("part", include_key=False)


def _json_lines(file: Input) -> Iterator[pl.DataFrame]:
    (grid,) = read_grids(file, preview=True)
    header = find_header(grid, DOCUMENT_COLUMNS, ["text"])
    if header is None:
        raise file.error('its records have no "text" field. Give each document one.')
    keys = {"id": "id", "title": "title"} | {name: grid.cells[place][0] for name, place in header[1].items()}
    schema = dict.fromkeys(keys.values(), pl.String)
    for block in file.blocks():
        try:
            frame = pl.read_ndjson(block, schema=schema)
        except pl.exceptions.PolarsError:
            # Python's parser takes other encodings and loose escapes, or else names the line at fault.
            first = 1 + file.lines_before
            records = (r if isinstance(r, dict) else {} for _, r in json_lines(file, [block], first))
            frame = pl.DataFrame(
                [[cell_text(r.get(key)) for key in schema] for r in records], schema, orient="row"
            )
        yield frame.select(**keys)
