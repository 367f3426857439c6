"""An audit's findings in words that a curator can check against the ontology."""

import polars as pl

from kg.model import term_name
from kg.scoring.fit.audit import FAULTS
from kg.scoring.fit.hierarchies import RELATIONS
from kg.scoring.fit.proposals import REVERSED

_CLEAR = 0.6  # the strength from which a link in `Wording` is quoted
_ALIKE = 0.5  # the cosine from which two concepts are said to be worded alike
_LEAST_ODDS = -5  # the log odds below which a rival is not proposed
_LONGEST_QUOTE = 400

Ground = tuple[pl.Expr, pl.Expr]  # when it holds, and what it says

_IS_A = pl.col("relation") == 0


def explained(findings: pl.DataFrame, concepts: pl.DataFrame) -> pl.DataFrame:
    """For findings beside their `child`, `relation` and `parent`: the `value`, the grounds in `support` and
    `doubt` (null where none can be shown), the evidence `for` and `against`, and the `proposal`."""
    labels = concepts["label"].str.replace_all(r"\s+", " ")

    def label(column: str) -> pl.Expr:
        return pl.lit(labels).gather(pl.when(pl.col(column) >= 0).then(column))

    def listed(group: str) -> pl.Expr:
        slots = (pl.col(f"like_{group}").arr.get(n) for n in range(findings[f"like_{group}"].dtype.size))  # type: ignore[attr-defined]
        named = (pl.lit(labels).gather(pl.when(slot >= 0).then(slot)) for slot in slots)
        return pl.concat_str(named, separator="; ", ignore_nulls=True)

    def defined(end: str) -> pl.Expr:
        text = pl.lit(concepts["definition"]).gather(pl.col(end)).str.replace_all(r"\s+", " ")
        cut = (
            pl.when(text.str.len_chars() > _LONGEST_QUOTE)
            .then(text.str.head(_LONGEST_QUOTE) + "…")
            .otherwise(text)
        )
        return pl.format("Definition of {}: {}", f"{end}_label", cut)

    def nearest(group: str, of: str, under: str) -> pl.Expr:
        line = pl.format("Nearest to {}, under {}: {}", f"{of}_label", f"{under}_label", listed(group))
        return pl.when(pl.col(f"near_{group}") > 0).then(line)

    fault = pl.col("fault").replace_strict(range(len(FAULTS)), FAULTS, return_dtype=pl.String)
    rows = findings.with_columns(
        *(pl.format("“{}”", label(end)).alias(f"{end}_label") for end in ("child", "parent", "rival")),
        *(pl.format("“{}”", label(f"{kind}_named")).alias(f"{kind}_label") for kind in ("genus", "head")),
        fault=fault,
        other=pl.when(_IS_A).then(pl.lit(RELATIONS[1])).otherwise(pl.lit(RELATIONS[0])),
        proposed=pl.lit(_proposals(concepts)).gather(
            pl.when(pl.col("rival_odds") > _LEAST_ODDS).then("rival")
        ),
    )

    def by_fault(parent: pl.Expr, direction: pl.Expr, relation: pl.Expr) -> pl.Expr:
        fault = pl.col("fault")
        return (
            pl.when(fault == "parent")
            .then(parent)
            .when(fault == "direction")
            .then(direction)
            .otherwise(relation)
        )

    place = pl.when(_IS_A).then(pl.lit("a kind of ")).otherwise(pl.lit("part of ")) + pl.col("rival_label")
    elsewhere = pl.when(pl.col("proposed").is_null()).then(pl.lit("misplaced")).otherwise(place)
    named = pl.format("Labels: {} and {}", "child_label", "parent_label")
    return rows.select(
        "value",
        support=_said(_support()),
        doubt=by_fault(
            elsewhere + ": " + _said(_elsewhere()),
            "reversed: " + _said(_reversed()),
            pl.format(
                "{}, not {}: {}",
                "other",
                pl.col("other").replace(RELATIONS, RELATIONS[::-1]),
                _said(_otherwise()),
            ),
        ),
        evidence_for=_lines(named, defined("child"), nearest("parent", "child", "parent")),
        evidence_against=_lines(
            named,
            defined("child"),
            defined("parent"),
            by_fault(
                nearest("rival", "child", "rival"),
                nearest("child", "parent", "child"),
                nearest("otherwise", "child", "parent"),
            ),
        ),
        proposal=by_fault(pl.col("proposed"), pl.lit(REVERSED), pl.col("other")),
    )


def _proposals(concepts: pl.DataFrame) -> pl.Series:
    """How each concept is written as a `proposal`."""
    name = term_name(pl.col("label"))
    unclear = name.is_duplicated() | name.is_in([*RELATIONS, REVERSED]) | name.str.ends_with(">")
    return concepts.select(
        pl.when(unclear).then(pl.format("{} <{}>", name, "uri")).otherwise(name)
    ).to_series()


def _said(grounds: list[Ground]) -> pl.Expr:
    """The first two that hold."""
    held = pl.concat_list(pl.when(holds).then(text) for holds, text in grounds).list.drop_nulls().list.head(2)
    return pl.when(held.list.len() > 0).then(held.list.join("; "))


def _lines(fallback: pl.Expr, *lines: pl.Expr) -> pl.Expr:
    return pl.concat_str(lines, separator="\n", ignore_nulls=True).replace("", None).fill_null(fallback)


def _clear(column: str) -> pl.Expr:
    return pl.col(column) >= _CLEAR


