"""A lesson is a passage with labelled claims. Here are the ways in which any lesson is varied."""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kg.model import RELATIONS
from kg.relations import resolve_relation
from kg.scoring.entailment.wording import claim_of

STATED, DENIED, UNSTATED = range(3)

_DENIALS = [
    "It is a myth that {}.",
    "It is not true that {}.",
    "It is false that {}.",
    "The claim that {} is false.",
    "The idea that {} has been disproved.",
    "It is a common misconception that {}.",
    "It is wrong to say that {}.",
    "Many people wrongly believe that {}.",
    "It is not the case that {}.",
    "Research has refuted the notion that {}.",
    "It was once thought that {}, but this is untrue.",
    "Some say that {}. This is false.",
    "The story that {} is a hoax.",
    "It is often mistakenly said that {}.",
    "The rumour that {} was debunked.",
    "Reports that {} turned out to be wrong.",
]
_DOUBTS = [
    "It is unclear whether {}.",
    "We tested whether {}.",
    "Nobody knows if {}.",
    "Some people believe that {}.",
    "There is no evidence that {}.",
    "It has not been shown that {}.",
    "Critics allege that {}.",
    "Is it true that {}?",
    "It is doubtful that {}.",
    "Rumour has it that {}.",
    "Suppose that {}.",
    "If {}, the records should show it.",
    "The study asks whether {}.",
    "It is possible that {}.",
    "Perhaps {}.",
    "It remains to be seen whether {}.",
    "One hypothesis is that {}.",
    "It was once thought that {}.",
    "Some have speculated that {}.",
    "A blogger claimed that {}.",
    "Whether {} is disputed.",
    "They could not confirm that {}.",
    "Researchers investigated if {}.",
    "She wondered whether {}.",
    "It is unlikely that {}.",
    "He denied that {}.",
    "There is little proof that {}.",
    "Imagine that {}.",
    "What if {}?",
    "Our aim was to find out whether {}.",
]
_ASSURANCES = [
    "It is well known that {}.",
    "There is no doubt that {}.",
    "Studies have shown that {}.",
    "We found that {}.",
    "It is true that {}.",
    "Records confirm that {}.",
    "Nobody disputes that {}.",
    "Few people know that {}.",
    "It is no secret that {}.",
    "Not surprisingly, {}.",
    "Note that {}.",
    "There is strong evidence that {}.",
    "Contrary to popular belief, {}.",
    "In fact, {}.",
    "Although it is not obvious, {}.",
    "The report says that {}.",
    "According to the survey, {}.",
    "It is not a myth: {}.",
    "However, {}.",
    "Do not forget that {}.",
    "The results indicate that {}.",
    "Experts say {}.",
    "Did you know that {}?",
]


@dataclass
class Lesson:
    passage: str
    claims: dict[str, int] = field(default_factory=dict)

    def add(self, subject: str, relation: str, object: str, label: int) -> None:
        """Word the triple as kg would after loading it. The first label that a claim gets stands."""
        name, flipped = resolve_relation(relation)
        if flipped:
            subject, object = object, subject
        if subject.lower() != object.lower():
            self.claims.setdefault(claim_of(subject, name, object, self.passage), label)


def documents(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def framed(clause: str, label: int, rng: random.Random) -> str:
    """A sentence that states the clause, denies it, or only mentions it."""
    return capitalised(rng.choice((_ASSURANCES, _DENIALS, _DOUBTS)[label]).format(clause))


def embellished(name: str, others: Sequence[str], rng: random.Random) -> str:
    """A relation's name as a schema might have it, with words that no sentence would use."""
    if resolve_relation(name)[0] in RELATIONS or rng.random() > 0.22:
        return name
    noun = not re.search(r"^(is|was|has) |(ed|s| by| in| of| at| to| for| on| from| with| as)$", name)
    ways = [
        f"{name}/{other}"
        for other in others[:2]
        if other != name and resolve_relation(other)[0] not in RELATIONS
    ]
    if noun:
        ways += [
            f"has {name}",
            f"{name} name",
            f"{rng.choice(('main', 'associated', 'related', 'notable'))} {name}",
        ]
    elif " " in name:
        ways += [name.rpartition(" ")[0]] * (
            not name.endswith((" by", " of")) and name.count(" ") == 1 and "ed " in name
        )
    return rng.choice(ways or [name])


def renumbered(text: str, rng: random.Random) -> str | None:
    """The text with one of its numbers changed, a little or a lot."""
    numbers = list(re.finditer(r"(?<![\w.])\d+(?![^\W\d]{2})", text))
    if not numbers:
        return None
    found = rng.choice(numbers)
    old = int(found[0])
    far = rng.randint(-40, 40) if 1000 < old < 2100 else rng.randint(-old // 2, old)
    new = abs(old + rng.choice([-2, -1, 1, 2, 3, 10, far, far, far]))
    if new in (0, old) or (old <= 31 < new and re.search(r"[A-Z-]", text)):
        new = old % 27 + 1
    return (
        text[: found.start()]
        + str(new).zfill(len(found[0]) if found[0][0] == "0" else 1)
        + text[found.end() :]
    )
