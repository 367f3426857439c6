"""The five relations, and the other names that files give them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import polars as pl

from kg.errors import require_choice
from kg.model import RELATED, RELATIONS

# For each relation: the names that read the same way, then those that read object first.
_ALIASES = {
    "is_a": (
        "a, an, type, type of, kind of, instance of, subclass of, sub class of, subtype of, "
        "subcategory of, hyponym of, hypernym, has hypernym, instance hypernym, broader, broader term, "
        "narrower than, "
        "broader transitive, broader generic, broad match, bt, isa, é um, é uma, hipónimo de, hipônimo de",
        "hypernym of, hyponym, instance hyponym, narrower, narrower term, narrower transitive, "
        "narrower generic, narrow match, nt, superclass of, super class of, has subclass, has instance, "
        "broader than, has hyponym, hiperónimo de, hiperônimo de, hiperonimo de",
    ),
    "part_of": (
        "part of, partof, meronym of, holonym, part holonym, component of, proper part of, "
        "broader partitive, parte de",
        "has part, haspart, has a, has component, has proper part, holonym of, meronym, part meronym, "
        "narrower partitive, tem parte",
    ),
    "synonym": (
        "synonym, synonyms, synonym of, has synonym, synonymous with, same as, equivalent to, "
        "equivalent class, exact match, also known as, sinónimo de, sinônimo de, sinonimo de",
        "",
    ),
    "causes": (
        "causes, cause, cause of, leads to, results in, causa, causador de",
        "caused by, has cause, effect of, result of, results from, causado por",
    ),
    "used_for": (
        "used for, usedfor, used to, has purpose, serves to, usado para, serve para",
        "purpose of, finalidade de",
    ),
}
_MEANINGS = {
    alias: (relation, flipped)
    for relation, sides in _ALIASES.items()
    for flipped, aliases in zip((False, True), sides, strict=True)
    for alias in filter(None, aliases.split(", "))
}

# Bare names that people use both ways round. They are read as WordNet's pointers are.
WORDNET_POINTERS = frozenset({"hypernym", "hyponym", "holonym", "meronym"})


def relation_words(name: str) -> str:
    """The words of a relation's name: `skos:hasPart`, `has_part` and `HAS-PART` all give "has part"."""
    local = name.strip().strip("<>")
    if " " not in local:
        local = re.split(r"[#/:]", local.rstrip("/"))[-1] or local
    return relation_key(local)


@lru_cache(maxsize=100_000)
def relation_key(name: str) -> str:
    """What the spellings of one relation share: WORKS_AT, worksAt and "works at" all give "works at"."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[^\W_])[_-]+(?=[^\W_])|^_+|_+$", " ", name)
    return " ".join(unicodedata.normalize("NFC", spaced).lower().split())


@cache
def resolve_relation(name: str) -> tuple[str, bool]:
    """The relation that `name` stands for, and whether subject and object must change places.

    A name that is no alias of the five is kept as written, with single spaces.
    """
    words = relation_words(name)
    for reading in (words, words.removeprefix("is "), words.removeprefix("is a ")):
        if reading in _MEANINGS:
            return _MEANINGS[reading]
    return " ".join(name.split()), False


def oriented(rows: pl.DataFrame) -> pl.DataFrame:
    """Replace the aliases in `relation`, and swap `subject` and `object` where one reads object first."""
    meanings = {name: resolve_relation(name) for name in rows["relation"].drop_nulls().unique()}
    flipped = pl.col("relation").is_in([name for name, (_, flip) in meanings.items() if flip])
    ends = [pair for pair in (("subject", "object"), ("subject_key", "object_key")) if pair[1] in rows]
    return rows.with_columns(
        (pl.when(flipped).then(b).otherwise(a).alias(a) for pair in ends for a, b in (pair, pair[::-1])),
        relation=pl.col("relation").replace({name: relation for name, (relation, _) in meanings.items()}),
    )


def respelled(names: pl.Series, stored: Iterable[str]) -> pl.Series:
    """One spelling for each relation in `names`: a `stored` one if any, since edges' ids depend on it."""
    own = sorted(set(names) - {*RELATIONS, RELATED, None})
    if not own:
        return names
    chosen = {relation_key(name): name for name in [*own, *sorted(stored)]}
    return names.replace({name: chosen[relation_key(name)] for name in own})


def stored_spellings(name: str, stored: Iterable[str]) -> list[str]:
    """The `stored` relations that `name` means: as an alias, in another spelling, or without a prefix."""
    relation, choices = resolve_relation(name)[0], list(dict.fromkeys([*RELATIONS, *sorted(stored)]))
    for reading in (relation_key, relation_words):
        if found := [choice for choice in choices if reading(choice) == reading(relation)]:
            return found
    return [require_choice("relation", relation, choices)]
