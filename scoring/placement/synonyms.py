"""The signs that a term of the corpus is another name for a concept."""

import polars as pl

from kg.corpus.language import Language
from kg.scoring.placement.findings import PAIR, Embedded, Hierarchy, Offered, cosines, words
from kg.scoring.placement.signals import stated_places

_LEAST_COSINE = 0.55
_FOR_A_LABEL = 5
_STEM = 3  # letters that "femoral" shares with "femur"
_MOST_SHARERS = 8  # labels that one term may shorten or rearrange
_IDS = ["term", "row"]


def synonym_signals(hierarchy: Hierarchy, offered: Offered, language: Language) -> pl.DataFrame:
    """A row for each new term and each label that it may mean, with a number for each sign.

    Rows have the term's `key`, the concept's `uri`, and the label as `worded`.
    """
    linking = [*language.words["genitives"], *language.words["determiners"], "'s"]
    content = words().list.set_difference(linking)
    stems = content.list.eval(pl.element().str.head(_STEM)).list.unique().list.sort()
    parts = {
        "words": content,
        "stems": stems,
        "bag": stems.list.join(" "),
        "letters": pl.col("key").str.replace_all(" ", ""),
        "head": hierarchy.head,
        "remainder": hierarchy.remainder,
        "trunk": pl.col("key").str.replace(r"^\S+ ?" if hierarchy.head_first else r" ?\S+$", ""),
    }
    terms = offered.terms.filter(~pl.col("known")).with_columns(**parts)
    labels = _with_qualifiers(offered.labels.with_columns(**parts, modifier=hierarchy.modifier))
    stated = stated_places(hierarchy, offered).join(terms.select("key", "term"), on="key")
    said = {
        name: stated.filter(relation=relation).select("term", "uri", pl.col("support").log1p().alias(name))
        for name, relation in (("stated", "synonym"), ("abbreviated", "abbreviates"), ("kind", "is_a"))
    }
    found = [
        *(
            terms.join(labels, left_on=ours, right_on=theirs).filter(pl.len().over("term") <= _MOST_SHARERS)
            for ours, theirs in (("key", "remainder"), ("key", "trunk"), ("trunk", "key"), ("bag", "bag"))
        ),
        *(said[name].join(labels, on="uri") for name in ("stated", "abbreviated")),
        *(offered.near(name).filter(pl.col("cosine") > _LEAST_COSINE) for name in offered.spaces),
        *(_nearest_terms(space, terms["term"]) for space in offered.spaces.values()),
        offered.listed.filter(pl.col("asides") > 0),
        terms.join(labels, on="letters"),
    ]
    pairs = (
        pl.concat(part.select(_IDS) for part in found)
        .unique()
        .join(terms, on="term")
        .join(labels, on="row", suffix="_label")
        .filter(pl.col("key").str.to_lowercase() != pl.col("key_label").str.to_lowercase())
        .join(offered.listed, on=_IDS, how="left")
    )
    for rows in said.values():
        pairs = pairs.join(rows, on=["term", "uri"], how="left")
    pairs = pairs.fill_null(0).sort(_IDS)
    rows = pairs.select(*PAIR, *said, **_by_words(labels), **_by_use(), worded="name_label")
    for name, space in offered.spaces.items():
        cosine = pl.lit(pl.Series(cosines(space.terms, space.labels, pairs["term"], pairs["row"])))
        rows = rows.with_columns(cosine.alias(name)).with_columns(
            (pl.col(name).clip(0) ** 4).alias(f"{name}_high"),
            (pl.max(name).over("key") - pl.col(name)).alias(f"{name}_behind_label"),
            (pl.max(name).over("uri") - pl.col(name)).alias(f"{name}_behind_term"),
        )
    return rows.with_columns(pl.exclude(*PAIR, "worded").cast(pl.Float64))


