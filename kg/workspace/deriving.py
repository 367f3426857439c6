"""Deriving the graph from what all sources say, so that the order of loading does not matter."""

from collections.abc import Collection

import polars as pl

from kg.loaders.ontology import Derived, derive
from kg.model import TABLES, edge_id, term_id, term_name
from kg.store.protocol import Transaction
from kg.workspace.base import Change

_KEY = ["subject_id", "relation", "object_id"]
_ENDS = ("subject", "object")


def replace_source(change: Change, source: str, kind: str, assertions: pl.DataFrame) -> None:
    """Make `assertions` (`subject`, `relation`, `object`) all that a source with no file says."""
    entry = {"source": source, "kind": kind, "items": assertions.height}
    records = {
        "sources": pl.DataFrame([entry], schema=TABLES["sources"]),
        "assertions": assertions.select(pl.lit(source).alias("source"), "subject", "relation", "object"),
    }
    for table, rows in records.items():
        replace_rows(change.graph, table, [source], [rows])
    rebuild(change, only=[source])


def replace_rows(tables: Transaction, table: str, sources: list[str], rows: list[pl.DataFrame]) -> None:
    """Put `rows` in place of what `sources` had in a record table."""
    stored = tables.read(table)
    kept = stored.filter(~pl.col("source").is_in(sources))
    if rows or kept.height < stored.height:
        tables.put(table, pl.concat([kept, *(frame.select(kept.columns) for frame in rows)]))


def rebuild(change: Change, only: Collection[str] | None = None) -> list[str]:
    """Derive the graph tables from the records. Edges that live on keep their scores and verdicts.

    `only` saves work when no ontology has changed: it names the sources whose assertions have, and is
    empty if just `seeds` or `related` did. Without it, the result lists the concepts that have no name.
    """
    graph = change.graph
    lang = graph.meta.setdefault("lang", "en")
    unnamed: list[str] = []
    claims = [pl.DataFrame(schema={"axioms": TABLES["triples"]["axioms"]})]
    if only is None:
        derived = derive(graph.read("statements"), lang)
        labelled, claims, unnamed = _put_concepts(graph, derived), [derived.assertions], derived.unnamed
    else:
        labelled = graph.read("terms").join(
            graph.read("labels"), left_on="id", right_on="term_id", how="semi"
        )
    assertions = _with_labels_for_iris(graph)
    if only is None or only:
        claims.append(assertions if only is None else assertions.filter(pl.col("source").is_in(list(only))))
        graph.put("triples", _merged(pl.concat(claims, how="diagonal"), graph.read("triples"), only, lang))

    seeds = pl.concat([labelled, _terms(graph.read("seeds")["text"], lang)])
    related = graph.read("related")
    if related.height:
        if graph.read("sources", ["source"], {"kind": ["wordnet"]}).is_empty():
            related = related.with_columns(relation=pl.lit(None, pl.String))  # only WordNet gives one
        graph.put(
            "related",
            related.join(seeds, left_on="seed_id", right_on="id", how="semi", maintain_order="left"),
        )
    written = _terms(pl.concat([assertions[end] for end in _ENDS]), lang)
    graph.put("terms", _with_edge_ends(graph, pl.concat([seeds, written]).unique("id", keep="first"), lang))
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


def _with_labels_for_iris(graph: Transaction) -> pl.DataFrame:
    """The assertions, in which a concept's IRI stands for its label, as in a table that SPARQL wrote."""
    assertions = graph.read("assertions")
    if not any(assertions[end].str.contains("://", literal=True).any() for end in _ENDS):
        return assertions
    concepts = graph.read("concepts").drop_nulls("label")
    return assertions.with_columns(
        pl.col(end)
        .str.strip_chars("<>")
        .replace_strict(concepts["uri"], concepts["label"], default=pl.col(end))
        for end in _ENDS
    )


