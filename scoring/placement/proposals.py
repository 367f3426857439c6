"""From signs to ranked proposals, each with a probability."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import polars as pl

from kg.scoring.placement.findings import PAIR

WEIGHTS = Path(__file__).with_name("weights.json")
"""For each `Offered.mode`, those of `term`, `parent` and `synonym`, from benchmarks.enrichment_tuning."""

PLACES = 3  # proposals for one term, and synonyms for one concept
TRIPLE = [*PAIR, "relation"]

# The least chance of an abbreviation that the text defines or a label without its brackets, and of a name
# that follows "also called".
_DEFINED, _RENAMED = 0.9, 0.6
# A text often names a class above the nearest, and a part of a concept still needs a parent.
_SAID = {"is_a": 0.8, "part_of": 0.6}

Weights = Mapping[str, float]


@cache
def weights_of(mode: str, model: str) -> Weights:
    found: Weights = json.loads(WEIGHTS.read_text("utf-8"))[mode][model]
    return found


def odds(weights: Weights) -> pl.Expr:
    return pl.sum_horizontal((w * pl.col(name) for name, w in weights.items()), ignore_nulls=False).exp()


def belonging(signs: pl.DataFrame, mode: str) -> pl.DataFrame:
    """Each `key` with the chance that it `belongs`, the likeliest first."""
    chance = 1 - 1 / (1 + odds(weights_of(mode, "term")))
    return signs.select("key", belongs=chance).sort(-pl.col("belongs"), "key")


def rivalling(weights: Weights) -> pl.Expr:
    """A row's chance against the other rows of its term, and against none of them."""
    return odds(weights) / (1 + odds(weights).sum().over("key"))


def parents(signs: pl.DataFrame, mode: str) -> pl.DataFrame:
    """Each `TRIPLE` with its `chance` if the term is a new concept, and a `reason`."""
    like = pl.coalesce("like", "namesake")
    reason = (
        pl.when(pl.col("narrows") > 0)
        .then(pl.format("Narrows '{}'.", "label"))
        .when(like.is_not_null())
        .then(pl.format("Resembles '{}', a kind of {}.", like, "label"))
        .otherwise(pl.format("Resembles '{}'.", "label"))
    )
    chance = rivalling(weights_of(mode, "parent"))
    return signs.select(*PAIR, relation=pl.lit("is_a"), chance=chance, reason=reason)


def said(passages: pl.DataFrame) -> pl.DataFrame:
    """As `parents`, for what the `passages` state. A statement stands on its own, as far as it is `read`."""
    worth = pl.col("relation").replace_strict(_SAID, return_dtype=pl.Float64)
    chance = worth * pl.col("read") * pl.col("support") / (pl.col("support") + 1)
    return passages.select(*TRIPLE, chance=chance, reason=pl.lit("A sentence may say so."))


def synonyms(signs: pl.DataFrame, catalogued: pl.DataFrame, mode: str) -> pl.DataFrame:
    """As `parents`, for a term that is another name. `catalogued` are labels as text writes them."""
    reasons = {
        "abbreviated": "The text makes one of it and '{}' short for the other.",
        "stated": "The text gives it as another name for '{}'.",
        "joined": "Is spelt like '{}'.",
        "reordered": "Has the words of '{}'.",
        "same_stems": "Has the stems of '{}'.",
        "broader": "Shortens '{}'.",
        "narrower": "Adds a word to '{}'.",
    }
    reason = pl.coalesce(
        *(pl.when(pl.col(sign) > 0).then(pl.format(text, "worded")) for sign, text in reasons.items()),
        pl.format("Resembles '{}'.", "worded"),
    )
    defined = (
        _DEFINED
        * (pl.col("abbreviated") > 0)
        / pl.col("uri").filter(pl.col("abbreviated") > 0).n_unique().over("key").clip(1)
    )
    renamed = _RENAMED * (pl.col("stated") > 0)
    # "fever" shortens several labels, and so means none of them.
    shared = pl.when(pl.col("shortened") > 0, stated=0, aside=0).then("shortened").otherwise(1)
    weighed = signs.select(
        *PAIR,
        chance=pl.max_horizontal(rivalling(weights_of(mode, "synonym")) * shared, defined, renamed),
        reason=reason,
    )
    plain = catalogued.select(
        *PAIR,
        chance=_DEFINED / pl.len().over("key"),
        reason=pl.lit("Is the label as running text writes it."),
    )
    return (
        pl.concat([weighed, plain])
        .sort("chance", "reason", descending=True)
        .unique(PAIR, keep="first")
        .with_columns(relation=pl.lit("synonym"))
        .select(*TRIPLE, "chance", "reason")
    )


def places(terms: pl.DataFrame, concepts: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The `score` of each place of the `terms` (`key`, `belongs`), as a new concept or as another name."""
    named = names.group_by("key").agg(named=pl.sum("chance").clip(0, 1))
    concepts = concepts.group_by(TRIPLE).agg(
        chance=1 - (1 - pl.col("chance")).product(), reason=pl.first("reason")
    )
    concepts = concepts.join(named, on="key", how="left").with_columns(
        pl.col("chance") * (1 - pl.col("named").fill_null(0))
    )
    rows = pl.concat([concepts.drop("named"), names]).join(terms, on="key")
    return rows.with_columns(score=pl.col("belongs") * pl.col("chance"))


def ranked(rows: pl.DataFrame, among: str) -> pl.DataFrame:
    """The rows best first, with at most `PLACES` for each value of `among`, and their `rank` there."""
    return (
        rows.sort(-pl.col("score"), *TRIPLE)
        .unique(["key", "relation", "object"], keep="first", maintain_order=True)
        .with_columns(pl.col("score").round(4), rank=pl.int_range(1, pl.len() + 1).over(among))
        .filter(pl.col("rank") <= PLACES)
    )
