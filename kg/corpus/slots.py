"""Finding patterns in a segment, and the noun phrases that fill their slots, without a parser.

A noun phrase is a run of words that are not function words, listed verbs or marks. A term fills a
slot if it ends at such a phrase's head (or starts there, where heads come first). Each place where
that could happen is a *fill*: an anchor for `kg.corpus.phrases`, with what it is a slot of.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numba import int64

from kg.corpus import lexicon
from kg.corpus.kernel import Ints, Traits, collect, inlined, kernel
from kg.corpus.language import Language
from kg.corpus.lexicon import (
    AUXILIARY,
    CAPITAL,
    CLASS,
    CLOSE,
    COMMA,
    CONJUNCTION,
    DETERMINER,
    GENITIVE,
    GERUND,
    JOINED,
    MARK,
    NEGATOR,
    NOUN,
    OPEN,
    OTHER,
    PARTICIPLE,
    POSSESSIVE,
    PREPOSITION,
    VERB,
)
from kg.corpus.patterns import Pattern, Slot
from kg.corpus.phrases import LEAST, MOST, POSITION, SENTENCE, Phrases
from kg.corpus.segment import Segment

# The columns of a fill, after those of an anchor: the pattern's occurrence and number; the side (0 for
# the subject, 1 for the object); the phrase's place in its list, from 0 beside the pattern; and the
# bounds of the whole phrase, the end being one past its last token.
OCCURRENCE, PATTERN, SIDE, RANK, BEGIN, END = range(4, 10)

MAX_ITEMS = 40  # of a list
MAX_PHRASE = 12  # words of a noun phrase
MAX_ASIDE = 20  # tokens in parentheses that are stepped over
MAX_CLAUSE = 8  # tokens between an earlier phrase and its pattern
_ONE, _LIST, _SUBJECT, _NAME, _VERB, _EARLIER, _SEVERAL = map(int, Slot)

# A sentence as the kernels see it: tokens, traits, its first position and one past its last.
_Text = tuple[Ints, Traits, int, int]
# Where fills go: rows, wanted forms, whether heads come first, sentence, occurrence, pattern, side.
_Sink = tuple[Ints, np.ndarray, bool, int, int, int, int]


class SlotFinder:
    """Patterns, compiled once for all segments."""

    def __init__(self, patterns: Sequence[Pattern], language: Language) -> None:
        self._head_first = language.head_first
        self._wordings = Phrases([wording for p in patterns for wording in p.wordings], language)
        self._pattern_of = np.repeat(
            np.arange(len(patterns), dtype=np.int32), [len(p.wordings) for p in patterns]
        )
        flanks = [
            (n, side, word)
            for n, p in enumerate(patterns)
            for side in (0, 1)
            for word in (p.lead, p.tail)[side]
        ]
        self._flanks = Phrases([word for _, _, word in flanks], language)
        self._flank_of = np.array([2 * n + side for n, side, _ in flanks], np.int32)
        shapes = [(p.left, p.right, p.subject_first, bool(p.lead), bool(p.tail)) for p in patterns]
        self._shapes = np.array(shapes, np.int32).reshape(-1, 5)

    def fills(
        self, segment: Segment, sentences: Ints | None = None, wanted: np.ndarray | None = None
    ) -> Ints:
        """The fills in `sentences` (or all), in order; with `wanted`, only those anchored at such forms."""
        found = self._wordings.bind(segment).occurrences(sentences)
        wording, sentence, position = (found[name].to_numpy() for name in ("phrase", "sentence", "position"))
        places = np.column_stack(
            [self._pattern_of[wording], sentence, position, self._wordings.lengths[wording]]
        )
        flanks = (self._flanks.bind(segment).words, self._flanks.first_words(), self._flank_of)
        keep = np.ones(len(segment.traits), np.bool_) if wanted is None else wanted
        text = (segment.tokens, segment.starts, segment.traits)
        return collect(
            lambda rows: _fill(*text, places, self._shapes, flanks, keep, self._head_first, rows),
            columns=10,
            guess=4 * len(places),
        )


@lru_cache(maxsize=8)
def slot_finder(patterns: tuple[Pattern, ...], language: Language) -> SlotFinder:
    """A finder that is kept, since compiling one takes longer than looking up a triple."""
    return SlotFinder(patterns, language)


@inlined
def _traits(text: _Text, at: int) -> int:
    tokens, traits, begin, end = text
    if at < begin or at >= end:
        return MARK
    return int(traits[tokens[at]])


@inlined
def _kind(text: _Text, at: int) -> int:
    """A token's class; the ends of a sentence read as marks, and the first half of a compound as a noun."""
    kind = _traits(text, at) & CLASS
    if kind != NOUN and kind != MARK and _traits(text, at + 1) & JOINED:
        return NOUN
    return kind


@inlined
def _past(text: _Text, at: int, step: int, kind: int) -> int:
    """The first position from `at`, going by `step`, whose token is not of `kind`."""
    for _ in range(3):
        if _kind(text, at) != kind:
            break
        at += step
    return at


