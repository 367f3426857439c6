"""Corpora built straight from strings."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from kg.corpus.counting import CorpusCounts
from kg.corpus.index import Corpus
from kg.corpus.indexer import SEGMENT_BYTES, Indexer
from kg.corpus.language import load_language
from kg.progress import Reporter

POOL = ThreadPoolExecutor(2)


def documents(*texts):
    return pl.DataFrame({"title": None, "text": texts}, {"title": pl.String, "text": pl.String})


def changed(corpus, added=None, dropped=(), segment_bytes=SEGMENT_BYTES):
    indexer = Indexer(corpus, segment_bytes)
    for source in dropped:
        indexer.drop(source)
    for source, texts in (added or {}).items():
        indexer.add(source, documents(*texts))
    indexer.finish()
    return Corpus(corpus.folder, indexer.catalogue, corpus.language, POOL, 2, Reporter())


def corpus_of(folder, *texts, lang="en", segment_bytes=SEGMENT_BYTES):
    empty = Corpus(folder, [], load_language(lang), POOL, 2, Reporter())
    return changed(empty, {"text": texts}, segment_bytes=segment_bytes)


def hits(corpus, subject, relation, object):
    """The joint count of each pattern of `relation` that has one: forward, and reversed."""
    patterns = corpus.language.patterns_for([relation])
    triple = pl.DataFrame({"subject": [subject], "relation": [relation], "object": [object]})
    rows = (
        CorpusCounts(corpus).pattern_counts(triple, patterns).table.select("pattern", "reversed", "ab").rows()
    )
    return tuple(
        {patterns[n].text: ab for n, back, ab in rows if back == way and patterns[n].relation == relation}
        for way in (False, True)
    )


def supported(corpus, triples):
    """The triples that a pattern of their own relation joins, in their own direction."""
    triples = pl.DataFrame(triples, ["subject", "relation", "object"], orient="row")
    patterns = corpus.language.patterns_for(triples["relation"])
    found = CorpusCounts(corpus).pattern_counts(triples, patterns).table.filter(~pl.col("reversed"))
    rows = found.select("row", "pattern").rows()
    return triples[sorted({row for row, n in rows if patterns[n].relation == triples["relation"][row]})]
