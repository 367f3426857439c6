"""The stored graph as enrichment sees it: by the keys under which the corpus finds its terms."""

import polars as pl

from kg.corpus.extraction import ENDS
from kg.corpus.language import Language
from kg.corpus.terms import term_keys
from kg.errors import InputError
from kg.judgments import majorities, standing
from kg.model import RELATED, term_name
from kg.scoring.placement.signals import Hierarchy
from kg.store.protocol import Snapshot, Transaction


def keyed(rows: pl.DataFrame, column: str, language: Language, key: str = "key") -> pl.DataFrame:
    """Add the key that each name in `column` shares with its other number."""
    return rows.with_columns(term_keys(rows[column], language).alias(key))


def as_stored(rows: pl.DataFrame, graph: Snapshot, language: Language) -> pl.DataFrame:
    """Write each end as the stored term that differs from it only in number, a concept's label first."""
    labelled = pl.col("id").is_in(graph.read("labels", ["term_id"])["term_id"].implode())
    stored = (
        keyed(graph.read("terms", where={"lang": [language.code]}), "name", language)
        .sort(~labelled, "name")
        .unique("key", keep="first")
    )
    return rows.with_columns(
        pl.col(f"{end}_key").replace_strict(stored["key"], stored["text"], default=pl.col(end)).alias(end)
        for end in ENDS
    )


def _labels(graph: Snapshot, language: Language) -> pl.DataFrame:
    """The labels in the workspace's language, with each one's `name` and `key`."""
    terms = graph.read("terms", ["id", "name"], {"lang": [language.code]})
    return keyed(graph.read("labels").join(terms, left_on="term_id", right_on="id"), "name", language)


def known_keys(graph: Snapshot, language: Language) -> pl.Series:
    """The keys of the terms that the ontology has. "Service level agreement (SLA)" has two more."""
    names = _labels(graph, language)["name"]
    parts = names.str.extract_groups(r"^(.+) \((.+)\)$").struct.unnest()
    names = pl.concat([names, *parts.drop_nulls()]).unique()
    # A word in capitals, as in a heading, reads as an acronym.
    return term_keys(
        pl.concat([names, pl.select(term_name(pl.lit(names).str.to_uppercase())).to_series()]), language
    )


def _current(graph: Snapshot) -> pl.DataFrame:
    """The `uri` of each concept that is in use, and the name of its `label`."""
    concepts = graph.read("concepts").filter(~pl.col("deprecated").fill_null(False)).drop_nulls("label")
    return concepts.select("uri", term_name(pl.col("label")).alias("label"))


def hierarchy_of(graph: Snapshot, language: Language) -> Hierarchy:
    exact = _labels(graph, language).filter(pl.col("scope").fill_null("exact") == "exact")
    labels = exact.join(_current(graph), on="uri").select("uri", "name", "key", "label").sort("uri", "name")
    if labels.is_empty():
        raise InputError(
            f"There is no concept with a label in {language.code!r} to place terms under. "
            "Start with `kg load ontology.owl`; `kg extract` needs none."
        )
    subclasses = graph.read("subclasses").filter(pl.col("parent").is_in(labels["uri"].implode()))
    return Hierarchy(labels, subclasses, language.head_first)


def decided(log: pl.DataFrame, hierarchy: Hierarchy, language: Language) -> pl.DataFrame:
    """What most raters have `accepted` or anyone has rejected, in any number and under any label.

    Rows have the term's `key`, the `relation`, the concept's `uri` and the `edge`.
    """
    accepted = pl.col("edge").is_in(majorities(log).filter(judgment=2)["edge"].implode())
    edges = standing(log).with_columns(accepted=accepted).filter(accepted | (pl.col("value") == 0))
    turned = edges.filter(relation="synonym").with_columns(subject="object", object="subject")
    edges = keyed(keyed(pl.concat([edges, turned]), "subject", language), "object", language, "label_key")
    placed = edges.filter(pl.col("relation") != RELATED).join(
        hierarchy.labels, left_on="label_key", right_on="key"
    )
    return placed.select("key", "relation", "uri", "edge", "accepted")


def drop_settled(graph: Transaction, language: Language) -> None:
    """Drop the suggestions whose concept has gone or been renamed, or whose term now labels a concept."""
    stored = graph.read("suggestions")
    current = (
        keyed(stored, "subject", language)
        .filter(~pl.col("key").is_in(known_keys(graph, language).implode()))
        .join(_current(graph), left_on=["uri", "object"], right_on=["uri", "label"], how="semi")
    )
    graph.put("suggestions", stored.filter(pl.col("id").is_in(current["id"].implode())))
