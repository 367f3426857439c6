"""What kg knows of a language: its patterns, its function words and how it marks number.

All of it is data: the TOML files in `languages/`, and those that a user loads on top of them.
"""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from kg.corpus.patterns import Pattern, own_words, parse_pattern, wordings_of
from kg.errors import InputError, require_choice
from kg.relations import resolve_relation

# Raise it when a change of code alters a key, a trait or a count, so that stored scores turn stale.
_ANALYSIS = 2
_SHIPPED = Path(__file__).with_name("languages")
_LISTS = {
    "words": (
        *("determiners", "genitives", "prepositions", "conjunctions", "auxiliaries", "possessives"),
        *("negators", "others", "verbs", "participles", "nouns", "modifiers", "singular", "vague"),
        *("abbreviations", "final_abbreviations", "lettered"),
    ),
    "endings": ("participles", "gerunds"),
    "number": ("endings", "rare", "attested", "plus_s", "plus_es", "irregular", "shared", "invariant"),
    "stance": ("denials", "rumours", "resets", "retractions", "granted"),
    "extraction": ("generic", "quantities", "pointers", "before_verbs"),
}
_SETTINGS = ("language", "pipeline", "head", "accents")
_FUNCTION_WORDS = _LISTS["words"][:8]


def _empty(table: str) -> dict[str, list[str]]:
    return {name: [] for name in _LISTS[table]}


@dataclass(eq=False)
class Language:
    code: str
    pipeline: str | None = None
    """The name of the spaCy pipeline that parses it."""
    head_first: bool = False
    """Whether a noun phrase's head comes before its modifiers."""
    keeps_accents: bool = True
    patterns: list[Pattern] = field(default_factory=list)
    words: dict[str, list[str]] = field(default_factory=lambda: _empty("words"))
    endings: dict[str, list[str]] = field(default_factory=lambda: _empty("endings"))
    plural_endings: dict[str, str] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    """The words whose key does not follow from `plural_endings`."""
    rare_endings: dict[str, str] = field(default_factory=dict)
    """Like `plural_endings`, but only for reading: most words with such a singular have another plural."""
    attested_endings: list[tuple[str, str]] = field(default_factory=list)
    """Plural and singular endings that hold only for the pairs of words in the dictionary."""
    shared_plurals: list[tuple[str, str]] = field(default_factory=list)
    """Plurals that have another word's key, each with its second singular."""
    stance: dict[str, list[str]] = field(default_factory=lambda: _empty("stance"))
    precise: list[Pattern] = field(default_factory=list)
    """The patterns that may find new triples. Like `extraction`, they change no count."""
    extraction: dict[str, list[str]] = field(default_factory=lambda: _empty("extraction"))

    @property
    def function_words(self) -> frozenset[str]:
        return frozenset(word for name in _FUNCTION_WORDS for word in self.words[name])

    @property
    def lexicon_fingerprint(self) -> str:
        """Changes with whatever gives a word its key and its class."""
        number = (
            self.plural_endings,
            self.rare_endings,
            self.attested_endings,
            self.keys,
            dictionary_edition(),
        )
        return xxh3_64_hexdigest(
            repr((_ANALYSIS, self.words, self.endings, self.keeps_accents, number)).encode()
        )

    @property
    def fingerprint(self) -> str:
        """Changes with whatever can change a count."""
        texts = [(pattern.relation, pattern.text) for pattern in self.patterns]
        rules = (self.lexicon_fingerprint, self.head_first, self.shared_plurals, self.stance, texts)
        return xxh3_64_hexdigest(repr(rules).encode())

    def patterns_for(self, relations: Iterable[str]) -> list[Pattern]:
        """All the language's patterns, then one for each of `relations` that has none."""
        known = {pattern.relation for pattern in self.patterns}
        return [*self.patterns, *map(own_words, sorted(set(relations) - known))]


def load_language(code: str, additions: Sequence[str] = ()) -> Language:
    """The shipped file for `code`, if there is one, extended by the contents of users' files."""
    return _load(code, tuple(additions))


@cache
def dictionary_edition() -> str:
    return version("simplemma")


