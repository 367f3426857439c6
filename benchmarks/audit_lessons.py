"""What the networks of `fit` learn from: ontologies in several guises, with planted errors."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from benchmarks.audit_network import train
from benchmarks.audit_planting import plant
from kg.corpus.language import load_language
from kg.scoring.fit.likeness import Encode, Likeness
from kg.scoring.fit.lineage import Lineage
from kg.scoring.fit.network import Networks
from kg.scoring.fit.rivals import Contest
from kg.scoring.fit.signals import Signals

FAULT = {"correct": 0, "swapped": 2, "reversed": 2, "wrong_relation": 3}  # any other is 1, a wrong parent
TRUE_FOR_EACH_ERROR = 2
_PARTS = [
    *["A {} that is part of a {}"] * 3,
    "The {} of the {}",
    "A {} located in the {}",
    "A part of the {1}",
]
_ASIDES = [" and lies next to the {}", ", which gives rise to the {}", " and is connected with the {}"]


@dataclass(frozen=True)
class Lesson:
    contest: Contest
    faults: np.ndarray  # for each axiom of the contest
    true: np.ndarray  # for each of its rows, whether the untouched ontology states it


def lessons(concepts: pl.DataFrame, axioms: np.ndarray, encode: Encode, errors: int) -> Iterator[Lesson]:
    """About `errors` planted errors, and true axioms beside them.

    Users' ontologies may be small, and may have no definitions, or ones that do not start with the parent.
    """
    random, definition = np.random.default_rng(0), pl.col("definition")
    loose = definition.str.replace(r"(?s)^.{0,90}?\b(that|which|where|of|in|for|with|by|to) ((is|are) )?", "")
    some = pl.Series(random.random(concepts.height))
    guises = [(concepts, 1.0)]
    if concepts["definition"].count() > concepts.height / 2:
        mixed = pl.when(some < 0.25).then(None).when(some < 0.6).then(loose).otherwise(definition)
        forms = ((definition, 0.4), (loose, 0.2), (mixed, 0.2), (pl.lit(None, pl.String), 0.2))
        guises = [(concepts.with_columns(definition=form), share) for form, share in forms]
    elif axioms[:, 1].mean() > 0.3:
        guises.append((concepts.with_columns(definition=_written(concepts["label"], axioms, random)), 0.6))
    for guise, share in guises:
        yield from _planted(guise, axioms, encode, int(0.8 * share * errors), random)
        left = 0.2 * share * errors
        while left > 0:
            kept, part = np.unique((branch := _branch(axioms, random))[:, ::2], return_inverse=True)
            branch[:, ::2] = part.reshape(-1, 2)
            wanted = min(3 + len(branch) // 3, 40)
            yield from _planted(guise[kept], branch, encode, wanted, random)
            left -= wanted


def _written(labels: pl.Series, axioms: np.ndarray, random: np.random.Generator) -> pl.Series:
    """Definitions for an anatomy that has none, as uneven as real ones. Few others define parts by wholes."""
    above, below, names = defaultdict(list), defaultdict(list), labels.to_list()
    for child, relation, parent in axioms.tolist():
        above[child, relation].append(parent)
        below[parent].append(child)

    def pick(options: list):
        return options[random.integers(len(options))] if options else None

    def named(concept: int, relation: int) -> str | None:
        parent = pick(above[concept, relation])
        if random.random() < 0.2:
            parent = pick(above[parent, relation])
        return None if parent is None or random.random() < 0.15 else names[parent]

    definitions = []
    for concept in range(len(names)):
        genus, whole = named(concept, 0) or pick(["structure", "region", "tissue"]), named(concept, 1)
        text = pick(_PARTS).format(genus, whole) if whole else f"A {genus}"
        if (other := pick([*below[concept], *below[pick(above[concept, 1])]])) and random.random() < 0.5:
            text += pick(_ASIDES).format(names[other])
        definitions.append(text + "." if random.random() < 0.85 else None)
    return pl.Series(definitions, dtype=pl.String)


def _branch(axioms: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """From one to a few hundred axioms, which hang together."""
    size, chosen = int(np.exp(random.uniform(0, 6))), np.zeros(len(axioms), bool)
    chosen[random.integers(len(axioms))] = True
    while chosen.sum() < size:
        below = np.isin(axioms[:, 2], axioms[chosen][:, ::2]) & ~chosen
        near = np.flatnonzero(
            below if below.any() else np.isin(axioms[:, 0], axioms[chosen][:, ::2]) & ~chosen
        )
        if not len(near):
            break
        chosen[random.permutation(near)[: size - chosen.sum()]] = True
    return axioms[chosen]


def _planted(
    concepts: pl.DataFrame, axioms: np.ndarray, encode: Encode, errors: int, random: np.random.Generator
) -> Iterator[Lesson]:
    likeness = Likeness(concepts, load_language("en"), encode)
    stated = axioms[:, 0] << 32 | 2 * axioms[:, 2] + axioms[:, 1]
    while errors > 0:
        planted = plant(
            axioms, likeness.nearest, min(random.uniform(0.02, 0.12) + 1 / len(axioms), 0.5), random
        )
        faults = np.array([FAULT.get(kind, 1) for kind in planted.kinds])
        wrong = random.permutation(np.flatnonzero(faults))[:errors]
        right = random.permutation(np.flatnonzero(faults == 0))
        chosen = np.concatenate([wrong, right[: TRUE_FOR_EACH_ERROR * max(len(wrong), 1)]])
        contest = Contest.of(Signals(likeness, Lineage(concepts.height, *planted.axioms.T.copy())), chosen)
        true = np.isin(contest.children << 32 | contest.places, stated)
        yield Lesson(replace(contest, rows=contest.rows.astype(np.float16, order="C")), faults[chosen], true)
        errors -= max(len(wrong), 1)


def learn(taught: list[Lesson], judges: int) -> Networks:
    """The judges learn at even odds, as if half of all axioms were wrong."""
    random = np.random.default_rng(0)
    # A third of the rivals that are wrong stand for them all.
    kept = [lesson.true | (random.random(len(lesson.true)) < 1 / 3) for lesson in taught]
    rows = np.concatenate([lesson.contest.rows[some] for lesson, some in zip(taught, kept, strict=True)])
    true = np.concatenate([lesson.true[some] for lesson, some in zip(taught, kept, strict=True)])
    ranker = train(rows, true.astype(int), np.ones(len(true)), [96, 32, 1], 2000, 0.1, 0.5)
    ranker.arrays[-1] -= np.log(3)
    seen = np.concatenate([lesson.contest.weighed(ranker)[0].astype(np.float16) for lesson in taught])
    faults = np.concatenate([lesson.faults for lesson in taught])
    weights = np.where(faults > 0, 1 / (faults > 0).sum(), 1 / (faults == 0).sum())
    return Networks(
        ranker, [train(seen, faults, weights, [64, 32, 3], 1400, 0.1, 0.7, n) for n in range(judges)]
    )
