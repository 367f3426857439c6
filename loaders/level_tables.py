"""Tables with a column for each level of a hierarchy, as whole paths or as an indented outline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid
from kg.loaders.tables import Columns, Table, find_header, headed

_NUMBERED = (
    "level",
    "lvl",
    "l",
    "tier",
    "depth",
    "nível",
    "nivel",
    "category",
    "hierarchy level",
    "category level",
)
_RANKS = "domain kingdom phylum subphylum class subclass order suborder family subfamily tribe genus species"


def _subdivided(*words: str) -> dict[str, list[str]]:
    """Category, sub-category and sub-sub-category, with or without spaces."""
    starts = (("", "main ", "top "), ("sub", "sub "), ("subsub", "sub sub", "sub sub "))
    return {
        f"level {depth}": [start + word for word in words for start in prefixes]
        for depth, prefixes in enumerate(starts, 1)
    }


# Each way to name the levels, from the top down, with the pairs of columns that show it.
_SCHEMES: tuple[tuple[Columns, Sequence[Sequence[str]]], ...] = (
    (
        {f"level {depth}": [f"{word} {depth}" for word in _NUMBERED] for depth in range(21)},
        [("level 1", "level 2"), ("level 0", "level 1")],
    ),
    (_subdivided("category", "categoria", "group", "topic", "type", "domain"), [("level 1", "level 2")]),
    (
        {rank: [rank] for rank in _RANKS.split()},
        [("genus", "species"), ("family", "genus"), ("order", "family"), ("kingdom", "phylum")],
    ),
)


def has_level_header(grid: Grid) -> bool:
    return any(find_header(grid, levels, pair) for levels, pairs in _SCHEMES for pair in pairs)


def read_levels(file: Input, grids: Sequence[Grid]) -> Table | None:
    """Each cell `is_a` the nearest one on a higher level. None if no header names levels."""
    for levels, pairs in _SCHEMES:
        for pair in pairs:
            if table := headed(file, grids, levels, pair):
                used = [level for level in levels if table.rows[level].count()]
                notes = [note for note in table.notes if not note.startswith("columns:")]
                notes.append(f"each term is read as is_a the one on the level above: {', '.join(used)}")
                return replace(table, rows=_links(table.rows, used), notes=notes)
    return None


def _links(rows: pl.DataFrame, levels: Sequence[str]) -> pl.DataFrame:
    if {"genus", "species"} <= set(levels):
        epithet = pl.col("species").str.contains(r"^[\p{Ll}-]+$") & pl.col("genus").str.contains(r"^\p{Lu}")
        binomial = pl.format("{} {}", "genus", "species")
        rows = rows.with_columns(species=pl.when(epithet).then(binomial).otherwise("species"))
    links: dict[tuple[str, str], tuple[int, str | None]] = {}
    path: list[str | None] = []
    for line, sheet, *cells in rows.select("line", "sheet", *levels).iter_rows():
        first = next((depth for depth, cell in enumerate(cells) if cell), None)
        if first is not None:
            # The cells before a row's first are merged with those above, or left empty to indent it.
            path = [*(path or cells)[:first], *cells[first:]]
            for parent, child in pairwise(filter(None, path)):
                if parent != child:
                    links.setdefault((child, parent), (line, sheet))
    schema = {"line": pl.Int64, **dict.fromkeys(("sheet", "subject", "relation", "object"), pl.String)}
    found = [(*where, child, "is_a", parent) for (child, parent), where in links.items()]
    return pl.DataFrame(found, schema, orient="row")
