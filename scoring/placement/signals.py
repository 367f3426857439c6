"""The signs that a new term is a kind of a concept: its words, and what it is used or worded like."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg.scoring.algebra import Floats, unit_rows

PAIR = ["key", "uri"]

_NEAREST = 12  # labels that the encoder offers for a term
_COMMON_HEAD = 30  # of the concepts whose children end in one word, those with the most
_CELLS = 8_000_000  # cosines held at once


@dataclass(frozen=True)
class Hierarchy:
    labels: pl.DataFrame
    """`uri`, a label's `name` and `key`, and the concept's preferred `label`."""
    subclasses: pl.DataFrame
    head_first: bool

    def parents(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows about a `uri`, restated of each of its parents, with the concept itself as `child`."""
        return rows.rename({"uri": "child"}).join(self.subclasses, on="child").rename({"parent": "uri"})


@dataclass(frozen=True)
class Findings:
    """What the corpus offers. Without a parse there is no `near`, and without an encoder no `encode`."""

    terms: pl.DataFrame
    """`key`, `name`, `text` and `mentions`."""
    stated: pl.DataFrame
    """The rows of `kg.corpus.extraction.statements`."""
    near: pl.DataFrame | None = None
    """A label's `name`, the `key` of a term that is used like it, and their `score`."""
    encode: Callable[[pl.Series], Floats] | None = None
    asked: bool = False
    """Whether the user named the terms, so that they surely belong."""

    @property
    def mode(self) -> str:
        return "unparsed" if self.near is None else "parsed" if self.encode is None else "encoded"


def signals(hierarchy: Hierarchy, findings: Findings) -> pl.DataFrame:
    """A row for each `key` and `uri` that something links, with a number for each sign.

    `like` is the label of the concept's child that is most like the term.
    """
    terms, parts = findings.terms, list(_by_words(hierarchy, findings))
    if findings.near is not None:
        near = findings.near.join(terms, on="key", how="semi").join(hierarchy.labels.drop("key"), on="name")
        parts += _by_likeness("usage", near.select(*PAIR, "label", "score"), hierarchy)
    if findings.encode is not None:
        ours, theirs = findings.encode(terms["name"]), findings.encode(hierarchy.labels["name"])
        parts += _by_likeness("meaning", _nearest(terms, hierarchy.labels, ours, theirs), hierarchy)
    pairs = (
        pl.concat(parts, how="diagonal_relaxed")
        .group_by(PAIR)
        .agg(pl.all().first(ignore_nulls=True))
        .join(terms.select("key", "mentions"), on="key")
        .with_columns(
            bias=1.0,
            leaf=(~pl.col("uri").is_in(hierarchy.subclasses["parent"].implode())).cast(pl.Float64),
            mentions=pl.col("mentions").log(),
            phrase=pl.col("key").str.contains(" ").cast(pl.Float64),
        )
        .fill_null(0)
        .sort(PAIR)
    )
    if findings.encode is not None:
        pairs = pairs.with_columns(**_cosines(pairs, terms, hierarchy, ours, theirs))
    return pairs


def headed(keys: pl.Series, hierarchy: Hierarchy) -> pl.DataFrame:
    """For each `key`, the `uri`s whose label is its longest tail, and the words `dropped` to get that."""
    words, dropped = pl.col("key").str.split(" "), pl.col("dropped")
    tail = words.list.head(words.list.len() - dropped) if hierarchy.head_first else words.list.slice(dropped)
    return (
        keys.unique()
        .to_frame("key")
        .with_columns(dropped=pl.int_ranges(words.list.len()))
        .explode("dropped")
        .with_columns(tail=tail.list.join(" "))
        .join(hierarchy.labels.select("uri", tail="key").unique(), on="tail")
        .filter(dropped == dropped.min().over("key"))
        .select(*PAIR, "dropped")
    )


