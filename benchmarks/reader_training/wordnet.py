"""Lessons from real sentences: wordnet-train.tsv's pairs, in the passages that kg finds."""

import random
from collections.abc import Iterator

import polars as pl

from benchmarks.reader_training.lessons import STATED, UNSTATED, Lesson
from kg.corpus.index import Corpus
from kg.corpus.passages import Query, retrieve

_THREE = ("is_a", "part_of", "synonym")


def wordnet_lessons(corpus: Corpus, gold: pl.DataFrame, rng: random.Random) -> Iterator[tuple[Lesson, str]]:
    """Each lesson comes with its kind of row.

    A false triple is taken as not stated wherever its terms meet. A true one may only be mentioned, so it is
    taken as stated only where a pattern joins its terms, and is otherwise left out.
    """
    rows = gold.filter(pl.col("kind") != "reversed").select("subject", "relation", "object", "kind").rows()
    true = {(s.lower(), r, o.lower()) for s, r, o, kind in rows if kind == "correct"}
    patterns = [pattern for pattern in corpus.language.patterns if pattern.relation in _THREE]
    found = retrieve(corpus, [Query((s,), r, (o,)) for s, r, o, _ in rows], patterns, 2)
    for (subject, relation, object, kind), retrieved in zip(rows, found, strict=True):
        for passage in retrieved.passages:
            if len(passage.text) > 420 or (kind == "correct" and not passage.forward):
                continue
            lesson = Lesson(passage.text)
            lesson.add(subject, relation, object, STATED if kind == "correct" else UNSTATED)
            if kind == "correct":
                lesson.add(object, relation, subject, STATED if relation == "synonym" else UNSTATED)
            others = [r for r in _THREE if r != relation and (subject.lower(), r, object.lower()) not in true]
            if kind in ("correct", "sibling") and others:
                lesson.add(subject, rng.choice(others), object, UNSTATED)
            yield lesson, f"{relation} {kind}" + " with a hit" * (kind != "correct" and passage.forward)
