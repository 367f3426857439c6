"""Documents for the corpus, as frames of bounded size in which each line of `text` is a paragraph."""

from collections.abc import Iterator

import polars as pl

from kg.loaders.documents.conllu import read_conllu
from kg.loaders.documents.formats import docx_text, html_text, markdown_text, pdf_text
from kg.loaders.documents.paragraphs import unwrapped, unwrapped_column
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
}

_WHOLE_FILE = {"html": html_text, "markdown": markdown_text, "pdf": pdf_text, "docx": docx_text}


def read_documents(file: Input, format: str, notes: list[str]) -> Iterator[pl.DataFrame]:
    """Frames of `title`, `text` and, for CoNLL-U, `annotation`. What is skipped goes into `notes`."""
    documents = empty = 0
    for frame in _frames(file, format):
        filled = frame.filter(pl.col("text").str.contains(r"\S"))
        documents, empty = documents + filled.height, empty + frame.height - filled.height
        if filled.height:
            yield filled.with_columns(pl.col("title").fill_null(""))
    if not documents:
        raise file.error("it holds no text.")
    if empty:
        notes.append(f"records skipped for having no text: {empty:,}")


def _frames(file: Input, format: str) -> Iterator[pl.DataFrame]:
    if format == "conllu":
        yield from read_conllu(file)
    elif format in _WHOLE_FILE:
        yield pl.DataFrame({"title": [file.title], "text": [_WHOLE_FILE[format](file)]})
    elif format == "text":
        for block in file.blocks():
            yield pl.DataFrame({"title": [file.title], "text": [unwrapped(file.decode(block))]})
    else:
        for frame in _json_lines(file) if format == "jsonl" else _table_rows(file):
            yield frame.select("title", unwrapped_column(frame["text"]))


def _table_rows(file: Input) -> list[pl.DataFrame]:
    rows = read_table(file, DOCUMENT_COLUMNS, ["text"]).rows.select("title", "text")
    size = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0)
    return rows.with_columns(part=size.cum_sum() // BLOCK).partition_by("part")


def _json_lines(file: Input) -> Iterator[pl.DataFrame]:
    (grid,) = read_grids(file, preview=True)
    header = find_header(grid, DOCUMENT_COLUMNS, ["text"])
    if header is None:
        raise file.error('its records have no "text" field. Give each document one.')
    keys = {"title": "title"} | {name: grid.cells[place][0] for name, place in header[1].items()}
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
