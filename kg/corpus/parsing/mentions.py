"""Finding where any phrases stand in the parsed text, all in one pass."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.language import Language
from kg.corpus.parsing.text import Flags, Ints, ParsedText, spans, word_keys
from kg.corpus.parsing.tokens import Tag
from kg.corpus.trie import Trie

_PIECE = re.compile(r"['’]s\b|\w+|[^\w-]")
# A word that is a noun in a smaller share of its uses ("collect") is one only by the tagger's mistake.
_TAGGER_ERRORS = 0.05


@dataclass(frozen=True)
class Mentions:
    """Spans of tokens, in the order of their heads; of those with one head, the longest is last."""

    term: Ints
    start: Ints
    end: Ints
    head: Ints  # the token through which the span joins its sentence

    def __len__(self) -> int:
        return len(self.term)

    def __getitem__(self, which: Ints | Flags | slice) -> "Mentions":
        return Mentions(self.term[which], self.start[which], self.end[which], self.head[which])

    def of(self, chosen: Ints, terms: int) -> "Mentions":
        """The mentions of the `chosen` among so many `terms`, which are numbered afresh in that order."""
        numbers = np.full(terms, -1, dtype=np.int32)
        numbers[chosen] = np.arange(len(chosen))
        term = numbers[self.term]
        return Mentions(term, self.start, self.end, self.head)[term >= 0]

    def sampled(self, most: int) -> "Mentions":
        """At most `most` mentions of each term, evenly spread."""
        turn, term = pl.int_range(pl.len()).over("term"), pl.DataFrame({"term": self.term})
        return self[term.select(turn % (pl.len().over("term") // most + 1) == 0).to_series().to_numpy()]

    def moved(self, by: Ints) -> "Mentions":
        return Mentions(self.term, self.start + by, self.end + by, self.head + by)


def is_nominal(tag: Ints) -> Flags:
    return np.asarray((tag == Tag.NOUN) | (tag == Tag.NAME))


def phrases_of(names: pl.Series, text: ParsedText, language: Language) -> pl.Series:
    """Each name as a list of the text's keys; null where the text lacks one of its words.

    spaCy splits each stretch between spaces by itself, so one that the text never has whole is in pieces.
    """

    def numbers(words: pl.Series) -> pl.Series:
        known = text.keys["text"]
        keys = word_keys(words, language)
        places = known.search_sorted(keys).clip(0, max(len(known) - 1, 0))
        found = pl.DataFrame({"place": places.cast(pl.Int32), "same": known.gather(places) == keys})
        return found.select(pl.when("same").then("place")).to_series()

    stretches = [name.lower().split() for name in names]
    distinct = pl.Series(sorted({stretch for name in stretches for stretch in name}), dtype=pl.String)
    whole = set(distinct.filter(numbers(distinct).is_not_null()))
    split = [[p for s in name for p in ([s] if s in whole else _PIECE.findall(s))] for name in stretches]
    pieces = pl.Series(sorted({piece for name in split for piece in name}), dtype=pl.String)
    number = dict(zip(pieces, numbers(pieces), strict=True))
    phrases = ([number[piece] for piece in name] for name in split)
    return pl.Series([p if p and None not in p else None for p in phrases], dtype=pl.List(pl.Int32))


def symbol_cases(names: pl.Series, language: Language) -> Ints:
    """The letter case of each name that is a symbol, and 0 for the others."""
    traits = lexicon.analyse(names, language)["traits"].to_numpy()
    return np.where(traits & lexicon.SYMBOL, traits & lexicon.CASE, 0)


def find_mentions(text: ParsedText, phrases: pl.Series, cases: Ints | None = None) -> Mentions:
    """Where each phrase stands. A word that is used as a noun counts only as one.

    A phrase counts however it was tagged, and one with `cases` (see `symbol_cases`) only in its own case.
    """
    term, start = _matches(text, phrases)
    end = start + phrases.list.len().fill_null(0).to_numpy().astype(np.int32)[term]
    found = Mentions(term, start, end, _heads(text, start, end))
    if cases is not None:
        found = found[(cases[found.term] == 0) | (cases[found.term] == text.of_words("case", found.start))]
    nominal = is_nominal(text.of_words("tag", found.head))
    nominal |= found.end - found.start > 1
    uses, as_noun = (
        np.bincount(terms, minlength=len(phrases)) for terms in (found.term, found.term[nominal])
    )
    found = found[nominal | (as_noun < _TAGGER_ERRORS * uses)[found.term]]
    return found[np.lexsort((found.end - found.start, found.head))]


def _matches(text: ParsedText, phrases: pl.Series) -> tuple[Ints, Ints]:
    """Each phrase that occurs and where it starts, in the order of the text."""
    lengths = phrases.list.len().fill_null(0).to_numpy().astype(np.int32)
    words = phrases.drop_nulls().explode().drop_nulls().to_numpy()
    trie = Trie.of(words, np.cumsum(lengths) - lengths, lengths, 1, text.keys.height)
    keys = text.words["key"].to_numpy(writable=True)
    start = np.flatnonzero((trie.roots[keys] > 0)[text.word])
    sentence = text.sentence_of(start)
    anchors = np.column_stack([start, sentence, np.ones_like(start), text.bounds[sentence + 1] - start])
    anchor, term = trie.find(np.asarray(text.word, np.int32), keys, anchors.astype(np.int32)).T
    return term, start[anchor].astype(np.int32)


def _heads(text: ParsedText, start: Ints, end: Ints) -> Ints:
    """Of the tokens that depend on none in their span, the last noun; failing that, the last."""
    head = start.copy()
    long = np.flatnonzero(end - start > 1)
    owner, tokens = spans(start[long], end[long])
    governor = tokens + text.head[tokens]
    free = (governor < start[long][owner]) | (governor >= end[long][owner]) | (governor == tokens)
    for chosen in (free, free & is_nominal(text.of_words("tag", tokens))):
        head[long[owner[chosen]]] = tokens[chosen]
    return head
