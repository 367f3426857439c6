"""What kg takes from simplemma's dictionary of a language: its ordinary words, and its odd plurals."""

from functools import lru_cache

import polars as pl

from kg.cache import Cache, Parts, folder_name
from kg.corpus.language import Language, dictionary_edition
from kg.files import user_cache


def is_ordinary(words: pl.Series, language: Language) -> pl.Series:
    """Whether the dictionary has each word in lower case."""
    known: pl.Series = _kept(language)["words"]["word"]
    return known.search_sorted(words, "left") < known.search_sorted(words, "right")


def singulars(language: Language) -> dict[str, str]:
    """The key of each word to which the language's plural endings would give a wrong one."""
    pairs = _kept(language)["plurals"].filter(~pl.col("plural").is_in(list(language.keys)))
    return {word: word for word in pairs["singular"]} | dict(pairs.rows()) | language.keys


def by_endings(word: pl.Expr, language: Language) -> pl.Expr:
    """A word's singular, if the longest of the language's plural endings that leaves two letters is right."""
    endings = language.plural_endings | language.rare_endings
    rules = {f"{plural}\n": singular for plural, singular in endings.items()} | {"\n": ""}
    return word.str.head(2) + (word.str.slice(2) + "\n").str.replace_many(rules, leftmost=True)


@lru_cache(maxsize=8)
def _kept(language: Language) -> Parts:
    """Reading the dictionary takes longer than a look-up may, so all workspaces share what comes of it."""
    cache = Cache(user_cache() / "dictionaries").keyed(folder_name(language.code), dictionary_edition())
    endings = repr((language.plural_endings, language.rare_endings, language.attested_endings))
    return cache.get(folder_name(endings), lambda: _read(language))


def _read(language: Language) -> Parts:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        lemmas = DefaultDictionaryFactory().get_dictionary(language.code)
    except ValueError:  # it lacks the language
        lemmas = {}
    entries = pl.DataFrame(list(lemmas.items()), {"plural": pl.String, "singular": pl.String}, orient="row")
    entries = entries.filter(pl.all_horizontal(pl.all().str.contains(r"^\p{Ll}+$")))
    return {"words": entries.select(word="plural").sort("word"), "plurals": _plurals(entries, language)}


def _plurals(entries: pl.DataFrame, language: Language) -> pl.DataFrame:
    """The pairs that the language's `attested` endings explain and its other endings get wrong.

    The dictionary does not tell nouns from verbs, and gives each form one lemma. So it is believed only
    where the form has no other reading.
    """
    plural, singular = pl.col("plural"), pl.col("singular")
    pairs = entries.filter(plural != singular, singular.str.len_chars() > 2)
    attested = (
        plural.str.ends_with(many) & (plural.str.strip_suffix(many) + one == singular)
        for many, one in language.attested_endings
    )

    def is_regular(word: pl.Expr) -> pl.Expr:
        stem = by_endings(word, language)
        return (stem != word) & stem.is_in(entries["singular"].implode())

    return pairs.filter(pl.any_horizontal(False, *attested)).filter(
        by_endings(plural, language) != by_endings(singular, language),
        ~plural.is_in(pairs["singular"].implode()),  # "cornea" is no plural of "corneum"
        ~is_regular(plural) | (plural.str.len_chars() == singular.str.len_chars()),  # "skies"; "pelves"
        ~is_regular(singular),  # "times" is no singular
    )
