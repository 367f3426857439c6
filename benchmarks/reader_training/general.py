"""Generated general statements of the five relations, with the near misses that extractors make of them."""

import random
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reader_training.lessons import DENIED, STATED, UNSTATED, Lesson, capitalised, framed

_TEMPLATES = tomllib.loads(Path(__file__).with_name("general.toml").read_text(encoding="utf-8"))
_RELATIONS = list(_TEMPLATES["stating"])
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
    relation = rng.choices(_RELATIONS, [36, 22, 10, 24, 8])[0]
    slots = dict(zip("xyzwv", rng.sample(things, 5), strict=True))
    if relation in pairs and rng.random() < 0.6:
        slots["x"], slots["y"] = rng.choice(pairs[relation])
    words = slots | {slot.upper(): _plural(word) for slot, word in slots.items()}
    kind = rng.choices(["plain", "denied", "mentioned", "framed"], [50, 17, 16, 17])[0]
    label = {"plain": STATED, "denied": DENIED, "mentioned": UNSTATED}.get(kind, rng.randrange(3))
    templates = _TEMPLATES[{"denied": "denying", "mentioned": "mentioning"}.get(kind, "stating")][relation]
    template = rng.choice(templates[:5] if kind == "framed" else templates)
    text = re.sub(r"\b([Aa]) (?=[aeio])", r"\1n ", template.format(**words))
    lesson = Lesson(
        framed(text, label, rng) if kind == "framed" else capitalised(text) + "." * (kind != "mentioned")
    )
    x, y, z, w, v = (words[slot.upper() if rng.random() < 0.1 else slot] for slot in "xyzwv")
    name = relation if rng.random() < 0.85 else rng.choice(_OTHER_NAMES[relation])
    lesson.add(x, name, y, label)
    has = template.lower().__contains__
    wrong = [(x, rng.choice([other for other in _RELATIONS if other != relation]), y), (y, name, x)]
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
