"""From a property graph's relationships to assertions, each with the chunks that it came from.

A frame of relationships has `~id`, `~start`, `~end`, `~type` and a text column for each property.
"""

from collections.abc import Iterable
from typing import Final

import polars as pl

from kg.loaders.fields import (
    DENIALS,
    DOCUMENT_FIELDS,
    SEPARATOR,
    first_of,
    keys_among,
    negated,
    references,
    unquoted,
)
from kg.loaders.graphs.nodes import CHUNK, ENTITY
from kg.model import term_name

DESCRIBED: Final = "related_to"
"""The relation of an edge that has only a description."""

RELATIONS: Final = (
    "relation",
    "predicate",
    "relationship",
    "relationtype",
    "relationshiptype",
    "label",
    "type",
)
CLAIMS: Final = ("claim", "description", "fact")
CHUNK_REFERENCES: Final = (*DOCUMENT_FIELDS, "sourceid")
_NO_RELATION = r"(?i)^(?:(?:un)?directed|relat(?:ed|es)(?:[ _]?to)?|rel(?:ation(?:ship)?)?|edge|link|)$"
_PAIRS_AT_ONCE = 2_000_000


def telling_keys(keys: Iterable[str]) -> list[str]:
    """The relationship properties that `stated` looks at."""
    return keys_among(keys, [*RELATIONS, *CLAIMS, *CHUNK_REFERENCES, *DENIALS])


def as_claim(description: pl.Expr) -> pl.Expr:
    """A description as running text, in which each merged part ends a sentence."""
    # A language model that mistypes LightRAG's delimiter <|> leaves the next fields in the description.
    whole = description.str.replace_all(rf'"\s*(?:<?\|>|<\||<")[^<]*({SEPARATOR}|$)', "$1")
    parts = unquoted(whole).str.replace_all(rf'[.\s]*"?{SEPARATOR}"?\s*', ". ")
    return parts.str.replace_all(r"\s+", " ").replace("", None)


def stated(relationships: pl.DataFrame) -> pl.DataFrame:
    """`origin`, `start`, `end`, `relation`, `claim`, `documents` and `negated` of each relationship.

    A type such as DIRECTED or RELATED says nothing. Then a property names the relation, or describes it.
    """

    def meaningful(name: pl.Expr) -> pl.Expr:
        return pl.when(~name.str.contains(_NO_RELATION)).then(name)

    kinds = relationships["~type"].unique().drop_nulls()
    typed = pl.when(pl.col("~type").is_in(kinds.filter(~kinds.str.contains(_NO_RELATION)).implode()))
    relation = typed.then("~type").otherwise(meaningful(first_of(relationships, RELATIONS)))
    claim = pl.when(relation.is_null()).then(as_claim(first_of(relationships, CLAIMS)))
    source = first_of(relationships, ["sourceid"])
    lightrag = pl.when(source.str.starts_with("chunk-")).then(source)
    return relationships.select(
        origin="~id",
        start="~start",
        end="~end",
        relation=relation.fill_null(DESCRIBED),
        claim=claim,
        documents=references(first_of(relationships, DOCUMENT_FIELDS).fill_null(lightrag)),
        negated=negated(relationships),
    )


def between_entities(edges: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """The edges whose `start` and `end` are entities, with `subject`, `object`, their keys and `documents`.

    An edge between an entity and a chunk says where the entity was found. A name is null if the entity
    has none, or is not among `nodes`.
    """
    # The first entity of a name goes by that, which stays when the graph is built again and its id does not.
    nodes = nodes.unique("id", keep="first", maintain_order=True).select(
        "id", "role", "name", term=pl.when(pl.col("role") == ENTITY).then(term_name(pl.col("name")))
    )
    key = pl.when(pl.col("term").is_first_distinct()).then("name").otherwise("id")
    nodes = nodes.with_columns(key=pl.when(pl.col("term").is_duplicated()).then(key))
    places = nodes.select("id").with_row_index("at")
    for end in ("start", "end"):
        edges = edges.join(places.rename({"id": end, "at": f"{end}_at"}), end, "left", maintain_order="left")

    def of(name: str, end: str) -> pl.Expr:
        return pl.lit(nodes[name]).gather(pl.col(f"{end}_at"))

    links = pl.concat(
        edges.filter(of("role", a) == ENTITY, of("role", b) == CHUNK).select(
            entity=f"{a}_at", chunk=f"{b}_at"
        )
        for a, b in (("start", "end"), ("end", "start"))
    )
    edges = edges.filter(of("role", end).fill_null(ENTITY) == ENTITY for end in ("start", "end"))
    if links.height:
        found = _chunks_of(edges, links.unique(), nodes["name"])
        edges = edges.with_columns(pl.col("documents").fill_null(found))
    # An edge with text of its own stays apart from the same triple in another source.
    own = pl.col("documents").is_not_null()
    return edges.with_columns(
        subject=of("name", "start"),
        object=of("name", "end"),
        subject_key=of("key", "start").fill_null(pl.when(own).then(of("name", "start"))),
        object_key=of("key", "end"),
    )


def _chunks_of(edges: pl.DataFrame, links: pl.DataFrame, names: pl.Series) -> pl.Series:
    """For each edge the chunks that its ends share; with none, those of the end that has fewer.

    Only that end's chunks are ever listed, so an entity that is in every chunk costs nothing.
    """
    counts = links.group_by("entity").len()

    def mentions(end: str) -> pl.Expr:
        return pl.col(end).replace_strict(counts["entity"], counts["len"], default=None)

    a, b = mentions("start_at"), mentions("end_at")
    turned = a.is_null() | (b < a).fill_null(False)
    pairs = edges.select(
        edge=pl.int_range(pl.len(), dtype=pl.UInt32),
        entity=pl.when(turned).then("end_at").otherwise("start_at"),
        other=pl.when(turned).then("start_at").otherwise("end_at"),
        part=pl.min_horizontal(a, b).cast(pl.Int64).fill_null(0).cum_sum() // _PAIRS_AT_ONCE,
    )
    also = links.select("chunk", other="entity", shared=pl.lit(True))
    found = [
        part.join(links, "entity")
        .join(also, ["other", "chunk"], "left")
        .filter(pl.col("shared").is_not_null() | (pl.col("shared").count().over("edge") == 0))
        .sort("edge", "chunk")
        .select("edge", documents=pl.lit(names).gather(pl.col("chunk")))
        .group_by("edge")
        .agg("documents")
        for part in pairs.partition_by("part") or [pairs]
    ]
    return pairs.join(pl.concat(found), "edge", "left", maintain_order="left")["documents"]