def _merged(
    claims: pl.DataFrame, stored: pl.DataFrame, only: Collection[str] | None, lang: str
) -> pl.DataFrame:
    """One edge for each distinct claim. Edges with no source stay too, for another tool made them."""
    claims = (
        claims.lazy()
        .with_columns(
            *(term_name(pl.col(end)).alias(end) for end in _ENDS),
            relation=pl.col("relation").replace(_spellings(claims["relation"], stored["relation"])),
        )
        .with_columns(term_id(pl.col(end), lang).alias(f"{end}_id") for end in _ENDS)
        .collect()
    )
    sourced = pl.col("sources").list.len().fill_null(0) > 0
    if only is not None:
        # Only the edges that these sources had or now have are derived again, with others' claims on them.
        near = pl.all_horizontal(pl.col(part).is_in(claims[part].implode()) for part in _KEY)
        affected = sourced & (near | pl.col("sources").list.eval(pl.element().is_in(list(only))).list.any())
        others = (
            stored.filter(affected).rename({"sources": "source"}).select(claims.columns).explode("source")
        )
        claims = pl.concat([claims, others.filter(~pl.col("source").is_in(list(only)))])
    else:
        affected = sourced
    results = stored.filter(affected | ~sourced).drop(*_ENDS, "sources", "axioms").unique(_KEY)
    edges = _grouped(claims).join(results, on=_KEY, how="left")
    new = edges.filter(pl.col("id").is_null()).with_columns(id=edge_id(*map(pl.col, _KEY)), stale=False)
    foreign = stored.filter(~sourced).join(edges, on=_KEY, how="anti")
    parts = (stored.filter(sourced, ~affected), edges.drop_nulls("id"), new, foreign)
    return pl.concat(part.select(stored.columns) for part in parts).sort("subject", "relation", "object")


def _grouped(claims: pl.DataFrame) -> pl.DataFrame:
    """Gather each edge's `sources` and `axioms`. Most edges have one claim, and need no gathering."""
    shared = pl.len().over(_KEY) > 1
    flagged = claims.with_columns(shared=shared, axioms=pl.col("axioms").fill_null([]))
    single = flagged.filter(~pl.col("shared")).select(
        *_KEY, *_ENDS, "axioms", sources=pl.concat_list("source")
    )
    several = (
        flagged.filter("shared")
        .group_by(*_KEY, *_ENDS)
        .agg(pl.col("axioms").explode().drop_nulls(), sources="source")
        .with_columns(pl.col("axioms", "sources").list.unique().list.sort())
    )
    return pl.concat([single, several])


def _spellings(claimed: pl.Series, stored: pl.Series) -> dict[str, str]:
    """One spelling for a relation in several letter cases. A stored one stays, since ids depend on it."""
    names = sorted(claimed.unique())
    chosen = {name.lower(): name for name in [*names, *sorted(stored.unique().drop_nulls())]}
    return {name: chosen[name.lower()] for name in names}


def _terms(texts: pl.Series, lang: str) -> pl.DataFrame:
    """A `terms` row for each name. Of its spellings, the one with most lower case at the start is shown."""
    named = texts.unique().to_frame("text").lazy().with_columns(name=term_name(pl.col("text"))).collect()
    best = named.group_by("name").agg(pl.col("text").max())
    return best.select(term_id(pl.col("name"), lang).alias("id"), "name", "text", lang=pl.lit(lang))


def _with_edge_ends(graph: Transaction, terms: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Add the terms that no source wrote: those of the thesaurus, and of other tools' edges."""
    ends = pl.concat(
        graph.read(table).select(id=f"{end}_id", name=end)
        for table, end in (("triples", "subject"), ("triples", "object"), ("related", "term"))
    )
    others = (
        ends.join(terms, on="id", how="anti")
        .unique("id")
        .join(graph.read("terms").drop("name"), on="id", how="left")
        .with_columns(pl.col("text").fill_null(pl.col("name")), pl.col("lang").fill_null(lang))
    )
    return pl.concat([terms, others]).sort("id")
