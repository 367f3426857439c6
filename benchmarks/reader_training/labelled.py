"""Lessons from the labelled sets, with their relations under other names and a few more near misses."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.reader_training.lessons import (
    DENIED,
    STATED,
    UNSTATED,
    Lesson,
    capitalised,
    embellished,
    renumbered,
)
from kg.scoring.entailment.packing import stems

_SYMMETRIC = {"spouse", "sibling"}
# Under a vaguer name, a claim that was wrong may be right.
_VAGUE = {
    "is",
    "is in",
    "part of",
    "is part of",
    "belongs to",
    "contains",
    "includes",
    "located in",
    "location",
    "associated with",
    "has part",
    "region",
    "member of",
    "affiliation",
    "is from",
    "by",
    "features",
}


def _other_names() -> dict[str, list[tuple[str, bool]]]:
    names = {}
    for line in Path(__file__).with_name("relation_names.txt").read_text(encoding="utf-8").splitlines()[1:]:
        relation, _, rest = line.partition(": ")
        sides = rest.split(" < ")
        names[relation] = [(name, bool(flip)) for flip, side in enumerate(sides) for name in side.split(", ")]
    return names


def labelled_lessons(documents: list[dict[str, Any]], renamed: float, rng: random.Random) -> Iterator[Lesson]:
    """`renamed` is the share of claims whose relation takes another name."""
    names, seen = _other_names(), defaultdict(list)
    for document in documents:
        for claim in document["claims"]:
            if claim["label"]:
                seen[claim["relation"]].append((claim["subject"], claim["object"]))
    for document in documents:
        lesson = Lesson(capitalised(document["text"]))
        for subject, relation, object, label, kind in _claims(document, seen, rng):
            name, flipped = relation, False
            if relation in names and rng.random() < renamed:
                name, flipped = rng.choice(names[relation])
            if name in _VAGUE and kind in ("wrong_relation", "wrong_object"):
                name, flipped = relation, False
            alike = [
                other for other, flip in names.get(relation, ()) if flip == flipped and other not in _VAGUE
            ]
            name = embellished(name, alike, rng) if rng.random() < renamed else name
            lesson.add(*((object, name, subject) if flipped else (subject, name, object)), label)
        if lesson.claims:
            yield lesson


def _claims(
    document: dict[str, Any], seen: dict[str, list[tuple[str, str]]], rng: random.Random
) -> Iterator[tuple[str, str, str, int, str]]:
    words, claims = set(stems(document["text"])), list(document["claims"])
    rng.shuffle(claims)
    for claim in claims:
        subject, relation, object, kind = (claim[key] for key in ("subject", "relation", "object", "kind"))
        if year := re.fullmatch(r"01 January (\d{4})", object):  # Wikidata's way to write a bare year
            object = year[1]
        if not claim["label"]:
            if not (kind == "reversed" and relation in _SYMMETRIC):
                yield subject, relation, object, UNSTATED, kind
            continue
        # Aligned automatically, some of TekGen's triples are not in their sentence at all.
        if any(
            len(words.intersection(its := stems(name))) < 0.6 * len(set(its)) for name in (subject, object)
        ):
            continue
        yield subject, relation, object, STATED, kind
        if object[0].isdigit() and "date" in relation and (other := renumbered(object, rng)):
            yield subject, relation, other, DENIED, "changed"
        if rng.random() < (0.08 if len(claims) > 8 else 0.25):
            strangers = rng.choice(seen[relation])
            side = rng.randrange(2)
            if not words.issuperset(stems(strangers[side])):
                yield (
                    (subject if side else strangers[0]),
                    relation,
                    (strangers[1] if side else object),
                    UNSTATED,
                    "",
                )
