"""Finding many phrases in a segment, by the keys of their words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.kernel import Flags, Ints, Traits, collect, inlined, kernel
from kg.corpus.language import Language
from kg.corpus.segment import Segment
from kg.corpus.tokeniser import tokenise
from kg.corpus.trie import LEAST, MOST, POSITION, SENTENCE, Trie

_RIVALS = 64  # matches at one anchor that are compared
_SHOUT = 8  # tokens on each side of a word in capitals, among which one in lower case is sought


def words_of(texts: pl.Series | Sequence[str], language: Language) -> tuple[Ints, Ints, pl.Series]:
    """Tokenise phrases: for each token its phrase and its form's id, and the forms."""
    lines = pl.Series(texts, dtype=pl.String)
    found = tokenise(lexicon.join_lines(lines), language)
    ids, forms = found.numbered()
    line_ends = (lines.str.len_bytes() + 1).cum_sum().to_numpy()
    return (
        np.searchsorted(line_ends, found.begins, side="right").astype(np.int32),
        ids,
        lexicon.split_lines(forms),
    )


class _Sequences(NamedTuple):
    """What each of the trie's sequences is."""

    phrase: Ints
    length: Ints
    traits: Traits  # of the word at its anchor
    needs_plural: Flags


class Phrases:
    """Phrases that match in singular and plural, and in any letter case unless they are a symbol."""

    def __init__(
        self,
        texts: pl.Series | Sequence[str],
        language: Language,
        backward: bool = False,
        others: Mapping[int, Sequence[str]] | None = None,
    ) -> None:
        """With `backward`, a phrase is anchored at its last word and read from right to left.

        `others` gives, by a phrase's number, further wordings that match as that phrase.
        """
        self.count, self.step = len(texts), -1 if backward else 1
        further = [(number, text) for number, listed in (others or {}).items() for text in listed]
        wordings = pl.concat(pl.Series(part, dtype=pl.String) for part in (texts, [t for _, t in further]))
        wording_of, ids, forms = words_of(wordings, language)
        shared = pl.Series([word for pair in language.shared_plurals for word in pair], dtype=pl.String)
        keys, traits = lexicon.hashed(pl.concat([forms, shared]), language)
        self.keys, word_of_form = np.unique(keys, return_inverse=True)
        lengths = np.bincount(wording_of, minlength=len(wordings)).astype(np.int32)
        ends, words = np.cumsum(lengths), np.append(word_of_form[ids], -2)
        anchors = np.where(lengths, ends - 1 if backward else ends - lengths, len(ids))
        self.lengths, self.first_words = lengths[: self.count], words[anchors].astype(np.int32)
        """Each phrase's words, and the one at its anchor, numbered as in `Matcher.words`."""
        # "Axes" has the key of "axe", so a wording with "axis" at its anchor enters the trie a second time.
        plurals, singulars = word_of_form[len(forms) :].reshape(-1, 2).T
        twin = np.arange(len(self.keys) + 2)
        twin[singulars] = plurals
        entered = np.append(np.arange(len(wordings)), np.flatnonzero(np.isin(self.first_words, singulars)))
        again = np.arange(len(entered)) >= len(wordings)
        self.sequences = _Sequences(
            np.append(np.arange(self.count), [number for number, _ in further]).astype(np.int32)[entered],
            lengths[entered],
            np.append(traits[ids], np.uint16(0))[anchors[entered]],
            again,
        )
        firsts = anchors[entered] + again * len(words)
        self.trie = Trie.of(
            np.append(words, twin[words]), firsts, lengths[entered], self.step, len(self.keys)
        )

    def bind(self, segment: Segment) -> "Matcher":
        return Matcher(self, segment)


