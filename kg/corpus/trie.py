"""Finding many sequences of numbered words at once, from chosen positions of a text."""

from typing import NamedTuple

import numpy as np

from kg.corpus.kernel import Ints, collect, inlined, kernel

# The columns of an anchor: a position from which sequences are read, its sentence, and the least and
# the most words that a sequence may have there.
POSITION, SENTENCE, LEAST, MOST = range(4)


class Trie(NamedTuple):
    """Nodes are numbered level by level, in the order of (parent, word). So edge n leads to node n + 1."""

    step: int
    roots: Ints  # by word: the node after it as a first word, or 0
    edges: Ints  # by node: where its edges start
    edge_words: Ints
    endings: Ints  # by node: where the `sequences` that end at it start
    sequences: Ints

    @classmethod
    def of(cls, words: np.ndarray, firsts: np.ndarray, lengths: np.ndarray, step: int, width: int) -> "Trie":
        """Each sequence is read from `words`, from its place in `firsts`. Words are below `width`."""
        width, going = max(width, 1), np.flatnonzero(lengths)
        nodes, levels, total = np.zeros(len(lengths), np.int64), [np.zeros(0, np.int64)], 1
        while len(going):
            depth = len(levels) - 1
            steps = nodes[going] * width + words[firsts[going] + step * depth]
            level, child = np.unique(steps, return_inverse=True)
            nodes[going] = total + child
            levels.append(level)
            total += len(level)
            going = going[lengths[going] > depth + 1]
        parents, edge_words = np.divmod(np.concatenate(levels), width)
        edges, roots = np.searchsorted(parents, np.arange(total + 1)), np.zeros(width)
        roots[edge_words[parents == 0]] = np.arange(1, edges[1] + 1)
        sequences = np.argsort(nodes, kind="stable")
        endings = np.searchsorted(nodes[sequences], np.arange(total + 1))
        return cls(step, *(part.astype(np.int32) for part in (roots, edges, edge_words, endings, sequences)))

    def find(self, tokens: Ints, words: Ints, anchors: Ints) -> Ints:
        """Rows of (anchor's row, sequence), shorter ones first. `words` has each token's word, or -1."""
        return collect(lambda rows: _walk(self, tokens, words, anchors, rows), 2, guess=2 * len(anchors))


@inlined
def _child(trie: Trie, node: int, word: int) -> int:
    low, high = trie.edges[node], trie.edges[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if trie.edge_words[middle] == word:
            return int(middle + 1)
        if trie.edge_words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return 0


@kernel
def _walk(trie: Trie, tokens: Ints, words: Ints, anchors: Ints, rows: Ints) -> int:
    count = 0
    for anchor in range(len(anchors)):
        node = 0
        for length in range(1, anchors[anchor, MOST] + 1):
            word = words[tokens[anchors[anchor, POSITION] + trie.step * (length - 1)]]
            if word < 0:
                break
            node = _child(trie, node, word) if node else trie.roots[word]
            if node == 0:
                break
            if length >= anchors[anchor, LEAST]:
                for place in range(trie.endings[node], trie.endings[node + 1]):
                    if count < len(rows):
                        rows[count, 0], rows[count, 1] = anchor, trie.sequences[place]
                    count += 1
    return count
