"""Generated general statements of the five relations, with the near misses that extractors make of them."""

import random
import re
from collections.abc import Sequence

from benchmarks.reader_training.lessons import DENIED, STATED, UNSTATED, Lesson, capitalised, framed

# {x} and {z} stand in the relation to {y}; {w} and {v} are bystanders. A capital is the plural.
_STATING = {
    "is_a": "a {x} is a {y}; {X} are {Y}; the {x} is a kind of {y}; {x} is a type of {y} that is found near {W}; "
    "{X} and {Z} are {Y}; they studied {Y} such as {X} and {Z}; {Y} such as {Z}, {X} and the like need {W}; "
    "{X}, {Z} and other {Y} are common in {W}; {Y}, including {X} and {Z}, depend on {W}; "
    "{Y}, especially {X}, are affected by {W}; the {x}, a {y} with a {w}, is well known; "
    "like most {Y}, the {x} has a {w}; examples of {Y} are {Z} and {X}; common {Y} include {X} and {Z}; "
    "many {Y} (e.g. {X}, {Z}) are sold with {W}; the {x} is one of the oldest {Y}; {Y} like {X} attract {W}; "
    "a {x} is a small {y} used with a {w}; {x} is a form of {y}; we saw {W}, such as {V}, or {Y}, such as the {x}; "
    "{x}: a {y} that has no {w}; the {x} is the most common {y} in the {w}; {X} are classified as {Y}; "
    "there are two kinds of {y}: {X} and {Z}; a {x} is not a {w} but a {y}; {X} are not only {Y} but also {V}; "
    "a {y} called the {x} lives on {W}; {X} or any other {y} will do; we treat {Y} such as {x} and {z}",
    "part_of": "the {x} is part of the {y}; the {y} consists of a {x} and a {z}; a {y} is composed of {X} and {Z}; "
    "the {x} is a component of the {y}; the {x} of the {y} is next to the {w}; each {y} has a {x} and a {z}; "
    "the {y} is made up of {X}, and the {w} is made up of {V}; the {w} is composed of {V}, and the {y} is composed of {X}; "
    "the {y} contains the {x} and the {z}; the {x} forms the upper part of the {y}; the {y} is divided into {X} and {Z}; "
    "parts of the {y} include the {z} and the {x}; the {x} is a region of the {y}; the {y} comprises several {X}; "
    "the {x} lies within the {y}, near the {w}; the {x} and the {z} together form the {y}; the {y}'s {x} is large",
    "synonym": "the {x}, also known as the {y}, has a {w}; {x} is another name for {y}; a {x} is also called a {y}; "
    "the {x} (or {y}) is a {w}; {X}, sometimes called {Y}, need {W}; the terms {x} and {y} mean the same; "
    "a {x}, or {y}, is a kind of {w}; {x} ({y}) is used with {W}; the {y} is commonly referred to as the {x}; "
    "{x} is short for {y}; the {x}, formerly named the {y}, is near the {w}",
    "causes": "{x} causes {y}; {X} cause {Y}; {y} is caused by {x}; {x} and {z} lead to {y}; {y} results from {x}; "
    "{x} is a major cause of {y}; {y} due to {x} is common in {W}; {x} can cause {y}; {x} often triggers {y} in {W}; "
    "{x}, not {w}, causes {y}; {w} does not cause {y}, but {x} does; {x} is responsible for {y}; "
    "causes of {y} include {z} and {x}; {x} causes {y}, and {w} causes {v}; {x} gives rise to {y}; "
    "{x} not only causes {y} but also harms {W}; {x}-induced {y} was seen in {W}; without {w}, {x} causes {y}",
    "used_for": "{X} are used for {y}; a {x} is a tool for {y}; people use {X} and {Z} for {y}; {y} is done with a {x}; "
    "the purpose of the {x} is {y}; the {x} serves for {y} in {W}; {x} is widely used in {y}; "
    "use a {x} for {y} and a {w} for {v}; {X} are designed for {y}",
}
_DENYING = {
    "is_a": "a {x} is not a {y}; {X} are not {Y}; no {x} is a {y}; {X} aren't really {Y}; neither {X} nor {Z} are {Y}; "
    "a {x} is a {w}, not a {y}; despite its name, the {x} is not a true {y}; the {x} is often mistaken for a {y}; "
    "the {x} is no longer classed as a {y}; although {X} look like {Y}, they are not; {x} is not a kind of {y}",
    "part_of": "the {x} is not part of the {y}; the {y} has no {x}; {Y} lack {X}; the {y} does not contain a {x}; "
    "neither the {x} nor the {z} belongs to the {y}; the {x} is part of the {w}, not of the {y}; no {y} has a {x}",
    "synonym": "{x} is not the same as {y}; a {x} should not be confused with a {y}; {X} and {Y} are different things; "
    "the {x} is wrongly called a {y}",
    "causes": "{x} does not cause {y}; no {x} causes {y}; {x} never causes {y}; neither {z} nor {x} causes {y}; "
    "{x} causes no {y}; {y} is not caused by {x}; {X} do not lead to {y}; {x} cannot cause {y}; {w}, not {x}, causes {y}; "
    "{x} has no effect on {y}; neither {x} nor {z} leads to {y}; {x} failed to produce {y}; none of the {X} caused {y}",
    "used_for": "{X} are not used for {y}; a {x} is never used for {y}; {x} is useless for {y}; no {x} is used for {y}",
}
_MENTIONING = {
    "is_a": "Is a {x} a {y}?; Are {X} {Y}?; {X} and {Y} are found near {W}.; The {x} may be a {y}.; A {x} resembles a {y}.; "
    "{W} such as {X} and {Y} are common.; {X} are eaten by {Y}.; We like all {W} except {X} and {Y}.; "
    "The {x} is a {w} of the {y}.; Unlike {W}, {X} need {Y}.; {X}, {Y} and other {W} were sold.; A {x} is a {y} {w}.",
    "part_of": "Is the {x} part of the {y}?; The {x} is next to the {y}.; The {x} and the {y} are parts of the {w}.; "
    "The {x} is attached to a {w} near the {y}.; The {x} might be part of the {y}.; The {w} consists of {X} and {Y}.",
    "synonym": "Is a {x} the same as a {y}?; You can use a {w} with {X} and {Y}.; The {x} is similar to the {y}.; "
    "{W} include {X}, {Y} and {V}.; Either the {x} or the {y} must go.",
    "causes": "Does {x} cause {y}?; Can {X} cause {y}?; {x} is associated with {y}.; {x} might cause {y}.; "
    "Both {x} and {y} are caused by {w}.; {x} is used to treat {y}.; {x} prevents {y}.; {y} was seen before {x}.; "
    "The price of {w} and {x} is the cause of {y}.; {x} is suspected of causing {y}.; Do {X} lead to {Y}?",
    "used_for": "Are {X} used for {y}?; The {x} was damaged during {y}.; {X} and {y} both need {W}.",
}
_OTHER_NAMES = {
    "is_a": ("is", "are", "category", "is an example of", "is classified as"),
    "part_of": ("belongs to", "is in", "is found in"),
    "synonym": ("is called", "alias", "alternative name", "means"),
    "causes": ("can cause", "triggers", "produces", "is responsible for"),
    "used_for": ("use", "purpose", "is used in"),
}


