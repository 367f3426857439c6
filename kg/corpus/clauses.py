"""What the clause around a pattern does: whether it has its verb, and whether it denies or doubts.

The words that deny or doubt are the *cues* of the language file's `[stance]` table.
"""

from kg.corpus.kernel import Ints, called, inlined
from kg.corpus.lexicon import CLASS, COMMA, CONJUNCTION, FINITE, NOUN, OTHER, PARTICIPLE
from kg.corpus.noun_phrases import Sentence, closes_phrase, kind_at, traits_at

CUES = ("denials", "rumours", "resets", "retractions")
DENIAL, RUMOUR, RESET, RETRACTION = range(4)
# The columns of a cue in the text. Rows are in the order of their ends, and then the longest is last.
CUE, BEGIN, END = range(3)

_REACH = 40  # tokens; it bounds the work in a text with no full stops


@inlined
def is_finite(text: Sentence, at: int) -> bool:
    return traits_at(text, at) & FINITE != 0 and kind_at(text, at) != NOUN


@called
def holds_verb(text: Sentence, begin: int, end: int) -> bool:
    """Whether what looks like one noun phrase is a clause: "gardeners hate pests", "he planted herbs"."""
    for at in range(begin, end - 1):
        past_tense = kind_at(text, at) == PARTICIPLE and kind_at(text, at - 1) in (NOUN, OTHER)
        if past_tense or (closes_phrase(text, at) and kind_at(text, at + 1) <= PARTICIPLE):
            return True
    return False


@called
def verb_before(text: Sentence, begin: int, end: int) -> bool:
    """Whether a clause has had its verb before the last word of the noun phrase from `begin` to `end`."""
    for at in range(begin - 1, begin - _REACH, -1):
        if is_finite(text, at):
            return True
        if kind_at(text, at) >= OTHER or kind_at(text, at) == CONJUNCTION:
            break
    return holds_verb(text, begin, end)


@called
def verb_after(text: Sentence, begin: int) -> bool:
    """Whether a word from `begin` on may be the sentence's verb."""
    for at in range(begin, min(begin + _REACH, text.end)):
        if is_finite(text, at) or kind_at(text, at) == PARTICIPLE:
            return True
        if closes_phrase(text, at) and kind_at(text, at + 1) == NOUN:
            return True
    return False


@called
def _holds(text: Sentence, begin: int, end: int, kind: int) -> bool:
    for at in range(begin, end):  # noqa: SIM110 (numba has no generators)
        if traits_at(text, at) & CLASS == kind:
            return True
    return False


@called
def doubted_before(text: Sentence, cues: Ints, earlier: int, begin: int) -> bool:
    """Whether one of the first `earlier` cues reaches a claim that starts at `begin`."""
    for row in range(earlier - 1, -1, -1):
        if cues[row, BEGIN] < max(text.begin, begin - _REACH) or cues[row, CUE] == RESET:
            break
        if cues[row, CUE] == RUMOUR:
            return True
        if cues[row, CUE] == DENIAL and not _holds(text, cues[row, END], begin, COMMA):
            return True
    return False


@called
def doubted_after(text: Sentence, cues: Ints, earlier: int, begin: int, end: int) -> bool:
    """Whether a later cue opens the right slot, from `begin` to `end`, or takes the claim back."""
    for row in range(earlier, len(cues)):
        if cues[row, END] > min(text.end, end + _REACH) or cues[row, CUE] == RESET:
            break
        if cues[row, CUE] == DENIAL and cues[row, BEGIN] == begin:
            return True
        if cues[row, CUE] == RETRACTION and cues[row, BEGIN] >= begin:
            return not _holds(text, end, cues[row, BEGIN], CONJUNCTION)
    return False
