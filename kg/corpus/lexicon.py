"""What each written form is to the matcher: a few traits, and a key that its plural and variants share."""

import unicodedata
from functools import lru_cache

import numpy as np
import polars as pl

from kg import model
from kg.corpus.dictionary import by_endings, is_ordinary, singulars
from kg.corpus.kernel import Hashes, Traits
from kg.corpus.language import Language
from kg.corpus.tokeniser import hash_lines

# A form's class, in the low bits of its traits. Those up to NEGATOR can be inside a noun phrase.
NOUN, GERUND, PARTICIPLE, POSSESSIVE, NEGATOR, VERB, DETERMINER, GENITIVE, PREPOSITION = range(9)
CONJUNCTION, AUXILIARY, OTHER, COMMA, OPEN, CLOSE, MARK = range(9, 16)
CLASS = 15
CAPITAL = 1 << 4  # its first letter is one
PLURAL = 1 << 5  # by an ending in s
JOINED = 1 << 6  # follows a hyphen
INNER_CAPITAL = 1 << 7
SMALL_LETTER = 1 << 8  # apart from the plural s of "PCs"
CAPITAL_S = 1 << 9  # only looks like a plural: AIDS is not AID
CASE = CAPITAL | INNER_CAPITAL | SMALL_LETTER | CAPITAL_S
SYMBOL = 1 << 10  # as a term, it matches only its own CASE: DNA, Mg, IMPACT
HOMONYM = 1 << 11  # a symbol that is something else in lower case: Mg and IMPACT, but not DNA
LETTER = 1 << 12  # a function word that may be a symbol: vitamin A, He
CLOSES_PHRASE = 1 << 13  # a plural that does not modify other nouns
ONE = 1 << 14  # a determiner that takes no plural
FINITE = 1 << 15  # a verb that can be the main one of its clause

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
_LOOKALIKES = {"’": "'", "′": "'", "ʹ": "'", "−": "-", "♯": "#", "\u00ad": "", "\u200c": "", "\u200d": ""}
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in map(chr, range(0x3B1, 0x3CA))}
_GREEK["λ"] = "lambda"  # which Unicode spells without the b
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss"}


def split_lines(lines: bytes) -> pl.Series:
    """The lines of UTF-8 text in which every line ends in a line break."""
    return pl.Series("form", [lines]).cast(pl.String).str.split("\n").explode().head(-1)


def join_lines(lines: pl.Series) -> bytes:
    """The inverse of `split_lines`."""
    joined: bytes = pl.concat([lines, pl.Series([""])]).str.join("\n").cast(pl.Binary).item()
    return joined


def analyse(forms: pl.Series, language: Language) -> pl.DataFrame:
    """The `key` and the `traits` of each form, and its `plain` spelling, which keeps case and number."""
    table = _spellings(forms, language).lazy()
    table = table.join(_listed(language).lazy(), on="word", how="left", maintain_order="left")
    for step in _steps(language):
        table = table.with_columns(**step)
    return table.select("key", "traits", "plain").collect(engine="in-memory")


def hashed(forms: pl.Series, language: Language) -> tuple[Hashes, Traits]:
    """`analyse`, with each key as a stable hash."""
    table = analyse(forms, language)
    return hash_lines(join_lines(table["key"])), np.array(table["traits"].to_numpy())


def _spellings(forms: pl.Series, language: Language) -> pl.DataFrame:
    """Each `form`, its `plain` spelling, that in lower case as `word`, and the traits of its `case`."""
    # Normalising and reading case are slow, so each is done only to the few forms that need it.
    joined, odd = (forms.str.contains(pattern).arg_true() for pattern in ("^-.", "[^\\x00-\\x7f]"))
    tidy = (
        forms.gather(odd).str.replace("^[-‐‑–](.)", "$1").str.normalize("NFKC").str.replace_many(_LOOKALIKES)
    )
    plain = forms.clone().scatter(joined, forms.gather(joined).str.slice(1)).scatter(odd, tidy)
    words = plain.str.to_lowercase().scatter(odd, _folded(tidy.str.to_lowercase(), language))
    capital, small = (plain.str.contains(letter).to_numpy() for letter in (r"^\p{Lu}", r"\p{Ll}"))
    case = capital * np.uint16(CAPITAL) + small * np.uint16(SMALL_LETTER)
    marked = plain.str.contains(r".\p{Lu}|^\p{Lu}\p{Ll}?(?:\P{L}|$)").arg_true()
    if len(marked):
        case[marked] = _case(plain.gather(marked), words.gather(marked), language)
    return pl.DataFrame({"form": forms, "plain": plain, "word": words, "case": case})


