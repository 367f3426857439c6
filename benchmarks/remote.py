"""Counting in a service: how many requests it takes, and whether OpenSearch agrees with the local index.

    python -m benchmarks.remote [requests] [agreement]

Both give counts, not timings. The public services are played by the tests' stand-ins, on loopback.
"""

import re
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import polars as pl
import requests

from benchmarks.harness import data_folder, print_table
from kg import Workspace
from kg.corpus.counting import CorpusCounts
from kg.corpus.terms import term_phrases
from kg.errors import InputError
from kg.jobs.count_sources import count_source
from kg.scoring.remote.phrasing import Phrasebook
from kg.scoring.remote.spelling import bare, inflect
from tests.servers.search import create_index, opensearch
from tests.servers.standins import InfiniGram, Library, Wiki

TRIPLES = 1000


def count_requests(folder: Path) -> None:
    gold = pl.read_csv(data_folder() / "gold/wordnet-dev.tsv", separator="\t", quote_char=None)
    gold = gold.sample(TRIPLES, seed=0)
    gold.select("subject", "relation", "object").write_csv(folder / "triples.tsv", separator="\t")
    files = sorted((data_folder() / "wikipedia").glob("*.jsonl.zst"))
    library = Library(
        (text for file in files for text in pl.read_ndjson(file)["text"]), folder / "wiki.sqlite"
    )
    print(f"{TRIPLES:,} triples of wordnet-dev; {library.documents:,} articles, {library.words:,} words\n")
    rows = []
    for kind in (Wiki, InfiniGram):
        with closing(kind(library)) as service, Workspace(folder / kind.__name__) as workspace:
            workspace.load(folder / "triples.tsv")
            workspace.validate("webp", 16, counts=service.address)
            first, triples = len(service.requests), workspace.triples()
            workspace.validate("webp", 16, counts=service.address, rescore=True)
            assert workspace.triples().equals(triples)
            book = Phrasebook(workspace.state.view().language, literal=False)
            paper = sum(3 * n * len(book.patterns([r])) for r, n in triples["relation"].value_counts().rows())
            passed = (
                workspace.state.view().named(gold).join(triples.filter(status="valid"), on="id", how="semi")
            )
            failed = triples["reason"].str.starts_with("look-up failed").sum()
            right = f"{passed['label'].sum()} of {passed.height}"
            rows.append(
                [kind.__name__, paper, first, first / paper, len(service.requests) - first, failed, right]
            )
    header = ["Stand-in", "3 a pattern", "Requests", "Share", "Second run", "Failed", "True among valid"]
    print_table(header, rows)


def compare_counts(folder: Path) -> None:
    with Workspace(folder / "privacy") as workspace, opensearch() as server:
        workspace.load(data_folder() / "ontologies/dpv.ttl", data_folder() / "privacy")
        corpus, url = workspace.state.corpus(), f"{server}/kg-benchmark"
        sentences = pl.concat(segment.sentence_texts() for segment in corpus.segments)
        create_index(url, sentences)
        names = workspace.triples().select(pl.col("subject").append(pl.col("object")).unique().sort())[
            "subject"
        ]
        pairs = pl.DataFrame({"subject": names, "relation": "is_a", "object": names})
        local = CorpusCounts(corpus).pair_counts(pairs, "sentence")
        with count_source(workspace.state, url) as source:
            remote = source.pair_counts(pairs, "document")
        counts = pl.DataFrame({"name": names, "local": local.table["a"], "remote": remote.table["a"]})
        counts = counts.fill_null(0).filter(remote.failed.is_null(), pl.max_horizontal("local", "remote") > 0)
        differing = counts.filter(pl.col("local") != pl.col("remote"))
        print(f"DPV's {len(names):,} labels in the privacy corpus. N: {local.n:,} here, {remote.n:,} there.")
        wordless = (~sentences.str.contains(r"[\p{L}\p{N}]")).sum()
        print(f"{wordless:,} sentences have no letter or digit.\n")
        print_table(
            ["Labels that occur", "Same count", "Local hits", "OpenSearch hits", "Labels refused"],
            [
                [
                    counts.height,
                    counts.height - differing.height,
                    *counts.sum().row(0)[1:],
                    remote.failed.count(),
                ]
            ],
        )
        causes = _causes(differing, corpus, sentences, url)
        print_table(
            ["Why a sentence counts on one side only", "Sentences"], list(map(list, causes.most_common()))
        )
        create_index(url, sentences.head(100), {"analyzer": "english"})
        try:
            workspace.validate("webp", counts=url)
            sys.exit("An index with the English analyser was accepted.")
        except InputError as refusal:
            print(f"With the English analyser: {refusal}")


