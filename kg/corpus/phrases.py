"""Finding many phrases at once: a trie over the keys of their words, walked from chosen positions."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.kernel import Ints, Traits, collect, inlined, kernel
from kg.corpus.language import Language
from kg.corpus.segment import Segment
from kg.corpus.tokeniser import tokenise

# The columns of an anchor: a position from which phrases are read, its sentence, and the least and
# the most words that a phrase may have there.
POSITION, SENTENCE, LEAST, MOST = range(4)


def words_of(texts: pl.Series | Sequence[str], language: Language) -> tuple[Ints, Ints, pl.Series]:
    """Tokenise phrases: for each token its phrase and its form's id, and the forms."""
    lines = pl.Series(texts, dtype=pl.String)
    found = tokenise(lexicon.join_lines(lines), language.words["abbreviations"])
    ids, forms = found.numbered()
    line_ends = (lines.str.len_bytes() + 1).cum_sum().to_numpy()
    return (
        np.searchsorted(line_ends, found.begins, side="right").astype(np.int32),
        ids,
        lexicon.split_lines(forms),
    )


class Phrases:
    """Phrases that match in any letter case and in either number. An acronym matches only capitals."""

    def __init__(self, texts: pl.Series | Sequence[str], language: Language, backward: bool = False) -> None:
        """With `backward`, a phrase is anchored at its last word and read from right to left."""
        self.count, self.step = len(texts), -1 if backward else 1
        phrase_of, ids, forms = words_of(texts, language)
        keys, traits = lexicon.hashed(forms, language)
        self._keys, word_of_form = np.unique(keys, return_inverse=True)
        self.lengths = np.bincount(phrase_of, minlength=self.count).astype(np.int32)
        ends = np.cumsum(self.lengths)
        anchors = ends - 1 if backward else ends - self.lengths
        single = np.flatnonzero(self.lengths == 1)
        self._cases = np.zeros(self.count, np.int32)
        self._cases[single] = traits[ids[anchors[single]]] & lexicon.CASE
        self._first_words = np.append(word_of_form[ids], -2)[np.where(self.lengths, anchors, -1)]
        self._build(word_of_form[ids], anchors)

    def _build(self, words: np.ndarray, anchors: np.ndarray) -> None:
        # Nodes are numbered level by level in the order of (parent, word). So node n is reached by
        # edge n - 1, and each node's edges are contiguous and sorted.
        width = max(len(self._keys), 1)
        nodes, levels, total = np.zeros(self.count, np.int64), [np.zeros(0, np.int64)], 1
        going = np.flatnonzero(self.lengths)
        while len(going):
            depth = len(levels) - 1
            steps = nodes[going] * width + words[anchors[going] + self.step * depth]
            level, child = np.unique(steps, return_inverse=True)
            nodes[going] = total + child
            levels.append(level)
            total += len(level)
            going = going[self.lengths[going] > depth + 1]
        parents, edge_words = np.divmod(np.concatenate(levels), width)
        self._edge_words = edge_words.astype(np.int32)
        self._edges = np.searchsorted(parents, np.arange(total + 1)).astype(np.int32)
        self._roots = np.zeros(width, np.int32)
        self._roots[edge_words[parents == 0]] = np.arange(1, self._edges[1] + 1)
        self._phrases = np.argsort(nodes, kind="stable").astype(np.int32)
        self._ending = np.searchsorted(nodes[self._phrases], np.arange(total + 1)).astype(np.int32)

    def first_words(self) -> Ints:
        """The word at each phrase's anchor, numbered as in `Matcher.words`."""
        return np.array(self._first_words + 1, np.int32)

    def bind(self, segment: Segment) -> "Matcher":
        return Matcher(self, segment)