def _folded(words: pl.Series, language: Language) -> pl.Series:
    """Name the Greek letters, unless the word is Greek. Drop accents, if the language ignores them."""
    named = words.zip_with(words.str.contains(r"\p{Greek}{3}"), words.str.replace_many(_GREEK))
    if language.keeps_accents:
        return named
    bare = named.str.normalize("NFD").str.replace_all(r"(\p{Latin})\p{Mn}+", "$1")
    return bare.str.normalize("NFC").str.replace_many(_UNACCENTED)


def _case(plain: pl.Series, words: pl.Series, language: Language) -> pl.Series:
    has, word = pl.col("plain").str.contains, pl.col("word")
    capitals = has(f"^{model.CAPITALS}[+#-]*s?$")
    ordinary = capitals & pl.lit(is_ordinary(words, language))
    flags = {
        CAPITAL: has(r"^\p{Lu}"),
        INNER_CAPITAL: has(r".\p{Lu}"),
        SMALL_LETTER: has(r"\p{Ll}") & ~capitals,
        # A long word in capitals is often only shouted, so "UNESCO" also matches "Unesco".
        SYMBOL: has(f"^{model.SYMBOL}$") & ~has(r"^[\p{Lu}\d]{6}") | ordinary,
        HOMONYM: ordinary | has(r"^(?:\p{Lu}\p{Ll}|\p{Ll}\p{Lu})$") & ~word.is_in(language.function_words),
    }
    return pl.DataFrame({"plain": plain, "word": words}).select(_packed(flags)).to_series()


@lru_cache(maxsize=8)
def _listed(language: Language) -> pl.DataFrame:
    """Each `word` that the language names, with its `listed_kind`, `listed_key` and `listed_traits`."""
    kinds = {word: kind for name, kind in _CLASSES.items() for word in language.words[name]} | _MARKS
    keys = {word: word for word in language.function_words} | singulars(language)
    traits = dict.fromkeys(language.words["modifiers"], 0)
    traits |= dict.fromkeys(language.words["singular"], ONE)
    words = sorted({*kinds, *keys, *traits})
    columns = {
        "word": _folded(pl.Series(words, dtype=pl.String), language),
        "listed_kind": pl.Series([kinds.get(word) for word in words], dtype=pl.UInt16),
        "listed_key": pl.Series([keys.get(word) for word in words], dtype=pl.String),
        "listed_traits": pl.Series([traits.get(word) for word in words], dtype=pl.UInt16),
    }
    return pl.DataFrame(columns).unique("word", keep="first", maintain_order=True)


@lru_cache(maxsize=8)
def _steps(language: Language) -> list[dict[str, pl.Expr]]:
    """The columns that lead from those of `_spellings` and `_listed` to `key` and `traits`."""
    plain, word, key, kind, case, own = map(pl.col, ("plain", "word", "key", "kind", "case", "listed_traits"))
    by_ending = (
        pl.when(word.str.ends_with(ending), word.str.len_bytes() >= len(ending.encode()) + 3).then(kind)
        for name, kind in (("participles", PARTICIPLE), ("gerunds", GERUND))
        for ending in language.endings[name]
    )
    mark = pl.when(~plain.str.contains(r"^['.]?[\p{L}\p{N}]")).then(MARK)
    first = {
        "joined": pl.col("form").str.contains("^[-‐‑–]."),
        "by_ending": pl.coalesce(mark, *by_ending, NOUN),
        "key": pl.coalesce("listed_key", by_endings(word, language)),
    }
    # "United States" and "built-in" hold no verb or preposition, and "US" is no pronoun.
    capital, written = case & CAPITAL > 0, pl.coalesce("listed_kind", "by_ending")
    acronym = (case & (CASE | SYMBOL) == CAPITAL | INNER_CAPITAL | SYMBOL) & (word.str.len_bytes() <= 6)
    is_noun = pl.col("joined") | acronym | (capital & written.is_in([GERUND, PARTICIPLE, VERB]))
    plural = (key != word) & word.str.ends_with("s")
    capital_s = plural & (case & SYMBOL > 0) & plain.str.ends_with("S")
    flags = {
        JOINED: pl.col("joined"),
        PLURAL: plural,
        CAPITAL_S: capital_s,
        LETTER: capital & (kind > VERB) & (word.str.len_bytes() <= 2),
        CLOSES_PHRASE: (kind == NOUN) & (key != word) & ~capital_s & own.is_null(),
        FINITE: kind.is_in([VERB, AUXILIARY]) & (pl.col("by_ending") == NOUN),
    }
    traits = (kind + case + own.fill_null(0) + _packed(flags)).cast(pl.UInt16)
    return [first, {"kind": pl.when(is_noun).then(NOUN).otherwise(written)}, {"traits": traits}]


def _packed(flags: dict[int, pl.Expr]) -> pl.Expr:
    return pl.sum_horizontal(holds.cast(pl.UInt16) * bit for bit, holds in flags.items())
