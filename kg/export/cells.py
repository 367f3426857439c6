"""Fitting frames into the flat cells of a table or a spreadsheet."""

import json

import polars as pl
import polars.selectors as cs

_FORMULA = r"^('*[=+\-@\t\r])"


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Join lists of text with `|`, and write any other nested value as JSON."""

    def flat(series: pl.Series) -> pl.Series:
        if series.dtype == pl.List(pl.String):
            return series.list.join("|")
        texts = [
            None if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in series.to_list()
        ]
        return pl.Series(series.name, texts, pl.String)

    return frame.with_columns(flat(series) for series in frame if series.dtype.is_nested())


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Flatten, and put an apostrophe before text that a spreadsheet would run as a formula."""
    names = pl.Series(frame.columns, dtype=pl.String).str.replace(_FORMULA, "'$1")
    safe = flattened(frame).with_columns(cs.string().str.replace(_FORMULA, "'$1"))
    return safe.rename(dict(zip(frame.columns, names, strict=True)))
