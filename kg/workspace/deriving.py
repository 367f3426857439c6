"""Deriving the graph from what all sources say, so that the order of loading does not matter."""

import polars as pl

from kg.loaders.ontology import Derived, derive
from kg.model import TABLES, edge_id, term_id, term_name
from kg.store.protocol import Transaction
from kg.workspace.base import Change

_KEY = ["subject_id", "relation", "object_id"]


def replace_source(change: Change, source: str, kind: str, assertions: pl.DataFrame) -> None:
    """Make `assertions` (`subject`, `relation`, `object`) all that a source with no file says."""
    entry = {"source": source, "kind": kind, "items": assertions.height}
    records = {
        "sources": pl.DataFrame([entry], schema=TABLES["sources"]),
        "assertions": assertions.select(pl.lit(source).alias("source"), "subject", "relation", "object"),
    }
    for table, rows in records.items():
        replace_rows(change.graph, table, [source], [rows])
    rebuild(change)


def replace_rows(tables: Transaction, table: str, sources: list[str], rows: list[pl.DataFrame]) -> None:
    """Put `rows` in place of what `sources` had in a record table."""
    stored = tables.read(table)
    kept = stored.filter(~pl.col("source").is_in(sources))
    if rows or kept.height < stored.height:
        tables.put(table, pl.concat([kept, *(frame.select(kept.columns) for frame in rows)]))


def rebuild(change: Change, ontologies: bool = False) -> list[str]:
    """Derive the graph tables from the records. Edges that live on keep their scores and verdicts.

    What comes from the `statements` table is derived again only if the `ontologies` have changed.
    The result then lists the concepts that have no name in the workspace's language.
    """
    graph = change.graph
    lang = graph.meta.setdefault("lang", "en")
    stored = graph.read("triples")
    unnamed: list[str] = []
    if ontologies:
        derived = derive(graph.read("statements"), lang)
        label_terms, axioms, unnamed = _put_concepts(graph, derived), derived.assertions, derived.unnamed
    else:
        label_terms = graph.read("terms").join(
            graph.read("labels"), left_on="id", right_on="term_id", how="semi"
        )
        axioms = _stored_axioms(graph, stored)
    assertions = graph.read("assertions")
    triples = _merged(pl.concat([axioms, assertions], how="diagonal"), stored, lang)
    graph.put("triples", triples)

    seeds = _terms(graph.read("seeds")["text"], lang)
    related = graph.read("related")
    if not related.is_empty():
        related = related.filter(
            pl.col("seed_id").is_in(pl.concat([label_terms["id"], seeds["id"]]).implode())
        )
        graph.put("related", related)
    written = _terms(pl.concat([assertions["subject"], assertions["object"]]), lang)
    graph.put("terms", _all_terms(graph, [label_terms, seeds, written], triples, related, lang))
    return unnamed


def _put_concepts(graph: Transaction, derived: Derived) -> pl.DataFrame:
    """Put concepts, subclasses and labels, and return the labels' terms."""
    labels = (
        derived.labels.with_columns(name=term_name(pl.col("text")))
        .with_columns(id=term_id(pl.col("name"), pl.col("lang")))
        .sort(pl.col("kind") == "alternative", "uri", "text")
    )
    graph.put("concepts", derived.concepts)
    graph.put("subclasses", derived.subclasses)
    links = labels.select("uri", term_id="id", kind="kind", scope="scope")
    graph.put("labels", links.unique(["uri", "term_id"], keep="first", maintain_order=True))
    return labels.select(list(TABLES["terms"]))


def _stored_axioms(graph: Transaction, stored: pl.DataFrame) -> pl.DataFrame:
    """What the ontologies assert, as the edges already have it."""
    ontologies = graph.read("sources", ["source"], {"kind": ["ontology"]})
    claims = stored.select("subject", "relation", "object", "axioms", source="sources")
    return claims.explode("source").join(ontologies, on="source", how="semi")


def _merged(claims: pl.DataFrame, stored: pl.DataFrame, lang: str) -> pl.DataFrame:
    """One edge for each distinct claim, and the edges with no source, which another tool made."""
    edges = (
        claims.lazy()
        .with_columns(
            subject=term_name(pl.col("subject")),
            object=term_name(pl.col("object")),
            relation=pl.col("relation").replace(_spellings(claims["relation"], stored["relation"])),
        )
        .group_by("subject", "relation", "object")
        .agg(sources="source", axioms=pl.col("axioms").explode().drop_nulls())
        .with_columns(
            pl.col("sources", "axioms").list.unique().list.sort(),
            subject_id=term_id(pl.col("subject"), lang),
            object_id=term_id(pl.col("object"), lang),
        )
        .collect()
        .join(stored.drop("subject", "object", "sources", "axioms").unique(_KEY), on=_KEY, how="left")
    )
    new = edges.filter(pl.col("id").is_null()).with_columns(id=edge_id(*map(pl.col, _KEY)), stale=False)
    foreign = stored.filter(pl.col("sources").list.len().fill_null(0) == 0).join(edges, on=_KEY, how="anti")
    parts = (edges.drop_nulls("id"), new, foreign)
    return pl.concat(part.select(stored.columns) for part in parts).sort("subject", "relation", "object")


def _spellings(claimed: pl.Series, stored: pl.Series) -> dict[str, str]:
    """One spelling for a relation in several letter cases. A stored one stays, since ids depend on it."""
    names = sorted(claimed.unique())
    chosen = {name.lower(): name for name in [*names, *sorted(set(stored.unique()) & set(names))]}
    return {name: chosen[name.lower()] for name in names}


def _terms(texts: pl.Series, lang: str) -> pl.DataFrame:
    """A `terms` row for each text, in an order that does not depend on theirs."""
    return (
        texts.unique()
        .sort(descending=True)
        .to_frame("text")
        .select(
            id=term_id(term_name(pl.col("text")), lang),
            name=term_name(pl.col("text")),
            text="text",
            lang=pl.lit(lang),
        )
    )


def _all_terms(
    graph: Transaction, written: list[pl.DataFrame], triples: pl.DataFrame, related: pl.DataFrame, lang: str
) -> pl.DataFrame:
    """The terms that sources wrote, best spelling first, and the ends of edges that no source wrote."""
    terms = pl.concat(written).unique("id", keep="first")
    ends = pl.concat(
        edges.select(id=f"{end}_id", name=end)
        for edges, end in ((triples, "subject"), (triples, "object"), (related, "term"))
    )
    others = (
        ends.join(terms, on="id", how="anti")
        .unique("id")
        .join(graph.read("terms").drop("name"), on="id", how="left")
    )
    others = others.with_columns(pl.col("text").fill_null(pl.col("name")), pl.col("lang").fill_null(lang))
    return pl.concat([terms, others]).sort("id")
