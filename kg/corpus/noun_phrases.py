"""Where a noun phrase begins and ends, without a parser. Counting and extraction both ask here.

A noun phrase is a run of words that are not function words, listed verbs or marks. Modifiers before a
noun are singular, so it also ends at a plural: in "aphids arrive", the second word is a verb.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import int64

from kg.corpus.kernel import Ints, Traits, called, inlined, kernel
from kg.corpus.lexicon import (
    CAPITAL,
    CLASS,
    CLOSE,
    CLOSES_PHRASE,
    COMMA,
    CONJUNCTION,
    GERUND,
    JOINED,
    LETTER,
    MARK,
    NEGATOR,
    NOUN,
    ONE,
    OPEN,
    PLURAL,
    POSSESSIVE,
)
from kg.corpus.segment import Segment

MAX_PHRASE = 12  # words
MAX_ASIDE = 20  # tokens in parentheses that are stepped over


class Sentence(NamedTuple):
    """The tokens from `begin` up to `end`. Any other position reads as a mark."""

    tokens: Ints
    traits: Traits
    head_first: bool
    begin: int
    end: int


class Question(IntEnum):
    KIND = 0
    CLOSES = 1
    BEGIN = 2
    END = 3


def at_each(question: Question, segment: Segment, sentences: Ints, positions: Ints) -> Ints:
    """`kind_at`, `closes_phrase`, `phrase_begin` or `phrase_end`, for a position in each sentence."""
    answers, text = np.empty(len(positions), np.int32), (segment.tokens, segment.starts, segment.traits)
    asked = np.column_stack([sentences, positions]).astype(np.int32)
    _at_each(int(question), *text, segment.language.head_first, asked, answers)
    return answers


@inlined
def traits_at(text: Sentence, at: int) -> int:
    return int(text.traits[text.tokens[at]]) if text.begin <= at < text.end else MARK


@called
def _is_symbol(text: Sentence, at: int) -> bool:
    """Whether a short function word with a capital is a name: "vitamin A", "gases such as He and Ne"."""
    listed = traits_at(text, at + 1) & CLASS in (COMMA, CONJUNCTION) or at + 1 == text.end
    return at > text.begin and (listed or traits_at(text, at - 1) & (CLASS | PLURAL) == NOUN)


@inlined
def kind_at(text: Sentence, at: int) -> int:
    """A token's class. A symbol is a noun, and so is the first half of a compound."""
    traits = traits_at(text, at)
    kind = traits & CLASS
    if kind == NOUN or kind == MARK:  # noqa: SIM109 (numba would loop over a tuple)
        return kind
    return NOUN if traits_at(text, at + 1) & JOINED or (traits & LETTER and _is_symbol(text, at)) else kind


@inlined
def past(text: Sentence, at: int, step: int, kind: int) -> int:
    """The first position from `at`, going by `step`, whose token is not of `kind`."""
    for _ in range(3):
        if kind_at(text, at) != kind:
            break
        at += step
    return at


@inlined
def past_aside(text: Sentence, at: int, step: int) -> int:
    """Step over words in parentheses, if they start at `at`."""
    if traits_at(text, at) & CLASS == (OPEN if step > 0 else CLOSE):
        for distance in range(1, MAX_ASIDE):
            if traits_at(text, at + step * distance) & CLASS == (CLOSE if step > 0 else OPEN):
                return at + step * (distance + 1)
    return at


@inlined
def closes_phrase(text: Sentence, at: int) -> bool:
    """Whether this is a plural, and not one in a compound or in a name, as in "United States law"."""
    traits = traits_at(text, at)
    if text.head_first or not traits & CLOSES_PHRASE:
        return False
    after = traits_at(text, at + 1)
    in_name = traits & (after | traits_at(text, at - 1)) & CAPITAL
    return not (in_name or after & JOINED or after & CLASS == POSSESSIVE)


@inlined
def run_end(text: Sentence, begin: int) -> int:
    """One past the last noun of the run of words that starts at `begin`; `begin` itself if it has none."""
    end = at = begin
    while at - begin < MAX_PHRASE:
        kind = kind_at(text, at)
        if kind > NEGATOR:
            return end
        at += 1
        # A participle only counts before a noun, and a gerund after a plural starts a clause.
        if kind == NOUN or (kind == GERUND and (end == begin or not traits_at(text, at - 2) & PLURAL)):
            end = at
        elif kind == GERUND:
            return end
    return begin


@inlined
def phrase_end(text: Sentence, begin: int, run: int) -> int:
    """One past the noun phrase that opens a run, which ends at `run`."""
    if not traits_at(text, begin - 1) & ONE:  # "a weapons system"
        for at in range(begin, run - 1):
            if closes_phrase(text, at) and not traits_at(text, at + 1) & PLURAL:
                return at + 1
    return run


@inlined
def phrase_begin(text: Sentence, end: int) -> int:
    """The start of the noun phrase that stops before `end`; `end` itself if none does."""
    begin = end
    if kind_at(text, end - 1) <= GERUND:
        while end - begin < MAX_PHRASE and kind_at(text, begin - 1) <= NEGATOR:
            begin -= 1
    return begin + (begin < end and kind_at(text, begin) == POSSESSIVE)


@kernel
def _at_each(
    question: int, tokens: Ints, starts: Ints, traits: Traits, head_first: bool, asked: Ints, answers: Ints
) -> None:
    for row in range(len(asked)):
        sentence, at = asked[row, 0], int(int64(asked[row, 1]))
        text = Sentence(tokens, traits, head_first, int64(starts[sentence]), int64(starts[sentence + 1]))
        if question == Question.KIND:
            answers[row] = kind_at(text, at)
        elif question == Question.CLOSES:
            answers[row] = closes_phrase(text, at)
        elif question == Question.BEGIN:
            answers[row] = phrase_begin(text, at)
        else:
            answers[row] = phrase_end(text, at, run_end(text, at))