class Matcher:
    """Phrases, translated to the forms of one segment."""

    def __init__(self, phrases: Phrases, segment: Segment) -> None:
        self.phrases, self.segment = phrases, segment
        keys, by_key = segment.keys
        self.words = np.full(len(keys), -1, np.int32)
        """For each form, its word's number among the phrases; -1 for none."""
        self.wanted = np.zeros(len(keys), np.bool_)
        """The forms at which a phrase can be anchored."""
        forms = np.empty(len(keys), np.int32)
        firsts = np.searchsorted(keys, phrases.keys)
        count = _translate(
            keys, by_key, phrases.keys, firsts, phrases.trie.roots, self.words, self.wanted, forms
        )
        self._anchor_forms = forms[:count]

    def sentences(self) -> Ints:
        """The sentences that may hold a phrase, from the postings."""
        return self.segment.sentences_with(self._anchor_forms)

    def match(self, anchors: Ints) -> Ints:
        """Rows of (anchor's row, phrase, length in words), for the phrases that stand at `anchors`."""
        phrases, text = self.phrases, (self.segment.tokens, self.segment.starts, self.segment.traits)
        found = phrases.trie.find(self.segment.tokens, self.words, anchors)
        rows = np.empty((len(found), 3), np.int32)
        return rows[: _sift(*text, phrases.sequences, phrases.step, anchors, found, rows)]

    def occurrences(self, sentences: Ints | None = None) -> pl.DataFrame:
        """Every `phrase` with its `sentence`, first `position` and `end`, in the order of the text."""
        tokens, starts, phrases = self.segment.tokens, self.segment.starts, self.phrases
        chosen = self.sentences() if sentences is None else sentences
        anchors = collect(
            lambda rows: _scan(tokens, starts, chosen, self.wanted, phrases.step, rows),
            columns=4,
            guess=int((starts[chosen + 1] - starts[chosen]).sum()),
        )
        anchor, phrase, length = self.match(anchors).T
        position = anchors[anchor, POSITION] - (length - 1) * (phrases.step < 0)
        columns = {"phrase": phrase, "sentence": anchors[anchor, SENTENCE], "position": position}
        return pl.DataFrame({**columns, "end": position + length})


@kernel
def _translate(
    keys: np.ndarray,
    by_key: Ints,
    sought: np.ndarray,
    firsts: np.ndarray,
    roots: Ints,
    words: Ints,
    wanted: Flags,
    forms: Ints,
) -> int:
    count = 0
    for word in range(len(sought)):
        at = firsts[word]
        while at < len(keys) and keys[at] == sought[word]:
            words[by_key[at]] = word
            if roots[word]:
                wanted[by_key[at]] = True
                forms[count] = by_key[at]
                count += 1
            at += 1
    return count


@kernel
def _scan(tokens: Ints, starts: Ints, sentences: Ints, wanted: Flags, step: int, rows: Ints) -> int:
    # `rows` has room for every token, so each is written and then kept or not, without a branch.
    count = 0
    for sentence in sentences:
        begin, end = starts[sentence], starts[sentence + 1]
        for at in range(begin, end):
            rows[count, POSITION], rows[count, SENTENCE], rows[count, LEAST] = at, sentence, 1
            rows[count, MOST] = end - at if step > 0 else at - begin + 1
            count += wanted[tokens[at]]
    return count


@inlined
def _is_shouted(tokens: Ints, traits: Traits, at: int, begin: int, end: int) -> bool:
    """Whether a word is in a heading or a clause in capitals, where its own case means nothing."""
    for near in range(max(begin, at - _SHOUT), min(end, at + _SHOUT)):
        if traits[tokens[near]] & lexicon.SMALL_LETTER:
            return False
    return True


@kernel
def _sift(
    tokens: Ints,
    starts: Ints,
    traits: Traits,
    sequences: _Sequences,
    step: int,
    anchors: Ints,
    found: Ints,
    rows: Ints,
) -> int:
    """Turn what the trie `found` into the `rows` of `match`. Return how many there are."""
    count = 0
    for match in range(len(found)):
        anchor, sequence = found[match, 0], found[match, 1]
        at, sentence, length = (
            anchors[anchor, POSITION],
            anchors[anchor, SENTENCE],
            sequences.length[sequence],
        )
        own, written = sequences.traits[sequence], traits[tokens[at]]
        fits = not sequences.needs_plural[sequence] or written & lexicon.PLURAL != 0
        if length == 1 and own & lexicon.SYMBOL:
            fits &= own & lexicon.CASE == written & lexicon.CASE
        elif length == 1 and written & lexicon.HOMONYM:
            fits &= _is_shouted(tokens, traits, at, starts[sentence], starts[sentence + 1])
        # "non-personal data" is no mention of personal data.
        before = at - (length if step < 0 else 1)
        if fits and (before < starts[sentence] or traits[tokens[before]] & lexicon.CLASS != lexicon.NEGATOR):
            row = count  # or that of a shorter wording of the same phrase, which this one replaces
            for earlier in range(count - 1, max(-1, count - 1 - _RIVALS), -1):
                if rows[earlier, 0] != anchor:
                    break
                row = earlier if rows[earlier, 1] == sequences.phrase[sequence] else row
            rows[row, 0], rows[row, 1], rows[row, 2] = anchor, sequences.phrase[sequence], length
            count += row == count
    return count
