"""Counting for a batch of triples in one pass over the corpus.

Each pattern's occurrences are found once, in the sentences that hold any of the terms, and all the
terms are matched around them. So the cost is the corpus plus the triples, never their product.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from kg.corpus import slot_grammar
from kg.corpus.counts import HITS, Counts
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints, collect, inlined, kernel
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Matcher, Phrases
from kg.corpus.segment import Segment
from kg.corpus.slots import SlotFinder, slot_finder
from kg.corpus.terms import term_phrases
from kg.corpus.trie import POSITION, SENTENCE

# The columns of a filler: a fill at which a term stands. PARTIAL is 1 if its phrase has more words.
OCCURRENCE, IN_SENTENCE, PATTERN, SIDE, TERM, RANK, BEGIN, END, PARTIAL = range(9)


class NumberedPairs:
    """The distinct terms of some pairs, numbered."""

    def __init__(self, pairs: pl.DataFrame, corpus: Corpus) -> None:
        self.names = pl.concat([pairs["subject"], pairs["object"]]).unique(maintain_order=True)
        self.terms = term_phrases(self.names, corpus.language, corpus.wordings)
        numbers = pl.int_range(len(self.names), dtype=pl.Int32, eager=True)
        self.x, self.y = (
            pairs[side].replace_strict(self.names, numbers, return_dtype=pl.Int32).to_numpy(writable=True)
            for side in ("subject", "object")
        )


class CorpusCounts:
    """The `CountSource` over a local corpus. Its counts are exact, and never fail."""

    offers = frozenset({"patterns", "pairs", "frequencies"})

    def __init__(self, corpus: Corpus | Callable[[], Corpus], name: str = "the corpus") -> None:
        self._corpus, self.name = corpus, name

    @cached_property
    def corpus(self) -> Corpus:
        return self._corpus() if callable(self._corpus) else self._corpus

    def patterns(self, language: Language, relations: Iterable[str]) -> list[Pattern]:
        return language.patterns_for(relations)

    def pattern_counts(self, triples: pl.DataFrame, patterns: Sequence[Pattern]) -> Counts:
        batch, finder = (
            NumberedPairs(triples, self.corpus),
            slot_finder(tuple(patterns), self.corpus.language),
        )
        rows = pl.DataFrame({"x": batch.x, "y": batch.y}).with_row_index("row")
        asked = pl.concat(
            [rows.with_columns(reversed=False), rows.with_columns(x="y", y="x", reversed=True)]
        ).with_columns(pair=pl.col("x").cast(pl.Int64) * len(batch.names) + pl.col("y"))
        pairs = asked["pair"].unique().sort().to_numpy(writable=True)
        sides, joints = _SumsByKey(), _SumsByKey()
        for side, joint in self.corpus.map(_count_patterns, batch.terms, finder, pairs, len(patterns)):
            sides.add(side)
            joints.add(joint)
        keys, counts = joints.totals()
        pair, pattern = np.divmod(keys, max(len(patterns), 1))
        hits = pl.DataFrame({"pair": pairs[pair], "pattern": pattern, "ab": counts}).join(asked, on="pair")
        keys, counts = sides.totals()
        for side_number, (term, count) in enumerate((("x", "a"), ("y", "b"))):
            sought = (hits[term].cast(pl.Int64) * len(patterns) + hits["pattern"]) * 2 + side_number
            hits = hits.with_columns(pl.Series(count, counts[np.searchsorted(keys, sought.to_numpy())]))
        seen = np.zeros(len(batch.names), np.bool_)
        seen[keys // 2 // max(len(patterns), 1)] = True
        # Only a term that fills no slot anywhere has still to be looked for.
        if len(unseen := np.flatnonzero(~seen)):
            terms = term_phrases(batch.names.gather(unseen), self.corpus.language, self.corpus.wordings)
            for found in self.corpus.map(_present, terms):
                seen[unseen[found]] = True
        table = hits.select(pl.col(name).cast(dtype) for name, dtype in HITS.items())
        return self._counts("sentence", table.sort("row", "reversed", "pattern"), batch, seen)

    def pair_counts(self, pairs: pl.DataFrame, unit: str) -> Counts:
        batch = NumberedPairs(pairs, self.corpus)
        own, shared = np.zeros((len(batch.names), 4)), np.zeros((pairs.height, 3))
        for part_own, part_shared in self.corpus.map(_count_pairs, batch.terms, batch.x, batch.y, unit):
            own += part_own
            shared += part_shared
        table = pl.concat(
            [
                pl.DataFrame(own[batch.x], ["a", "aa_o", "aa_t", "fa"], orient="row"),
                pl.DataFrame(own[batch.y], ["b", "bb_o", "bb_t", "fb"], orient="row"),
                pl.DataFrame(shared, ["ab", "ab_o", "ab_t"], orient="row"),
            ],
            how="horizontal",
        ).with_columns(pl.col("a", "b", "ab", "fa", "fb").cast(pl.Int64), words=pl.lit(self.corpus.words))
        return self._counts(unit, table, batch, own[:, 0] > 0)

    def absences(self, batch: NumberedPairs, seen: np.ndarray) -> pl.Series:
        """For each pair, null if both its terms were `seen`; else a reason that names those that were not."""
        missing = pl.select(pl.when(pl.Series(~seen)).then('"' + batch.names + '"')).to_series()
        x, y = pl.col("x"), pl.col("y")
        reason = pl.coalesce(x + " and " + y + " are not in ", pl.coalesce(x, y) + " is not in ") + self.name
        return (
            pl.DataFrame({"x": missing.gather(batch.x), "y": missing.gather(batch.y)})
            .select(reason)
            .to_series()
        )

    def _counts(self, unit: str, table: pl.DataFrame, batch: NumberedPairs, seen: np.ndarray) -> Counts:
        failed = pl.repeat(None, len(batch.x), dtype=pl.String, eager=True)
        return Counts(self.corpus.size(unit), table, self.absences(batch, seen), failed)


def fillers(terms: Matcher, finder: SlotFinder, sentences: Ints) -> Ints:
    """Every term that fills a slot in `sentences`, in order of occurrence; the bounds are the term's own."""
    fills = finder.fills(terms.segment, sentences, terms.wanted)
    matches = terms.match(fills)
    rows = np.empty((len(matches), 9), np.int32)
    _gather_fillers(fills, matches, terms.phrases.step, rows)
    return rows


