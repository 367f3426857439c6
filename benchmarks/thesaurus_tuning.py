"""Fit the weights of `fused`, and print them for scoring/thesaurus/fused.py.

It sees GDPRtEXT and WordNet on the privacy corpus, and ENVO and WordNet on a slice of Wikipedia. It never
sees DPV, the UNESCO Thesaurus or Portuguese.
"""

import random

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_softmax

from benchmarks import thesaurus_sets as sets
from benchmarks.harness import print_table
from kg import Workspace
from kg.jobs.parse import vocabulary_of
from kg.jobs.thesaurus import term_encoder
from kg.scoring.thesaurus.fused import extends, signals

_SEEDS = 400  # of each set
_SHORTLIST = 400  # candidates for each seed


def examples(workspace: Workspace, gold: sets.Gold) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The signals of each seed's likeliest candidates, and whether each is a gold neighbour."""
    vocabulary = vocabulary_of(workspace.state, {})
    names = random.Random(0).sample(sorted(gold), min(_SEEDS, len(gold)))
    seeds = vocabulary.find(names)
    seeds = seeds.only(np.flatnonzero(seeds.counts >= 5))
    shape = len(seeds), len(vocabulary.candidates)
    found = signals(vocabulary, seeds, term_encoder(workspace.state, vocabulary, {}))
    values = {name: np.broadcast_to(signal, shape) for name, signal in found}
    rough = sum(
        values[name] / values[name].std() for name in ("syntax", "topic", "head", "encoder", "frequency")
    )
    shortlist = np.argsort(np.where(extends(vocabulary, seeds), np.inf, -rough), axis=1)[:, :_SHORTLIST]
    terms = vocabulary.table["name"].to_list()
    key = sets.keys_of([*terms, *(term for name in names for term in gold[name])], vocabulary.language)
    wanted = [{key[term] for term in gold[name]} for name in seeds.names]
    hits = [[key[terms[place]] in near for place in row] for row, near in zip(shortlist, wanted, strict=True)]
    return {name: np.take_along_axis(value, shortlist, 1) for name, value in values.items()}, np.array(hits)


def fit(values: np.ndarray, hits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The weights under which a softmax over each seed's candidates best predicts its neighbours."""
    target = hits / np.sqrt(hits.sum(axis=1, keepdims=True).clip(1)) * shares[:, None]
    scale = values.std(axis=(0, 1))
    scaled = values / scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(scaled @ weights, axis=1)
        error = np.exp(logs) * target.sum(axis=1, keepdims=True) - target
        return -(target * logs).sum() + 0.01 * weights @ weights, np.tensordot(
            error, scaled, 2
        ) + 0.02 * weights

    return minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x / scale


def calibrated(scores: np.ndarray, hits: np.ndarray) -> tuple[float, np.ndarray]:
    """The bias that makes the top ten's mean score their precision, and each seed's precision."""
    best = np.argsort(-scores, axis=1)[:, :10]
    precision, top = np.take_along_axis(hits, best, 1).mean(axis=1), np.take_along_axis(scores, best, 1)
    return brentq(lambda bias: expit(top + bias).mean() - precision.mean(), -50, 50), precision


def main() -> None:
    keep, wordnet, found = sets.arguments(__doc__).parse_args().keep, sets.wordnet_gold(), {}
    for name, ontology in (("privacy", "gdprtext.owl"), ("wikipedia-dev", "envo.obo")):
        with sets.corpus(name, keep) as workspace:
            for title, gold in ((ontology, sets.ontology_gold(ontology)), ("WordNet", wordnet)):
                found[f"{name}, {title}"] = examples(workspace, sets.attested(gold, workspace))
    hits = np.concatenate([hits for _, hits in found.values()])
    owner = np.repeat(np.arange(len(found)), [len(hits) for _, hits in found.values()])
    shares = 1 / np.bincount(owner)[owner] / len(found)
    names = list(next(iter(found.values()))[0])
    columns, rows = [], []
    for title, used in (("with", names), ("without", [name for name in names if "encoder" not in name])):
        values = np.concatenate([np.stack([part[n] for n in used], -1) for part, _ in found.values()])
        weights = fit(values.astype(np.float64), hits, shares)
        bias, precision = calibrated(values @ weights, hits)
        columns.append({"bias": bias, **dict(zip(used, weights, strict=True))})
        rows.append([title, *(np.bincount(owner, precision) / np.bincount(owner)).tolist()])
    print_table(["Precision at 10, by encoder", *found], rows)
    for name in ["bias", *names]:
        print(f'    "{name}": {tuple(round(float(column.get(name, 0)), 2) for column in columns)},')


if __name__ == "__main__":
    main()