def _causes(differing: pl.DataFrame, corpus, sentences: pl.Series, url: str) -> Counter[str]:
    """Look at every sentence that only one side counts."""
    names, book = differing["name"], Phrasebook(corpus.language, literal=False)
    forms, phrases = (
        inflect(names.to_list(), corpus.language, book.misspelt),
        term_phrases(names, corpus.language),
    )
    here: list[set[int]] = [set() for _ in names]
    offset = 0
    for segment in corpus.segments:
        for term, sentence, *_ in phrases.bind(segment).occurrences().rows():
            here[term].add(offset + sentence)
        offset += segment.entry["sentences"]
    requests.put(
        f"{url}/_settings", json={"max_result_window": len(sentences)}, timeout=60
    ).raise_for_status()
    causes: Counter[str] = Counter()
    for (name, _, count), local in zip(differing.rows(), here, strict=True):
        sent = book.sent(forms[name].both)
        query = {"bool": {"should": [{"match_phrase": {"text": text}} for text in sent]}}
        reply = requests.post(
            f"{url}/_search", json={"query": query, "size": count, "_source": False}, timeout=60
        )
        there = {int(hit["_id"]) for hit in reply.json()["hits"]["hits"]}
        causes.update(_cause(name, sent, sentences[number], number in local) for number in local ^ there)
    return causes


def _cause(name: str, sent: list[str], sentence: str, local: bool) -> str:
    def holds(template: str, between: str) -> bool:
        phrases = (between.join(map(re.escape, text.split())) for text in sent)
        return bool(re.search(template.format("|".join(phrases)), sentence, re.IGNORECASE))

    if not local:
        if name.isupper():
            return "OpenSearch only: an acronym in lower case"
        if bare(name) != name or holds(r"\b(?:{})\b", r"\W+"):
            return "OpenSearch only: the words are there, with other punctuation between them"
    elif holds(r"\b(?:{})['’‘]\w", r"\W+"):
        return "Local only: a possessive, which OpenSearch keeps as one word"
    elif holds(r"(?:\w[._]+(?:{0})|(?:{0})[._]+\w|_(?:{0})|(?:{0})_|\w:(?:{0})|(?:{0}):\w)", r"[\W_]+"):
        return "Local only: joined to another word by . : or _, as in a URL"
    elif holds("(?:{})\u2060", r"\W+") or "\N{LATIN SMALL LIGATURE FI}" in sentence:
        return "Local only: a ligature or an invisible joiner, which only kg normalises"
    elif not holds(r"\b(?:{})\b", r"\W+") and _same_stems(name, sentence):
        return "Local only: another number of a word, in a form that is not sent"
    print("Unexplained:", name, local, sentence[:300], file=sys.stderr)
    return "Unexplained"


def _same_stems(name: str, sentence: str) -> bool:
    stems = (re.escape(word[: max(len(word) - 3, 2)]) + r"\w*" for word in bare(name).split())
    return bool(re.search(r"\W+".join(stems), sentence, re.IGNORECASE))


if __name__ == "__main__":
    parts = {"requests": count_requests, "agreement": compare_counts}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory(prefix="kg-remote-") as scratch:
            parts[part](Path(scratch))