def _plural(word: str) -> str:
    if word.endswith("s"):
        return word
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + ("es" if word.endswith(("x", "ch", "sh")) else "s")


def general_lesson(
    pairs: dict[str, list[tuple[str, str]]], things: Sequence[str], rng: random.Random
) -> Lesson:
    """Half the pairs are arbitrary, and true ones are denied too, so that only reading gives the answer."""
    relation = rng.choices(list(_STATING), [36, 22, 10, 24, 8])[0]
    slots = dict(zip("xyzwv", rng.sample(things, 5), strict=True))
    if relation in pairs and rng.random() < 0.6:
        slots["x"], slots["y"] = rng.choice(pairs[relation])
    words = slots | {slot.upper(): _plural(word) for slot, word in slots.items()}
    kind = rng.choices(["plain", "denied", "mentioned", "framed"], [50, 17, 16, 17])[0]
    label = {"plain": STATED, "denied": DENIED, "mentioned": UNSTATED}.get(kind, rng.randrange(3))
    templates = {"denied": _DENYING, "mentioned": _MENTIONING}.get(kind, _STATING)[relation].split("; ")
    template = rng.choice(templates[:5] if kind == "framed" else templates)
    text = re.sub(r"\b([Aa]) (?=[aeio])", r"\1n ", template.format(**words))
    lesson = Lesson(
        framed(text, label, rng) if kind == "framed" else capitalised(text) + "." * (kind != "mentioned")
    )
    x, y, z, w, v = (words[slot.upper() if rng.random() < 0.1 else slot] for slot in "xyzwv")
    name = relation if rng.random() < 0.85 else rng.choice(_OTHER_NAMES[relation])
    lesson.add(x, name, y, label)
    has = template.lower().__contains__
    wrong = [(x, rng.choice([other for other in _STATING if other != relation]), y), (y, name, x)]
    if relation == "synonym":
        lesson.add(*wrong.pop(), label)
    if has("{z}"):
        lesson.add(z, name, y, label)
        wrong += [(x, name, z), (z, name, x), (x, "synonym", z)]
    if label == STATED and has("{w}") and relation != "synonym" and " not " not in template:
        wrong += [(x, name, w), (w, name, y)] if relation != "part_of" or has("{v}") else [(x, name, w)]
    if label == STATED and has("{v}") and " not " not in template:
        wrong += [(v, name, y)]
    if label == STATED and relation != "synonym" and rng.random() < 0.25:
        # The text speaks of something else, whose name only begins with the subject's.
        longer = (
            f"{slots['x']} {rng.choice(('tissue', 'cell', 'market', 'handle', 'extract', 'system', 'owner'))}"
        )
        text = template.format(**words | {"x": longer, "X": _plural(longer)})
        lesson = Lesson(capitalised(text) + ".")
        lesson.add(longer, name, y, STATED)
        lesson.add(x, name, y, UNSTATED)
    if label == STATED and rng.random() < 0.3:
        wrong += [(rng.choice(things), name, y), (x, name, f"{rng.choice(things)} {y}")]
    for triple in rng.sample(wrong, min(len(wrong), 2 if label == STATED else rng.randrange(2))):
        lesson.add(*triple, UNSTATED)
    return lesson
