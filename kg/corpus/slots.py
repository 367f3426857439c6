"""Finding patterns in a segment, and the noun phrases that fill their slots.

A term fills a slot if it ends at such a phrase's head (or starts there, where heads come first). Each
place where that could happen is a *fill*: an anchor for `kg.corpus.phrases`, with what it is a slot of.
A pattern that is denied, doubted or asked has no fills.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.clauses import CUES
from kg.corpus.kernel import Ints, collect
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.slot_grammar import END, Flanks, Hits, Wordings, fill_slots
from kg.corpus.terms import term_words


class SlotFinder:
    """Patterns, compiled once for all segments."""

    def __init__(self, patterns: Sequence[Pattern], language: Language) -> None:
        texts, cues = (
            [text for p in patterns for text in p.wordings],
            [language.stance[name] for name in CUES],
        )
        self._phrases = Phrases([*texts, *(text for listed in cues for text in listed)], language)
        self._cue_of = np.repeat(np.arange(len(cues), dtype=np.int32), [len(listed) for listed in cues])
        shapes = [
            (n, p.left, p.right, p.subject_first, bool(p.lead), bool(p.tail)) for n, p in enumerate(patterns)
        ]
        columns = np.repeat(np.array(shapes, np.int32).reshape(-1, 6), [len(p.wordings) for p in patterns], 0)
        claims, finite = _moods(
            [" ".join([*p.lead, text]) for p in patterns for text in p.wordings], language
        )
        self._wordings = Wordings._make(
            [*np.ascontiguousarray(columns.T), self._phrases.lengths, claims, finite]
        )
        flanks = [
            (2 * n + side, word)
            for n, p in enumerate(patterns)
            for side, words in enumerate((p.lead, p.tail))
            for word in words
        ]
        self._flanks = Phrases([word for _, word in flanks], language)
        self._flank_of = np.array([flank for flank, _ in flanks], np.int32)

    def fills(
        self, segment: Segment, sentences: Ints | None = None, wanted: np.ndarray | None = None
    ) -> Ints:
        """The fills in `sentences` (or all), in order; with `wanted`, only those anchored at such forms."""
        phrase, sentence, begin, end = map(
            pl.Series.to_numpy, self._phrases.bind(segment).occurrences(sentences)
        )
        cue = phrase - np.int32(len(self._wordings.pattern))
        at, kept = np.flatnonzero(cue >= 0), np.flatnonzero(cue < 0)
        cues = np.column_stack([self._cue_of[cue[at]], begin[at], end[at]])[np.lexsort((-begin[at], end[at]))]
        hits = Hits(phrase[kept], sentence[kept], begin[kept])
        flanks = Flanks(self._flanks.bind(segment).words, self._flanks.first_words, self._flank_of)
        keep = np.ones(len(segment.traits), np.bool_) if wanted is None else wanted
        text = (segment.tokens, segment.starts, segment.traits, segment.asked, segment.language.head_first)
        return collect(
            lambda rows: fill_slots(*text, hits, self._wordings, cues, flanks, keep, rows),
            END + 1,
            4 * len(kept),
        )


@lru_cache(maxsize=8)
def slot_finder(patterns: tuple[Pattern, ...], language: Language) -> SlotFinder:
    """A finder that is kept, since compiling one takes longer than looking up a triple."""
    return SlotFinder(patterns, language)


def _moods(wordings: list[str], language: Language) -> np.ndarray:
    """For each wording, whether it makes a claim, and whether it is the verb of its clause.

    Others take their relation for granted: "do not eat fungi such as death caps" denies no fungus.
    """
    traits = pl.col("traits")
    first, verb = traits.first() & lexicon.CLASS, (traits & lexicon.FINITE > 0).any()
    attached = (first >= lexicon.COMMA) | first.is_in([lexicon.POSSESSIVE, lexicon.GENITIVE])
    claims = ~attached & (verb | ~pl.col("plain").is_in(language.stance["granted"]).any())
    finite = claims & (first != lexicon.OTHER) & (verb | (traits.first() & lexicon.PLURAL > 0))
    found = term_words(wordings, language).group_by("term").agg(claims=claims, finite=finite)
    moods = np.zeros((2, len(wordings)), np.bool_)
    moods[:, found["term"].to_numpy()] = found.drop("term").to_numpy().T
    return moods