def stated_places(hierarchy: Hierarchy, findings: Findings) -> pl.DataFrame:
    """The statements that tie a new term to a concept: `key`, `relation`, `uri`, `support` and its place.

    What is said to be a woody herb is a herb, so for `is_a` the object may have further modifiers.
    """
    stated = findings.stated
    turned = stated.filter(relation="synonym").with_columns(
        subject_key="object_key", object_key="subject_key"
    )
    stated = pl.concat([stated, turned]).filter(pl.col("subject_key").is_in(findings.terms["key"].implode()))
    return (
        stated.join(headed(stated["object_key"], hierarchy), left_on="object_key", right_on="key")
        .filter((pl.col("relation") == "is_a") | (pl.col("dropped") == 0))
        .filter(pl.col("relation").is_in(["is_a", "part_of", "synonym"]))
        .sort("dropped", "object_key")
        .group_by(pl.col("subject_key").alias("key"), "relation", "uri")
        .agg(pl.sum("support"), pl.first("segment", "sentence"))
    )


def _by_words(hierarchy: Hierarchy, findings: Findings) -> Iterator[pl.DataFrame]:
    terms = findings.terms.select("key")
    yield headed(terms["key"], hierarchy).select(*PAIR, narrows=1.0)
    head = pl.col("key").str.split(" ").list.get(0 if hierarchy.head_first else -1)
    alike = (
        hierarchy.parents(hierarchy.labels.select("uri", "label", head=head))
        .group_by("head", "uri")
        .agg(namesakes=pl.col("child").n_unique().log1p(), namesake=pl.min("label"))
        .sort("namesakes", "uri", descending=True)
        .group_by("head")
        .head(_COMMON_HEAD)
    )
    yield terms.with_columns(head=head).join(alike, on="head").drop("head")


def _by_likeness(name: str, near: pl.DataFrame, hierarchy: Hierarchy) -> list[pl.DataFrame]:
    """A term that is like a concept may be its child, or its sibling."""
    score = pl.col("score")
    near = near.group_by(*PAIR, "label").agg(score.max())
    return [
        near.select(*PAIR, score.alias(name)),
        hierarchy.parents(near)
        .group_by(PAIR)
        .agg(
            score.max().alias(f"{name}_sibling"),
            score.sum().log1p().alias(f"{name}_siblings"),
            like=pl.col("label").sort_by(-score, "label").first(),
        ),
    ]


def _nearest(terms: pl.DataFrame, labels: pl.DataFrame, ours: Floats, theirs: Floats) -> pl.DataFrame:
    """Each term's nearest labels. Its `score` falls quickly with the distance behind the nearest."""
    top, step = min(_NEAREST, len(theirs)), _CELLS // len(theirs) + 1
    places, scores = np.empty((len(ours), top), np.int64), np.empty((len(ours), top))
    for first in range(0, len(ours), step):
        rows = slice(first, first + step)
        cosines = ours[rows] @ theirs.T
        places[rows] = np.argpartition(cosines, -top, axis=1)[:, -top:]
        scores[rows] = np.take_along_axis(cosines, places[rows], axis=1)
    return labels.select("uri", "label")[places.ravel()].with_columns(
        key=terms["key"].gather(np.repeat(np.arange(len(ours)), top)),
        score=np.exp(8 * (scores - scores.max(axis=1, keepdims=True))).ravel(),
    )


def _cosines(
    pairs: pl.DataFrame, terms: pl.DataFrame, hierarchy: Hierarchy, ours: Floats, theirs: Floats
) -> dict[str, Floats]:
    """How near each term is to the concept's own labels, and to the centre of its children's."""
    uris, labels = hierarchy.labels["uri"].unique().sort(), hierarchy.labels.select("uri").with_row_index()
    term = pairs["key"].replace_strict(terms["key"], range(terms.height), return_dtype=pl.Int64).to_numpy()
    concept, cosines = uris.search_sorted(pairs["uri"]).to_numpy(), {}
    for name, members in (("cosine", labels), ("cosine_children", hierarchy.parents(labels))):
        centres = np.zeros((len(uris), theirs.shape[1]), np.float32)
        np.add.at(centres, uris.search_sorted(members["uri"]).to_numpy(), theirs[members["index"].to_numpy()])
        centres = unit_rows(centres)
        chunks = np.array_split(np.arange(pairs.height), pairs.height * ours.shape[1] // _CELLS + 1)
        cosines[name] = np.concatenate(
            [(ours[term[rows]] * centres[concept[rows]]).sum(axis=1) for rows in chunks]
        )
    return cosines
