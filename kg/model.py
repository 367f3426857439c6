"""The names that every layer shares: terms, relations and the schemas of the stored tables."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Final

import polars as pl

FORMAT_VERSION: Final = 1
MAX_TERM_LENGTH: Final = 2000

RELATIONS: Final = ("is_a", "part_of", "synonym", "causes", "used_for")
STATUSES: Final = ("valid", "invalid", "unknown")

Schema = Mapping[str, pl.DataType]
_TEXT, _TEXTS, _FLOAT, _FLAG, _INT = pl.String(), pl.List(pl.String), pl.Float64(), pl.Boolean(), pl.Int64()

VERDICT: Final[Schema] = {
    "valid": _FLAG,
    "status": _TEXT,
    "reason": _TEXT,
    "measure": _TEXT,
    "theta": _FLOAT,
    "stale": _FLAG,
}

# The property graph. `triples` also has one Float64 column for each computed measure. Edge tables
# repeat the names of their terms, so that listing them needs no join.
GRAPH_TABLES: Final[Mapping[str, Schema]] = {
    "concepts": {"uri": _TEXT, "label": _TEXT, "definition": _TEXT, "deprecated": _FLAG, "sources": _TEXTS},
    "terms": {"id": _TEXT, "name": _TEXT, "text": _TEXT, "lang": _TEXT},
    "subclasses": {"child": _TEXT, "parent": _TEXT},
    "labels": {"uri": _TEXT, "term_id": _TEXT, "kind": _TEXT, "scope": _TEXT},
    "triples": {
        "subject": _TEXT,
        "relation": _TEXT,
        "object": _TEXT,
        "id": _TEXT,
        "subject_id": _TEXT,
        "object_id": _TEXT,
        "sources": _TEXTS,
        "axioms": _TEXTS,
        **VERDICT,
    },
    "related": {
        "seed": _TEXT,
        "term": _TEXT,
        "seed_id": _TEXT,
        "term_id": _TEXT,
        "method": _TEXT,
        "score": _FLOAT,
        "rank": _INT,
        "relation": _TEXT,
    },
}

_SOURCES: Final[Schema] = {
    "source": _TEXT,  # the name that edges and `kg unload` use
    "path": _TEXT,  # absolute; null for a source that kg made itself
    "kind": _TEXT,
    "format": _TEXT,
    "digest": _TEXT,
    "items": _INT,  # concepts, rows, seeds or documents
    "words": _INT,
}

# What the sources said, from which the graph is derived. Cypher does not see these.
RECORD_TABLES: Final[Mapping[str, Schema]] = {
    "sources": _SOURCES,
    "corpus_sources": _SOURCES,
    "statements": {"source": _TEXT, "subject": _TEXT, "predicate": _TEXT, "object": _TEXT, "lang": _TEXT},
    "originals": {"source": _TEXT, "format": _TEXT, "base": _TEXT, "content": pl.Binary()},
    "assertions": {"source": _TEXT, "subject": _TEXT, "relation": _TEXT, "object": _TEXT},
    "seeds": {"source": _TEXT, "text": _TEXT},
    "patterns": {"source": _TEXT, "content": _TEXT},
    "senses": {  # WordNet's nouns, a row for each sense of a word
        "source": _TEXT,
        "word": _TEXT,
        "sense": _INT,
        "synset": _TEXT,
        "gloss": _TEXT,
        "broader": _TEXTS,
        "wholes": _TEXTS,
    },
    "suggestions": {
        "subject": _TEXT,
        "relation": _TEXT,
        "object": _TEXT,
        "id": _TEXT,
        "uri": _TEXT,
        "text": _TEXT,
        "score": _FLOAT,
        "rank": _INT,
        "evidence": _TEXT,
    },
}

TABLES: Final[Mapping[str, Schema]] = {**GRAPH_TABLES, **RECORD_TABLES}

# The relation under which a seed and its related term are judged, whatever method found them.
RELATED: Final = "RELATED"

# An entry stands alone, so it outlives the edge that it judges. A null value withdraws the rater's
# earlier one. For related terms, 2 is similar and 0 is not.
JUDGMENTS: Final[Schema] = {
    "id": _TEXT,
    "edge": _TEXT,
    "subject": _TEXT,
    "relation": _TEXT,
    "object": _TEXT,
    "rater": _TEXT,
    "value": _INT,
    "rank": _INT,
    "time": pl.Datetime("us", "UTC"),
}

ACRONYM: Final = r"\p{Lu}[\p{Lu}\d]{1,4}"


def empty(table: str) -> pl.DataFrame:
    """A table with its schema and no rows."""
    return pl.DataFrame(schema=TABLES[table])


def measure_columns(triples: pl.DataFrame) -> list[str]:
    """The names of the measures that a `triples` table holds."""
    return [
        name for name, dtype in triples.schema.items() if dtype == _FLOAT and name not in TABLES["triples"]
    ]


def term_name(text: pl.Expr) -> pl.Expr:
    """A term's name: NFC, single spaces, and lower case unless it is an acronym of 2 to 5 capitals."""
    tidy = text.str.normalize("NFC").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    return pl.when(tidy.str.contains(f"^{ACRONYM}$")).then(tidy).otherwise(tidy.str.to_lowercase())


def name_of(text: str) -> str:
    """`term_name` for one string."""
    return str(pl.select(term_name(pl.lit(text))).item())


def term_id(name: pl.Expr, lang: str | pl.Expr) -> pl.Expr:
    """A term's identity, such as `en:dog`."""
    return pl.concat_str(pl.lit(lang) if isinstance(lang, str) else lang, name, separator=":")


def edge_id(subject_id: pl.Expr, relation: pl.Expr, object_id: pl.Expr) -> pl.Expr:
    """An edge's identity: 20 hex digits that depend on nothing but its terms and its relation."""

    def digests(keys: pl.Series) -> pl.Series:
        return pl.Series([blake2b(key.encode(), digest_size=10).hexdigest() for key in keys], dtype=_TEXT)

    key = pl.concat_str(subject_id, relation, object_id, separator="\t")
    return key.map_batches(digests, return_dtype=_TEXT, is_elementwise=True)


def identified(triples: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Turn the `subject` and `object` texts into names, and add `subject_id`, `object_id` and `id`."""
    return (
        triples.with_columns(subject=term_name(pl.col("subject")), object=term_name(pl.col("object")))
        .with_columns(subject_id=term_id(pl.col("subject"), lang), object_id=term_id(pl.col("object"), lang))
        .with_columns(id=edge_id(pl.col("subject_id"), pl.col("relation"), pl.col("object_id")))
    )