@inlined
def _past_aside(text: _Text, at: int, step: int) -> int:
    """Step over words in parentheses, if they start at `at`."""
    if _kind(text, at) == (OPEN if step > 0 else CLOSE):
        for distance in range(1, MAX_ASIDE):
            if _kind(text, at + step * distance) == (CLOSE if step > 0 else OPEN):
                return at + step * (distance + 1)
    return at


@inlined
def _phrase_end(text: _Text, begin: int) -> int:
    """One past the noun phrase that starts at `begin`; `begin` itself if none does."""
    end = at = begin
    while at - begin < MAX_PHRASE:
        kind = _kind(text, at)
        if kind > NEGATOR:
            return end
        at += 1
        # A participle only counts before a noun, and a gerund after a plural starts a clause.
        if kind == NOUN or (kind == GERUND and (end == begin or not _traits(text, at - 2) & lexicon.PLURAL)):
            end = at
        elif kind == GERUND:
            return end
    return begin


@inlined
def _phrase_begin(text: _Text, end: int) -> int:
    """The start of the noun phrase that stops before `end`; `end` itself if none does."""
    begin = end
    if _kind(text, end - 1) <= GERUND:
        while end - begin < MAX_PHRASE and _kind(text, begin - 1) <= NEGATOR:
            begin -= 1
    return begin + (begin < end and _kind(text, begin) == POSSESSIVE)


@inlined
def _put(
    text: _Text, sink: _Sink, count: int, anchor: int, least: int, rank: int, begin: int, end: int
) -> int:
    rows, wanted, head_first, sentence, occurrence, pattern, side = sink
    if not wanted[text[0][anchor]]:
        return count
    if count < len(rows):
        rows[count, POSITION], rows[count, SENTENCE], rows[count, LEAST] = anchor, sentence, least
        rows[count, MOST] = text[3] - anchor if head_first else anchor - text[2] + 1
        rows[count, OCCURRENCE], rows[count, PATTERN], rows[count, SIDE] = occurrence, pattern, side
        rows[count, RANK], rows[count, BEGIN], rows[count, END] = rank, begin, end
    return count + 1


@inlined
def _put_phrase(text: _Text, sink: _Sink, count: int, rank: int, begin: int, end: int) -> int:
    if sink[2]:
        # An adjective or an unlisted verb may stand before the head.
        for anchor in range(begin, min(begin + 2, end)):
            count = _put(text, sink, count, anchor, 1, rank, anchor, end)
        return count
    return _put(text, sink, count, end - 1, 1, rank, begin, end)


@inlined
def _put_linked(text: _Text, sink: _Sink, count: int, rank: int, begin: int, head: int, end: int) -> int:
    """A phrase with a prepositional complement, which only a term that reaches back to `head` fills."""
    if sink[2]:
        return count
    return _put(text, sink, count, end - 1, end - head, rank, begin, end)


@inlined
def _put_name(text: _Text, sink: _Sink, count: int, begin: int, end: int, beyond: int, step: int) -> int:
    """Fill a slot with a capitalised name, unless what lies `beyond` it goes on as a list of names."""
    if begin == end:
        return count
    if _kind(text, beyond) == COMMA or _kind(text, beyond) == CONJUNCTION:
        further = _past(text, _past(text, beyond + step, step, CONJUNCTION), step, DETERMINER)
        if _kind(text, further) == NOUN and _traits(text, further) & CAPITAL:
            return count
    return _put(text, sink, count, begin if sink[2] else end - 1, end - begin, 0, begin, end)


@inlined
def _name_edge(text: _Text, at: int, step: int) -> int:
    for _ in range(MAX_PHRASE):
        traits = _traits(text, at)
        if traits & CLASS != NOUN or not traits & (CAPITAL | JOINED):
            break
        at += step
    return at


@inlined
def _fill_right(text: _Text, sink: _Sink, count: int, at: int, slot: int) -> tuple[int, int]:
    """Fill the slot that starts at `at`. Return the count of fills, and the position after the slot."""
    if slot == _NAME:
        end = _name_edge(text, at, 1)
        return _put_name(text, sink, count, at, end, end, 1), end
    if slot == _VERB and _kind(text, at) <= VERB and not sink[2] and _phrase_end(text, at) != at + 1:
        count = _put(text, sink, count, at, 1, 0, at, at + 1)
    after, last, by_comma, unfilled, items = at, False, False, count, 0
    for rank in range(1 if slot == _ONE else MAX_ITEMS):
        begin = _past(text, at, 1, DETERMINER)
        end = _phrase_end(text, begin)
        # In "herbs such as dill, oil is stored", the last phrase is the subject of a new clause.
        if end == begin or (by_comma and _kind(text, end) == AUXILIARY and not last):
            break
        count = _put_phrase(text, sink, count, rank, begin, end)
        items += 1
        link = _kind(text, end)
        governs = GENITIVE <= link <= PREPOSITION
        if end - begin > 1 and _kind(text, end - 1) == GERUND and (governs or link == DETERMINER):
            count = _put_phrase(text, sink, count, rank, begin, end - 1)  # "an animal living in"
        if governs:
            start = _past(text, end + 1, 1, DETERMINER)
            stop = _phrase_end(text, start)
            if stop > start:
                count = _put_linked(text, sink, count, rank, begin, end - 1, stop)
                end = stop if link == GENITIVE or _kind(text, stop) == COMMA else end
        after, at = end, _past_aside(text, end, 1)
        if last:
            break
        by_comma = _kind(text, at) == COMMA
        last = _kind(text, at + by_comma) == CONJUNCTION
        if not (by_comma or last):
            break
        at += int(by_comma) + int(last)
    return (unfilled if slot == _SEVERAL and items < 2 else count), after


