"""The signs that a term of the corpus is a concept of the ontology's subject."""

import numpy as np
import polars as pl

from kg.scoring.algebra import Floats
from kg.scoring.placement.findings import Hierarchy, Offered, words
from kg.scoring.placement.scope import DENSITIES
from kg.scoring.placement.signals import headed, stated_places

_LEEWAY = 0.5  # how far the density around a term may fall short of that around a label
_RIDGE = 3.0
_PRIOR = 3  # terms of the average kind that are added to those that share a word


def belonging_signals(hierarchy: Hierarchy, offered: Offered) -> pl.DataFrame:
    """A row for each of the `offered` terms, in order, with its `key` and a number for each sign.

    The terms that the ontology has already show what its concepts are like, so several signs ask how much
    a term resembles those and differs from the rest.
    """
    labels, key = hierarchy.labels, pl.col("key")
    terms = offered.terms.with_columns(known=key.is_in(labels["key"].implode()))
    usual = offered.labels.filter(pl.col("sentences") > 0)["section"].median() or 0.0
    stated = stated_places(hierarchy, offered).filter(pl.col("relation") != "synonym")
    listed = offered.listed.filter(pl.col("times") > 0).group_by("term").agg(partners=pl.len())
    inner = labels.unique("key").select(hierarchy.remainder)["key"]
    size, mentions = words().list.len(), pl.col("mentions")
    rows = (
        terms.join(listed, on="term", how="left", maintain_order="left")
        .with_columns(pl.col("partners").fill_null(0))
        .select(
            "key",
            *DENSITIES,
            "free",
            astray=(pl.col("section") - usual + _LEEWAY).clip(upper_bound=0),
            bias=1,
            mentions=mentions.log(),
            mentions_squared=mentions.log() ** 2 / 10,
            once=mentions == 1,
            word=size == 1,
            long=size > 2,
            capital=pl.col("text").str.contains(r"\p{Lu}"),
            spread=((pl.col("documents") + 1) / (pl.col("sentences") + 1)).log(),
            listed=pl.col("partners").log1p(),
            listed_share=(pl.col("partners") / (pl.col("sentences") + 3)).clip(0, 1),
            stated=key.is_in(stated["key"].implode()),
            classed=key.is_in(offered.stated.filter(relation="is_a")["subject_key"].implode()),
            narrows=key.is_in(headed(terms["key"], hierarchy)["key"].implode()),
            tail=key.is_in(inner.implode()),
            covered=coverage(terms["key"], labels["key"]),
            head_labels=_count(hierarchy.head, labels).log1p(),
            modifier_labels=_count(hierarchy.modifier, labels).log1p(),
            head_known=_known_among(hierarchy.head),
            modifier_known=_known_among(hierarchy.modifier),
        )
    )
    if "usage" in offered.spaces:
        alone = terms["alone"]
        rows = rows.with_columns(alone=alone.fill_null(0), unparsed=alone.is_null())
    for name, space in offered.spaces.items():
        near = (
            offered.near(name)
            .group_by("term")
            .agg(one=pl.first("cosine"), five=pl.col("cosine").head(5).mean())
        )
        near = terms.select("term").join(near, on="term", how="left", maintain_order="left").fill_null(0)
        rows = rows.with_columns(
            near["one"].alias(f"{name}_nearest"),
            pl.Series(f"{name}_five", _standard(near["five"].to_numpy())),
            pl.Series(
                f"{name}_kin", _kinship(space.terms, terms["known"].to_numpy(), terms["mentions"].to_numpy())
            ),
        )
    return rows.with_columns(pl.exclude("key").cast(pl.Float64))


def coverage(keys: pl.Series, labels: pl.Series) -> pl.Series:
    """The share of each key's words that some label has."""
    vocabulary = labels.str.split(" ").explode().unique().implode()
    return keys.str.split(" ").list.eval(pl.element().is_in(vocabulary)).list.mean()


def _count(word: pl.Expr, labels: pl.DataFrame) -> pl.Expr:
    counts = labels.group_by(word=word).agg(pl.col("uri").n_unique())
    return word.replace_strict(counts["word"], counts["uri"], default=0, return_dtype=pl.Float64)


def _known_among(word: pl.Expr) -> pl.Expr:
    """How much likelier than any term the others with this word are to be known, as a logarithm."""
    known = pl.col("known").cast(pl.Float64)
    rate = (known.sum() + 1) / (pl.len() + 1)
    others = (known.sum().over(word) - known + _PRIOR * rate) / (pl.len().over(word) - 1 + _PRIOR)
    return (others / rate).log()


def _kinship(vectors: Floats, known: np.ndarray, mentions: np.ndarray) -> Floats:
    """How far each term lies in the direction that tells the known terms from the others.

    It is a ridge regression, and each term is scored by the one that the others would give.
    """
    weight = np.sqrt(np.log1p(mentions.clip(1, 20)), dtype=np.float32)[:, None]
    centred = (vectors - vectors.mean(axis=0)) * weight
    target = ((known - known.mean()) * weight[:, 0]).astype(np.float32)
    ridge = _RIDGE * np.eye(vectors.shape[1], dtype=np.float32) * (1 + len(vectors) / 1000)
    solved = centred @ np.linalg.inv(centred.T @ centred + ridge)
    leverage = np.einsum("ij,ij->i", solved, centred)
    return _standard((solved @ (target @ centred) - leverage * target) / (1 - leverage) / weight[:, 0])


def _standard(values: Floats) -> Floats:
    return np.asarray(((values - values.mean()) / (values.std() + 1e-6)).clip(-4, 4))
