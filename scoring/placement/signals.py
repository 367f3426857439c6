"""The signs that a new term is a kind of a concept: its words, and what it is used or worded like."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from kg.scoring.algebra import Floats, unit_rows
from kg.scoring.placement.findings import PAIR, Embedded, Hierarchy, Offered, cosines, words

_COMMON_HEAD = 15  # of the concepts whose children end in one word, those with the most
_SHARPNESS = 10  # how fast a label's vote fades with its distance behind the nearest


def parent_signals(
    hierarchy: Hierarchy, offered: Offered, keys: pl.Series, others: Sequence[pl.DataFrame] = ()
) -> pl.DataFrame:
    """A row for each of `keys` and each `uri` that something links it to, with a number for each sign.

    `like` is the label of the concept's child that is most like the term. `others` hold further signs
    of a `key` and a `uri`.
    """
    terms = offered.terms.filter(pl.col("key").is_in(keys.implode())).select("key", "term")
    labels = offered.labels.select("row", "uri", "label")
    stated = stated_places(hierarchy, offered).filter(relation="is_a").join(terms, on="key")
    parts = [*_by_words(hierarchy, terms["key"]), stated.select(*PAIR, stated=pl.col("support").log1p())]
    times = pl.col("times")
    likenesses = {"listed": offered.listed.filter(times > 0).with_columns(score=times / (times + 1))}
    for name in offered.spaces:
        behind = pl.col("cosine") - pl.max("cosine").over("term")
        likenesses[name] = offered.near(name).with_columns(
            score=(_SHARPNESS * behind).exp() * pl.col("cosine")
        )
    for name, near in reversed(likenesses.items()):
        parts += _by_likeness(name, near.join(terms, on="term").join(labels, on="row"), hierarchy)
    sizes = hierarchy.subclasses.group_by(uri="parent").agg(children=pl.len().log1p())
    pairs = (
        pl.concat([*parts, *others], how="diagonal_relaxed")
        .group_by(PAIR)
        .agg(pl.all().first(ignore_nulls=True))
        .join(terms, on="key")
        .join(labels.select("uri", "label").unique(), on="uri")
        .join(sizes, on="uri", how="left")
        .with_columns(bias=1.0, leaf=pl.col("children").is_null().cast(pl.Float64))
        .fill_null(0)
        .sort(PAIR)
    )
    # Meningitis is no kind of bacterial meningitis, however alike they look.
    wider = pairs.select(PAIR).join(hierarchy.labels.select("uri", other="key"), on="uri")
    wider = wider.filter(words().list.set_difference(words("other")).list.len() == 0)
    pairs = pairs.join(wider, on=PAIR, how="anti", maintain_order="left")
    for name, space in offered.spaces.items():
        pairs = pairs.with_columns(**_closeness(name, pairs, hierarchy, space))
    return pairs.drop("term")


def headed(keys: pl.Series, hierarchy: Hierarchy) -> pl.DataFrame:
    """For each `key`, the `uri`s whose label is its longest tail, and the words `dropped` to get that."""
    dropped, size = pl.col("dropped"), words().list.len()
    tail = words().list.head(size - dropped) if hierarchy.head_first else words().list.slice(dropped)
    return (
        keys.unique()
        .to_frame("key")
        .with_columns(dropped=pl.int_ranges(size))
        .explode("dropped")
        .with_columns(tail=tail.list.join(" "))
        .join(hierarchy.labels.select("uri", tail="key").unique(), on="tail")
        .filter(dropped == dropped.min().over("key"))
        .select(*PAIR, "dropped")
    )


def stated_places(hierarchy: Hierarchy, offered: Offered) -> pl.DataFrame:
    """The statements that tie a term to a concept: `key`, `relation`, `uri`, `support` and its place.

    What is said to be a woody herb is a herb, so for `is_a` the object may have further modifiers.
    """
    mutual = ["synonym", "abbreviates"]
    stated = offered.stated.filter(pl.col("relation").is_in(["is_a", "part_of", *mutual]))
    turned = stated.filter(pl.col("relation").is_in(mutual)).with_columns(
        subject_key="object_key", object_key="subject_key"
    )
    stated = pl.concat([stated, turned]).filter(pl.col("subject_key").is_in(offered.terms["key"].implode()))
    return (
        stated.join(headed(stated["object_key"], hierarchy), left_on="object_key", right_on="key")
        .filter((pl.col("relation") == "is_a") | (pl.col("dropped") == 0))
        .sort("dropped", "object_key", "segment", "sentence")
        .group_by(pl.col("subject_key").alias("key"), "relation", "uri")
        .agg(pl.sum("support"), pl.first("segment", "sentence"))
    )


def _by_words(hierarchy: Hierarchy, keys: pl.Series) -> Iterator[pl.DataFrame]:
    yield headed(keys, hierarchy).select(*PAIR, narrows=1.0)
    children = pl.col("child").n_unique()
    alike = (
        hierarchy.parents(hierarchy.labels.select("uri", "label", head=hierarchy.head))
        .group_by("head", "uri")
        .agg(namesakes=children.log1p(), count=children, namesake=pl.min("label"))
        .with_columns(namesakes_share=pl.col("count") / (pl.sum("count").over("head") + 1))
        .sort("namesakes", "uri", descending=True)
        .group_by("head")
        .head(_COMMON_HEAD)
    )
    yield keys.to_frame().with_columns(head=hierarchy.head).join(alike, on="head").drop("head", "count")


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


def _closeness(name: str, pairs: pl.DataFrame, hierarchy: Hierarchy, space: Embedded) -> dict[str, Floats]:
    """How near each term is to the concept's own labels, and to the centre of its children's."""
    uris, labels = pairs["uri"].unique().sort(), hierarchy.labels.select("uri").with_row_index()
    found = {}
    for whose, members in (("own", labels), ("children", hierarchy.parents(labels))):
        members = members.filter(pl.col("uri").is_in(uris.implode())).sort("uri", "index")
        centres = np.zeros((len(uris), space.labels.shape[1]), np.float32)
        np.add.at(
            centres, uris.search_sorted(members["uri"]).to_numpy(), space.labels[members["index"].to_numpy()]
        )
        found[f"{name}_{whose}"] = cosines(
            space.terms, unit_rows(centres), pairs["term"], uris.search_sorted(pairs["uri"])
        )
    return found
