"""Cypher's records as a frame, the same way for both back ends."""

import json
from itertools import islice
from typing import Any

import polars as pl

_SCALARS: dict[frozenset[type], pl.DataType] = {
    frozenset(): pl.Null(),
    frozenset({bool}): pl.Boolean(),
    frozenset({int}): pl.Int64(),
    frozenset({float}): pl.Float64(),
    frozenset({int, float}): pl.Float64(),
    frozenset({str}): pl.String(),
}


def frame_from_records(columns: list[str], rows: list[list[object]]) -> pl.DataFrame:
    """A frame of plain values, in which a node or an edge is a dict of its properties and a path is a list.

    Maps become structs with the sorted keys of all of them. Cypher lets one column mix types and a frame
    does not, so such a column, field or list holds text. So do dates and durations, in ISO 8601.
    """
    return pl.DataFrame([_series([row[i] for row in rows]).alias(name) for i, name in enumerate(columns)])


def _series(values: list[Any]) -> pl.Series:
    kinds = frozenset(map(type, values)) - {type(None)}
    if kinds in _SCALARS:
        return pl.Series(values=values, dtype=_SCALARS[kinds])
    if kinds == {list}:
        items = _series([item for value in values for item in value or ()])
        fitted = iter(items.to_list())
        lists = [None if value is None else list(islice(fitted, len(value))) for value in values]
        return pl.DataFrame({"lists": lists}, schema={"lists": pl.List(items.dtype)}).to_series()
    if kinds == {dict} and (keys := sorted({key for value in values for key in value or ()})):
        fields = pl.DataFrame({key: _series([(value or {}).get(key) for value in values]) for key in keys})
        present = pl.Series([value is not None for value in values])
        return pl.select(pl.when(present).then(fields.to_struct())).to_series()
    return pl.Series(values=[_text(value) for value in values], dtype=pl.String)


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | int | float | list | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=_text)
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