class Matcher:
    """Phrases, translated to the forms of one segment."""

    def __init__(self, phrases: Phrases, segment: Segment) -> None:
        self.phrases, self.segment = phrases, segment
        keys, by_key = segment.keys
        self.words = np.zeros(len(keys), np.int32)
        """For each form, one more than its word's number among the phrases; 0 for none."""
        self.wanted = np.zeros(len(keys), np.bool_)
        """The forms at which a phrase can be anchored."""
        forms = np.empty(len(keys), np.int32)
        firsts = np.searchsorted(keys, phrases._keys)
        count = _translate(
            keys, by_key, phrases._keys, firsts, phrases._roots, self.words, self.wanted, forms
        )
        self._anchor_forms = forms[:count]

    def sentences(self) -> Ints:
        """The sentences that may hold a phrase, from the postings."""
        return self.segment.sentences_with(self._anchor_forms)

    def match(self, anchors: Ints) -> Ints:
        """Rows of (anchor's row, phrase), for the phrases that stand at `anchors`."""
        p, segment = self.phrases, self.segment
        trie = (p._roots, p._edges, p._edge_words, p._ending, p._phrases, p._cases)
        return collect(
            lambda rows: _match(
                segment.tokens, segment.starts, segment.traits, self.words, trie, p.step, anchors, rows
            ),
            columns=2,
            guess=2 * len(anchors),
        )

    def occurrences(self, sentences: Ints | None = None) -> pl.DataFrame:
        """Every `phrase` with its `sentence` and its first `position`, in the order of the text."""
        tokens, starts, phrases = self.segment.tokens, self.segment.starts, self.phrases
        chosen = self.sentences() if sentences is None else sentences
        anchors = collect(
            lambda rows: _scan(tokens, starts, chosen, self.wanted, phrases.step, rows),
            columns=4,
            guess=int((starts[chosen + 1] - starts[chosen]).sum()),
        )
        anchor, phrase = self.match(anchors).T
        position = anchors[anchor, POSITION]
        if phrases.step < 0:
            position -= phrases.lengths[phrase] - 1
        return pl.DataFrame({"phrase": phrase, "sentence": anchors[anchor, SENTENCE], "position": position})


@kernel
def _translate(
    keys: np.ndarray,
    by_key: Ints,
    sought: np.ndarray,
    firsts: np.ndarray,
    roots: Ints,
    words: Ints,
    wanted: np.ndarray,
    forms: Ints,
) -> int:
    count = 0
    for word in range(len(sought)):
        at = firsts[word]
        while at < len(keys) and keys[at] == sought[word]:
            words[by_key[at]] = word + 1
            if roots[word]:
                wanted[by_key[at]] = True
                forms[count] = by_key[at]
                count += 1
            at += 1
    return count


@kernel
def _scan(tokens: Ints, starts: Ints, sentences: Ints, wanted: np.ndarray, step: int, rows: Ints) -> int:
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
def _child(edges: Ints, edge_words: Ints, node: int, word: int) -> int:
    low, high = edges[node], edges[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if edge_words[middle] == word:
            return int(middle + 1)
        if edge_words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return 0


@kernel
def _match(
    tokens: Ints,
    starts: Ints,
    traits: Traits,
    words: Ints,
    trie: tuple[Ints, ...],
    step: int,
    anchors: Ints,
    rows: Ints,
) -> int:
    roots, edges, edge_words, ending, phrases, cases = trie
    count = 0
    for anchor in range(len(anchors)):
        origin, node = anchors[anchor, POSITION], 0
        for length in range(1, anchors[anchor, MOST] + 1):
            at = origin + step * (length - 1)
            word = words[tokens[at]] - 1
            if word < 0:
                break
            node = _child(edges, edge_words, node, word) if node else roots[word]
            if node == 0:
                break
            if length < anchors[anchor, LEAST] or ending[node] == ending[node + 1]:
                continue
            before = min(at, origin) - 1
            # "non-personal data" is no mention of personal data.
            if (
                before >= starts[anchors[anchor, SENTENCE]]
                and traits[tokens[before]] & lexicon.CLASS == lexicon.NEGATOR
            ):
                continue
            for place in range(ending[node], ending[node + 1]):
                case = cases[phrases[place]]
                if case == 0 or case == traits[tokens[at]] & lexicon.CASE:
                    if count < len(rows):
                        rows[count, 0], rows[count, 1] = anchor, phrases[place]
                    count += 1
    return count
