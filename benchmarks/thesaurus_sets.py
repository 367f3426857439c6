"""The corpora and gold neighbours on which the thesaurus is tuned and measured."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from benchmarks.harness import data_folder
from benchmarks.inputs import write_slice
from kg import Workspace
from kg.corpus.language import Language
from kg.corpus.terms import term_keys

Gold = dict[str, set[str]]

SLICE_WORDS = 3_000_000
# Language, the file that a corpus starts with, and its words.
CORPORA = {
    "privacy": ("en", "privacy", None),
    "anatomy": ("en", "anatomy", None),
    "economics": ("en", "economics", None),
    "wikipedia-dev": ("en", "wikipedia/enwiki-core-000.jsonl.zst", SLICE_WORDS),
    "wikipedia-test": ("en", "wikipedia/enwiki-core-001.jsonl.zst", SLICE_WORDS),
    "portuguese": ("pt", "portuguese/news-br-000.jsonl", 1_000_000),
}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--keep", type=Path, help="keep the parsed workspaces here, for the next run")
    return parser


@contextmanager
def corpus(name: str, keep: Path | None) -> Iterator[Workspace]:
    """A workspace with one of `CORPORA`, and no ontology."""
    lang, path, words = CORPORA[name]
    with tempfile.TemporaryDirectory() as scratch, Workspace((keep or Path(scratch)) / name) as workspace:
        if workspace.status().is_empty():
            source = data_folder() / path
            workspace.load(
                write_slice([source], words, Path(scratch, "slice.jsonl")) if words else source, lang=lang
            )
        yield workspace


def dpv_gold() -> Gold:
    pairs = pl.read_csv(data_folder() / "gold/dpv-neighbours.tsv", separator="\t", quote_char=None)
    return {seed: set(near) for seed, near in pairs.group_by("seed").agg("neighbour").rows()}


def ontology_gold(file: str) -> Gold:
    """The parents, children and siblings of each label."""
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
        workspace.load(data_folder() / "ontologies" / file)
        return _neighbours(workspace.triples().filter(relation="is_a"))


def wordnet_gold() -> Gold:
    """The synonyms, parents, children and siblings of each noun's first sense."""
    from kg.loaders.wordnet import read_senses, relations_of

    triples = relations_of(read_senses(data_folder() / "nltk_data"))
    gold = _neighbours(triples.filter(relation="is_a"))
    for one, other in triples.filter(relation="synonym")["subject", "object"].rows():
        gold[one].add(other)
        gold[other].add(one)
    return gold


def portuguese_gold() -> Gold:
    """The synonyms, hypernyms and hyponyms of nouns in TALES and OpenWordnet-PT."""
    gold: Gold = defaultdict(set)
    for pattern in ("SINONIMO_N_*", "HIPERONIMO_*", "hyponymOf-*"):
        for file in (data_folder() / "portuguese-relations").glob(pattern):
            for line in file.read_text("utf-8").lower().replace("_", " ").splitlines():
                seed, _, others = line.partition("\t")
                gold[seed].update(others.split("/"))
    return gold


def _neighbours(is_a: pl.DataFrame) -> Gold:
    gold: Gold = defaultdict(set)
    for parent, children in is_a.group_by("object").agg("subject").rows():
        gold[parent].update(children)
        for child in children:
            gold[child].update([parent, *children])
    return gold


def keys_of(names: list[str], language: Language) -> dict[str, str]:
    """Terms match if they differ only in number, hyphens or case."""
    return dict(zip(names, term_keys([name.lower() for name in names], language), strict=True))


def contains(term_key: str, seed_key: str) -> bool:
    return f" {seed_key} " in f" {term_key} "


def attested(gold: Gold, workspace: Workspace) -> Gold:
    """The seeds that are terms of the corpus and have a neighbour that is one too, with those neighbours."""
    names = workspace.corpus_terms()["name"].to_list()
    key = keys_of(
        list({*names, *gold, *(term for near in gold.values() for term in near)}),
        workspace.state.view().language,
    )
    known = {key[name] for name in names}
    found = {
        seed: {term for term in gold[seed] if key[term] in known and not contains(key[term], key[seed])}
        for seed in sorted(gold)
        if key[seed] in known
    }
    return {seed: near for seed, near in found.items() if near}


def precision_at_10(lists: pl.DataFrame, gold: Gold, language: Language) -> float:
    """The mean over all gold seeds, after dropping terms that contain the seed. No list counts as 0."""
    key = keys_of(list({*lists["term"], *gold, *(term for near in gold.values() for term in near)}), language)
    hits = 0
    for seed, terms in lists.sort("rank").group_by("seed").agg("term").rows():
        best = [key[term] for term in terms if not contains(key[term], key[seed])][:10]
        hits += len(set(best) & {key[term] for term in gold[seed]})
    return hits / 10 / len(gold)
