"""The visible sheets of an Excel or OpenDocument workbook, as text."""

from functools import partial, reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from kg.loaders.confinement import Exhausted, confined
from kg.loaders.inputs import Input

if TYPE_CHECKING:
    from fastexcel import ExcelReader

MAX_CELLS = 50_000_000

_FILLED_CELL = r'<(?:\w+:)?c r="[A-Z]+\d+"[^>/]*>'
# How a cell of each type reads as text.
_TYPED = {"boolean": "^(?:true|false)$", "datetime": r"^\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?$"}


class Worksheet(NamedTuple):
    name: str
    cells: pl.DataFrame
    """The columns that hold anything, from row 1."""
    typed: pl.DataFrame
    """The `line`, `text` and `cell` (such as B7) of each date and truth value."""


def read_sheets(file: Input, rows: int | None) -> list[Worksheet]:
    if file.head.startswith(b"PK"):
        _refuse_stray_cells(file)
    try:
        return confined(_sheets, "fastexcel", file.content(), rows)
    except Exhausted as limit:
        raise file.error(
            f"reading the workbook takes more than {limit}, which is too much for its size. Delete stray "
            "cells far from the table and long texts that repeat, or save the table as CSV."
        ) from None
    except ValueError as error:
        raise file.error(f"the workbook cannot be read ({error}). Save it again.") from None


def _refuse_stray_cells(file: Input) -> None:
    """The reader takes memory for every cell up to the furthest value. This names the usual culprit."""
    for sheet in file.members(r"xl/worksheets/[^/]+\.xml"):
        cells = (
            pl.Series([b"".join(sheet).decode(errors="replace")])
            .str.extract_all(_FILLED_CELL)
            .explode()
            .drop_nulls()
        )
        letters = max(cells.str.extract("([A-Z]+)").unique(), key=lambda name: (len(name), name), default="")
        rows = max(cells.tail(1).str.extract(r"[A-Z](\d+)"), default="0")
        size = reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters[:9], 0) * float(rows)
        if size > min(MAX_CELLS, 5_000_000 + 100 * len(cells)):
            raise file.error(f"a sheet reaches to column {letters} and row {rows}. Delete the stray cells.")


def _sheets(content: bytes, rows: int | None) -> list[Worksheet]:
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        return [sheet for name in book.sheet_names if (sheet := _sheet(book, name, rows))]
    except fastexcel.FastExcelError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def _sheet(book: "ExcelReader", name: str, rows: int | None) -> Worksheet | None:
    load: Any = partial(book.load_sheet, name, header_row=None, skip_rows=0, n_rows=rows)
    sheet = load(dtypes="string")
    if sheet.visible != "visible" or not sheet.width:
        return None
    letters = {column.name: _letters(column.absolute_index) for column in sheet.selected_columns}
    whole = sheet.to_polars()
    # A spreadsheet gives every date a time.
    cells = pl.DataFrame([series.str.strip_suffix(" 00:00:00") for series in whole if series.count()])
    lines = pl.int_range(1, cells.height + 1, eager=True).alias("line")
    typed = [pl.DataFrame(schema={"line": pl.Int64, "text": pl.String, "cell": pl.String})]
    for dtype, look in _TYPED.items():
        if suspects := [series.name for series in cells if series.str.contains(look).any()]:
            types = dict.fromkeys(letters, "string") | dict.fromkeys(suspects, dtype)
            values = load(dtypes=types).to_polars()
            for column in suspects:
                found = pl.DataFrame({"line": lines, "text": cells[column]})
                found = found.filter(values[column].is_not_null(), pl.col("text").str.contains(look))
                typed.append(found.with_columns(cell=pl.format(letters[column] + "{}", "line")))
    return Worksheet(name, cells, pl.concat(typed)) if cells.width else None


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
