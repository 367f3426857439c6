"""Telling, without a parser, whether a run of tokens is a whole term.

Counting asks whether a given term could fill a slot. Here the term is unknown, so a phrase is taken only
where its role leaves little doubt. Its bounds are those of `kg.corpus.noun_phrases`, so counting finds
whatever is taken here. Every test works on many phrases at once.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.corpus import lexicon, slot_grammar
from kg.corpus.kernel import Flags, Ints
from kg.corpus.lexicon import (
    AUXILIARY,
    CAPITAL,
    DETERMINER,
    GENITIVE,
    GERUND,
    JOINED,
    NOUN,
    PARTICIPLE,
    PLURAL,
    POSSESSIVE,
    PREPOSITION,
)
from kg.corpus.noun_phrases import Question, at_each
from kg.corpus.patterns import Pattern, Slot
from kg.corpus.segment import Segment
from kg.corpus.trie import SENTENCE

MAX_WORDS = 5

# A form counts as an adjective or a verb when so much of its use is that of one, with some uses to spare.
_ADJECTIVAL, _VERBAL, _SPARE = 0.7, 0.4, 5


class Chunker:
    """A segment's tokens, as seen from one sentence for each phrase. Positions outside it read as marks."""

    def __init__(self, segment: Segment, sentences: Ints) -> None:
        self._segment, language, tokens = segment, segment.language, segment.tokens
        self.head_first, self._sentences = language.head_first, sentences
        self.first, self._stop = segment.starts[sentences], segment.starts[sentences + 1]
        lists = {**language.extraction, "vague": [*language.words["vague"], *language.extraction["pointers"]]}
        self._lists = {name: _forms_of(segment, words) for name, words in lists.items()}
        size = len(segment.traits)
        uses = np.bincount(tokens, minlength=size) + _SPARE
        after_cue = np.bincount(tokens[1:][self._lists["before_verbs"][tokens[:-1]]], minlength=size)
        self._lists["verbs"] = (after_cue > _VERBAL * uses) & (segment.traits & CAPITAL == 0)
        common_noun = segment.traits & (lexicon.CLASS | CAPITAL) == NOUN
        modifiers, heads = (tokens[1:], tokens[:-1]) if self.head_first else (tokens[:-1], tokens[1:])
        self._lists["adjectives"] = (
            np.bincount(modifiers[common_noun[heads]], minlength=size) > _ADJECTIVAL * uses
        )

    def has(self, trait: int, at: Ints) -> Flags:
        return self._at(self._segment.traits, at, 0) & trait > 0

    def ask(self, question: Question, at: Ints) -> Ints:
        return at_each(question, self._segment, self._sentences, at)

    def kind(self, at: Ints) -> Ints:
        return self.ask(Question.KIND, at)

    def among(self, name: str, at: Ints) -> Flags:
        """Whether each token is in one of the lists of words."""
        return self._at(self._lists[name], at, 0) > 0

    def is_plain(self, begin: Ints, end: Ints) -> Flags:
        """Whether each phrase is a noun and its modifiers alone, and names something in particular."""
        head = begin if self.head_first else end - 1
        plain = (end > begin) & (end - begin <= MAX_WORDS) & (self.kind(head) <= GERUND)
        plain &= ~((end - begin == 1) & self.among("generic", head)) & ~self.among("adjectives", head)
        for name in ("quantities", "verbs"):
            plain &= ~self.among(name, head) & (~self.among(name, begin) | self.has(JOINED, begin + 1))
        for offset in range(MAX_WORDS):
            at = begin + offset
            fits = self.kind(at) <= (PARTICIPLE if offset == 0 or self.head_first else GERUND)
            fits &= ~self.among("vague", at) | self._is_in_name(at)
            plain &= (at >= end) | fits & ((at == head) | (self.ask(Question.CLOSES, at) == 0))
        return plain

    def _is_in_name(self, at: Ints) -> Flags:
        return self.has(CAPITAL, at) & self.has(CAPITAL, at + 1)

    def _at(self, of_form: NDArray[np.generic], at: Ints, outside: int) -> Ints:
        inside = (self.first <= at) & (at < self._stop)
        return np.where(inside, of_form[self._segment.tokens[np.where(inside, at, 0)]], outside)


