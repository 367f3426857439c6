"""An Excel workbook in which people judge triples, suggestions and related terms."""

from collections.abc import Mapping
from io import BytesIO

import polars as pl
from xlsxwriter import Workbook

from kg.errors import InputError
from kg.export.cells import flattened

_MAX_ROWS = 1_048_575
_WIDTHS = {
    **dict.fromkeys(("subject", "object", "seed", "term", "document", "proposal"), 32),
    "reason": 44,
    "evidence": 90,
    "sources": 24,
}


def review_sheet(tables: Mapping[str, pl.DataFrame]) -> bytes:
    """One worksheet for each table, with empty columns for the answers after the statement's own."""
    buffer = BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with Workbook(buffer, options) as book:
        heading, blank = (
            book.add_format({"bold": True, "bottom": 1}),
            book.add_format({"bg_color": "#FFF8DC"}),
        )
        for name, table in tables.items():
            if table.height > _MAX_ROWS:
                raise InputError(
                    f"Excel holds {_MAX_ROWS:,} rows, and {name} has more. Export to CSV instead."
                )
            of_terms = name == "related"
            at, answers = (2, ["judgment", "rank", "rater"]) if of_terms else (3, ["judgment", "rater"])
            columns = [*table.columns[:at], *answers, *table.columns[at:]]
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, columns, heading)
            for place, column in enumerate(columns):
                sheet.set_column(place, place, _WIDTHS.get(column, 16), blank if column in answers else None)
            for series in flattened(table):
                # The general `write` would run "{=1}" as an array formula, whatever the options say.
                write = sheet.write_number if series.dtype.is_numeric() else sheet.write_string
                if series.dtype == pl.Boolean:
                    write = sheet.write_boolean
                place = columns.index(series.name)
                for row, value in enumerate(series, 1):
                    if value is not None:
                        write(row, place, value)
            choices, meaning = (
                ([0, 2], "0 not similar, 2 similar")
                if of_terms
                else ([0, 1, 2], "0 incorrect, 1 incomplete or too general, 2 correct")
            )
            rule = {"validate": "list", "source": choices, "input_message": meaning}
            sheet.data_validation(1, at, max(table.height, 1), at, rule)
            sheet.autofilter(0, 0, table.height, len(columns) - 1)
            sheet.freeze_panes(1, 0)
    return buffer.getvalue()
