"""The ontology as enrichment sees it: by the keys under which the corpus finds its terms."""

from collections.abc import Sequence

import polars as pl

from kg.errors import InputError
from kg.judgments import majorities, standing
from kg.model import EXACT, RELATED, term_name
from kg.scoring.placement.findings import Hierarchy
from kg.view import View


def keyed(rows: pl.DataFrame, column: str, view: View, key: str = "key") -> pl.DataFrame:
    """Add the key that each name in `column` shares with its singular or plural."""
    return rows.with_columns(view.keys(rows[column]).alias(key))


def known_keys(view: View) -> pl.Series:
    """The keys of the terms that the ontology has. "Service level agreement (SLA)" has two more."""
    names = view.labels.filter(lang=view.lang)["name"]
    parts = names.str.extract_groups(r"^(.+) \((.+)\)$").struct.unnest()
    names = pl.concat([names, *parts.drop_nulls()]).unique()
    # A word in capitals, as in a heading, reads as an acronym.
    return view.keys(pl.concat([names, pl.select(term_name(pl.lit(names).str.to_uppercase())).to_series()]))


def catalogue_forms(view: View) -> pl.DataFrame:
    """The `uri`, `name` and `key` of labels as running text writes them: "bank" for "bank (river)"."""
    return keyed(view.wordings.filter(~pl.col("labelled")).select("uri", "name"), "name", view)


def _current(view: View) -> pl.DataFrame:
    """The `uri` of each concept that is in use, the name of its `label`, and its `definition`."""
    concepts = view.read("concepts").filter(~pl.col("deprecated").fill_null(False)).drop_nulls("label")
    return concepts.select("uri", term_name(pl.col("label")).alias("label"), "definition")


def hierarchy_of(view: View, individuals: Sequence[str] = ()) -> Hierarchy:
    """The concepts in use, but for the `individuals`, which nothing can be a kind of."""
    exact = keyed(view.labels.filter(EXACT, lang=view.lang), "name", view)
    labels = exact.join(_current(view), on="uri").select("uri", "name", "key", "label", "definition")
    labels = labels.unique(["uri", "name"]).sort("uri", "name")
    labels = labels.filter(~pl.col("uri").is_in(list(individuals)))
    if labels.is_empty():
        raise InputError(
            f"There is no concept with a label in {view.lang!r} to place terms under. "
            "Start with `kg load ontology.owl`; `kg extract` needs none."
        )
    subclasses = view.read("subclasses").filter(pl.col("parent").is_in(labels["uri"].implode()))
    return Hierarchy(labels, subclasses, view.language.head_first)


def decided(view: View, hierarchy: Hierarchy) -> pl.DataFrame:
    """What most raters have `accepted` or anyone has rejected, in singular or plural and under any label.

    Rows have the term's `key`, the `relation`, the concept's `uri` and the `edge`.
    """
    accepted = pl.col("edge").is_in(majorities(view.log).filter(judgment=2)["edge"].implode())
    edges = standing(view.log).with_columns(accepted=accepted).filter(accepted | (pl.col("value") == 0))
    turned = edges.filter(relation="synonym").with_columns(subject="object", object="subject")
    edges = keyed(keyed(pl.concat([edges, turned]), "subject", view), "object", view, "label_key")
    placed = edges.filter(pl.col("relation") != RELATED).join(
        hierarchy.labels, left_on="label_key", right_on="key"
    )
    return placed.select("key", "relation", "uri", "edge", "accepted")


def open_suggestions(view: View) -> pl.DataFrame:
    """The stored ones, but for those whose concept has gone or been renamed, or whose term is now a label."""
    labels, key = view.keys(view.labels.filter(lang=view.lang)["name"]), pl.col("key")
    known = pl.when(relation="synonym").then(key.is_in(labels.implode()))
    return (
        keyed(view.read("suggestions"), "subject", view)
        .filter(~known.otherwise(key.is_in(known_keys(view).implode())))
        .join(_current(view), left_on=["uri", "object"], right_on=["uri", "label"], how="semi")
        .drop("key")
    )
