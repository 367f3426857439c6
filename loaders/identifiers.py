"""Telling the ids in a table from its names."""

from typing import Final

import polars as pl

ID_MARK: Final = "\x1f"
"""Stands before an assertion's subject or object that is an id, and is still to be given its name."""

CURIE: Final = r"[A-Za-z][\w.-]*:[^\s:/]\S*"
IRI: Final = r"<?[a-z][\w+.-]*://\S+"
_SERIAL = r"\d+|[\da-fA-F]{8}[\da-fA-F-]{16,}|\d+:[\w-]{36}:\d+|[Qq]\d+"
GLOBAL_ID: Final = rf"^(?:{CURIE}|{IRI})$"
SURE_ID: Final = rf"^(?:{_SERIAL}|{CURIE}|{IRI})$"
LIKELY_ID: Final = rf"{SURE_ID}|^(?:[a-z]+|[A-Z]|\w+[_-])\d+$"


def mostly(values: pl.Series, pattern: str, share: float = 0.5) -> bool:
    """Whether more than `share` of the values match. A large column is judged by an even sample."""
    sample = values.drop_nulls().gather_every(len(values) // 10_000 + 1)
    return sample.str.contains(pattern).sum() > share * len(sample)


def with_ids_marked(rows: pl.DataFrame) -> pl.DataFrame:
    """Mark the ids in a table whose subjects are ids. Beside names, a number or an address is a value."""
    if mostly(rows["subject"], GLOBAL_ID, 0.8):
        pattern = GLOBAL_ID
    elif mostly(rows["subject"], SURE_ID, 0.8) and mostly(rows["object"], SURE_ID, 0.8):
        pattern = SURE_ID
    else:
        return rows
    return rows.with_columns(
        pl.when(pl.col(end).str.contains(pattern)).then(ID_MARK + pl.col(end)).otherwise(end).alias(end)
        for end in ("subject", "object")
    )
