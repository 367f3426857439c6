"""All that a corpus says of some pairs of terms, gathered in one pass.

Every count of a term or a pair is the same whichever others are counted with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus import lexicon, slot_grammar, snippets
from kg.corpus.common_words import CommonWords, Words
from kg.corpus.counting import NumberedPairs
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints, Traits, collect, kernel
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Matcher, Phrases
from kg.corpus.segment import Segment
from kg.corpus.slots import SlotFinder, slot_finder
from kg.corpus.snippets import BEGIN, END, SENTENCE, TERM, Sample, Snippets
from kg.corpus.trie import POSITION

# The columns of `TermStatistics.usage`. A term opens a document whose first sentence starts with it. From
# BEFORE and AFTER on, there is a column for each class of the neighbouring token.
MENTIONS, SENTENCES, PARAGRAPHS, DOCUMENTS, OPENS, CAPITALISED, PLURAL, BEFORE = range(8)
AFTER = BEFORE + lexicon.CLASS + 1
_USAGE = AFTER + lexicon.CLASS + 1

# The columns of `cooccurrences`: the units that hold both terms; the sentences in which the first term
# is just before the second, or nearly; and those in which it is after it.
IN_SENTENCE, IN_PARAGRAPH, IN_DOCUMENT, JUST_BEFORE, NEAR_BEFORE, JUST_AFTER, NEAR_AFTER = range(7)
_COOCCURRENCES = 7
# The columns of a mention in `_by_term`. The first three number the units that it is in.
_SENTENCE, _PARAGRAPH, _DOCUMENT, _BEGIN, _END = range(5)
_NEAR = 4  # tokens between
_DEFINITION = 30  # tokens after a term that opens a document


@dataclass(frozen=True)
class _Questions:
    """What to count. Patterns are counted in groups, called cues; a *role* is one side of a cue."""

    terms: Phrases
    pairs: NDArray[np.int64]
    """Sorted, each as first * terms + second."""
    finder: SlotFinder
    cue_of: Ints
    roles: int
    vocabulary: CommonWords
    rates: NDArray[np.float64]
    """The share of each term's snippets to keep."""


@dataclass(frozen=True)
class TermStatistics:
    forward: NDArray[np.int64]
    """For each asked pair, its row in the arrays of pairs."""
    backward: NDArray[np.int64]
    """The row of the same terms in the other order."""
    usage: NDArray[np.int64]
    fills: NDArray[np.int64]
    """How often each term has each role: 2 * cue as the subject, and one more as the object."""
    partners: csr_array
    """Row term * (roles + 1) + role counts the words in the other slot; the last, those that define it."""
    snippets: Snippets
    hits: csr_array
    """For each pair and cue, how often the first term is the subject and the second the object."""
    cooccurrences: NDArray[np.int64]
    openings: NDArray[np.int64]
    """For each pair, the documents that the first term opens and whose first sentence, first paragraph
    or whole text holds the second."""


def gather_statistics(
    corpus: Corpus,
    batch: NumberedPairs,
    patterns: Sequence[Pattern],
    cue_of: Ints,
    cues: int,
    vocabulary: CommonWords,
    rates: NDArray[np.float64],
) -> TermStatistics:
    count, x, y = len(batch.names), batch.x.astype(np.int64), batch.y.astype(np.int64)
    pairs, rows = np.unique(np.append(x * count + y, y * count + x), return_inverse=True)
    finder = slot_finder(tuple(patterns), corpus.language)
    asked = _Questions(batch.terms, pairs, finder, cue_of, 2 * cues, vocabulary, rates)
    parts = corpus.map(_gather, asked, description="Gathering evidence")
    first, totals = next(parts)
    samples = [first]
    for sample, counts in parts:
        samples.append(sample)
        totals = [total + part for total, part in zip(totals, counts, strict=True)]
    usage, fills, partners, hits, cooccurrences, openings = totals
    joined = Snippets.joined(samples, count)
    return TermStatistics(
        rows[: len(x)], rows[len(x) :], usage, fills, partners, joined, hits, cooccurrences, openings
    )


