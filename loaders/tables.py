"""Tables as people save them: the header is found by its words, wherever it stands."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import polars as pl

from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid, place, read_grids

# For each column, the header words that mean it, best first.
Columns = Mapping[str, Sequence[str]]

TRIPLE_COLUMNS: Columns = {
    "subject": (
        *("subject", "subj", "head", "sujeito", "source", "from", "start", "origem"),
        *("entity 1", "term 1", "word 1", "concept 1", "node 1", "arg 1", "e 1", "term a", "s", "h", "x"),
    ),
    "relation": (
        *("relation", "predicate", "relationship", "rel", "pred", "property", "relação", "relacao"),
        *("predicado", "edge", "verb", "interaction", "link", "p", "r", "label", "type"),
    ),
    "object": (
        *("object", "obj", "tail", "objeto", "objecto", "target", "to", "end", "destino"),
        *("entity 2", "term 2", "word 2", "concept 2", "node 2", "arg 2", "e 2", "term b", "o", "t", "y"),
    ),
}

_TITLE_ROWS = 50
_HEADER_TAILS = ("", " label", " name", " term", " text", " entity", " concept", " node", " type", " id")


@dataclass(frozen=True)
class Table:
    """`rows` has `line`, `sheet` and text columns, trimmed and null where empty. `notes` are for the user."""

    file: Input
    rows: pl.DataFrame
    format: str
    notes: list[str] = field(default_factory=list)

    def refuse(self, faulty: pl.Expr, problem: str) -> None:
        """Raise an error that names the first row for which `faulty` holds, if there is one."""
        for line, sheet in self.rows.filter(faulty).select("line", "sheet").iter_rows():
            raise self.file.error(problem, place(self.format, sheet, line))


def read_table(path: Path | Input, columns: Columns, required: Collection[str]) -> Table:
    """The rows under the first header that has the `required` columns, from every sheet that has one.

    All of `columns` are in the result. Any other column is there under the words of its header.
    """
    file = path if isinstance(path, Input) else Input(path)
    grids = read_grids(file)
    table = headed(file, grids, columns, required)
    if table is None:
        raise file.error(f"no header row has the columns {', '.join(required)}. Add one, or rename yours.")
    return table


def headed(file: Input, grids: Sequence[Grid], columns: Columns, required: Collection[str]) -> Table | None:
    """`read_table` for grids that are already read; None if none has such a header."""
    frames, notes = [], []
    for grid in grids:
        if header := find_header(grid, columns, required):
            at, positions = header
            rows = _under_header(file, grid, at, positions, columns)
            frames.append(
                rows.with_columns(pl.lit(None, pl.String).alias(n) for n in columns if n not in rows)
            )
            names = {name: grid.cells[positions[name]][at].strip() for name in required}
            if any(header_words(written) != name for name, written in names.items()):
                notes.append(
                    "columns: " + ", ".join(f"{written!r} as {name}" for name, written in names.items())
                )
            if titles := tidied(grid, stop=at).height:
                notes.append(f"rows skipped above the header: {titles}")
        else:
            notes.append(f"sheet {grid.sheet!r} skipped: it has no {', '.join(required)} header")
    return Table(file, pl.concat(frames, how="diagonal"), grids[0].format, notes) if frames else None


def _under_header(
    file: Input, grid: Grid, at: int, positions: dict[str, str], reserved: Columns
) -> pl.DataFrame:
    header = {
        position: cell
        for position, cell in grid.cells.drop("line").row(at, named=True).items()
        if cell is not None
    }
    refuse_long_rows(file, grid, len(header), start=at)
    names = {position: name for name, position in positions.items()}
    for position, cell in header.items():
        if (words := header_words(cell)) not in ("", "line", "sheet", *reserved, *names.values()):
            names.setdefault(position, words)
    rows = tidied(grid, {names[position]: position for position in header if position in names}, start=at + 1)
    # Files that were joined end to end repeat their header.
    repeated = (pl.col(name).eq_missing(header[position].strip()) for name, position in positions.items())
    return rows.filter(~pl.all_horizontal(repeated)) if len(positions) > 1 else rows


def find_header(grid: Grid, columns: Columns, required: Collection[str]) -> tuple[int, dict[str, str]] | None:
    """The header's row, and the position of each column that it has."""
    spellings = {name: _spellings(tuple(words)) for name, words in columns.items()}
    # The required columns choose first, and no two get the same position.
    order = sorted(columns, key=lambda name: name not in required)
    for at, row in enumerate(grid.cells.head(1 if grid.has_names else _TITLE_ROWS).iter_rows()):
        cells = {str(position): header_words(cell) for position, cell in enumerate(row[1:]) if cell}
        positions: dict[str, str] = {}
        for name in order:
            ranks = {
                position: spellings[name][words]
                for position, words in cells.items()
                if words in spellings[name]
            }
            if ranks:
                positions[name] = min(ranks, key=ranks.__getitem__)
                del cells[positions[name]]
        if all(name in positions for name in required):
            return at, positions
    return None


@cache
def _spellings(words: tuple[str, ...]) -> dict[str, int]:
    """The ways to write a column's header, each with its rank."""
    return {word + tail: rank for rank, (word, tail) in enumerate(product(words, _HEADER_TAILS))}


@lru_cache(maxsize=1024)
def header_words(cell: str) -> str:
    """`Subject_Label`, `subjectLabel` and `?subject label (required)` all give "subject label"."""
    spaced = re.sub(r"\(.*\)|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", cell[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def refuse_long_rows(file: Input, grid: Grid, width: int, start: int = 0) -> None:
    """A separator inside a cell shifts the cells after it, which would silently give other values."""
    if grid.separator and (beyond := grid.cells.columns[1 + width :]):
        Table(file, tidied(grid, {name: name for name in beyond}, start), grid.format).refuse(
            pl.lit(True),
            f"the row has more than the table's {width} columns. "
            f"Put quotation marks around any cell that holds {grid.separator!r}.",
        )


def tidied(
    grid: Grid, positions: Mapping[str, str] | None = None, start: int = 0, stop: int | None = None
) -> pl.DataFrame:
    """Name and trim the columns at `positions`, or all; undo `spreadsheet_safe`; drop the empty rows."""

    def tidy(position: str) -> pl.Expr:
        trimmed = pl.col(position).str.strip_chars().str.strip_chars("\ufeff\u200b")
        return pl.when(trimmed != "").then(trimmed.str.replace(r"^'('*[=+\-@\t\r])", "$1"))

    positions = positions or {position: position for position in grid.cells.columns[1:]}
    cells = (tidy(position).alias(name) for name, position in positions.items())
    rows = grid.cells[start:stop].select("line", pl.lit(grid.sheet, pl.String).alias("sheet"), *cells)
    return rows.filter(pl.any_horizontal(pl.nth(range(2, rows.width)).is_not_null()))
