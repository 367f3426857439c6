"""Lists of the terms for which to build a thesaurus."""

from dataclasses import replace

import polars as pl

from kg.loaders.date_cells import refuse_typed_cells, typed_cells
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.table_cells import Grid, container, read_grids
from kg.loaders.tables import Table, find_header, tidied
from kg.loaders.triples import refuse_long_terms, typed_in_capitals

_COLUMNS = {"text": ("seed", "seeds", "term", "terms", "termo", "label", "concept", "concepts")}


def read_seeds(file: Input) -> Table:
    """`text` for each line of a list, or for each row of a table's seed column, or else its first."""
    plain = container(file) == "text" and file.suffix not in (".csv", ".tsv")
    grids = [_lines(file)] if plain else read_grids(file)
    tables = [_column(file, grid) for grid in grids if not tidied(grid).is_empty()]
    if not tables or tables[0].rows.is_empty():
        raise file.error("it holds no seeds. Give one term on each line.", kind=EmptyError)
    table = tables[0]
    refuse_long_terms(table, ["text"])
    refuse_typed_cells(table, typed_cells(table, grids, "text"))
    texts = table.rows.select("text")
    if typed_in_capitals(texts, ["text"]):
        texts = texts.select(pl.all().str.to_lowercase())
    notes = table.notes + ["only the first sheet was read"] * (len(tables) > 1)
    return replace(table, rows=texts.unique(maintain_order=True), notes=notes)


def _column(file: Input, grid: Grid) -> Table:
    cells = tidied(grid).drop("sheet")
    cells = cells.select(series for series in cells if series.count())
    # Further down, "label" or "concept" is a seed like any other.
    widths = cells.select(pl.sum_horizontal(pl.exclude("line").is_not_null())).to_series()
    first = cells["line"][(widths >= min(2, cells.width - 1)).arg_max() or 0]
    header = find_header(replace(grid, cells=grid.cells.filter(line=first)), _COLUMNS, ["text"])
    rows = tidied(grid, {"text": header[1]["text"] if header else cells.columns[1]})
    notes = [f"{rows.filter(line=first)['text'][0]!r} is taken for the header"] if header else []
    rows = rows.filter(pl.col("line") > (first if header else 0), ~pl.col("text").str.contains("^#( |$)"))
    return Table(file, rows, grid.format, notes)


def _lines(file: Input) -> Grid:
    """A plain list, in which a comma belongs to its term, and a tab ends it."""
    lines = pl.Series("0", [line.strip().partition("\t")[0] for line in file.text().split("\n")])
    return Grid(lines.to_frame().with_row_index("line", 1), "text")
