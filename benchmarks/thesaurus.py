"""Precision at 10 of the thesaurus's methods and of word2vec, against the neighbours in an ontology."""

import os

import numpy as np
import polars as pl
from gensim.models import Word2Vec

from benchmarks import thesaurus_sets as sets
from benchmarks.harness import print_table
from kg import Workspace
from kg.corpus.parsing.vocabulary import Vocabulary
from kg.jobs.parse import vocabulary_of
from kg.scoring.thesaurus import METHODS
from kg.scoring.thesaurus.neighbours import neighbours

TUNED = {"sg": 0, "window": 2, "epochs": 20}
TUNED_FLOOR = 20
_TOP = 300  # enough to leave ten after dropping the terms that contain the seed
_SETS = {
    "dpv": ("privacy", "Privacy, DPV", lambda workspace: sets.dpv_gold()),
    "unesco": (
        "wikipedia-test",
        "Wikipedia, UNESCO Thesaurus",
        lambda workspace: sets.attested(sets.ontology_gold("unesco-thesaurus.ttl"), workspace),
    ),
    "portuguese": (
        "portuguese",
        "Portuguese news, TALES and OpenWordnet-PT",
        lambda workspace: sets.attested(sets.portuguese_gold(), workspace),
    ),
}


class Peer:
    """word2vec on kg's own text and terms: number and case are folded, and each longest term is one token."""

    def __init__(self, vocabulary: Vocabulary, seeds: list[str]) -> None:
        text, self.table = vocabulary.text, vocabulary.table
        terms = vocabulary.find([*self.table["name"], *seeds])
        tokens = [
            None if phrase is None else "_".join(map(str, phrase)) for phrase in terms.phrases.to_list()
        ]
        self.candidates, self.seeds = (
            tokens[: self.table.height],
            dict(zip(seeds, tokens[self.table.height :], strict=True)),
        )
        stream = text.key.astype(str).astype(object)
        stream[~text.keys["text"].str.contains(r"\w").to_numpy()[text.key]] = ""
        taken, found = np.zeros(len(text), dtype=bool), terms.mentions
        phrases = found[found.end - found.start > 1]
        phrases = phrases[np.argsort(phrases.start - phrases.end, kind="stable")]
        for term, start, end in zip(
            phrases.term.tolist(), phrases.start.tolist(), phrases.end.tolist(), strict=True
        ):
            if not taken[start:end].any():
                taken[start:end], stream[start:end], stream[start] = True, "", tokens[term]
        self.sentences = [list(filter(None, part)) for part in np.split(stream, text.bounds[1:-1])]

    def train(self, **settings: float) -> None:
        self.vectors = Word2Vec(self.sentences, workers=os.cpu_count(), **settings).wv

    def lists(self, floor: int = 0) -> pl.DataFrame:
        """Each seed's nearest candidates among those with `floor` mentions."""
        usable = [
            place
            for place, (token, count) in enumerate(zip(self.candidates, self.table["mentions"], strict=True))
            if token in self.vectors and count >= floor
        ]
        matrix = np.array([self.vectors.get_vector(self.candidates[place], norm=True) for place in usable])
        names = self.table["name"].gather(usable).to_list()
        rows = [
            (seed, names[place], rank)
            for seed, token in self.seeds.items()
            if token in self.vectors
            for rank, place in enumerate(np.argsort(-matrix @ self.vectors[token])[:_TOP])
        ]
        return pl.DataFrame(rows, schema=["seed", "term", "rank"], orient="row")


def measure(workspace: Workspace, gold: sets.Gold) -> dict[str, float]:
    vocabulary, seeds = vocabulary_of(workspace.state, {}), sorted(gold)
    lists = {f"`{method}`": workspace.neighbours(seeds, method, _TOP) for method in METHODS}
    lists["`fused`, no encoder"] = neighbours(vocabulary, vocabulary.find(seeds), "fused", _TOP, None)
    peer = Peer(vocabulary, seeds)
    peer.train()
    lists["word2vec, default"] = peer.lists()
    peer.train(**TUNED)
    lists["word2vec, tuned"] = peer.lists(TUNED_FLOOR)
    return {name: sets.precision_at_10(found, gold, vocabulary.language) for name, found in lists.items()}


def main() -> None:
    parser = sets.arguments(__doc__)
    parser.add_argument("--set", action="append", choices=_SETS, help="all by default")
    options, rows = parser.parse_args(), []
    for name in options.set or _SETS:
        corpus, title, gold_of = _SETS[name]
        with sets.corpus(corpus, options.keep) as workspace:
            gold = gold_of(workspace)
            scores = measure(workspace, gold)
        rows.append([title, len(gold), *(f"{score:.3f}" for score in scores.values())])
    print_table(["Corpus and gold", "Seeds", *scores], rows)


if __name__ == "__main__":
    main()
