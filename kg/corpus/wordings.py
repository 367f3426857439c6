"""The other ways in which text may name the concept that a term labels."""

import polars as pl

from kg.model import EXACT, term_name

_QUALIFIED = r"^(.*\S)\s+\(([^()]+)\)$"
_ABBREVIATION = r"^\p{Lu}[\p{L}\d-]{0,6}\p{Lu}s?$"
# "Anemia, Hemolytic, Congenital", but not a list such as "Arts, Crafts and Design".
_INVERTED = r"^[^,()&]+(, [^,()&]+){1,3}$"
_LISTING = r"(?i)\s(and|or|e|ou)\s"


def concept_wordings(labels: pl.DataFrame, lang: str, head_first: bool) -> pl.DataFrame:
    """Each `uri` with each `name` to seek: its exact labels, and those as running text would write them.

    `labels` are the view's. `labelled` is false for a name that is no label as it stands.
    """
    exact = labels.filter(EXACT, ~pl.col("deprecated"), lang=lang)
    text = pl.col("text")
    bare, qualifier = (text.str.extract(_QUALIFIED, group) for group in (1, 2))
    whole = pl.coalesce(bare, text)
    parts = whole.str.split(", ")
    natural = (parts if head_first else parts.list.reverse()).list.join(" ")
    forms = (
        bare,
        pl.when(qualifier.str.contains(_ABBREVIATION), _initials_agree(bare, qualifier)).then(qualifier),
        pl.when(whole.str.contains(_INVERTED), ~whole.str.contains(_LISTING)).then(natural),
    )
    catalogued = exact.filter(text.str.contains(r", |\)$"))
    # Where most labels are in capitals, "VEGETABLE" is no symbol.
    shouted = exact.filter((~text.str.contains(r"\p{Ll}")).mean() > 0.5, text.str.contains(r"^\p{Lu}{6,}$"))
    names = pl.concat(
        [
            exact.select("uri", "name", labelled=True, own=pl.col("kind") != "alternative"),
            *(catalogued.select("uri", name=term_name(form), labelled=False, own=False) for form in forms),
            shouted.select("uri", name=text.str.to_lowercase(), labelled=False, own=False),
        ]
    ).drop_nulls()
    # A concept's main label is left to it: a mention of "bank" is none of "bank (river)" too.
    taken = pl.col("own").any().over("name") & ~pl.col("own")
    return names.filter(~taken).unique(["uri", "name"], keep="first", maintain_order=True)


def _initials_agree(name: pl.Expr, abbreviation: pl.Expr) -> pl.Expr:
    """True of "Data Protection Officer (DPO)", and not of "Sequence format (XML)"."""
    return name.str.head(1).str.to_lowercase() == abbreviation.str.head(1).str.to_lowercase()


def other_wordings(wordings: pl.DataFrame) -> dict[str, list[str]]:
    """For each label among the `concept_wordings`, the rest of its concept's.

    A label of several concepts gets those that all of them have, since it may mean any.
    """
    several = wordings.filter(pl.len().over("uri") > 1)
    labels = wordings.filter("labelled").select("uri", "name", meanings=pl.len().over("name"))
    shared = (
        labels.join(several.select("uri", other="name"), on="uri")
        .filter(pl.col("name") != pl.col("other"), pl.len().over("name", "other") == pl.col("meanings"))
        .group_by("name")
        .agg(pl.col("other").unique().sort())
    )
    return dict(shared.sort("name").iter_rows())