def _gather(segment: Segment, asked: _Questions) -> tuple[Sample, list[np.ndarray | csr_array]]:
    matcher, words = asked.terms.bind(segment), asked.vocabulary.of_forms(segment)
    count, roles = asked.terms.count, asked.roles
    mentions = matcher.occurrences().to_numpy(order="c", writable=True)
    sample = snippets.sample(segment, words, mentions, asked.rates)

    units = (segment.units("paragraph"), segment.units("document"))
    usage, opens = np.zeros((count, _USAGE), np.int64), np.zeros(len(mentions), np.bool_)
    last = np.full((count, 3), -1, np.int32)
    _describe(segment.tokens, segment.starts, segment.traits, *units, mentions, last, usage, opens)

    first, second = np.divmod(asked.pairs, count)
    everywhere, opening = (_by_term(rows, count, *units) for rows in (mentions, mentions[opens]))
    cooccurrences, openings = np.zeros((2, len(first), _COOCCURRENCES), np.int64)
    _meet(*everywhere, *everywhere, first, second, cooccurrences)
    _meet(*opening, *everywhere, first, second, openings)

    holding = mentions[np.diff(mentions[:, SENTENCE], prepend=-1) != 0, SENTENCE]
    fills, partner_rows, partner_words, hits = _slots(matcher, asked, holding, words)
    defined, defining = _definitions(segment, mentions[opens], words)
    row = np.append(partner_rows, defined * (roles + 1) + roles)
    word = np.append(partner_words, defining)
    kept = asked.vocabulary.content[word]
    partners = _counted(row[kept], word[kept], (count * (roles + 1), len(asked.vocabulary)))
    return sample, [usage, fills, partners, hits, cooccurrences, openings[:, :JUST_BEFORE]]


def _slots(
    matcher: Matcher, asked: _Questions, sentences: Ints, words: Words
) -> tuple[NDArray[np.int64], Ints, Words, csr_array]:
    """The terms' fills; the row and the word of each partner; and the pairs' hits."""
    terms, roles = asked.terms, asked.roles
    found = asked.finder.fills(matcher.segment, sentences)
    fill, term, length = np.ascontiguousarray(matcher.match(found).T)
    role = 2 * asked.cue_of[found[fill, slot_grammar.PATTERN]] + found[fill, slot_grammar.SIDE]
    fills = np.bincount(term * roles + role, minlength=terms.count * roles).reshape(-1, roles)
    begin = found[fill, POSITION] - (length - 1) * (terms.step < 0)
    spans = np.column_stack([begin, begin + length])
    firsts = np.append(0, np.cumsum(np.bincount(fill, minlength=len(found))))
    match, across, other = collect(lambda rows: _across(found, fill, firsts, spans, rows), 3, 4 * len(fill)).T
    worded, joint = other < 0, (other >= 0) & (role[match] % 2 == 0)
    sought = term[match[joint]].astype(np.int64) * terms.count + term[other[joint]]
    place = np.minimum(np.searchsorted(asked.pairs, sought), len(asked.pairs) - 1)
    known = asked.pairs[place] == sought
    hits = _counted(place[known], role[match[joint][known]] // 2, (len(asked.pairs), roles // 2))
    partners = words[matcher.segment.tokens[found[across[worded], POSITION]]]
    return fills, (term * (roles + 1) + role)[match[worded]], partners, hits


def _definitions(segment: Segment, openings: Ints, words: Words) -> tuple[Ints, Words]:
    """A term and a word, for each word in the rest of the sentences that `openings` start."""
    at = openings[:, END, None] + np.arange(_DEFINITION)
    inside = at < segment.starts[openings[:, SENTENCE, None] + 1]
    return np.repeat(openings[:, TERM], inside.sum(axis=1)), words[segment.tokens[at[inside]]]


def _counted(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.int32), (rows.astype(np.int32), columns.astype(np.int32))), shape)


def _by_term(mentions: Ints, count: int, paragraphs: Ints, documents: Ints) -> tuple[NDArray[np.int64], Ints]:
    """Where each term's rows start, and rows of sentence, paragraph, document, begin and end."""
    bounds = np.append(0, np.cumsum(np.bincount(mentions[:, TERM], minlength=count)))
    rows = np.empty((len(mentions), 5), np.int32)
    _group(mentions, paragraphs, documents, bounds.copy(), rows)
    return bounds, rows


@kernel
def _group(mentions: Ints, paragraphs: Ints, documents: Ints, cursors: NDArray[np.int64], rows: Ints) -> None:
    for mention in range(len(mentions)):
        row, sentence = cursors[mentions[mention, TERM]], mentions[mention, SENTENCE]
        cursors[mentions[mention, TERM]] += 1
        rows[row, _SENTENCE], rows[row, _PARAGRAPH] = sentence, paragraphs[sentence]
        rows[row, _DOCUMENT] = documents[sentence]
        rows[row, _BEGIN], rows[row, _END] = mentions[mention, BEGIN], mentions[mention, END]


