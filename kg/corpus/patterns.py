"""The notation of lexical patterns, such as `{y} ,? such as {x:list}`."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import product
from math import prod

from kg.errors import InputError
from kg.relations import relation_words

MAX_WORDINGS = 5000

_SHAPE = re.compile(r"([^{}]*)\{([xy])(?::(\w+))?\}([^{}]*)\{([xy])(?::(\w+))?\}([^{}]*)")


class Slot(IntEnum):
    """What may stand on one side of a pattern."""

    ONE = 0  # one noun phrase
    LIST = 1  # or several, coordinated
    SUBJECT = 2  # a list that no preposition governs
    NAME = 3  # a whole capitalised name that is not an item of a list
    VERB = 4  # a list, or a phrase that starts with the term
    EARLIER = 5  # the phrase before a short clause or a prepositional phrase; on the left only
    SEVERAL = 6  # a list of two or more; on the right only


@dataclass(frozen=True)
class Pattern:
    """Words between two slots. `wordings` spells out every choice; `lead` and `tail` flank the slots."""

    relation: str
    text: str
    wordings: tuple[str, ...]
    subject_first: bool
    left: Slot = Slot.LIST
    right: Slot = Slot.LIST
    lead: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()

    @property
    def plain(self) -> str:
        """The first wording between its slots, for people to read: `Y such as X`."""
        first, second = "XY" if self.subject_first else "YX"
        return " ".join([*self.lead[:1], first, *self.wordings[:1], second, *self.tail[:1]])

    def flipped(self) -> "Pattern":
        """The same words with subject and object exchanged."""
        text = re.sub(r"\{([xy])", lambda slot: "{y" if slot[1] == "x" else "{x", self.text)
        return replace(self, text=text, subject_first=not self.subject_first)


def parse_pattern(relation: str, text: str) -> Pattern:
    """Read one pattern, or raise an `InputError` that says what is wrong with it."""
    shape = _SHAPE.fullmatch(text)
    if shape is None or shape[2] == shape[5]:
        raise InputError(f"the pattern {text!r} needs one {{x}} and one {{y}}, as in '{{y}} such as {{x}}'")
    lead, first, left, middle, _, right, tail = shape.groups()
    wordings = wordings_of(middle, text)
    if not all(re.search(r"[^\s.!?\"'*`]", wording) for wording in wordings):
        raise InputError(f"the pattern {text!r} needs a word between its slots that is not optional")
    if right == "earlier" or left == "several":
        raise InputError(f"in the pattern {text!r}, earlier must be the left slot and several the right")
    return Pattern(
        relation,
        " ".join(text.split()),
        wordings,
        first == "x",
        _slot(left, text),
        _slot(right, text),
        _flank(lead, text),
        _flank(tail, text),
    )


def wordings_of(words: str, text: str) -> tuple[str, ...]:
    """Spell out every choice of some words of the pattern `text`."""
    choices = [_choices(item) for item in words.split()]
    if prod(map(len, choices)) > MAX_WORDINGS:
        raise InputError(f"the pattern {text!r} has over {MAX_WORDINGS} wordings; split it")
    return tuple(dict.fromkeys(" ".join(filter(None, words)) for words in product(*choices)))


def own_words(relation: str) -> Pattern:
    """The pattern of a relation that has none: its name, between subject and object."""
    words = relation_words(relation)
    wordings = (words, *(f"{verb} {words}" for verb in ("is", "are", "is a", "was", "were")))
    return Pattern(relation, f"{{x}} {words} {{y}}", wordings if words else (), subject_first=True)


def _choices(item: str) -> list[str]:
    optional = item.endswith("?") and len(item) > 1
    words = [word.replace("_", " ") for word in item.removesuffix("?" if optional else "").split("|")]
    # The plainest wording comes first, for services that can only afford a few.
    return ["", *words] if optional else words


def _slot(kind: str | None, text: str) -> Slot:
    if kind is not None and kind.upper() not in Slot.__members__:
        kinds = ", ".join(name.lower() for name in Slot.__members__)
        raise InputError(f"the pattern {text!r} has an unknown kind of slot, {kind!r}; choose from {kinds}")
    return Slot[(kind or "one").upper()]


def _flank(words: str, text: str) -> tuple[str, ...]:
    choices = tuple(words.strip().split("|")) if words.strip() else ()
    if not all(re.fullmatch(r"[^\W_]+|[^\w\s.!?\"'*`]", choice) for choice in choices):
        raise InputError(f"the pattern {text!r} may have just one word before its slots, and one after them")
    return choices
