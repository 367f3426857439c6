"""The table of parsed tokens, in one shape whichever parser or treebank they came from."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Final

import polars as pl
from xxhash import xxh3_64_intdigest


class Tag(IntEnum):
    OTHER = 0
    NOUN = 1
    NAME = 2
    ADJECTIVE = 3
    VERB = 4


class Role(IntEnum):
    """What a token is to its head. As in Universal Dependencies, a preposition hangs from its noun."""

    OTHER = 0
    MODIFIER = 1
    COMPLEMENT = 2  # of a noun, usually through a preposition
    POSSESSOR = 3
    SUBJECT = 4
    OBJECT = 5
    INDIRECT = 6
    CONJUNCT = 7
    PREPOSITION = 8


# What follows a token, by its `gap`.
GAPS: Final = ("", " ", "-")

TOKENS: Final = pl.Schema(
    {
        "key": pl.UInt64(),  # the sentence's
        "form": pl.String(),
        "lemma": pl.String(),
        "tag": pl.Int8(),
        "role": pl.Int8(),
        "head": pl.Int16(),  # how many tokens ahead; 0 for a root
        "gap": pl.Int8(),
    }
)

_TAGS = {"NOUN": Tag.NOUN, "PROPN": Tag.NAME, "ADJ": Tag.ADJECTIVE, "VERB": Tag.VERB}
# Labels of Universal Dependencies, and of ClearNLP, which spaCy's English pipelines use.
_LABELS = {
    Role.MODIFIER: "amod compound flat",
    Role.COMPLEMENT: "nmod",
    Role.POSSESSOR: "nmod:poss poss",
    Role.SUBJECT: "nsubj obl:agent",
    Role.OBJECT: "obj dobj nsubj:pass nsubjpass",
    Role.INDIRECT: "iobj dative obl",
    Role.CONJUNCT: "conj",
    Role.PREPOSITION: "case",
}
_ROLES = {label: int(role) for role, labels in _LABELS.items() for label in labels.split()}


def sentence_keys(texts: Iterable[str]) -> pl.Series:
    """What identifies each sentence's parse, wherever in the corpus it stands."""
    return pl.Series("key", [xxh3_64_intdigest(text.encode()) for text in texts], dtype=pl.UInt64)


def normalised(parsed: pl.DataFrame) -> pl.DataFrame:
    """`TOKENS` from a parser's `key`, `form`, `lemma`, `pos`, `dep`, relative `head` and `space`."""
    here, dep = pl.int_range(pl.len()), pl.col("dep")
    role = pl.coalesce(
        label.replace_strict(_ROLES, default=None) for label in (dep, dep.str.split(":").list.first())
    )
    tokens = _prepositions_demoted(parsed.with_columns(head=here + pl.col("head"))).with_columns(
        lemma=pl.col("lemma").str.to_lowercase(),
        tag=pl.col("pos").replace_strict({pos: int(tag) for pos, tag in _TAGS.items()}, default=0),
        role=role.fill_null(0),
    )
    return (
        _hyphens_as_gaps(tokens).with_columns(head=pl.col("head") - here).select(TOKENS.names()).cast(TOKENS)
    )


def _prepositions_demoted(tokens: pl.DataFrame) -> pl.DataFrame:
    """ClearNLP hangs a noun from its preposition. Turn that round, so that the noun reaches the governor."""
    here, head, dep = pl.int_range(pl.len()), pl.col("head"), pl.col("dep")
    governor, is_object = head.gather(head), dep == "pobj"
    own_object = here.replace_strict(
        *tokens.select(head, here.alias("object"))
        .filter(tokens["dep"] == "pobj")
        .unique("head", keep="first"),
        default=None,
        return_dtype=pl.Int64,
    )
    return tokens.with_columns(
        head=pl.when(is_object).then(governor).otherwise(own_object.fill_null(head)),
        dep=pl.when(is_object & (dep.gather(head) == "agent"))
        .then(pl.lit("obl:agent"))
        .when(is_object & pl.col("pos").gather(governor).is_in(["NOUN", "PROPN"]))
        .then(pl.lit("nmod"))
        .when(is_object)
        .then(pl.lit("obl"))
        .when(own_object.is_not_null())
        .then(pl.lit("case"))
        .otherwise(dep),
    )


def _hyphens_as_gaps(tokens: pl.DataFrame) -> pl.DataFrame:
    """Drop the hyphen of "third-party", so that the words match with it or without."""
    inside = (pl.col("key") == pl.col("key").shift()) & (pl.col("key") == pl.col("key").shift(-1))
    hyphen = (pl.col("form") == "-") & ~pl.col("space") & ~pl.col("space").shift() & inside
    hyphen = hyphen.fill_null(False)
    return tokens.with_columns(
        hyphen=hyphen,
        gap=pl.when(hyphen.shift(-1)).then(GAPS.index("-")).otherwise(pl.col("space").cast(pl.Int8)),
        head=((~hyphen).cum_sum().cast(pl.Int64) - 1).gather(pl.col("head")),
    ).filter(~pl.col("hyphen"))
