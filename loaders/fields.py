"""What a row or a relationship says besides its triple: that it is negated, or where it came from.

Fields are found by name, however that is spelt.
"""

import re
from collections.abc import Iterable
from typing import Final

import polars as pl

SEPARATOR: Final = "<SEP>"  # LightRAG's, between the values that it merged
DENIALS: Final = ("negated", "negation", "isnegated", "predicatemodifier")
DOCUMENT_FIELDS: Final = (
    *("document", "documents", "documentid", "doc", "docid"),
    *("chunkid", "chunkids", "sourcechunkid", "textunitids"),
)


def plain_key(key: str) -> str:
    """`fileName`, `file_name` and neosemantics' `ns0__fileName` all give "filename"."""
    return re.sub(r"[\W_]", "", re.sub(r"^[^_]+__", "", key).lower())


def keys_among(columns: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The fields that spell one of `wanted`, in the order of `wanted`. Names with `~` are kg's own."""
    spellings = [(plain_key(column), column) for column in columns if not column.startswith("~")]
    return [column for key in wanted for plain, column in spellings if plain == key]


def column(key: str) -> pl.Expr:
    """A column whose name is a user's, and so is no pattern."""
    return pl.col(f"^{pl.escape_regex(key)}$" if key == "*" or key.startswith("^") else key)


def first_of(rows: pl.DataFrame, wanted: Iterable[str]) -> pl.Expr:
    """Each row's value of the first of these fields that it has."""
    return pl.coalesce(
        *map(column, keys_among(rows.columns, wanted)), pl.repeat(None, pl.len(), dtype=pl.String)
    )


def unquoted(text: pl.Expr) -> pl.Expr:
    """Some tools keep the quotation marks that a language model or a query wrote around a value."""
    return text.str.strip_chars().str.replace(r'^"([^"]*)"$', "$1").str.strip_chars()


def negated(rows: pl.DataFrame) -> pl.Expr:
    """Whether a row says that its relation does not hold, as KGX and SSSOM let it."""
    flag = first_of(rows, DENIALS).str.strip_chars().str.to_lowercase()
    return flag.is_in(["true", "t", "yes", "y", "1", "1.0", "not", "negated"]).fill_null(False)


def references(text: pl.Expr) -> pl.Expr:
    """The list of ids in a text: one, several joined by `SEPARATOR`, or a list as JSON or Python write it."""
    written = pl.when(text.str.starts_with("[") & text.str.ends_with("]"))
    joined = written.then(text.str.replace_all(r"""['"]?\s*,\s*['"]?|['"]\s+['"]""", SEPARATOR))
    parts = joined.str.strip_chars("[]'\" ").fill_null(text).str.split(SEPARATOR)
    ids = parts.list.eval(pl.element().str.strip_chars().filter(pl.element() != ""))
    return pl.when(ids.list.len() > 0).then(ids)
