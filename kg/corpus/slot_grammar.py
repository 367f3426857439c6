"""Reading the phrases and lists on both sides of a pattern. `kg.corpus.slots` says what a fill is."""

from typing import NamedTuple

import numpy as np
from numba import int64

from kg.corpus import clauses
from kg.corpus.clauses import doubted_after, doubted_before, holds_verb, is_finite, verb_after, verb_before
from kg.corpus.kernel import Flags, Ints, Traits, called, inlined, kernel
from kg.corpus.lexicon import (
    AUXILIARY,
    CAPITAL,
    CLASS,
    COMMA,
    CONJUNCTION,
    DETERMINER,
    GENITIVE,
    GERUND,
    JOINED,
    NOUN,
    OTHER,
    PARTICIPLE,
    PREPOSITION,
    VERB,
)
from kg.corpus.noun_phrases import (
    MAX_PHRASE,
    Sentence,
    kind_at,
    past,
    past_aside,
    phrase_begin,
    phrase_end,
    run_end,
    traits_at,
)
from kg.corpus.patterns import Slot
from kg.corpus.trie import LEAST, MOST, POSITION, SENTENCE

# The columns of a fill, after those of an anchor: the pattern's occurrence and number; the side (0 for
# the subject, 1 for the object); the phrase's place in its list, from 0 beside the pattern; and the
# bounds of the whole phrase, the end being one past its last token.
OCCURRENCE, PATTERN, SIDE, RANK, BEGIN, END = range(4, 10)

MAX_ITEMS = 40  # of a list
MAX_CLAUSE = 8  # tokens between an earlier phrase and its pattern
_ONE, _LIST, _SUBJECT, _NAME, _VERB, _EARLIER, _SEVERAL = map(int, Slot)


class Wordings(NamedTuple):
    """For each wording, its pattern's number and shape, and then what is its own."""

    pattern: Ints
    left: Ints
    right: Ints
    subject_first: Ints
    has_lead: Ints
    has_tail: Ints
    length: Ints
    claims: Flags
    finite: Flags


class Hits(NamedTuple):
    """Where wordings occur, in the order of the text."""

    wording: Ints
    sentence: Ints
    begin: Ints


class Flanks(NamedTuple):
    """The words that may stand before or after the slots."""

    word_of_form: Ints
    word: Ints
    flank: Ints  # 2 * pattern for a word before, and one more for a word after


class _Filling(NamedTuple):
    """One slot of one hit, and where its fills go."""

    rows: Ints
    wanted: Flags
    sentence: int
    occurrence: int
    pattern: int
    side: int
    kind: int
    finite: bool  # the pattern is its clause's verb
    repeat: int  # where the same pattern ends on the left, or starts again on the right


@inlined
def _put(text: Sentence, slot: _Filling, count: int, least: int, rank: int, begin: int, end: int) -> int:
    """Add a fill for the terms of `least` words or more that hold the head of a phrase."""
    rows, anchor = slot.rows, begin if text.head_first else end - 1
    if not slot.wanted[text.tokens[anchor]]:
        return count
    if count < len(rows):
        rows[count, POSITION], rows[count, SENTENCE], rows[count, LEAST] = anchor, slot.sentence, least
        rows[count, MOST] = text.end - anchor if text.head_first else anchor - text.begin + 1
        rows[count, OCCURRENCE], rows[count, PATTERN] = slot.occurrence, slot.pattern
        rows[count, SIDE], rows[count, RANK], rows[count, BEGIN], rows[count, END] = (
            slot.side,
            rank,
            begin,
            end,
        )
    return count + 1


@inlined
def _put_phrase(text: Sentence, slot: _Filling, count: int, rank: int, begin: int, end: int) -> int:
    # Where heads come first, an adjective or an unlisted verb may stand before the head.
    for start in range(begin, min(begin + 1 + text.head_first, end)):
        count = _put(text, slot, count, 1, rank, start, end)
    return count


@inlined
def _put_longer(
    text: Sentence, slot: _Filling, count: int, rank: int, begin: int, head: int, end: int
) -> int:
    """Words after a phrase's `head`, which a term may hold too: "date | of birth", "weapons | system"."""
    return (
        count if text.head_first or end <= head + 1 else _put(text, slot, count, end - head, rank, begin, end)
    )


@called
def _put_name(text: Sentence, slot: _Filling, count: int, at: int, step: int) -> tuple[int, int]:
    """Fill a slot with the name at `at`, unless it is in a list of names. Also return where it stops."""
    beyond = at
    while abs(beyond - at) < MAX_PHRASE:
        if traits_at(text, beyond) & CLASS != NOUN or not traits_at(text, beyond) & (CAPITAL | JOINED):
            break
        beyond += step
    if kind_at(text, beyond) in (COMMA, CONJUNCTION):
        further = past(text, past(text, beyond + step, step, CONJUNCTION), step, DETERMINER)
        if kind_at(text, further) == NOUN and traits_at(text, further) & CAPITAL:
            return count, beyond
    begin, end = min(at, beyond + 1), max(beyond, at + 1)
    return (count if beyond == at else _put(text, slot, count, end - begin, 0, begin, end)), beyond


