"""Cells in which a spreadsheet holds a date or a truth value where a term should be."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg.loaders.table_cells import Grid, place
from kg.loaders.tables import Table
from kg.model import RELATIONS
from kg.relations import resolve_relation

_DAY = r"^\d\d?-(?:Feb|Mar|Apr|Sep|Oct|Nov|Dec)$"  # what Excel makes of the genes MARCH1 and SEPT2


def checked_for_dates(table: Table, grids: Sequence[Grid]) -> Table:
    """A date or truth value may be an object, as in "born on", if all of that relation's objects are."""
    objects = typed_cells(table, grids, "object")
    counts = (
        table.rows.group_by("relation").len().join(objects.group_by("relation").len(), on=["relation", "len"])
    )
    of_values = [name for name in counts["relation"] if resolve_relation(name)[0] not in RELATIONS]
    is_value = pl.col("relation").is_in(of_values)
    refuse_typed_cells(table, pl.concat([typed_cells(table, grids, "subject"), objects.filter(~is_value)]))
    notes = [f"dates and truth values kept as objects: {_listed(objects)}"] if of_values else []
    if table.format != "excel":
        for end in ("subject", "object"):
            for line, text in table.rows.filter(pl.col(end).str.contains(_DAY))["line", end].head(1).rows():
                notes.append(
                    f"{text!r} at {place(table.format, None, line)} may be a name turned into a date"
                )
    return replace(table, notes=table.notes + notes)


def typed_cells(table: Table, grids: Sequence[Grid], column: str) -> pl.DataFrame:
    """The rows in which a worksheet has a date or a truth value in `column`, with its `cell` and `value`."""
    typed = [g.typed.with_columns(sheet=pl.lit(g.sheet)) for g in grids if g.typed is not None]
    rows = table.rows.with_columns(value=column)
    if not typed:
        return rows.clear().with_columns(cell=pl.col("value"))
    return rows.join(pl.concat(typed).rename({"text": "value"}), on=["sheet", "line", "value"])


def refuse_typed_cells(table: Table, cells: pl.DataFrame) -> None:
    """Spreadsheets turn names such as SEPT2 into dates, and what was typed is lost."""
    if cells.height:
        raise table.file.error(
            f"a date or a truth value stands where a term should, in {_listed(cells)}. "
            "Format those cells as text, and type the terms again."
        )


def _listed(cells: pl.DataFrame) -> str:
    found = cells.select("sheet", "line", "cell", "value").unique().sort(pl.all())
    more = f" and {found.height - 10:,} more" if found.height > 10 else ""
    return ", ".join(f"{sheet}!{cell} ({value})" for sheet, _, cell, value in found.head(10).rows()) + more
