"""Deriving the graph from what all sources say, so that the order of loading does not matter."""

from collections.abc import Collection
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from kg.loaders.graphs.id_resolution import with_names
from kg.loaders.ontology import Derived, derive
from kg.model import DETAILS, STATEMENT, TABLES, conformed, edge_id, node_name, term_id, term_name
from kg.relations import respelled
from kg.store.protocol import Snapshot, Transaction
from kg.view import View

_KEY = ["subject_id", "relation", "object_id"]
_ENDS = ("subject", "object")
_CLAIM = ["source", *STATEMENT, "axioms", *DETAILS]
_TELLING = ["subject_key", "object_key", "claim"]
# What tells apart the edges of one statement. It is empty for a plain triple.
_VARIANT = pl.concat_str(_TELLING, separator="\t", ignore_nulls=True).alias("variant")


class Unnamed(NamedTuple):
    """What gave no triples, for lack of a name."""

    concepts: list[str]
    rows: dict[str, int]
    """For each source, how many of its assertions have an id that nothing names."""


def replace_source(graph: Transaction, source: str, kind: str, assertions: pl.DataFrame) -> None:
    """Make `assertions` (`subject`, `relation`, `object`) all that a source with no file says."""
    entry = {"source": source, "kind": kind, "items": assertions.height}
    records = {
        "sources": pl.DataFrame([entry], schema=TABLES["sources"]),
        "assertions": assertions.select(pl.lit(source).alias("source"), *STATEMENT),
    }
    for table, rows in records.items():
        replace_rows(graph, table, [source], [rows])
    rebuild(graph, only=[source])


def replace_rows(tables: Transaction, table: str, sources: list[str], rows: list[pl.DataFrame]) -> None:
    """Put `rows` in place of what `sources` had in a record table."""
    stored = tables.read(table)
    kept = stored.filter(~pl.col("source").is_in(sources))
    if rows or kept.height < stored.height:
        tables.put(
            table, pl.concat([kept, *(conformed(table, frame).select(kept.columns) for frame in rows)])
        )


def rebuild(graph: Transaction, only: Collection[str] | None = None) -> Unnamed:
    """Derive the graph tables from the records. Edges that live on keep their scores and verdicts.

    `only` saves work when no ontology has changed: it names the sources whose assertions have, and is
    empty if just `seeds` or `related` did. Only without it does the result list concepts.
    """
    lang = graph.meta.setdefault("lang", "en")
    unnamed: list[str] = []
    assertions, stored = graph.read("assertions"), graph.read("triples")
    if only is None:
        derived = derive(graph.read("statements"), lang)
        labelled, unnamed = _put_concepts(graph, derived), derived.unnamed
    else:
        labelled = graph.read("terms").join(
            graph.read("labels"), left_on="id", right_on="term_id", how="semi"
        )
    assertions = _with_names(assertions, graph)
    waiting = assertions.filter(pl.any_horizontal(pl.col(_ENDS).is_null()))["source"].value_counts()
    assertions = assertions.drop_nulls(_ENDS)
    if only is None:
        graph.put("triples", _merged([derived.assertions, assertions], stored, pl.lit(True), lang))
    elif only:
        graph.put("triples", _merged_again(assertions, stored, list(only), lang))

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
    return Unnamed(unnamed, dict(waiting.rows()))


def rederive(graph: Transaction) -> None:
    """`rebuild` what format 1 derived. First rename the symbols, such as Mg, that it put in lower case."""
    terms = graph.read("terms").with_columns(new=term_name(pl.col("text")))
    terms = terms.filter(pl.col("new") != pl.col("name"), node_name(pl.col("new")) == pl.col("name"))
    names, ids = terms["new"], terms.select(term_id(pl.col("new"), pl.col("lang"))).to_series()

    def renamed(table: str, ends: Collection[str], which: pl.Expr) -> pl.DataFrame:
        return graph.read(table).with_columns(
            pl.when(which & pl.col(f"{end}_id").is_in(terms["id"].implode()))
            .then(pl.col(f"{end}_id").replace(terms["id"], new))
            .otherwise(column)
            .alias(column)
            for end in ends
            for column, new in ((end, names), (f"{end}_id", ids))
        )

    if terms.height:
        triples = renamed("triples", _ENDS, pl.col("sources").list.len() > 0)
        moved = pl.any_horizontal(pl.col("subject_id", "object_id").is_in(ids.implode()))
        graph.put("triples", triples.with_columns(_with_ids(moved)))
        graph.put("related", renamed("related", ("seed", "term"), pl.lit(True)))
    rebuild(graph)


def edges_of(assertions: pl.DataFrame, view: View) -> pl.Series:
    """The id of the edge that each of these stored assertions gave, or null if it gave none."""
    rows = _with_names(conformed("assertions", assertions).drop("origin").with_row_index(), view.graph)
    rows = _named(rows.drop_nulls(_ENDS), view.relations, view.lang).select("index", *_KEY, _VARIANT)
    edges = view.graph.read("triples", [*_KEY, *_TELLING, "id"]).select(*_KEY, _VARIANT, "id")
    rows = rows.join(edges, on=[*_KEY, "variant"], how="left")
    ids = pl.repeat(None, assertions.height, dtype=pl.String, eager=True).scatter(rows["index"], rows["id"])
    if (plain := rows.filter(pl.col("id").is_null())).is_empty():
        return ids
    # A plain triple may have joined another claim's edge.
    joined = plain.drop("id", "variant").join(edges, on=_KEY).sort("variant").unique("index", keep="first")
    return ids.scatter(joined["index"], joined["id"])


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