def joints(rows: Ints) -> Ints:
    """Pairs of rows of `fillers`: a subject and an object that flank the same occurrence."""
    return collect(lambda pairs: _pair_up(rows, pairs), columns=2, guess=len(rows))


class _SumsByKey:
    """Counts by integer key, summed over segments."""

    def __init__(self) -> None:
        self._parts = [pl.DataFrame(schema={"key": pl.Int64, "count": pl.Int64})]

    def add(self, part: tuple[np.ndarray, np.ndarray]) -> None:
        self._parts.append(pl.DataFrame({"key": part[0], "count": part[1]}))
        if len(self._parts) > 32:
            self._merge()

    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        self._merge()
        table = self._parts[0].sort("key")
        return table["key"].to_numpy(), table["count"].to_numpy()

    def _merge(self) -> None:
        self._parts = [pl.concat(self._parts).group_by("key").sum()]


def _by_sentence(keys: np.ndarray, sentences: Ints) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and in how many sentences each is."""
    width = int(sentences.max(initial=0)) + 1
    both = np.sort(keys * width + sentences)
    distinct = both[np.diff(both, prepend=-1) != 0] // width
    firsts = np.flatnonzero(np.diff(distinct, prepend=-1))
    return distinct[firsts], np.diff(firsts, append=len(distinct))


def _count_patterns(
    segment: Segment, terms: Phrases, finder: SlotFinder, pairs: np.ndarray, patterns: int
) -> tuple[tuple[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]:
    matcher = terms.bind(segment)
    rows = fillers(matcher, finder, matcher.sentences())
    term, pattern, sentence = rows[:, TERM].astype(np.int64), rows[:, PATTERN], rows[:, IN_SENTENCE]
    sides = _by_sentence((term * patterns + pattern) * 2 + rows[:, SIDE], sentence)
    x, y = joints(rows).T
    sought = term[x] * terms.count + term[y]
    place = np.minimum(np.searchsorted(pairs, sought), len(pairs) - 1)
    asked = pairs[place] == sought
    return sides, _by_sentence((place * patterns + pattern[x])[asked], sentence[x[asked]])


def _present(segment: Segment, terms: Phrases) -> np.ndarray:
    return terms.bind(segment).occurrences()["phrase"].unique().to_numpy()


def _count_pairs(
    segment: Segment, terms: Phrases, x: Ints, y: Ints, unit: str
) -> tuple[np.ndarray, np.ndarray]:
    found = terms.bind(segment).occurrences()
    width = len(segment.starts)
    cells = (
        found["phrase"].to_numpy().astype(np.int64) * width
        + segment.units(unit)[found["sentence"].to_numpy()]
    )
    cells, counts = np.unique(cells, return_counts=True)
    term, units = np.divmod(cells, width)
    weights = 1 + np.log2(counts)
    own = np.column_stack([np.bincount(term, w, terms.count) for w in (None, counts**2, weights**2, counts)])
    shared = np.zeros((len(x), 3))
    _intersect(np.searchsorted(term, np.arange(terms.count + 1)), units, counts, weights, x, y, shared)
    return own, shared


@kernel
def _gather_fillers(fills: Ints, matches: Ints, step: int, rows: Ints) -> None:
    for row in range(len(matches)):
        fill, term, length = matches[row, 0], matches[row, 1], matches[row, 2]
        rows[row, OCCURRENCE], rows[row, IN_SENTENCE] = (
            fills[fill, slot_grammar.OCCURRENCE],
            fills[fill, SENTENCE],
        )
        rows[row, PATTERN], rows[row, SIDE] = (
            fills[fill, slot_grammar.PATTERN],
            fills[fill, slot_grammar.SIDE],
        )
        rows[row, TERM], rows[row, RANK] = term, fills[fill, slot_grammar.RANK]
        rows[row, BEGIN] = fills[fill, POSITION] - (length - 1 if step < 0 else 0)
        rows[row, END] = rows[row, BEGIN] + length
        rows[row, PARTIAL] = length < fills[fill, slot_grammar.END] - fills[fill, slot_grammar.BEGIN]


@inlined
def _only_shares_head(rows: Ints, subject: int, object: int) -> bool:
    """Whether it is as in "fruit trees such as apple trees", which does not make a tree a fruit tree."""
    if rows[subject, PARTIAL]:
        # The shorter terms at the object's anchor are the rows just before it.
        inner = object - 1
        while (
            inner >= 0
            and rows[inner, OCCURRENCE] == rows[object, OCCURRENCE]
            and rows[inner, BEGIN] >= rows[object, BEGIN]
            and rows[inner, END] <= rows[object, END]
        ):
            shorter = rows[inner, END] - rows[inner, BEGIN] < rows[object, END] - rows[object, BEGIN]
            if shorter and rows[inner, TERM] == rows[subject, TERM]:
                return True
            inner -= 1
    return False


@kernel
def _pair_up(rows: Ints, pairs: Ints) -> int:
    count = first = 0
    for last in range(len(rows)):
        if rows[last, OCCURRENCE] != rows[first, OCCURRENCE]:
            first = last
        for earlier in range(first, last):
            # A long term can reach across the pattern, and then the two overlap.
            if rows[earlier, SIDE] != rows[last, SIDE] and rows[earlier, END] < rows[last, BEGIN]:
                subject, object = (last, earlier) if rows[earlier, SIDE] else (earlier, last)
                if not _only_shares_head(rows, subject, object):
                    if count < len(pairs):
                        pairs[count, 0], pairs[count, 1] = subject, object
                    count += 1
    return count


@kernel
def _intersect(
    bounds: np.ndarray,
    units: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    x: Ints,
    y: Ints,
    sums: np.ndarray,
) -> None:
    for pair in range(len(x)):
        rare, common = x[pair], y[pair]
        if bounds[rare + 1] - bounds[rare] > bounds[common + 1] - bounds[common]:
            rare, common = common, rare
        low, end = bounds[common], bounds[common + 1]
        for at in range(bounds[rare], bounds[rare + 1]):
            stride = 1
            while low + stride < end and units[low + stride] <= units[at]:
                low += stride
                stride *= 2
            while stride > 1:
                stride >>= 1
                if low + stride < end and units[low + stride] <= units[at]:
                    low += stride
            if units[low] == units[at]:
                sums[pair, 0] += 1
                sums[pair, 1] += counts[at] * counts[low]
                sums[pair, 2] += weights[at] * weights[low]