def shipped_languages() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def check_language_file(content: str, name: str) -> int:
    """Return how many patterns a user's file holds, or raise an `InputError` that names its fault."""
    try:
        document = tomllib.loads(content)
        _extend(Language(""), document)
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(f"{name}: {str(error).rstrip('.')}.") from error
    return sum(map(len, document.get("patterns", {}).values()))


@lru_cache(maxsize=8)
def _load(code: str, additions: tuple[str, ...]) -> Language:
    language = Language(code)
    shipped = [(_SHIPPED / f"{code}.toml").read_text("utf-8")] if code in shipped_languages() else []
    for document in map(tomllib.loads, [*shipped, *additions]):
        if document.get("language", code).lower().split("-")[0] == code:
            _extend(language, document)
    return language


def _extend(language: Language, document: dict[str, Any]) -> None:
    for key, value in document.items():
        require_choice("key", key, [*_SETTINGS, "patterns", "contractions", *_LISTS])
        if not isinstance(value, str if key in _SETTINGS else dict):
            raise InputError(f"{key} must be {'a string' if key in _SETTINGS else f'a [{key}] table'}")
    language.pipeline = document.get("pipeline", language.pipeline)
    if "head" in document:
        language.head_first = require_choice("head", document["head"], ("first", "last")) == "first"
    if "accents" in document:
        language.keeps_accents = require_choice("accents", document["accents"], ("keep", "ignore")) == "keep"
    for name, texts in _lists(document, "stance").items():
        language.stance[name] += [wording for text in texts for wording in wordings_of(text, text)]
    for name, words in _lists(document, "words").items():
        language.words[name] += words
    for name, endings in _lists(document, "endings").items():
        language.endings[name] += endings
    _add_number(language, _lists(document, "number"))
    for word, contracted in _lists(document, "contractions").items():
        language.keys.update(dict.fromkeys(contracted, word))
    patterns = _patterns(document.get("patterns", {}), "patterns")
    for pattern in patterns:
        both = [pattern, pattern.flipped()] if pattern.relation == "synonym" else [pattern]
        language.patterns += [new for new in both if new not in language.patterns]
    extraction = dict(document.get("extraction", {}))
    if "patterns" in extraction:
        patterns = _patterns(extraction.pop("patterns"), "extraction.patterns")
    language.precise += patterns
    for name, words in _lists({"extraction": extraction}, "extraction").items():
        language.extraction[name] += words


def _lists(document: dict[str, Any], table: str) -> dict[str, list[str]]:
    lists = {}
    for name, value in document.get(table, {}).items():
        require_choice(f"key of [{table}]", name, _LISTS.get(table, [name]))
        words = value.split() if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) and word for word in words):
            raise InputError(f"{table}.{name} must be words, in one string or in a list")
        lists[name] = [word.lower() for word in words]
    return lists


def _add_number(language: Language, lists: dict[str, list[str]]) -> None:
    def pairs(name: str) -> list[tuple[str, str]]:
        for entry in lists.get(name, []):
            if entry.count(":") != 1 or entry.startswith(":"):
                raise InputError(f"{entry!r} in number.{name} must read plural:singular")
        return [entry.partition(":")[::2] for entry in lists.get(name, [])]

    language.plural_endings.update(pairs("endings"))
    language.rare_endings.update(pairs("rare"))
    language.attested_endings += pairs("attested")
    language.shared_plurals += pairs("shared")
    singulars = {
        **{word: word for word in lists.get("invariant", [])},
        **{f"{word}s": word for word in lists.get("plus_s", [])},
        **{f"{word}es": word for word in lists.get("plus_es", [])},
        **dict(pairs("irregular")),
    }
    language.keys.update({word: word for word in singulars.values()} | singulars)


def _patterns(table: object, title: str) -> list[Pattern]:
    if not isinstance(table, dict):
        raise InputError(f"{title} must be a [{title}] table")
    patterns = []
    for name, texts in table.items():
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{title}.{name} must be a list of strings")
        relation, flipped = resolve_relation(name)
        written = [parse_pattern(relation, text) for text in texts]
        patterns += [pattern.flipped() if flipped else pattern for pattern in written]
    return patterns
