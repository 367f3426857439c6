"""RDF triples to a frame, without a Python object for each term."""

from itertools import islice

import polars as pl
from pyoxigraph import RdfFormat, serialize

from kg.loaders.ontology.parsing import Statements

_BATCH = 200_000
_SCHEMA = dict.fromkeys(("subject", "predicate", "object", "text", "lang"), pl.String)


def tabulated(statements: Statements) -> pl.DataFrame:
    """One row a triple. A node is in `object`, a literal in `text` and `lang`; blank nodes start with `_:`."""
    remaining = iter(statements)
    batches = [pl.DataFrame(schema=_SCHEMA)]
    while lines := serialize(islice(remaining, _BATCH), format=RdfFormat.N_QUADS):  # type: ignore[arg-type]
        batches.append(_split(lines))
    return pl.concat(batches)


def _split(lines: bytes) -> pl.DataFrame:
    rest = pl.col("rest")
    literal = pl.when(rest.str.starts_with('"')).then(rest)
    return (
        pl.read_lines(lines)
        .lazy()
        .select(
            pl.first()
            .str.splitn(" ", 3)
            .struct.rename_fields(["subject", "predicate", "rest"])
            .struct.unnest()
        )
        .filter(~rest.str.starts_with("<<"))
        .select(
            pl.col("subject", "predicate").str.strip_chars("<>"),
            object=pl.when(~rest.str.starts_with('"')).then(
                rest.str.splitn(" ", 2).struct.field("field_0").str.strip_chars("<>")
            ),
            # The writer's escapes are all JSON's too, and no quotation mark can follow the closing one.
            text=literal.str.replace(r'"[^"]*$', '"').str.json_decode(pl.String),
            lang=literal.str.extract(r'"@([\w-]+?)(?:--\w+)? [^"]*$'),
        )
        .collect()
    )
