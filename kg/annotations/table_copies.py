"""A copy of a table with every row and column, and four more columns for the verdicts."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO, StringIO
from typing import Any, Final

import polars as pl

from kg.annotations import PROPERTIES
from kg.errors import InputError
from kg.export.cells import flattened, spreadsheet_safe
from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid, container, read_grids
from kg.loaders.triples import ROW_ORIGIN

TABLE_SUFFIXES: Final = (".csv", ".tsv", ".xlsx", ".tab", ".txt", ".psv")

_EXCEL_ROWS, _EXCEL_CELL = 1_048_576, 32_767
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?")

Row = list[Any]


def table_copy(file: Input, verdicts: pl.DataFrame | None, suffix: str) -> bytes:
    """The table in the format that `suffix` names. A workbook keeps its values, but not its formatting."""
    if container(file) == "parquet":
        frame = pl.read_parquet(file.content()).drop(PROPERTIES, strict=False)
        if suffix == ".parquet":
            return _parquet(frame, verdicts)
        flat = flattened(frame).cast(pl.String).fill_null("")
        cells = pl.concat([pl.DataFrame({name: [name] for name in flat.columns}), flat])
        grids = [
            Grid(
                cells.select(pl.row_index("line"), *(s.alias(str(n)) for n, s in enumerate(cells))), "parquet"
            )
        ]
    else:
        grids = read_grids(file)
    if suffix == ".xlsx":
        return _workbook({grid.sheet: _rows(grid, verdicts) for grid in grids})
    if len(grids) > 1:
        raise InputError(
            f"{file.path.name} has {len(grids)} sheets, so the name of its copy must end in .xlsx."
        )
    own = grids[0].separator or ","
    separator = {".tsv": "\t", ".tab": "\t", ".csv": own if file.suffix == ".csv" else ","}.get(suffix, own)
    if grids[0].separator is None:
        grids = [replace(grids[0], cells=_without_formulas(grids[0].cells))]
    if verdicts is not None:
        verdicts = verdicts.select("origin").hstack(spreadsheet_safe(verdicts.select(PROPERTIES)))
    text = StringIO()
    ending = "\r\n" if b"\r\n" in file.head and grids[0].separator else "\n"
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    for row in _rows(grids[0], verdicts):
        if len(row) < 2 and re.fullmatch("(?:#.*)?", "".join(row)):
            text.write("".join(row) + ending)
        else:
            writer.writerow(row)
    return codecs.BOM_UTF8 * file.head.startswith(codecs.BOM_UTF8) + text.getvalue().encode()


def _without_formulas(cells: pl.DataFrame) -> pl.DataFrame:
    """In a workbook or in Parquet, a cell that starts with = was text. From CSV it would be run."""
    return cells.with_columns(
        safe.zip_with(~cells[safe.name].str.contains(r"^-[\d.e-]+$"), cells[safe.name])
        for safe in spreadsheet_safe(cells.drop("line"))
    )


def _parquet(frame: pl.DataFrame, verdicts: pl.DataFrame | None) -> bytes:
    if verdicts is not None:
        places = frame.select(origin=(pl.int_range(pl.len()) + 1).cast(pl.String))
        frame = frame.hstack(
            places.join(verdicts, "origin", "left", maintain_order="left").select(PROPERTIES)
        )
    buffer = BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def _rows(grid: Grid, verdicts: pl.DataFrame | None) -> Iterator[Row]:
    """A sheet's rows. Titles and comments stay as they are, and earlier verdicts give way."""
    if grid.separator and not any(grid.cells.row(-1)[1:]) and grid.cells.row(-1)[2:3] in ((), (None,)):
        grid = replace(grid, cells=grid.cells.head(-1))  # what follows the last line break is no row
    cells = grid.cells.drop("line")
    top = cells.head(100).rows()
    header = next((at for at, row in enumerate(top) if PROPERTIES[0] in row), None)
    if header is not None:
        cells = cells.select(series for series in cells if series[header] not in PROPERTIES)
    added = pl.DataFrame()
    if verdicts is not None:
        places = grid.cells.select("line", sheet=pl.lit(grid.sheet, pl.String)).select(origin=ROW_ORIGIN)
        added = places.join(verdicts, "origin", "left", maintain_order="left").select(PROPERTIES)
    if added.is_empty() or not added[PROPERTIES[0]].count():
        yield from ([cell for cell in row if cell is not None] for row in cells.iter_rows())
        return
    first = added[PROPERTIES[0]].is_not_null().arg_true()[0]
    if header is None:
        header = _header(top[:first])
    start = first if header is None else header
    width = cells[start:].select(pl.sum_horizontal(pl.all().is_not_null()).max()).item()
    for at, (row, values) in enumerate(zip(cells.iter_rows(), added.iter_rows(), strict=True)):
        own = [cell for cell in row if cell is not None]
        if at == header or values[0] or (at > start and len(own) > 1):
            own += [""] * (width - len(own)) + list(PROPERTIES if at == header else values)
        yield own


def _header(rows: list[tuple[str | None, ...]]) -> int | None:
    """Which of the rows above the first triple is the header: the first of the widest."""

    def width(row: tuple[str | None, ...]) -> int:
        filled = [at + 1 for at, cell in enumerate(row) if cell and cell.strip()]
        return filled[-1] if len(filled) > 1 and not re.match(r"#(?!$)", row[0] or "") else 0

    widths = list(map(width, rows))
    return widths.index(max(widths)) if any(widths) else None


def _workbook(sheets: dict[str | None, Iterator[Row]]) -> bytes:
    from xlsxwriter import Workbook

    buffer = BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                if line >= _EXCEL_ROWS or any(len(str(cell)) > _EXCEL_CELL for cell in row):
                    raise InputError(f"Row {line + 1:,} does not fit into an Excel sheet. Write CSV instead.")
                for place, cell in enumerate(row):
                    if isinstance(cell, float) or (cell and len(cell) < 17 and _NUMBER.fullmatch(cell)):
                        sheet.write_number(line, place, float(cell))
                    elif cell:
                        sheet.write_string(line, place, cell)
    return buffer.getvalue()
