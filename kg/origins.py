"""How an assertion's `origin` names a relationship on a user's Neo4j server.

Neo4j gives a deleted element's id to the next new one. So the origin also holds what the relationship
looked like when it was read, and a verdict is written only if it still does.
"""

from typing import Final

import polars as pl

FIELDS: Final = (
    *("element", "type", "claim_key", "claim_value"),
    *("start", "start_key", "start_value"),  # the end of the node's element id, a property and its value
    *("end", "end_key", "end_value"),
)
_SEPARATOR = "\x1f"


def property_text(element: str, key: str) -> str:
    """Cypher for a property as text: the first item of a list, and null if there is no such property."""
    return f"toStringOrNull(head([] + {element}[{key}]))"


def packed() -> pl.Expr:
    """The origin, from the columns `FIELDS`, in which `start` and `end` are whole element ids."""
    parts = (
        pl.col(name).str.extract("(:?[^:]*)$") if name in ("start", "end") else pl.col(name)
        for name in FIELDS
    )
    return pl.concat_str((part.fill_null("") for part in parts), separator=_SEPARATOR)


def unpacked(origin: pl.Expr) -> pl.Expr:
    """A struct of `FIELDS`. What the relationship did not have is empty."""
    return origin.str.splitn(_SEPARATOR, len(FIELDS)).struct.rename_fields(FIELDS)