@kernel
def _describe(
    tokens: Ints,
    starts: Ints,
    traits: Traits,
    paragraphs: Ints,
    documents: Ints,
    mentions: Ints,
    last: Ints,
    usage: NDArray[np.int64],
    opens: NDArray[np.bool_],
) -> None:
    for row in range(len(mentions)):
        term, sentence = mentions[row, TERM], mentions[row, SENTENCE]
        begin, end, first = mentions[row, BEGIN], mentions[row, END], starts[sentence]
        for column, unit in enumerate((sentence, paragraphs[sentence], documents[sentence])):
            usage[term, SENTENCES + column] += last[term, column] != unit
            last[term, column] = unit
        before = traits[tokens[begin - 1]] & lexicon.CLASS if begin > first else lexicon.MARK
        after = traits[tokens[end]] & lexicon.CLASS if end < starts[sentence + 1] else lexicon.MARK
        opens[row] = (
            (begin == first or (begin == first + 1 and before == lexicon.DETERMINER))
            and (sentence == 0 or documents[sentence - 1] != documents[sentence])
            and lexicon.VERB <= after < lexicon.MARK
            and after != lexicon.GENITIVE
        )
        usage[term, MENTIONS] += 1
        usage[term, OPENS] += opens[row]
        usage[term, CAPITALISED] += end - 1 > first and traits[tokens[end - 1]] & lexicon.CAPITAL != 0
        usage[term, PLURAL] += (traits[tokens[begin]] | traits[tokens[end - 1]]) & lexicon.PLURAL != 0
        usage[term, BEFORE + before] += 1
        usage[term, AFTER + after] += 1


@kernel
def _meet(
    first_bounds: NDArray[np.int64],
    first_rows: Ints,
    second_bounds: NDArray[np.int64],
    second_rows: Ints,
    first: NDArray[np.int64],
    second: NDArray[np.int64],
    cooccurrences: NDArray[np.int64],
) -> None:
    for pair in range(len(first)):
        x = first_rows[first_bounds[first[pair]] : first_bounds[first[pair] + 1]]
        y = second_rows[second_bounds[second[pair]] : second_bounds[second[pair] + 1]]
        if len(x) <= len(y):
            _meet_rarer(x, y, JUST_BEFORE, JUST_AFTER, cooccurrences[pair])
        else:
            _meet_rarer(y, x, JUST_AFTER, JUST_BEFORE, cooccurrences[pair])


@kernel
def _meet_rarer(rare: Ints, common: Ints, ahead: int, behind: int, counts: NDArray[np.int64]) -> None:
    """Look at the nearest mentions on each side that do not overlap: "barn owl" does not meet "owl"."""
    following, counted = 0, 0  # a bit for each column that the present unit has added to
    for row in range(len(rare)):
        for unit in range(3):
            if row and rare[row, unit] != rare[row - 1, unit]:
                counted &= ~(1 << unit) if unit else 1 << IN_PARAGRAPH | 1 << IN_DOCUMENT
        stride = 1
        while stride:
            if following + stride <= len(common) and common[following + stride - 1, _BEGIN] < rare[row, _END]:
                following += stride
                stride *= 2
            else:
                stride //= 2
        preceding = following - 1
        while preceding >= 0 and common[preceding, _END] > rare[row, _BEGIN]:
            preceding -= 1
        met = 0
        for other, column in ((following, ahead), (preceding, behind)):
            if 0 <= other < len(common) and common[other, _DOCUMENT] == rare[row, _DOCUMENT]:
                met |= 1 << IN_DOCUMENT | (common[other, _PARAGRAPH] == rare[row, _PARAGRAPH]) << IN_PARAGRAPH
                if common[other, _SENTENCE] == rare[row, _SENTENCE]:
                    gap = max(
                        common[other, _BEGIN] - rare[row, _END], rare[row, _BEGIN] - common[other, _END]
                    )
                    met |= 1 << IN_SENTENCE | (gap == 0) << column | (gap <= _NEAR) << (column + 1)
        if met & ~counted:
            for column in range(_COOCCURRENCES):
                counts[column] += (met & ~counted) >> column & 1
            counted |= met


@kernel
def _across(fills: Ints, fill_of: Ints, firsts: NDArray[np.int64], spans: Ints, rows: Ints) -> int:
    """Rows of a match, a fill across the pattern from it, and -1 or each match at that fill."""
    count = 0
    for match in range(len(fill_of)):
        own = low = fill_of[match]
        while low and fills[low - 1, slot_grammar.OCCURRENCE] == fills[own, slot_grammar.OCCURRENCE]:
            low -= 1
        for fill in range(low, len(fills)):
            if fills[fill, slot_grammar.OCCURRENCE] != fills[own, slot_grammar.OCCURRENCE]:
                break
            inside = spans[match, 0] <= fills[fill, POSITION] < spans[match, 1]
            if inside or fills[fill, slot_grammar.SIDE] == fills[own, slot_grammar.SIDE]:
                continue
            for other in range(firsts[fill] - 1, firsts[fill + 1]):
                word = other < firsts[fill]
                if word or spans[other, 1] < spans[match, 0] or spans[match, 1] < spans[other, 0]:
                    if count < len(rows):
                        rows[count, 0], rows[count, 1], rows[count, 2] = match, fill, -1 if word else other
                    count += 1
    return count
