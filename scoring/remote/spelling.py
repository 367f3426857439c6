"""Writing a term out in both numbers, for services that match only what they are sent."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from kg.corpus.dictionary import singulars
from kg.corpus.language import Language
from kg.corpus.terms import term_keys


@dataclass(frozen=True)
class Forms:
    """The first singular is the term as it was written, whatever its number: "data is a ..."."""

    singular: tuple[str, ...]
    plural: str

    @property
    def both(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.singular, self.plural)))


def bare(text: str) -> str:
    """Text as a search engine's analyser sees it, with nothing that a query language could act on."""
    # An apostrophe, a stop or a comma inside a word or a number is part of it.
    return " ".join(
        re.findall(r"(?:[^\s!-/:-@\[-`{-~“”„«»＂？＊]|(?<=\w)['._](?=\w)|(?<=\d),(?=\d))+", text.lower())
    )


def inflect(terms: Collection[str], language: Language, misspelt: str | None) -> dict[str, Forms]:
    """The forms of each term. A form is used only if the corpus would match it to the term."""
    breaks = {*language.words["genitives"], *language.words["prepositions"]}
    heads = {term: _inflecting(term.split(" "), breaks, language.head_first) for term in terms}
    words = sorted({term.split(" ")[place] for term, places in heads.items() for place in places})
    # Of the dictionary's plurals, "buses" is the usual one, while "fora" is not.
    irregular = {key: word for word, key in singulars(language).items() if word != key and word.endswith("s")}
    irregular |= {key: word for word, key in language.keys.items() if word != key}
    endings = sorted(language.plural_endings.items(), key=lambda rule: (-len(rule[1]), rule[0] == rule[1]))

    def plurals(word: str) -> list[str]:
        low = word.lower()
        if word.isupper() and len(word) > 1:
            return [f"{word}s"]
        if low in irregular:
            return [_cased(irregular[low], word)]
        made = (low.removesuffix(one) + many for many, one in endings if low.endswith(one))
        return [_cased(form, word) for form in made if not (misspelt and re.search(misspelt, form))]

    guesses = {word: plurals(word) for word in words}
    asked = [*words, *(form for forms in guesses.values() for form in forms)]
    key = dict(zip(asked, term_keys(asked, language), strict=True)) if asked else {}
    singular, plural = {}, {}
    for word in words:
        low = word.lower()
        # Some singulars differ from their keys too, such as "árvore".
        if word.isalpha() and key[word].lower() != low and (low in language.keys or low.endswith("s")):
            singular[word] = _cased(key[word], word)
        else:
            plural[word] = next((form for form in guesses[word] if key[form] == key[word]), word)

    def spelt(term: str, changes: dict[str, str]) -> str:
        parts = enumerate(term.split(" "))
        return " ".join(changes.get(word, word) if place in heads[term] else word for place, word in parts)

    return {
        term: Forms(tuple(dict.fromkeys((term, spelt(term, singular)))), spelt(term, plural))
        for term in terms
    }


def _inflecting(words: list[str], breaks: set[str], head_first: bool) -> list[int]:
    """The places of the words that show number: "units of time", and in Portuguese "dados pessoais"."""
    phrase = 1 + len(list(takewhile(lambda word: word.lower() not in breaks, words[1:])))
    places = range(phrase) if head_first else [phrase - 1]
    return [place for place in places if words[place][-1:].isalpha()]


def _cased(form: str, model: str) -> str:
    shared = len(list(takewhile(bool, map(str.__eq__, form.lower(), model.lower()))))
    return model[:shared] + form[shared:]