class _Fills:
    """The fills of some patterns, with the reasons to doubt them."""

    def __init__(self, segment: Segment, patterns: Sequence[Pattern], rows: Ints) -> None:
        self.text = text = Chunker(segment, rows[:, SENTENCE])
        shapes = [(p.subject_first, p.relation == "is_a", p.left == Slot.SUBJECT) for p in patterns]
        subject_first, self.is_a, self.in_clause = (
            np.array(shapes, np.bool_).reshape(-1, 3)[rows[:, slot_grammar.PATTERN]].T
        )
        self.left = subject_first == (rows[:, slot_grammar.SIDE] == 0)
        self.is_class = self.is_a & (rows[:, slot_grammar.SIDE] == 1)
        begin, end = rows[:, slot_grammar.BEGIN], rows[:, slot_grammar.END]
        counted = self.is_class & (end - begin > 1) & text.among("quantities", begin)  # "two herbs"
        self.begin = begin = begin + (counted & ~text.has(JOINED, begin + 1))
        self.before = begin - 1 - (text.kind(begin - 1) == DETERMINER)
        # "Date of birth" is one term, but in "sources of iron such as beans" either noun may be the class.
        linked, stop = text.kind(end) == GENITIVE, text.ask(Question.END, end + 1)
        may_link = (~self.is_class | ~self.left & text.head_first) & text.is_plain(end + 1, stop)
        may_link &= ~self.left | (text.kind(stop) > lexicon.NEGATOR)
        self.end = np.where(linked & may_link, stop, end)
        self.after = text.kind(self.end)
        self.plain = text.is_plain(begin, end) & (self.end - begin <= MAX_WORDS)

    def is_fragment(self) -> Flags:
        text = self.text
        governed = self.left & (text.kind(self.before) == GENITIVE)
        governed &= ~(self.is_class & text.among("quantities", self.before - 1))  # "kinds of herbs"
        owned = text.kind(self.begin - 1) == POSSESSIVE
        return np.asarray(governed | owned | np.isin(self.after, [GENITIVE, POSSESSIVE]))

    def is_verbal(self) -> Flags:
        """As in "we sow herbs", "he planted herbs", "used to treat the" and "causes objects to"."""
        text, begin = self.text, self.begin
        starts = text.among("before_verbs", begin - 1) & ~self.in_clause
        starts |= (text.kind(begin) != NOUN) & (text.kind(begin - 1) != DETERMINER) & (begin > text.first)
        if text.head_first:  # no ending tells a verb from the noun that opens a phrase
            starts |= ~np.isin(text.kind(begin - 1), [DETERMINER, GENITIVE, PREPOSITION])
        infinitive = ~self.is_a & (self.after == PREPOSITION) & text.among("before_verbs", self.end)
        ends = infinitive | (self.after == DETERMINER)
        return np.asarray(np.where(self.left, starts & (self.end - begin > 1), ends))

    def is_false_subject(self) -> Flags:
        """As in "pain in the chest is a", "entering the lung can cause" and "this herb is a"."""
        opens = self.text.kind(self.before)
        inner = (opens < lexicon.CONJUNCTION) | (opens == AUXILIARY) | (self.after == PREPOSITION)
        subject, pointed = self.in_clause & self.left, self.text.among("pointers", self.begin - 1)
        return np.asarray(subject & inner | pointed & (subject | ~self.is_a))

    def is_false_class(self) -> Flags:
        """What "the public sector, including" goes on to list are its parts."""
        text, begin = self.text, self.begin
        one = (text.kind(begin - 1) == DETERMINER) & ~text.among("pointers", begin - 1)
        one &= ~text.has(PLURAL, begin if text.head_first else self.end - 1)
        return np.asarray(
            self.is_class & self.left & one & np.isin(self.after, [lexicon.COMMA, lexicon.OPEN])
        )


