"""What a commit outdates, whichever job made it.

Each step gets the transactions on the graph and on the workspace's folder, and the folder as it was before.
"""

import polars as pl

from kg.corpus.index import Corpus, fingerprint
from kg.files import remove
from kg.judged_concepts import follow
from kg.store.protocol import Snapshot, Transaction
from kg.view import View


def _note_the_corpus(graph: Transaction, local: Transaction, before: Snapshot) -> None:
    old, new = (fingerprint(tables.meta.get("segments", [])) for tables in (before, local))
    # On a shared server, another person's corpus does not outdate the scores (see `--rescore`).
    if graph.meta.get("corpus", old) == old != new:
        graph.meta["corpus"] = new


def mark_stale(graph: Transaction, *_: Snapshot) -> None:
    view = View(graph)
    if view.outdated:
        graph.put("triples", view.read("triples"))
        graph.meta["fresh"] = False
    if "scores" in graph.meta:
        graph.meta["basis"] = view.basis


def _drop_settled_suggestions(graph: Transaction, *_: Snapshot) -> None:
    if "labels" in graph.changed and graph.read("suggestions").height:
        from kg.known_terms import open_suggestions

        graph.put("suggestions", open_suggestions(View(graph)))


def _drop_lost_quotations(graph: Transaction, local: Transaction, before: Snapshot) -> None:
    if set(before.read("corpus_sources")["digest"]) <= set(local.read("corpus_sources")["digest"]):
        return
    if (suggestions := graph.read("suggestions")).height:
        graph.put("suggestions", suggestions.with_columns(evidence=pl.lit(None, pl.String)))
    if graph.meta.get("scores") and (triples := graph.read("triples"))["document"].count():
        unquoted = pl.when(pl.col("document").is_null()).then(pl.col("evidence", "document", "place"))
        graph.put("triples", triples.with_columns(unquoted))


def _move_judgments(graph: Transaction, *_: Snapshot) -> None:
    if "terms" in graph.changed:  # as they are whenever the graph is derived
        follow(graph)


IN_THE_COMMIT = (
    _note_the_corpus,
    _move_judgments,
    mark_stale,
    _drop_settled_suggestions,
    _drop_lost_quotations,
)


def forget_dropped_text(corpus: Corpus) -> None:
    """After the commit, clear the caches of whatever came from text that the corpus no longer has."""
    assert corpus.cache is not None
    corpus.derived.evict_others()
    remove(corpus.cache / "confidence")  # where format 1 kept the corpus's statistics
    if (parses := corpus.cache / "thesaurus").exists():
        from kg.corpus.parsing.cache import forget_dropped

        forget_dropped(parses, corpus)
