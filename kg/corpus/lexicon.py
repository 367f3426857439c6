"""What each written form is to the matcher: a key, shared with its other number, and a few traits."""

from functools import lru_cache

import numpy as np
import polars as pl

from kg.corpus.kernel import Hashes, Traits
from kg.corpus.language import Language
from kg.corpus.tokeniser import hash_lines
from kg.model import ACRONYM

# A form's class, in the low bits of its traits. Those up to NEGATOR can be inside a noun phrase.
NOUN, GERUND, PARTICIPLE, POSSESSIVE, NEGATOR, VERB, DETERMINER, GENITIVE, PREPOSITION = range(9)
CONJUNCTION, AUXILIARY, OTHER, COMMA, OPEN, CLOSE, MARK = range(9, 16)
CLASS = 15
CAPITAL = 16
PLURAL = 32
JOINED = 64  # follows a hyphen
CAPITALS = 128  # an acronym, perhaps with a plural s
CAPITAL_S = 256  # an acronym whose own last letter looks like a plural: AIDS is not AID
CASE = CAPITALS | CAPITAL_S

_CLASSES = {
    "participles": PARTICIPLE,
    "verbs": VERB,
    "nouns": NOUN,
    "others": OTHER,
    "determiners": DETERMINER,
    "prepositions": PREPOSITION,
    "genitives": GENITIVE,
    "conjunctions": CONJUNCTION,
    "auxiliaries": AUXILIARY,
    "possessives": POSSESSIVE,
    "negators": NEGATOR,
}
_MARKS = {",": COMMA, ";": COMMA, "(": OPEN, "[": OPEN, ")": CLOSE, "]": CLOSE}


def split_lines(lines: bytes) -> pl.Series:
    """The lines of UTF-8 text in which every line ends in a line break."""
    return pl.Series("form", [lines]).cast(pl.String).str.split("\n").explode().head(-1)


def join_lines(lines: pl.Series) -> bytes:
    """The inverse of `split_lines`."""
    joined: bytes = pl.concat([lines, pl.Series([""])]).str.join("\n").cast(pl.Binary).item()
    return joined


def analyse(forms: pl.Series, language: Language) -> pl.DataFrame:
    """The `key` and the `traits` of each form."""
    table = pl.LazyFrame({"form": forms, "word": _lower_case(forms)})
    for step in _steps(language):
        table = table.with_columns(**step)
    return table.select("key", "traits").collect(engine="in-memory")


@lru_cache(maxsize=8)
def _steps(language: Language) -> list[dict[str, pl.Expr]]:
    """The columns that lead from `form` and `word` to `key` and `traits`."""
    form, word, key = pl.col("form"), pl.col("word"), pl.col("key")
    classes = {w: kind for name, kind in _CLASSES.items() for w in language.words[name]} | _MARKS
    fixed = {w: w for w in language.function_words} | language.keys
    listed = word.replace_strict(classes, default=None, return_dtype=pl.UInt16)
    by_ending = pl.when(~form.str.contains(r"^[-‐‑'’]?[\p{L}\p{N}]")).then(MARK)
    for name, kind in (("participles", PARTICIPLE), ("gerunds", GERUND)):
        for ending in language.endings[name]:
            by_ending = by_ending.when(_ends_in(ending, stem=3)).then(kind)  # type: ignore[assignment]
    kind_of_word = pl.coalesce(listed, by_ending.otherwise(NOUN))
    capital, joined, capitals = pl.col("capital"), pl.col("joined"), pl.col("capitals")
    # "United States" and "built-in" hold no verb or preposition, and "US" is no pronoun.
    noun = joined | capitals | (capital & pl.col("kind").is_in([GERUND, PARTICIPLE, VERB]))
    plural = (key != word) & word.str.ends_with("s")
    traits = (
        pl.when(noun).then(NOUN).otherwise("kind")
        + capital * CAPITAL
        + joined * JOINED
        + plural * PLURAL
        + capitals * CAPITALS
        + (capitals & plural & form.str.ends_with("S")) * CAPITAL_S
    )
    first = {
        "capital": form.str.contains(r"^[-‐‑]?\p{Lu}"),
        "joined": form.str.contains("^[-‐‑]."),
        "capitals": form.str.contains(f"^[-‐‑]?{ACRONYM}s?$"),
        "key": pl.coalesce(
            word.replace_strict(fixed, default=None, return_dtype=pl.String), _singular(language)
        ),
        "kind": kind_of_word,
    }
    return [first, {"traits": traits.cast(pl.UInt16)}]


def hashed(forms: pl.Series, language: Language) -> tuple[Hashes, Traits]:
    """`analyse`, with each key as a stable hash."""
    table = analyse(forms, language)
    return hash_lines(join_lines(table["key"])), np.array(table["traits"].to_numpy())


def _lower_case(forms: pl.Series) -> pl.Series:
    words = forms.str.to_lowercase()
    # Normalising is slow, and few forms need it.
    odd = words.str.contains("^-.|[^\\x00-\\x7f]").arg_true()
    tidy = words.gather(odd).str.replace("^[-‐‑](.)", "$1").str.replace_all("[\u00ad\u200c\u200d]", "")
    return words.scatter(odd, tidy.str.normalize("NFKC").str.replace("’", "'", literal=True))


def _ends_in(ending: str, stem: int) -> pl.Expr:
    word = pl.col("word")
    return word.str.ends_with(ending) & (word.str.len_bytes() >= len(ending.encode()) + stem)


def _singular(language: Language) -> pl.Expr:
    word = pl.col("word")
    rules = sorted(language.plural_endings.items(), key=lambda rule: -len(rule[0]))
    if not rules:
        return word
    rule = pl.coalesce(pl.when(_ends_in(ending, stem=2)).then(n) for n, (ending, _) in enumerate(rules))
    plural, singular = (pl.lit(pl.Series(side)).gather(rule) for side in zip(*rules, strict=True))
    return pl.coalesce(word.str.strip_suffix(plural) + singular, word)
