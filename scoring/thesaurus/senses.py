"""Typing related terms with WordNet, in the sense of the seed that fits its place in its ontology."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import polars as pl

from kg.corpus.language import Language
from kg.corpus.terms import term_keys

_LEVELS = 3  # of an ontology's ancestors; higher ones ("entity") fit every sense


@dataclass
class Place:
    """What surrounds the concepts that have one label."""

    above: set[str] = field(default_factory=set)
    around: set[str] = field(default_factory=set)  # children, siblings and the concepts' other labels
    definition: str = ""


def places_of(
    seeds: list[str],
    concepts: pl.DataFrame,
    labels: pl.DataFrame,
    subclasses: pl.DataFrame,
    language: Language,
) -> dict[str, Place]:
    prefix = f"{language.code}:"
    named = labels.filter(pl.col("term_id").str.starts_with(prefix)).select(
        "uri", name=pl.col("term_id").str.strip_prefix(prefix)
    )
    own = named.filter(pl.col("name").is_in(seeds)).select("uri", seed="name")

    def step(found: pl.DataFrame, start: str, end: str) -> pl.DataFrame:
        return found.join(subclasses, left_on="uri", right_on=start).select(uri=end, seed="seed").unique()

    above = [step(own, "child", "parent")]
    while len(above) < _LEVELS:
        above.append(step(above[-1], "child", "parent"))
    around = [own, step(own, "parent", "child"), step(above[0], "parent", "child")]
    places = {seed: Place() for seed in seeds}
    for side, found in (("above", above), ("around", around)):
        for seed, name in pl.concat(found).join(named, on="uri").select("seed", "name").unique().rows():
            getattr(places[seed], side).add(name)
    for seed, definition in own.join(concepts, on="uri").select("seed", "definition").drop_nulls().rows():
        places[seed].definition += f" {definition}"
    return places


def wordnet_relations(
    pairs: pl.DataFrame, places: dict[str, Place], senses: pl.DataFrame, language: Language
) -> pl.Series:
    """What each `term` is to its `seed`: synonym, broader, narrower, part, whole, sibling, or null."""
    neighbours = {name for place in places.values() for name in place.above | place.around}
    wordnet = _WordNet(
        senses, {*pairs["seed"], *pairs["term"], *neighbours, *map(_head, neighbours)}, language
    )
    chosen = {seed: wordnet.best_sense(seed, place) for seed, place in places.items()}
    found = [wordnet.relation(chosen[seed], term) for seed, term in pairs["seed", "term"].rows()]
    return pl.Series(found, dtype=pl.String)


def _head(name: str) -> str:
    return name.rpartition(" ")[2]


class _WordNet:
    """The senses of some names, and all that is above them."""

    def __init__(self, senses: pl.DataFrame, names: set[str], language: Language) -> None:
        asked = pl.DataFrame({"name": sorted(names)}, schema={"name": pl.String})
        # WordNet has "term" and "terms" apart, so a name's own spelling comes before its other number.
        found = (
            asked.with_columns(key=term_keys(asked["name"], language))
            .join(senses.select("word", "sense", "synset", key=term_keys(senses["word"], language)), on="key")
            .sort(pl.col("word") != pl.col("name"), "sense", "synset")
        )
        self._senses: dict[str, list[str]] = defaultdict(list, found.group_by("name").agg("synset").rows())
        self._stop_words = language.function_words
        self._glosses: dict[str, str] = {}
        self._broader: dict[str, set[str]] = {}
        self._wholes: dict[str, set[str]] = {}
        wanted = set(found["synset"])
        while wanted:
            rows = senses.filter(pl.col("synset").is_in(list(wanted)))[
                "synset", "gloss", "broader", "wholes"
            ].rows()
            for synset, gloss, broader, wholes in rows:
                self._glosses[synset], self._broader[synset], self._wholes[synset] = (
                    gloss,
                    set(broader),
                    set(wholes),
                )
            wanted = {above for _, _, broader, _ in rows for above in broader} - self._broader.keys()
        self._ancestors = cache(self._climb)

    def best_sense(self, seed: str, place: Place) -> str | None:
        """The sense that the concept's ancestors, neighbours and definition support most; else the first."""

        def known(name: str) -> str:
            return name if self._senses[name] else _head(name)

        above = [set(self._senses[known(name)]) for name in place.above]
        around = {known(name) for name in place.around} - {seed}
        defining = self._content(place.definition) - self._content(seed)

        def fit(sense: str) -> float:
            ancestors = sum(bool(senses & self._ancestors(sense)) for senses in above)
            neighbours = sum(self.relation(sense, name) not in (None, "broader") for name in around)
            return 2 * ancestors + neighbours + len(defining & self._content(self._glosses[sense])) / 2

        return max(self._senses[seed], key=fit, default=None)

    def relation(self, sense: str | None, term: str) -> str | None:
        if sense is None:
            return None
        others = self._senses[term]
        tests = {
            "synonym": sense in others,
            "broader": any(other in self._ancestors(sense) for other in others),
            "narrower": any(sense in self._ancestors(other) for other in others),
            "part": any(sense in self._wholes[other] for other in others),
            "whole": any(other in self._wholes[sense] for other in others),
            "sibling": any(self._broader[sense] & self._broader[other] for other in others),
        }
        return next((name for name, holds in tests.items() if holds), None)

    def _climb(self, synset: str) -> set[str]:
        ancestors, level = set[str](), self._broader[synset]
        while level:
            ancestors |= level
            level = {above for member in level for above in self._broader[member]} - ancestors
        return ancestors

    def _content(self, text: str) -> set[str]:
        return set(re.findall(r"\w{3,}", text.lower())) - self._stop_words
