"""What reading a graph gives, and the steps that every reader of one ends with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.loaders.table_cells import MAX_COLUMNS, field_text
from kg.model import Schema

_TEXT = pl.String()
EDGES: Final[Schema] = {
    **dict.fromkeys(("subject", "relation", "object", "subject_key", "object_key", "claim"), _TEXT),
    "documents": pl.List(_TEXT),
    "origin": _TEXT,
}
CHUNKS: Final[Schema] = dict.fromkeys(("id", "title", "text"), _TEXT)
NODES: Final[Schema] = dict.fromkeys(("id", "role", "name"), _TEXT)


@dataclass
class GraphContents:
    """`edges` are assertions, `chunks` are documents, and `nodes` explain the ids in other files."""

    format: str
    edges: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=EDGES))
    chunks: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=CHUNKS))
    nodes: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=NODES))
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def assertions_of(self, source: str) -> pl.DataFrame:
        """The edges. Many files number their records alike, so a record's own text is named `source#id`."""
        if self.format != "records":
            return self.edges
        id = pl.col("documents").list.first()
        own = pl.when(id.is_in(self.chunks["id"].implode())).then(f"{source}#" + id)
        return self.edges.with_columns(
            documents=pl.when(own.is_not_null()).then(pl.concat_list(own)).otherwise("documents"),
            subject_key=own.fill_null(pl.col("subject_key")),
        )


def as_documents(chunks: pl.DataFrame) -> pl.DataFrame:
    """The chunks that hold text, as the corpus takes them."""
    filled = chunks.filter(pl.col("text").str.contains(r"\S"))
    return filled.select("id", pl.col("title").fill_null(""), "text")


def with_all(rows: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Just the columns of `schema`, null where `rows` lacks one."""
    return rows.with_columns(
        (pl.col(name) if name in rows else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    ).select(list(schema))


def listed(names: Iterable[object], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    every = list(map(str, names))
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def text_frame(records: Iterable[Mapping[str, object]], required: Sequence[str]) -> pl.DataFrame:
    """A text column for each key of the records, null where one has no plain value."""
    columns: dict[str, list[str | None]] = {name: [] for name in required}
    height = 0
    for record in records:
        for key, value in record.items():
            if key in columns or len(columns) < MAX_COLUMNS:
                cells = columns.setdefault(key, [])
                cells += [None] * (height - len(cells))
                cells.append(field_text(key, value).strip() or None)
        height += 1
    filled = {name: cells + [None] * (height - len(cells)) for name, cells in columns.items()}
    return pl.DataFrame(filled, dict.fromkeys(filled, pl.String))


def frame_digest(rows: pl.DataFrame) -> str:
    """Tells whether rows have changed, whatever their order. Another release of Polars may say they have."""
    flat = rows.with_columns(pl.col(pl.List(pl.String)).list.join("\0"))
    return xxh3_64_hexdigest(flat.hash_rows().sort().to_numpy().tobytes())