@called
def _ends_in_verb(text: Sentence, first: int, hit: int, end: int) -> bool:
    """As in "Herbs such as dill | thrive in June", where no other word could be the verb."""
    opens_sentence = past(text, first - 1, -1, DETERMINER) < text.begin
    if text.head_first or traits_at(text, end - 1) & (CAPITAL | JOINED) or not opens_sentence:
        return False
    return not verb_before(text, first, hit) and not verb_after(text, hit)


@inlined
def _fill_right(text: Sentence, slot: _Filling, count: int, at: int, first: int, hit: int) -> tuple[int, int]:
    """Fill the slot that starts at `at`. Return the count of fills, and the position after the slot.

    The left slot begins at `first`, and the pattern at `hit`.
    """
    if slot.kind == _NAME:
        return _put_name(text, slot, count, at, 1)
    verbal = slot.kind == _VERB and kind_at(text, at) <= VERB and not text.head_first
    if verbal and run_end(text, at) != at + 1:
        count = _put(text, slot, count, 1, 0, at, at + 1)
    after, last, by_comma, unfilled, items = at, False, False, count, 0
    for rank in range(1 if slot.kind == _ONE else MAX_ITEMS):
        begin = past(text, past_aside(text, at, 1), 1, DETERMINER)  # "such as (1) dill, (2) the mint"
        run = run_end(text, begin)
        end, link = phrase_end(text, begin, run), kind_at(text, run)
        has_verb = rank > 0 and is_finite(text, run)
        if end == begin or (rank and slot.repeat <= run + (link >= COMMA)):
            break  # "birds such as doves or | snails such as"
        if by_comma and not last and link == AUXILIARY:
            break  # "in herbs such as dill, | oil is stored"
        if rank == 1 and by_comma and last and (has_verb or kind_at(text, hit) == COMMA):
            break  # "birds, such as doves, or | snails"
        if has_verb and (slot.finite or verb_before(text, first, hit)):
            break  # "is composed of petals and | the calyx is"
        governs = GENITIVE <= link <= PREPOSITION
        if end == run and end - begin > 1:
            if kind_at(text, end - 1) == GERUND and (governs or link == DETERMINER):
                count = _put_phrase(text, slot, count, rank, begin, end - 1)  # "an animal | living in"
            elif (
                not slot.finite and link in (PREPOSITION, DETERMINER) and _ends_in_verb(text, first, hit, end)
            ):
                end -= 1
        count = _put_phrase(text, slot, count, rank, begin, end)
        count = _put_longer(text, slot, count, rank, begin, end - 1, run)
        items += 1
        if governs:
            start = past(text, run + 1, 1, DETERMINER)
            stop = run_end(text, start)
            cut = phrase_end(text, start, stop)
            if cut < stop:
                count = _put_longer(text, slot, count, rank, begin, end - 1, cut)
            if start < stop:
                count = _put_longer(text, slot, count, rank, begin, end - 1, stop)
                run = stop if link == GENITIVE or kind_at(text, stop) == COMMA else run
        after, at = run, past_aside(text, run, 1)
        by_comma = kind_at(text, at) == COMMA
        joined = kind_at(text, at + by_comma) == CONJUNCTION
        if last or not (by_comma or joined):
            break
        at, last = at + int(by_comma) + int(joined), joined
    return (unfilled if slot.kind == _SEVERAL and items < 2 else count), after


@called
def _earlier_end(text: Sentence, end: int) -> int:
    """Where the noun phrase ends that the words before `end` modify: "data | that we hold"; else 0."""
    for at in range(end - 1, end - 1 - MAX_CLAUSE, -1):
        kind = kind_at(text, at)
        if kind >= COMMA or kind == CONJUNCTION or (kind == VERB and kind_at(text, at - 1) <= GERUND):
            break
        if kind in (OTHER, PREPOSITION, PARTICIPLE) and kind_at(text, at - 1) <= GERUND:
            return at
    return 0