def _with_names(assertions: pl.DataFrame, graph: Snapshot) -> pl.DataFrame:
    paths = graph.read("sources", ["source", "path"]).drop_nulls().rows()
    folders = {source: str(PurePath(path).parent) for source, path in paths}
    return with_names(assertions, graph.read("nodes"), graph.read("concepts"), folders)


def _named(claims: pl.DataFrame, relations: Collection[str], lang: str) -> pl.DataFrame:
    return (
        claims.lazy()
        .with_columns(
            respelled(claims["relation"], relations), *(term_name(pl.col(e)).alias(e) for e in _ENDS)
        )
        .with_columns(term_id(pl.col(end), lang).alias(f"{end}_id") for end in _ENDS)
        .collect()
    )


def _merged_again(
    assertions: pl.DataFrame, stored: pl.DataFrame, changed: list[str], lang: str
) -> pl.DataFrame:
    """`_merged`, for just the subjects that the `changed` sources had or now have."""
    names = assertions.select(pl.col("subject").unique()).with_columns(name=term_name(pl.col("subject")))
    new = names.join(assertions.filter(pl.col("source").is_in(changed)), on="subject", how="semi")["name"]
    old = stored.filter(pl.col("sources").list.eval(pl.element().is_in(changed)).list.any())["subject"]
    subjects = pl.concat([new, old]).unique().implode()
    affected, tables = pl.col("subject").is_in(subjects), [*changed, *assertions["source"].unique()]
    # The ontologies have not changed, so what they claim is read back from the edges.
    axioms = stored.filter(affected).rename({"sources": "source"}).explode("source").drop_nulls("source")
    claims = [
        axioms.filter(~pl.col("source").is_in(tables)),
        assertions.join(names.filter(pl.col("name").is_in(subjects)), on="subject", how="semi"),
    ]
    return _merged(claims, stored, affected, lang)


def _merged(claims: list[pl.DataFrame], stored: pl.DataFrame, affected: pl.Expr, lang: str) -> pl.DataFrame:
    """`stored`, with an edge for each distinct claim in place of the `affected` ones.

    Edges with no source stay, for another tool made them.
    """
    relations, sourced = stored["relation"].unique(), pl.col("sources").list.len().fill_null(0) > 0
    stated = pl.concat(conformed("triples", part).select(_CLAIM) for part in claims)
    edges = _grouped(_named(stated, relations.to_list(), lang))
    # Format 1 could store one relation under several spellings.
    earlier = stored.filter(affected | ~sourced).with_columns(_VARIANT, spelled="relation")
    earlier = earlier.with_columns(respelled(earlier["relation"], relations))
    earlier = earlier.with_columns(pl.when(pl.col("relation") == pl.col("spelled")).then("id"))
    edges = _identified(edges, earlier.drop_nulls("id"))
    results = earlier.sort(pl.col("id").is_null()).with_columns(_with_ids(pl.col("id").is_null()))
    results = results.drop(*_KEY, *_ENDS, "sources", "axioms").unique("id", keep="first")
    moved = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_right")) for name in DETAILS)
    edges = edges.join(results, on="id", how="left").with_columns(
        stale=pl.when(pl.col("spelled").is_null())
        .then(False)
        .otherwise(pl.col("stale") | (moved & pl.col("status").is_not_null()))
    )
    foreign = stored.filter(~sourced).join(edges, on=_KEY, how="anti")
    parts = (stored.filter(sourced, ~affected), edges, foreign)
    return pl.concat(part.select(stored.columns) for part in parts).sort(*STATEMENT, "id")


def _with_ids(which: pl.Expr) -> pl.Expr:
    """`id`, made anew from the statement in some rows. Hashing is slow, so the others are left out of it."""
    made = edge_id(*(pl.when(which).then(part) for part in _KEY))
    return pl.when(which).then(made).otherwise("id").alias("id")


def _identified(edges: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """Add `id`. An edge keeps its own, and a new one takes its statement's if no other edge has that."""
    ids = earlier.select(*_KEY, "variant", "id").unique([*_KEY, "variant"])
    edges = edges.join(ids, on=[*_KEY, "variant"], how="left").sort(pl.col("id").is_null(), "variant")
    edges = edges.with_columns(_with_ids(pl.col("id").is_null()))
    taken = ~pl.col("id").is_first_distinct()
    suffix = edge_id(pl.when(taken).then("variant"), pl.lit(""), pl.lit("")).str.head(10)
    return edges.with_columns(id=pl.concat_str("id", suffix, separator="-", ignore_nulls=True))


def _grouped(claims: pl.DataFrame) -> pl.DataFrame:
    """Gather each edge's `sources`, `axioms` and `documents`. Most have one claim, and need no gathering."""
    flagged = claims.with_columns(_VARIANT, pl.col("axioms").fill_null([]), shared=pl.len().over(_KEY) > 1)
    single = flagged.filter(~pl.col("shared")).with_columns(sources=pl.concat_list("source"))
    variant, documents = pl.col("variant"), pl.col("documents")
    # A plain triple joins the statement's other claims, unless those differ among themselves.
    agreed = variant.filter(variant != "").n_unique().over(_KEY) == 1
    several = (
        flagged.filter("shared")
        .with_columns(variant=pl.when(agreed).then(variant.max().over(_KEY)).otherwise(variant))
        .group_by(*_KEY, *_ENDS, "variant")
        .agg(
            pl.col(_TELLING).max(),
            pl.col("axioms", "documents").explode().drop_nulls(),
            sources="source",
            anywhere=documents.is_null().any(),
        )
        .with_columns(pl.col("axioms", "sources", "documents").list.unique().list.sort())
        .with_columns(pl.when(~pl.col("anywhere")).then(documents))
        .drop("anywhere")
    )
    return pl.concat([single.select(several.columns), several])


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