def _nearest_terms(space: Embedded, terms: pl.Series) -> pl.DataFrame:
    """A few of the `terms` for each label, which many like labels may keep from being their nearest."""
    near = Embedded(space.labels, space.terms[terms.to_numpy()]).nearest.group_by("term").head(_FOR_A_LABEL)
    return pl.DataFrame({"term": terms.gather(near["label"]), "row": near["term"]})


def _with_qualifiers(labels: pl.DataFrame) -> pl.DataFrame:
    """Add how `idle` each label's modifier is: "plant" opens many labels, and tells none from another.

    `sharers` and `trunk_sharers` count the concepts that would have the same label without a word.
    """
    concepts = pl.col("uri").n_unique()
    sole = (pl.col("sharers") == 1) & ~pl.col("remainder").is_in(labels["key"].implode())
    bare = pl.col("remainder_sentences") > 3 * pl.col("sentences")
    return labels.with_columns(
        sharers=concepts.over("remainder"), trunk_sharers=concepts.over("trunk")
    ).with_columns(idle=((sole & bare).sum().log1p() * sole.mean()).over("modifier"))


def _by_words(labels: pl.DataFrame) -> dict[str, pl.Expr]:
    ours, theirs, key, label = (pl.col(name) for name in ("words", "words_label", "key", "key_label"))
    added, dropped = ours.list.set_difference(theirs), theirs.list.set_difference(ours)
    more, fewer, stems = added.list.len(), dropped.list.len(), pl.col("stems")
    shortened, beheaded = key == pl.col("remainder_label"), key == pl.col("trunk_label")
    # "upper lip" is no name for "lower lip" where labels have both an upper and a lower jaw.
    swaps = labels.select("remainder", "modifier", "uri").filter(pl.col("remainder") != "").unique()
    swaps = swaps.filter(pl.len().over("remainder") <= 100)
    swaps = swaps.join(swaps, on="remainder").select(
        swap=pl.format("{} {}", "modifier", "modifier_right"), same=pl.col("uri") == pl.col("uri_right")
    )
    swap = pl.format("{} {}", added.list.first(), dropped.list.first())
    return {
        "bias": pl.lit(1),
        "reordered": (more == 0) & (fewer == 0),
        "same_stems": (pl.col("bag") == pl.col("bag_label")) & (stems.list.len() > 1),
        "joined": pl.col("letters") == pl.col("letters_label"),
        "overlap": stems.list.set_intersection("stems_label").list.len()
        / stems.list.set_union("stems_label").list.len().clip(1),
        "same_head": pl.col("head") == pl.col("head_label"),
        "other_head": (pl.col("trunk") == pl.col("trunk_label")) & (pl.col("trunk") != ""),
        "other_modifier": (pl.col("remainder") == pl.col("remainder_label")) & (pl.col("remainder") != ""),
        "narrower": (more > 0) & (fewer == 0),
        "broader": (more == 0) & (fewer > 0),
        "head_added": pl.col("trunk") == label,
        "head_dropped": beheaded / pl.col("trunk_sharers"),
        "shortened": shortened / pl.col("sharers"),
        "unqualified": shortened * pl.col("idle") / pl.col("sharers"),
        "contrasted": swap.is_in(swaps.filter(~pl.col("same"))["swap"].implode()).fill_null(False),
        "exchanged": swap.is_in(swaps.filter("same")["swap"].implode()).fill_null(False),
        "symbol": pl.col("name_label").str.contains(r"\p{Lu}") & (pl.col("abbreviated") == 0),
        "word": ours.list.len() == 1,
        "label_word": theirs.list.len() == 1,
    }


def _by_use() -> dict[str, pl.Expr]:
    return {
        "listed": pl.col("times").log1p(),
        "aside": pl.col("asides") > 0,
        "aside_share": (pl.col("asides") / (pl.min_horizontal("sentences", "sentences_label") + 1))
        .clip(0, 1)
        .sqrt(),
        "mentions": pl.col("sentences").log1p(),
        "label_mentions": pl.col("sentences_label").log1p(),
        "label_absent": pl.col("sentences_label") == 0,
        "passage": pl.col("passage"),
        "section": pl.col("section"),
    }
