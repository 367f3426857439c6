"""RDF triples to a frame, without a Python object for each term."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import polars as pl
from pyoxigraph import RdfFormat, serialize

from kg.loaders.ontology.parsing import Statements

_BATCH = 200_000
_SCHEMA = dict.fromkeys(("subject", "predicate", "object", "text", "lang"), pl.String)


def tabulated(statements: Statements) -> pl.DataFrame:
    """A row a triple. A node is in `object`, a literal in `text` and `lang`; blank nodes start with `_:`."""
    remaining: Iterator[Any] = iter(statements)
    batches = [pl.DataFrame(schema=_SCHEMA)]
    while lines := serialize(islice(remaining, _BATCH), format=RdfFormat.N_QUADS):
        batches.append(_split(lines))
    return pl.concat(batches)


def _split(lines: bytes) -> pl.DataFrame:
    rest, ending = pl.col("rest"), pl.col("ending")
    is_literal = rest.str.starts_with('"')
    fields = pl.first().str.splitn(" ", 3).struct.rename_fields(["subject", "predicate", "rest"])
    # What follows a literal's closing quotation mark, or else the whole object, up to the next space.
    word = ending.str.splitn(" ", 2).struct.field("field_0")
    return (
        pl.read_lines(lines)
        .select(fields.struct.unnest())
        .filter(~rest.str.starts_with("<<"))
        .with_columns(ending=rest.str.split('"').list.last())
        .with_columns(word=word)
        .select(
            pl.col("subject", "predicate").str.strip_chars("<>"),
            object=pl.when(~is_literal).then(pl.col("word").str.strip_chars("<>")),
            # The writer's escapes are all JSON's too.
            text=pl.when(is_literal).then(rest.str.strip_suffix(ending)).str.json_decode(pl.String),
            lang=pl.when(ending.str.starts_with("@")).then(pl.col("word").str.slice(1)),
        )
    )