def _naming(as_kind: pl.Expr, links: str, whom: str, whose: str | None = None) -> list[Ground]:
    """What the child's words, or those of `whose`, say of `whom`. `links` is the pattern of their columns."""
    genus, head, whole, owner = (_clear(links.format(kind)) for kind in ("genus", "head", "whole", "owner"))
    definition, label = (
        f"the {text} of " + pl.col(whose) if whose else pl.lit(f"its {text}")
        for text in ("definition", "label")
    )
    return [
        (as_kind & genus, pl.format("{} calls it a kind of {}", definition, whom)),
        (as_kind & head, pl.format("{} names a kind of {}", label, whom)),
        (~as_kind & whole, pl.format("{} places it in {}", definition, whom)),
        (~as_kind & owner, pl.format("{} names a part of {}", label, whom)),
    ]


def _among_nearest(group: str, where: pl.Expr) -> pl.Expr:
    count = pl.col(f"near_{group}")
    return (
        pl.when(pl.col("near") == 1)
        .then("its nearest concept is " + where)
        .when(count == pl.col("near"))
        .then(pl.format("its {} nearest concepts are {}", "near", where))
        .otherwise(pl.format("{} of its {} nearest concepts {} {}", count, "near", _verb(count), where))
    )


def _verb(count: pl.Expr) -> pl.Expr:
    return pl.when(count == 1).then(pl.lit("is")).otherwise(pl.lit("are"))


def _analogies(column: str, how: pl.Expr) -> Ground:
    return pl.col(column) > 1, pl.format(
        "{} other pairs of labels that differ like these are linked {}", column, how
    )


def _support() -> list[Ground]:
    parent = pl.col("parent_label")
    direct = _naming(_IS_A, "{}", "parent_label")
    unnamed = ~pl.any_horizontal(holds for holds, _ in direct)
    return [
        *direct,
        (
            unnamed & (pl.col("genus_below") > 0.3),
            pl.format("its definition names {}, which is under {}", "genus_label", parent),
        ),
        (
            unnamed & (pl.col("head_below") > 0.3),
            pl.format("its label names {}, which is under {}", "head_label", parent),
        ),
        (unnamed & (pl.col("stated") > 0.5), pl.lit("its definition says so in other words")),
        (pl.col("near_parent") > 0, _among_nearest("parent", "under " + parent)),
        (unnamed & (pl.col("mention") > 0), "its definition mentions " + parent),
        (unnamed & (pl.col("inside") > 0), "its name holds " + parent),
        _analogies("analogies", pl.lit("alike")),
        (
            unnamed & (pl.col("near") > 4) & (pl.col("cos_text") > pl.col("rival_cos_text").clip(_ALIKE)),
            pl.format(
                "it is closer in meaning to {} than to the next likeliest parent, {}", parent, "rival_label"
            ),
        ),
    ]


def _elsewhere() -> list[Ground]:
    parent, rival, above = pl.col("parent_label"), pl.col("rival_label"), pl.col("rival_above")
    proposed, here = pl.col("proposed").is_not_null(), pl.col("near_parent")
    direct = [(holds & proposed, text) for holds, text in _naming(_IS_A, "rival_{}", "rival_label")]
    unnamed = proposed & ~pl.any_horizontal(holds for holds, _ in direct)
    words = (
        pl.when(pl.col("child_defined") > 0)
        .then(pl.lit("its label or definition"))
        .otherwise(pl.lit("its label"))
    )
    lacking = (pl.col("difference") > 0.1) & (pl.col("difference_suggested") < 0.3)
    rest = pl.when(here == 0).then(pl.lit("none")).otherwise(here.cast(pl.String))
    closer = proposed & (pl.col("rival_cos_text") > pl.col("cos_text") + 0.1)
    return [
        *direct,
        (
            unnamed & ~above & _clear("genus_under_rival"),
            "its definition calls it a kind of " + pl.col("genus_label"),
        ),
        (
            unnamed & ~above & _clear("head_under_rival") & (pl.col("head_label") != pl.col("child_label")),
            "its label names a kind of " + pl.col("head_label"),
        ),
        (
            proposed & (pl.col("near_rival") > here) & (~above | (here == 0)),
            pl.format("{}, and {} under {}", _among_nearest("rival", "under " + rival), rest, parent),
        ),
        (
            proposed & above & lacking,
            pl.format("nothing in {} says what sets {} apart from {}", words, parent, rival),
        ),
        (closer, pl.format("it is closer in meaning to {} than to {}", rival, parent)),
        (
            ~proposed & (here == 0) & (pl.col("near") > 4) & (pl.col("cos_text") < _ALIKE),
            pl.format("none of its {} nearest concepts is under {}", "near", parent),
        ),
    ]


def _reversed() -> list[Ground]:
    parent, child, peers = pl.col("parent_label"), pl.col("child_label"), pl.col("near_child")
    direct = _naming(_IS_A, "{}_reversed", "child_label", "parent_label")
    unnamed = ~pl.any_horizontal(holds for holds, _ in direct)
    return [
        *direct,
        (
            unnamed & (pl.col("inside_reversed") > 0) & (pl.col("inside") == 0),
            pl.format("{} is named after {}", parent, child),
        ),
        (
            (pl.col("mention_reversed") > 0) & (pl.col("mention") == 0) & unnamed,
            pl.format("{} is defined in terms of {}", parent, child),
        ),
        (
            peers > 0,
            pl.format("{} of the concepts nearest to {} {} under {}", peers, parent, _verb(peers), child),
        ),
        _analogies("analogies_reversed", pl.lit("the other way")),
    ]


def _otherwise() -> list[Ground]:
    linked = pl.format("linked to {} by {}", "parent_label", "other")
    return [
        *_naming(~_IS_A, "{}", "parent_label"),
        (pl.col("near_otherwise") > pl.col("near_parent"), _among_nearest("otherwise", linked)),
        _analogies("analogies_otherwise", "by " + pl.col("other")),
    ]