@inlined
def _earlier_end(text: _Text, end: int) -> int:
    """Where the noun phrase ends that the words before `end` modify: "data | that we hold"; else 0."""
    for at in range(end - 1, end - 1 - MAX_CLAUSE, -1):
        kind = _kind(text, at)
        if kind >= COMMA or kind == CONJUNCTION or (kind == VERB and _kind(text, at - 1) <= GERUND):
            break
        if kind in (OTHER, PREPOSITION, PARTICIPLE) and _kind(text, at - 1) <= GERUND:
            return at
    return 0


@inlined
def _fill_left(text: _Text, sink: _Sink, count: int, end: int, slot: int) -> tuple[int, int]:
    """Fill the slot that stops before `end`. Return the count of fills, and where the slot begins."""
    if slot == _NAME:
        before = _name_edge(text, end - 1, -1)
        return _put_name(text, sink, count, before + 1, end, before, -1), before + 1
    if slot == _EARLIER:
        end, slot = _earlier_end(text, end), _ONE
    first = end
    for rank in range(1 if slot == _ONE else MAX_ITEMS):
        end = _past_aside(text, end - 1, -1) + 1
        begin = _phrase_begin(text, end)
        if begin == end:
            break
        before = _past(text, begin - 1, -1, DETERMINER)
        link = _kind(text, before)
        if rank and link == PREPOSITION and before == text[2]:
            break  # "In France, basil and other herbs"
        # In "the capital of France is a city" the subject is the capital, while in "kinds of herbs
        # such as dill" and "sources of iron such as beans" either noun may be meant.
        start = _phrase_begin(text, before) if GENITIVE <= link <= PREPOSITION else before
        if start == before or slot != _SUBJECT:
            count = _put_phrase(text, sink, count, rank, begin, end)
        else:
            count = _put_linked(text, sink, count, rank, start, before - 1, end)
        if start < before and (link == GENITIVE or slot == _SUBJECT):
            count = _put_phrase(text, sink, count, rank, start, before)
            begin, before = start, _past(text, start - 1, -1, DETERMINER)
        first = begin
        joined = _kind(text, before) == CONJUNCTION
        by_comma = _kind(text, before - joined) == COMMA
        if not (joined or by_comma) or (slot == _SUBJECT and rank == 0 and not joined):
            break
        end = before + 1 - int(joined) - int(by_comma)
    return count, first


@inlined
def _is_flank(text: _Text, flanks: tuple[Ints, Ints, Ints], flank: int, at: int) -> bool:
    words, flank_words, flank_of = flanks
    if text[2] <= at < text[3]:
        for choice in range(len(flank_of)):
            if flank_of[choice] == flank and flank_words[choice] == words[text[0][at]]:
                return True
    return False


@kernel
def _fill(
    tokens: Ints,
    starts: Ints,
    traits: Traits,
    places: Ints,
    shapes: Ints,
    flanks: tuple[Ints, Ints, Ints],
    wanted: np.ndarray,
    head_first: bool,
    rows: Ints,
) -> int:
    count = int(int64(0))  # not a literal, for which numba would compile every step again
    for occurrence in range(len(places)):
        pattern, sentence = places[occurrence, 0], places[occurrence, 1]
        begin = int(int64(places[occurrence, 2]))
        end = begin + places[occurrence, 3]
        text = (tokens, traits, int64(starts[sentence]), int64(starts[sentence + 1]))
        if (_traits(text, begin) | _traits(text, end)) & JOINED:
            continue  # part of a compound, as in "dog-like"
        side = int64(shapes[pattern, 2])
        sink = (rows, wanted, head_first, sentence, occurrence, pattern, 1 - side)
        filled, first = _fill_left(text, sink, count, begin, shapes[pattern, 0])
        if (
            not shapes[pattern, 3]
            or _is_flank(text, flanks, 2 * pattern, first - 1)
            or _is_flank(text, flanks, 2 * pattern, _past(text, first - 1, -1, DETERMINER))
            or _is_flank(text, flanks, 2 * pattern, first)
        ):
            count = filled
        sink = (rows, wanted, head_first, sentence, occurrence, pattern, side)
        filled, after = _fill_right(text, sink, count, end, shapes[pattern, 1])
        if not shapes[pattern, 4] or _is_flank(text, flanks, 2 * pattern + 1, after):
            count = filled
    return count
