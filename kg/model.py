"""The names that every layer shares: terms, relations and the schemas of the stored tables."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Final

import polars as pl

FORMAT_VERSION: Final = 2
MAX_TERM_LENGTH: Final = 2000

RELATIONS: Final = ("is_a", "part_of", "synonym", "causes", "used_for")
STATEMENT: Final = ("subject", "relation", "object")
STATUSES: Final = ("valid", "invalid", "unknown")

Schema = Mapping[str, pl.DataType]
_TEXT, _TEXTS, _FLOAT, _FLAG, _INT = pl.String(), pl.List(pl.String), pl.Float64(), pl.Boolean(), pl.Int64()

# What a verdict rests on. `place` is a page or a heading of the `document`.
GROUNDS: Final[Schema] = dict.fromkeys(("basis", "evidence", "document", "place", "proposal"), _TEXT)
VERDICT: Final[Schema] = {
    "valid": _FLAG,
    "status": _TEXT,
    "reason": _TEXT,
    "measure": _TEXT,
    "theta": _FLOAT,
    "stale": _FLAG,
    **GROUNDS,
}
# What a source may say of a triple besides its three parts. A key is a concept's IRI or an entity's id, and
# a `claim` is a description to check in place of the relation. Triples that differ in those are two edges.
DETAILS: Final[Schema] = {
    "subject_key": _TEXT,
    "object_key": _TEXT,
    "claim": _TEXT,
    "documents": _TEXTS,  # where to seek the evidence; null for anywhere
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
        **DETAILS,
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
        "basis": _TEXT,  # what the seed's list rests on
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
    "root": _TEXT,  # the folder that held the workspace when `path` was noted
    "host": _TEXT,  # a digest of that machine's name
    "copy_of": _TEXT,  # the source that holds this document's text
    "importers": _TEXTS,  # for an ontology that came only as an import
}

# What the sources said, from which the graph is derived. Cypher does not see these.
RECORD_TABLES: Final[Mapping[str, Schema]] = {
    "sources": _SOURCES,
    "corpus_sources": _SOURCES,
    "statements": {"source": _TEXT, "subject": _TEXT, "predicate": _TEXT, "object": _TEXT, "lang": _TEXT},
    "originals": {"source": _TEXT, "format": _TEXT, "base": _TEXT, "content": pl.Binary()},
    "assertions": {
        "source": _TEXT,
        **dict.fromkeys(STATEMENT, _TEXT),
        **DETAILS,
        "origin": _TEXT,  # how the source itself knows the edge
    },
    "nodes": {"source": _TEXT, "id": _TEXT, "role": _TEXT, "name": _TEXT},  # what ids in assertions mean
    # For each judgment's `id`, the concepts that it meant, and the edge that stands for it now.
    "judged": dict.fromkeys(("id", "first_edge", "subject_uri", "object_uri", "edge", *STATEMENT), _TEXT),
    "former_labels": {"name": _TEXT, "uri": _TEXT},  # of the concepts that are loaded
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
        "evidence": _TEXT,  # a passage if there is a `document`, and otherwise kg's own words
        "document": _TEXT,
        "place": _TEXT,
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

CAPITALS: Final = r"\.?\p{Lu}[\p{Lu}\p{N}]+"
SYMBOL: Final = (
    rf"(?:{CAPITALS}s?|\p{{Lu}}\p{{Ll}}?|\p{{L}}\p{{Lu}}\p{{L}}?|\p{{L}}{{2}}\p{{Lu}})[\p{{N}}+#⁺⁻−-]*"
)
"""A word whose letter case is part of its meaning: IMPACT, Mg, mM, CoA, Na+."""


def empty(table: str) -> pl.DataFrame:
    """A table with its schema and no rows."""
    return pl.DataFrame(schema=TABLES[table])


def conformed(table: str, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with the table's columns first, null where it lacks one, as one of an earlier format does."""
    schema = TABLES[table]
    missing = (pl.lit(None, dtype).alias(name) for name, dtype in schema.items() if name not in frame)
    return frame.with_columns(missing).select(*schema, pl.exclude(schema))


def measure_columns(triples: pl.DataFrame) -> list[str]:
    """The names of the measures that a `triples` table holds."""
    return [
        name for name, dtype in triples.schema.items() if dtype == _FLOAT and name not in TABLES["triples"]
    ]


def verdict_score(triples: pl.DataFrame) -> pl.Expr:
    """The score of the measure that gave each triple its verdict."""
    scores = (pl.when(pl.col("measure") == name).then(name) for name in measure_columns(triples))
    return pl.coalesce(*scores, pl.lit(None, pl.Float64))


def term_name(text: pl.Expr) -> pl.Expr:
    """A term's name: NFC, single spaces, and lower case unless it is a `SYMBOL`."""
    tidy = text.str.normalize("NFC").str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars()
    return pl.when(tidy.str.contains(f"^{SYMBOL}$")).then(tidy).otherwise(tidy.str.to_lowercase())


def name_of(text: str) -> str:
    """`term_name` for one string."""
    return str(pl.select(term_name(pl.lit(text))).item())


def node_name(name: pl.Expr) -> pl.Expr:
    """A term's `name` in Cypher and SPARQL: lower case unless it is an acronym of 2 to 5 capitals."""
    return (
        pl.when(name.str.contains(r"^\p{Lu}[\p{Lu}\d]{1,4}$")).then(name).otherwise(name.str.to_lowercase())
    )


def node_name_of(text: str) -> str:
    return str(pl.select(node_name(term_name(pl.lit(text)))).item())


def term_id(name: pl.Expr, lang: str | pl.Expr) -> pl.Expr:
    """A term's identity, such as `en:dog`."""
    return pl.concat_str(pl.lit(lang) if isinstance(lang, str) else lang, name, separator=":")


def edge_id(subject_id: pl.Expr, relation: pl.Expr, object_id: pl.Expr) -> pl.Expr:
    """An edge's identity: 20 hex digits that depend on nothing but its terms and its relation.

    A further edge with the same three, but with other `DETAILS`, has a hyphen and more digits after them.
    """

    def digests(keys: pl.Series) -> pl.Series:
        return pl.Series([k and blake2b(k.encode(), digest_size=10).hexdigest() for k in keys], dtype=_TEXT)

    key = pl.concat_str(subject_id, relation, object_id, separator="\t")
    return key.map_batches(digests, return_dtype=_TEXT, is_elementwise=True)


RELATED_ID: Final = edge_id(pl.col("seed_id"), pl.lit(RELATED), pl.col("term_id"))
EXACT: Final = pl.col("scope").is_null() | (pl.col("scope") == "exact")
"""Whether a label means just what its concept does."""


def identified(triples: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Turn the `subject` and `object` texts into names, and add `subject_id`, `object_id` and `id`."""
    return (
        triples.with_columns(subject=term_name(pl.col("subject")), object=term_name(pl.col("object")))
        .with_columns(subject_id=term_id(pl.col("subject"), lang), object_id=term_id(pl.col("object"), lang))
        .with_columns(id=edge_id(pl.col("subject_id"), pl.col("relation"), pl.col("object_id")))
    )
