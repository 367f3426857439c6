"""Generated paragraphs about made-up facts: pronouns, short names, values in other spellings, and denials."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.reader_training.lessons import (
    DENIED,
    STATED,
    UNSTATED,
    Lesson,
    capitalised,
    embellished,
    framed,
    renumbered,
)

# The kind of value that the objects of a labelled relation are.
_KINDS = {
    "person": ("spouse", "cast member", "director", "author", "composer", "screenwriter"),
    "firm": ("publisher", "developer", "manufacturer", "production company", "record label"),
    "school": ("educated at",),
    "team": ("member of sports team",),
    "band": ("performer",),
    "genre": ("genre",),
    "party": ("member of political party",),
    "award": ("award received", "nominated for"),
    "work": ("notable work", "present in work"),
    "region": ("located in the administrative territorial entity",),
    "name": ("characters", "constellation", "parent taxon"),
}
_UNITS = {
    "length": ("m", "metres", "meters"),
    "area": ("km2", "square kilometres", "sq km"),
    "weight": ("g", "grams"),
    "duration": ("days", "days"),
}
_SMALL = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_BUILDINGS = ("Tower", "Hall", "Airport", "Bridge", "Stadium", "Museum", "Hotel", "Park")
_PLACES = {"place", "city", "region", "country"}
_SYMMETRIC = (
    "spouse",
    "twin town",
    "borders",
    "competitor",
    "interacts with",
    "alternative name",
    "nickname",
)


class Frame(NamedTuple):
    """A line of facts.txt."""

    subject: str
    object: str
    single: bool
    names: list[tuple[str, bool]]
    nouns: list[str]
    phrases: list[str]


class Value(NamedTuple):
    written: str
    claimed: str
    adjective: str = ""


class Fact(NamedTuple):
    subject: str
    frame: Frame
    value: Value
    label: int


def negated(phrase: str, rng: random.Random) -> str:
    """A verb phrase, denied."""
    verb, _, rest = phrase.partition(" ")
    if verb in ("is", "was", "are", "can") or phrase.startswith(("has been", "has played", "has performed")):
        return rng.choice(
            [f"{verb} not {rest}"] * 3 + [f"{verb}n't {rest}".replace("cann", "can"), f"{verb} never {rest}"]
        )
    if verb.endswith("s") and rng.random() < 0.8:
        base = (
            "have"
            if verb == "has"
            else re.sub(r"ies$", "y", verb)
            if verb.endswith("ies") and verb != "lies"
            else verb[:-1]
        )
        return f"{rng.choice(['does not', 'does not', 'doesn’t', 'cannot'])} {base} {rest}"
    return f"never {phrase}"


class FactWriter:
    def __init__(
        self, documents: Sequence[dict[str, Any]], things: Sequence[str], rng: random.Random
    ) -> None:
        self.rng, here = rng, Path(__file__).parent
        objects = defaultdict(set)
        for claim in (claim for document in documents for claim in document["claims"] if claim["label"]):
            objects[claim["relation"]].add(claim["object"])
        self.pools = {
            kind: sorted(set().union(*map(objects.__getitem__, its))) for kind, its in _KINDS.items()
        }
        self.pools["person"] = [name for name in self.pools["person"] if " " in name]
        self.pools["thing"] = list(things)
        self.pools["building"] = [f"{n.split()[-1]} {rng.choice(_BUILDINGS)}" for n in self.pools["person"]]
        for kind, words in tomllib.loads((here / "words.toml").read_text(encoding="utf-8")).items():
            self.pools[kind] = words.split(", ")
        self.frames = defaultdict(list)
        for line in (here / "facts.txt").read_text(encoding="utf-8").splitlines()[2:]:
            subject, object, names, phrases = line.split(" | ")
            named = [
                (name, bool(flip))
                for flip, side in enumerate(names.split(" < "))
                for name in side.split(", ")
            ]
            nouns = [name[1:] for name, _ in named if name[0] == "*"]
            named = [(name.lstrip("*"), flip) for name, flip in named]
            frame = Frame(subject, object.rstrip("!"), object[-1] == "!", named, nouns, phrases.split("; "))
            self.frames[subject].append(frame)
        self.kinds = [kind for kind, frames in self.frames.items() for _ in frames] + ["person"] * 12

    def value(self, kind: str) -> Value:
        rng = self.rng
        if kind == "place":
            kind = rng.choice(["city", "city", "region", "country"])
        if kind == "date":
            day = date(rng.randint(1750, 2020), rng.randint(1, 12), rng.randint(1, 28))
            ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd"}.get(day.day, "th")
            nth = f"{day.day}{ending}"
            ways = [f"{day:%B} {day.day}, {day.year}", f"{day.day} {day:%B %Y}", str(day)]
            ways += [f"the {nth} of {day:%B, %Y}", f"{day:%b} {nth} {day.year}", f"{day:%m/%d/%Y}"]
            return Value(rng.choice(ways[:2] + ways), rng.choice([*ways[:3], ways[2]]))
        if kind in ("year", "code", "small"):
            number = {"year": rng.randint(1750, 2024), "code": rng.randint(200, 99999)}.get(
                kind, int(2 * 200 ** rng.random())
            )
            return Value(_SMALL[number] if number < len(_SMALL) else str(number), str(number))
        if kind in ("count", "money"):
            number, sign = int(10 ** rng.uniform(2.3, 7)), "$" * (kind == "money")
            if number > 10**6:
                number = round(number, -5)
            ways = [f"{sign}{number:,}", f"{sign}{number}", f"{sign}{number / 1e6:g} million"][
                : 2 + (number > 10**6)
            ]
            return Value(rng.choice(ways), rng.choice([*ways, str(number)]))
        if kind in _UNITS:
            amount = f"{round(10 ** rng.uniform(0.3, 3.5), rng.choice([0, 0, 1, 2])):g}"
            unit = _UNITS[kind]
            return Value(
                f"{amount} {rng.choice(unit)}",
                rng.choice([amount, f"{amount} {rng.choice(unit)}", f"{amount} ({unit[1]})"]),
            )
        name = rng.choice(self.pools[kind])
        if kind == "city" and rng.random() < 0.35:
            both = f"{name}, {rng.choice(self.pools['region'])}"
            return Value(
                *rng.choice([(both, both), (both, both), (both, name), (both, both.partition(", ")[2])])
            )
        if kind == "degree":
            return Value(rng.choice(name.split("/")), name.split("/")[0])
        if kind == "country":
            name, adjective = name.split("/")
            short = {
                "United States": ["the US", "the USA", "America"],
                "United Kingdom": ["the UK", "Britain"],
            }
            return Value(rng.choice([name, *short.get(name, [])]), name, adjective)
        return Value(name, self._catalogued(name, kind))

    def _catalogued(self, name: str, kind: str) -> str:
        """A name as a knowledge base might have it: fuller than in the text."""
        rng = self.rng
        if rng.random() > 0.2:
            return name
        fuller = {
            "person": [name.replace(" ", f" {rng.choice('ABEJKMRW')}. ", 1), name.upper()],
            "city": [name.upper()],
            "firm": [f"{name} Inc.", f"{name} (company)", name.upper()],
            "band": [f"{name} (band)", f"{name} (musician)"],
            "genre": [f"{capitalised(name)} music", capitalised(name)],
            "language": [f"{name} language"],
            "work": [f"{name} (novel)", f"{name} (film)"],
            "team": [f"{name} F.C."],
        }
        return rng.choice(fuller.get(kind, [capitalised(name)]))

    def _phrase(self, fact: Fact) -> str:
        phrase = self.rng.choice(fact.frame.phrases).replace("{demonym}", fact.value.adjective)
        phrase = re.sub(r"\{(\w+)\}", lambda kind: self.value(kind[1]).written, phrase)
        written = fact.value.written
        if (
            not fact.frame.single
            and fact.label == STATED
            and phrase.endswith("{}")
            and self.rng.random() < 0.25
        ):
            listed = [
                written,
                *(self.value(fact.frame.object).written for _ in range(self.rng.randint(1, 2))),
            ]
            self.rng.shuffle(listed)
            written = f"{', '.join(listed[:-1])} and {listed[-1]}"
        return phrase.replace("{}", written)

    def _sentences(self, kind: str, name: str, facts: list[Fact], unnamed: bool) -> Iterator[str]:
        rng = self.rng
        pronoun, owner = rng.choice([("he", "his"), ("she", "her")]) if kind == "person" else ("it", "its")
        later = [pronoun, pronoun, name.split()[-1] if kind == "person" else name]
        called = rng.choice(later) if unnamed else name
        while facts:
            fact, facts = facts[0], facts[1:]
            phrase, value, roll = self._phrase(fact), fact.value.written, rng.random()
            if fact.label == DENIED and roll < 0.65:
                clause = f"{called} {negated(phrase, rng)}"
            elif fact.label == STATED and facts and facts[0].label == STATED and roll < 0.65:
                second, facts = self._phrase(facts[0]), facts[1:]
                who = "who" if kind == "person" else "which"
                ways = [f"{called} {phrase} and {second}"]
                if called != pronoun:
                    ways.append(f"{called}, {who} {phrase}, {second}")
                if re.match(r"(is|was) (a |\w+ed |born)", phrase):
                    ways.append(f"{phrase.partition(' ')[2]}, {called} {second}")
                    ways += [f"{called}, {phrase.partition(' ')[2]}, {second}"] * 2 * (called != pronoun)
                if called != pronoun and re.fullmatch(r"is a [\w-]+( [\w-]+)?", phrase):
                    ways += [f"{phrase[5:]} {called} {second}"] * 2
                clause = rng.choice(ways)
            elif fact.frame.nouns and rng.random() < 0.3:
                noun, its = rng.choice(fact.frame.nouns), owner if called == pronoun else f"{called}'s"
                ways = [f"{its} {noun} is {value}", f"{value} is {its} {noun}"]
                if called != pronoun:
                    ways += [f"the {noun} of {called} is {value}", f"{value} is the {noun} of {called}"]
                clause = rng.choice(ways)
            else:
                clause = f"{called} {phrase}"
            plain = rng.random() < 0.93 if fact.label == STATED else fact.label == DENIED and roll < 0.65
            yield capitalised(clause) + "." if plain else framed(clause, fact.label, rng)
            called = rng.choice(later)

    def _facts(self, kind: str, subject: str, count: int) -> list[Fact]:
        frames = self.rng.sample(self.frames[kind], min(count, len(self.frames[kind])))
        if kind == "person" and self.rng.random() < 0.25:
            frames += [
                frame for frame in self.frames[kind] if frame.object == "degree" and frame not in frames
            ]
        labels = self.rng.choices([STATED, DENIED, UNSTATED], [86, 7, 7], k=len(frames))
        return [
            Fact(subject, f, self.value(f.object), label) for f, label in zip(frames, labels, strict=True)
        ]

    def lesson(self) -> Lesson:
        rng = self.rng
        kind = rng.choice(self.kinds)
        subject = self.value(kind)
        facts = self._facts(kind, subject.claimed, rng.randint(1, 4))
        # A paragraph cut from a biography may never give the name in full.
        unnamed = kind == "person" and rng.random() < 0.12
        sentences = list(self._sentences(kind, subject.written, facts, unnamed))
        nameless = subject.written.split()[-1] not in " ".join(sentences)
        linked = [(f.frame.object, f.value) for f in facts if f.frame.object in self.frames]
        if rng.random() < 0.5 and not nameless:
            kind, other = rng.choice([*linked, *linked, (kind, self.value(kind))])
            more = self._facts(kind, other.claimed, rng.randint(1, 2))
            sentences += self._sentences(kind, other.written, more, False)
            facts += more
        lesson = Lesson(" ".join(sentences))
        for fact in facts:
            self._claim(lesson, fact)
        for fact in facts:
            for _ in range(rng.choice([1, 1, 2])):
                if fact.label == STATED and (wrong := self._wrong(fact, facts, lesson.passage, nameless)):
                    self._claim(lesson, wrong)
        return lesson

    def _claim(self, lesson: Lesson, fact: Fact) -> None:
        if self.rng.random() < 0.06 and (
            phrases := [p for p in fact.frame.phrases if p.count("{") == 1 and "{}" in p]
        ):
            sentence = f"{fact.subject} {self.rng.choice(phrases).format(fact.value.claimed)}."
            lesson.claims.setdefault(capitalised(sentence), fact.label)
            return
        name, flipped = self.rng.choice(fact.frame.names)
        name = embellished(name, [other for other, flip in fact.frame.names if flip == flipped], self.rng)
        ends = (fact.value.claimed, fact.subject) if flipped else (fact.subject, fact.value.claimed)
        lesson.add(ends[0], name, ends[1], fact.label)

    def _wrong(self, fact: Fact, facts: list[Fact], text: str, nameless: bool) -> Fact | None:
        rng, frame = self.rng, fact.frame
        roll, other, wrong = rng.random(), rng.choice(facts), fact._replace(label=UNSTATED)
        if roll < 0.25:
            value = self.value(frame.object)
            if frame.single and rng.random() < 0.7 and (near := renumbered(fact.value.claimed, rng)):
                value = Value(near, near)
            vague = frame.object == "degree" and any(
                f.frame.object == "degree"
                and value.claimed[:4] == f.value.claimed[:4]
                and " of " not in value.claimed
                for f in facts
            )
            wrong = fact._replace(value=value, label=DENIED if frame.single else UNSTATED)
            if (
                vague
                or value.written in text
                or any(value.claimed.lower() == f.value.claimed.lower() for f in facts)
            ):
                return None
        elif roll < 0.45 and not any(name in _SYMMETRIC for name, _ in frame.names):
            wrong = wrong._replace(subject=fact.value.claimed, value=Value(fact.subject, fact.subject))
        elif (roll < 0.56 and other.frame is not frame and frame.object != "degree") or (
            roll < 0.56 and other.frame.object != "degree" == frame.object
        ):
            wrong = wrong._replace(value=other.value)
        elif roll < 0.73 and other.subject != fact.subject:
            wrong = wrong._replace(subject=other.subject)
        elif roll < 0.62 and frame.object == "degree" and other.frame.object != "degree":
            wrong = wrong._replace(subject=other.value.claimed)
        elif 0.72 < roll < 0.8 and not nameless:
            wrong = wrong._replace(subject=self.value(frame.subject).claimed)
        else:
            frames = self.frames[frame.subject]
            alike = [f for f in frames if f.object == frame.object and f is not frame]
            wrong = wrong._replace(frame=rng.choice(alike if alike and rng.random() < 0.6 else frames))
            if {frame.object, wrong.frame.object} <= _PLACES and frame.subject != "person":
                return None  # to be in a place, from it and found in it are too alike
        if (
            wrong.value is other.value
            and {frame.object, other.frame.object} <= _PLACES
            and frame.subject != "person"
        ):
            return None
        true = (f for f in facts if (f.subject, f.value.claimed) == (wrong.subject, wrong.value.claimed))
        return None if any(set(f.frame.names) & set(wrong.frame.names) for f in true) else wrong
