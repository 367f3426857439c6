"""Knowing when scores no longer follow from the text and the patterns.

`meta["scores"]` keeps, for each stored measure, the source and the settings that made it, and
`meta["basis"]` a fingerprint of the text and the patterns that all fresh scores were made from.
`meta["fresh"]` promises that no triple is stale, which spares readers a look at the table.
"""

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.corpus.language import Language
from kg.model import measure_columns
from kg.store.protocol import Snapshot, Transaction


def basis(graph: Snapshot, language: Language) -> str:
    text = graph.meta.get("corpus", "")
    if not text:
        # With no corpus, the ontologies' own definitions are the text.
        digests = graph.read("sources", ["digest"], {"kind": ["ontology"]})["digest"]
        text = xxh3_64_hexdigest("".join(digests.drop_nulls().sort()).encode())
    return f"{text}-{language.fingerprint}"


def outdated(graph: Snapshot, language: Language) -> bool:
    """Whether the basis has changed since the last commit, as it does when kg's own patterns change."""
    return bool(graph.meta.get("scores")) and graph.meta.get("basis") != basis(graph, language)


def all_stale(triples: pl.DataFrame) -> pl.DataFrame:
    """Set `stale` on every triple that has a score or a verdict."""
    scored = pl.any_horizontal(pl.col("status", *measure_columns(triples)).is_not_null())
    return triples.with_columns(stale=scored)


def count_stale(graph: Snapshot, language: Language) -> int:
    if outdated(graph, language):
        return int(all_stale(graph.read("triples"))["stale"].sum())
    if graph.meta.get("fresh") or not graph.meta.get("scores"):
        return 0
    return int(graph.read("triples", ["stale"])["stale"].sum())


def mark_stale(graph: Transaction, language: Language) -> None:
    if outdated(graph, language):
        graph.put("triples", all_stale(graph.read("triples")))
        graph.meta["fresh"] = False
    graph.meta["basis"] = basis(graph, language)
