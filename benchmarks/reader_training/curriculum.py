"""The lessons of the two passes. Only the `-train` sets, and Wikipedia's passages for them, go in."""

import json
import random
from collections import defaultdict
from pathlib import Path

import polars as pl
import spacy

from benchmarks.gold import indexed
from benchmarks.harness import data_folder
from benchmarks.reader_training.clauses import clause_lessons
from benchmarks.reader_training.facts import FactWriter
from benchmarks.reader_training.general import general_lesson
from benchmarks.reader_training.labelled import labelled_lessons
from benchmarks.reader_training.lessons import Lesson, documents
from benchmarks.reader_training.wordnet import wordnet_lessons
from kg.corpus.parsing.pipelines import pipeline_folder
from kg.progress import Reporter

# How many lessons of each kind a pass has. Each pass takes about half an hour on one core.
PASSES = (
    {"docred": 687, "fewrel": 5000, "tekgen": 2568, "clauses": 2500, "facts": 2600, "general": 3500},
    {
        "docred": 687,
        "fewrel": 2800,
        "tekgen": 1300,
        "clauses": 2300,
        "facts": 3300,
        "general": 1900,
        "wordnet": 5200,
    },
)
_RENAMED = {"docred": 0.3, "fewrel": 0.6, "tekgen": 0.5}


def _some(items: list, count: int, rng: random.Random) -> list:
    return rng.sample(items, min(count, len(items)))


def _real_sentences(gold: pl.DataFrame, work: Path, rng: random.Random) -> list[Lesson]:
    """Many true triples, and of the false ones most of those in which a pattern misleads."""
    by_kind = defaultdict(list)
    with indexed("wikipedia", work) as workspace:
        for lesson, kind in wordnet_lessons(workspace.state.corpus(), gold, rng):
            by_kind[kind].append(lesson)
    sizes = {kind: 1300 if "correct" in kind else 60 if kind.endswith("random") else 260 for kind in by_kind}
    return [lesson for kind, lessons in by_kind.items() for lesson in _some(lessons, sizes[kind], rng)]


def write_lessons(work: Path) -> None:
    rng = random.Random(0)
    sets = {name: documents(data_folder() / "claims" / f"{name}-train.jsonl") for name in _RENAMED}
    gold = pl.read_csv(data_folder() / "gold" / "wordnet-train.tsv", separator="\t", quote_char=None)
    pairs = defaultdict(list)
    for subject, relation, object in gold.filter(label=1).select("subject", "relation", "object").rows():
        if subject.islower():
            pairs[relation].append((subject, object))
    things = sorted({term for its in pairs.values() for pair in its for term in pair if term.islower()})
    true = [claim for document in sets["fewrel"] for claim in document["claims"] if claim["label"]]
    pairs["causes"] = [(claim["subject"], claim["object"]) for claim in true if claim["relation"] == "causes"]
    real = _real_sentences(gold, work, rng)
    texts = [(document["text"], document["id"].split(" (")[0]) for document in sets["docred"]]
    texts += [(document["text"], None) for document in _some(sets["fewrel"], 7000, rng)]
    texts += [(lesson.passage, None) for lesson in _some(real, 1500, rng)]
    parses = list(spacy.load(pipeline_folder("en_core_web_sm", Reporter())).pipe(texts, as_tuples=True))
    writer = FactWriter([document for its in sets.values() for document in its], things, rng)
    for number, sizes in enumerate(PASSES, 1):
        lessons = {name: list(labelled_lessons(sets[name], share, rng)) for name, share in _RENAMED.items()}
        lessons["clauses"], lessons["wordnet"] = list(clause_lessons(parses, rng)), real
        lessons["facts"] = [writer.lesson() for _ in range(sizes["facts"])]
        lessons["general"] = [general_lesson(pairs, things, rng) for _ in range(sizes["general"])]
        with (work / f"lessons-{number}.jsonl").open("w", encoding="utf-8") as file:
            for name, size in sizes.items():
                for lesson in _some(lessons[name], size, rng):
                    print(json.dumps({"set": name, **vars(lesson)}), file=file)