def whole_fills(segment: Segment, patterns: Sequence[Pattern], rows: Ints) -> pl.DataFrame:
    """The fills that are surely a whole term: `occurrence`, `pattern`, `side`, `sentence`, `begin`, `end`."""
    fills = _Fills(segment, patterns, rows)
    text, begin, end = fills.text, fills.begin, fills.end
    doubtful = fills.is_fragment() | fills.is_verbal() | fills.is_false_subject() | fills.is_false_class()
    closed = np.isin(fills.after, [NOUN, PARTICIPLE, lexicon.VERB, AUXILIARY, lexicon.COMMA, lexicon.CLOSE])
    suspect = ((end - begin > 1) | (text.kind(begin - 1) == lexicon.COMMA)) & ~text.has(CAPITAL, end - 1)
    columns = {
        "occurrence": slot_grammar.OCCURRENCE,
        "pattern": slot_grammar.PATTERN,
        "side": slot_grammar.SIDE,
        "rank": slot_grammar.RANK,
    }
    phrases = pl.DataFrame({name: rows[:, column] for name, column in columns.items()}).with_columns(
        sentence=rows[:, SENTENCE],
        begin=begin,
        end=end,
        keep=fills.plain & ~doubtful,
        opens=fills.left & ~fills.in_clause & (fills.before < text.first),
        modified=fills.left & fills.in_clause & (fills.after == PREPOSITION),
        runs_on=~fills.left & suspect & (end == rows[:, slot_grammar.END]) & ~closed,
    )
    item = ("occurrence", "side", "rank")
    # "Herbs such as dill hate frost": a sentence that the pattern opens has its verb in or after the list.
    is_last = pl.col("rank") == pl.col("rank").max().over(item[:2])
    holds_verb = pl.col("runs_on") & is_last & pl.col("opens").any().over("occurrence")
    # "They sow beans, and | frost in May causes": what precedes such a subject is seldom part of it.
    beyond = pl.col("rank") > pl.when("modified").then("rank").min().over(item[:2]).fill_null(
        slot_grammar.MAX_ITEMS
    )
    # Where heads come first, a slot is also offered without its first word.
    is_whole = (pl.col("begin") == pl.col("begin").min().over(item)) | (not text.head_first)
    return (
        phrases.filter("keep", ~holds_verb, ~beyond, is_whole).sort(*item, "end").unique(item, keep="first")
    )


def with_modifiers(segment: Segment, sentences: Ints, begin: Ints, end: Ints) -> tuple[Ints, Ints]:
    """The bounds of the whole terms that add modifiers to these phrases, where there is one."""
    text, length = Chunker(segment, sentences), end - begin
    if text.head_first:
        end = np.maximum(end, text.ask(Question.END, end))
    else:
        begin = np.minimum(begin, text.ask(Question.BEGIN, end))
    # After anything else the first word could be a verb, and what something "is a" is made up on the spot.
    keep = np.isin(
        text.kind(begin - 1), [DETERMINER, GENITIVE, PREPOSITION, lexicon.COMMA, lexicon.CONJUNCTION]
    )
    keep &= ~text.among("before_verbs", begin - 1) & (text.kind(begin - 2) != AUXILIARY)
    keep &= (end - begin > length) & (text.kind(end) > PARTICIPLE) & text.is_plain(begin, end)
    return begin[keep], end[keep]


def _forms_of(segment: Segment, words: Sequence[str]) -> Flags:
    """Whether each form is one of `words`, in either number."""
    keys, forms = segment.keys
    listed = np.zeros(len(forms), np.bool_)
    listed[forms] = np.isin(keys, lexicon.hashed(pl.Series(words, dtype=pl.String), segment.language)[0])
    return listed
