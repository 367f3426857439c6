"""Turning a pattern and two terms into the exact phrases that a service is asked for."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from kg.corpus.language import Language, load_language
from kg.corpus.patterns import Pattern
from kg.scoring.remote.spelling import Forms, bare

_TEMPLATE = re.compile(r"([^{]*)\{([xy])([s*]?)\}([^{]*)\{[xy]([s*]?)\}([^{]*)")


@dataclass(frozen=True)
class PatternPhrases:
    """Each phrase of `ab` holds one of `a` and one of `b`, so the three counts agree with one another."""

    a: list[str]
    b: list[str]
    ab: list[str]


class Phrasebook:
    """The patterns that a service can afford: those of `phrasings.toml`, and the plainest of a user's."""

    def __init__(self, language: Language, literal: bool) -> None:
        book = tomllib.loads(Path(__file__).with_name("phrasings.toml").read_text("utf-8"))
        page = book.get(language.code, {})
        self.misspelt: str | None = page.get("misspelt")
        self._unsaid: str | None = page.get("unsaid")
        self._language, self._literal = language, literal
        self._templates: dict[Pattern, list[str]] = {}
        for relation, entries in page.get("patterns", {}).items():
            exchanged = [[_exchanged(text) for text in entry] for entry in entries]
            for templates in entries + (exchanged if relation == "synonym" else []):
                self._templates[_pattern(relation, templates[0])] = templates

    def patterns(self, relations: Iterable[str]) -> list[Pattern]:
        wanted = set(relations)
        shipped = set(load_language(self._language.code).patterns if self._templates else ())
        others = [p for p in self._language.patterns_for(wanted) if p not in shipped and _plainest(p)]
        return [pattern for pattern in [*self._templates, *others] if pattern.relation in wanted]

    def words(self) -> list[str]:
        """The words that an index must keep, for these patterns to be found."""
        patterns = list(self._templates) or self._language.patterns
        found = (word for pattern in patterns for text in pattern.wordings[:1] for word in bare(text).split())
        return [word for word in dict.fromkeys(found) if word.isalpha() and word != "s"]

    def phrases(self, pattern: Pattern, x: Forms, y: Forms) -> PatternPhrases:
        first, second = (x, y) if pattern.subject_first else (y, x)
        left, right, whole = [], [], []
        for template in self._templates.get(pattern) or _plainest(pattern):
            lead, _, first_number, words, second_number, tail = _parts(template)
            for middle in map(" ".join, product(*(word.split("|") for word in words.split(" ")))):
                starts = [lead + form + middle for form in _number(first, first_number)]
                ends = [form + tail for form in _number(second, second_number) if self._said(middle, form)]
                left += starts
                # Without the first term, its 's or its comma would be read as another token.
                right += [re.sub(r"^\S*", "", middle) + end for end in ends]
                whole += [start + end for start in starts for end in ends]
        left, right, whole = map(self.sent, (left, right, whole))
        # Where occurrences are summed, "dog in the" would count again what "dog in" has.
        left = [text for text in left if not text.startswith(tuple(f"{other} " for other in left))]
        right = [text for text in right if not text.endswith(tuple(f" {other}" for other in right))]
        return (
            PatternPhrases(left, right, whole)
            if pattern.subject_first
            else PatternPhrases(right, left, whole)
        )

    def sent(self, phrases: Iterable[str]) -> list[str]:
        """The distinct phrases, as they are sent."""
        return list(dict.fromkeys(map(str.strip if self._literal else bare, phrases)))

    def _said(self, middle: str, term: str) -> bool:
        # An acronym is read out by its letters: "an FAQ".
        start = term if term[1:2].isupper() else term.lower()
        return not (self._unsaid and re.match(self._unsaid, f"{middle.split()[-1]} {start}"))


def _parts(template: str) -> tuple[str, ...]:
    parts = _TEMPLATE.fullmatch(template)
    assert parts is not None
    return parts.groups()


def _exchanged(template: str) -> str:
    return re.sub(r"\{([xy])", lambda slot: "{y" if slot[1] == "x" else "{x", template)


def _pattern(relation: str, template: str) -> Pattern:
    _, first, _, words, _, _ = _parts(template)
    return Pattern(relation, template, (words.strip(),), subject_first=first == "x")


def _plainest(pattern: Pattern) -> list[str]:
    """Templates for the first two wordings that have a word: a search engine ignores punctuation."""
    lead, tail = "".join(f"{w} " for w in pattern.lead[:1]), "".join(f" {w}" for w in pattern.tail[:1])
    wordings = [re.sub(r"[{}|]", " ", text) for text in pattern.wordings[:50] if re.search(r"\w", text)]
    return [
        re.sub(r" (?=[,:;)]|'s )|(?<=\() ", "", f"{lead}{{x*}} {text} {{y*}}{tail}") for text in wordings[:2]
    ]


def _number(forms: Forms, mark: str) -> tuple[str, ...]:
    return {"": forms.singular, "s": (forms.plural,), "*": forms.both}[mark]
