"""Tables as people save them: the header is found by its words, wherever it stands."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import polars as pl
import polars.selectors as cs

from kg.loaders.grids import Grid, read_grids
from kg.loaders.inputs import Input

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
    """`rows` has `line`, then text columns, trimmed and null where empty. `notes` are for the user."""

    rows: pl.DataFrame
    format: str
    notes: list[str] = field(default_factory=list)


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
        header = find_header(grid, columns, required)
        if header is None:
            notes.append(f"sheet {grid.sheet!r} skipped: it has no {', '.join(required)} header")
            continue
        at, places = header
        names = grid.cells.drop("line").row(at)
        body = grid.cells.slice(at + 1)
        refuse_long_rows(file, grid, body, sum(name is not None for name in names))
        others = {header_words(name): str(place) for place, name in reversed(list(enumerate(names))) if name}
        extra = {name: place for name, place in others.items() if place not in places.values()}
        chosen = {name: place for name, place in extra.items() if name not in ("line", "", *columns)} | places
        # Files that were joined end to end repeat their header.
        repeated = pl.all_horizontal(pl.col(place).eq_missing(names[int(place)]) for place in places.values())
        rows = tidied(body.filter(~repeated), dict(sorted(chosen.items(), key=lambda item: int(item[1]))))
        frames.append(rows.with_columns(pl.lit(None, pl.String).alias(n) for n in columns if n not in places))
    return Table(pl.concat(frames, how="diagonal"), grids[0].format, notes) if frames else None


def find_header(grid: Grid, columns: Columns, required: Collection[str]) -> tuple[int, dict[str, str]] | None:
    """The header's row, and the place of each column that it has."""
    spellings = {name: _spellings(tuple(words)) for name, words in columns.items()}
    # The required columns choose first, and no two get the same place.
    order = sorted(columns, key=lambda name: name not in required)
    for at, row in enumerate(grid.cells.head(_TITLE_ROWS).iter_rows()):
        cells = {str(place): header_words(cell) for place, cell in enumerate(row[1:]) if cell}
        places: dict[str, str] = {}
        for name in order:
            ranks = {place: spellings[name][words] for place, words in cells.items() if words in spellings[name]}
            if ranks:
                places[name] = min(ranks, key=ranks.__getitem__)
                del cells[places[name]]
        if all(name in places for name in required):
            return at, places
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


def refuse_long_rows(file: Input, grid: Grid, body: pl.DataFrame, width: int) -> None:
    """A separator inside a cell shifts the cells after it, which would silently give other values."""
    beyond = body.columns[1 + width :]
    if grid.separator is None or not beyond:
        return
    long = body.filter(pl.any_horizontal(pl.col(beyond).str.strip_chars() != ""))
    if not long.is_empty():
        raise file.error(
            f"the row has more than the table's {width} columns. "
            f"Put quotation marks around any cell that holds {grid.separator!r}.",
            long["line"][0],
        )


def tidied(cells: pl.DataFrame, places: Mapping[str, str]) -> pl.DataFrame:
    """Name and trim the columns at `places`, undo `spreadsheet_safe`, and drop the empty rows."""

    def tidy(place: str) -> pl.Expr:
        trimmed = pl.col(place).str.strip_chars().str.strip_chars("\ufeff\u200b")
        return pl.when(trimmed != "").then(trimmed.str.replace(r"^'('*[=+\-@\t\r])", "$1"))

    rows = cells.select("line", *(tidy(place).alias(name) for name, place in places.items()))
    return rows.filter(pl.any_horizontal(cs.string().is_not_null()))