@inlined
def _fill_left(text: Sentence, slot: _Filling, count: int, end: int) -> tuple[int, int]:
    """Fill the slot that stops before `end`. Return the count of fills, and where the slot begins."""
    if slot.kind == _NAME:
        count, before = _put_name(text, slot, count, end - 1, -1)
        return count, before + 1
    first, unfilled, bare = end, count, False
    end = _earlier_end(text, end) if slot.kind == _EARLIER else end
    for rank in range(1 if slot.kind in (_ONE, _EARLIER) else MAX_ITEMS):
        end = past_aside(text, end - 1, -1) + 1
        begin = phrase_begin(text, end)
        before = past(text, begin - 1, -1, DETERMINER)
        link = kind_at(text, before)
        if begin == end or (rank and link == PREPOSITION and before == text.begin):
            break  # "In France, | basil and other herbs"
        if rank and (before < slot.repeat or (slot.finite and verb_before(text, begin, end))):
            break  # "is composed of petals, and | the calyx is"
        # In "the capital of France is a city" the subject is the capital, while in "kinds of herbs
        # such as dill" and "sources of iron such as beans" either noun may be meant.
        start = phrase_begin(text, before) if GENITIVE <= link <= PREPOSITION else before
        if start < before and slot.kind != _SUBJECT and holds_verb(text, begin, end):
            start = before  # "the people of the East | domesticated crops such as"
        if rank == 1 and bare and slot.kind == _SUBJECT and start < before and link == GENITIVE:
            return unfilled, start  # "the price of fuel and seed is": which noun is the subject?
        if start == before or slot.kind != _SUBJECT:
            count = _put_phrase(text, slot, count, rank, begin, end)
        else:
            count = _put_longer(text, slot, count, rank, start, before - 1, end)
        if start < before and (link == GENITIVE or slot.kind == _SUBJECT):
            count = _put_phrase(text, slot, count, rank, start, before)
            begin, before = start, past(text, start - 1, -1, DETERMINER)
        first, bare = begin, before == begin - 1
        before = past_aside(text, before, -1)
        joined = kind_at(text, before) == CONJUNCTION
        by_comma = kind_at(text, before - joined) == COMMA
        if not (joined or by_comma) or ((slot.kind == _SUBJECT or slot.finite) and rank == 0 and not joined):
            break
        end, bare = before + 1 - int(joined) - int(by_comma), bare and not by_comma
    return count, first


@called
def _is_flank(text: Sentence, flanks: Flanks, flank: int, at: int) -> bool:
    if text.begin <= at < text.end:
        for choice in range(len(flanks.word)):
            if flanks.flank[choice] == flank and flanks.word[choice] == flanks.word_of_form[text.tokens[at]]:
                return True
    return False


@inlined
def _repeat(hits: Hits, wordings: Wordings, hit: int, step: int, otherwise: int) -> int:
    """Where the pattern of `hit` last ended in its sentence, or with a `step` of 1 where it next starts."""
    own = hits.wording[hit]
    for other in range(hit + step, max(-1, min(hit + step * MAX_PHRASE, len(hits.begin))), step):
        wording, begin = hits.wording[other], hits.begin[other]
        if hits.sentence[other] != hits.sentence[hit]:
            break
        if wordings.pattern[wording] == wordings.pattern[own]:
            if begin >= hits.begin[hit] + wordings.length[own]:
                return int(begin)
            if begin + wordings.length[wording] <= hits.begin[hit]:
                return int(begin + wordings.length[wording])
    return otherwise


@kernel
def fill_slots(
    tokens: Ints,
    starts: Ints,
    traits: Traits,
    asked: Flags,
    head_first: bool,
    hits: Hits,
    wordings: Wordings,
    cues: Ints,
    flanks: Flanks,
    wanted: np.ndarray,
    rows: Ints,
) -> int:
    count = earlier = int(int64(0))  # not a literal, for which numba would compile every step again
    for hit in range(len(hits.begin)):
        wording, sentence, begin = hits.wording[hit], hits.sentence[hit], int(int64(hits.begin[hit]))
        end, pattern = begin + wordings.length[wording], wordings.pattern[wording]
        claims, finite, side = (
            wordings.claims[wording],
            wordings.finite[wording],
            wordings.subject_first[wording],
        )
        text = Sentence(tokens, traits, head_first, int64(starts[sentence]), int64(starts[sentence + 1]))
        if (traits_at(text, begin) | traits_at(text, end)) & JOINED or (claims and asked[sentence]):
            continue  # part of a compound, as in "dog-like"; or a question
        unfilled, common = count, (rows, wanted, sentence, hit, pattern)
        repeat = _repeat(hits, wordings, hit, -1, text.begin - 1) if wordings.left[wording] != _ONE else 0
        left = _Filling(*common, 1 - side, wordings.left[wording], finite, repeat)
        filled, first = _fill_left(text, left, count, begin)
        if (
            not wordings.has_lead[wording]
            or _is_flank(text, flanks, 2 * pattern, first - 1)
            or _is_flank(text, flanks, 2 * pattern, past(text, first - 1, -1, DETERMINER))
            or _is_flank(text, flanks, 2 * pattern, first)
        ):
            count = filled
        repeat = _repeat(hits, wordings, hit, 1, text.end + 2) if wordings.right[wording] != _ONE else 0
        right = _Filling(*common, int64(side), wordings.right[wording], finite, repeat)
        filled, after = _fill_right(text, right, count, end, first, begin)
        if not wordings.has_tail[wording] or _is_flank(text, flanks, 2 * pattern + 1, after):
            count = filled
        while earlier < len(cues) and cues[earlier, clauses.END] <= begin:
            earlier += 1
        if (claims and count > unfilled) and (
            doubted_before(text, cues, earlier, first) or doubted_after(text, cues, earlier, end, after)
        ):
            count = unfilled
    return count
