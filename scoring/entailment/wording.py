"""A triple as the claim that the reader is given, in training and in use."""

import re

from kg.relations import relation_words

_FIVE = {
    "is_a": "is a",
    "part_of": "is part of",
    "synonym": "is also called",
    "causes": "causes",
    "used_for": "is used for",
}
_DATE = re.compile(r"(?<![\d-])(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T00:00(?::00)?Z?)?(?![\d-])")
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_CAPITALS = re.compile(r"(?<![^\W\d_])[^\W\d_a-z]{2,}(?![^\W\d_])")


def claim_of(subject: str, relation: str, object: str, passage: str) -> str:
    """Bars keep the three parts apart, so a relation may be a verb, a noun or a phrase."""
    return f"{spelt(subject, passage)} | {relation_phrase(relation)} | {spelt(object, passage)}"


def relation_phrase(relation: str) -> str:
    if relation in _FIVE:
        return _FIVE[relation]
    return relation_words(relation if "://" in relation else relation.replace("/", " or ")) or relation


def plain(name: str) -> str:
    """A name or value as text would write it: no underscores or quotes, and a date in words."""
    name = re.sub(r"\^\^\S+$|(?<=\")@[\w-]+$", "", name.strip())
    name = " ".join(re.sub(r'^"(.+)"$', r"\1", name).replace("_", " ").split())
    name = _DATE.sub(lambda date: f"{_MONTHS[int(date[2]) - 1]} {int(date[3])}, {date[1]}", name)
    return re.sub(r"(?<![\d.])(\d+)\.0(?![\d.])", r"\1", name)


def spelt(name: str, passage: str) -> str:
    """`plain`, in the passage's letter case and number. Graph builders write names in capitals.

    A rare word and its plural are cut into different pieces, which the model does not always connect.
    """
    name = plain(name)
    plurals = (name + "s", name + "es", name.removesuffix("y") + "ies") if len(name) > 3 else ()
    for form in (name, *plurals):
        if found := _sought(form, passage):
            return found
    if not name.isupper():
        return name
    return _CAPITALS.sub(
        lambda word: _sought(word[0], passage) or (word[0].title() if len(word[0]) > 3 else word[0]), name
    )


def _sought(words: str, passage: str) -> str | None:
    """The passage's spelling of whole words. In a symbol of two letters, case matters: Co is not CO."""
    folded = len(words) > 2 and len(passage.lower()) == len(passage)
    for text, sought in ((passage, words), (passage.lower(), words.lower()))[: 1 + folded]:
        at = -1
        while (at := text.find(sought, at + 1)) >= 0:
            end = at + len(words)
            if not (passage[at - 1 : at].isalnum() or passage[end : end + 1].isalnum()):
                return passage[at:end]
    return None
