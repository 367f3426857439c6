"""The contexts in which terms stand. Each is a number: a kind, a word, and for some a preposition."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import sparse

from kg.corpus.parsing.mentions import Mentions
from kg.corpus.parsing.text import BLOCK, Ints, ParsedText, spans
from kg.corpus.parsing.tokens import Role, Tag


class Kind(IntEnum):
    MODIFIED_BY = 0
    MODIFIES = 1
    HAS_COMPLEMENT = 2
    COMPLEMENT_OF = 3
    SUBJECT_OF = 4
    OBJECT_OF = 5
    INDIRECT_OBJECT_OF = 6
    LISTED_WITH = 7
    NEAR = 8
    BESIDE = 9


# Which of some mentions has which context.
Finder = Callable[[ParsedText, Mentions], tuple[Ints, Ints]]

_NEAR = 15
_BITS = 28
_MASK = (1 << _BITS) - 1
_WORDING = {
    Kind.MODIFIED_BY: "modified by {word}",
    Kind.MODIFIES: "modifies {word}",
    Kind.HAS_COMPLEMENT: "… {link} {word}",
    Kind.COMPLEMENT_OF: "{word} {link} …",
    Kind.SUBJECT_OF: "subject of {word}",
    Kind.OBJECT_OF: "object of {word}",
    Kind.INDIRECT_OBJECT_OF: "{word} {link} …",
    Kind.LISTED_WITH: "listed with {word}",
    Kind.NEAR: "near {word}",
}
# What a dependency gives the dependent, and what it gives the head in return (co-requirement).
_GIVES = {
    Role.MODIFIER: (Kind.MODIFIES, Kind.MODIFIED_BY),
    Role.COMPLEMENT: (Kind.COMPLEMENT_OF, Kind.HAS_COMPLEMENT),
    Role.POSSESSOR: (Kind.COMPLEMENT_OF, Kind.HAS_COMPLEMENT),
    Role.SUBJECT: (Kind.SUBJECT_OF, None),
    Role.OBJECT: (Kind.OBJECT_OF, Kind.HAS_COMPLEMENT),  # for the labels that are verbs
    Role.INDIRECT: (Kind.INDIRECT_OBJECT_OF, None),
}


def kinds(contexts: Ints) -> Ints:
    return contexts >> 2 * _BITS


def words(contexts: Ints) -> Ints:
    return contexts & _MASK


def _context(kind: Kind, word: Ints, link: Ints | int = 0) -> Ints:
    return (int(kind) << 2 * _BITS) | (np.asarray(link, dtype=np.int64) << _BITS) | word


def describe(context: int, head: int, text: ParsedText) -> str:
    """A context in words, such as "object of collects", as written around the mention at `head`."""
    sentence = int(text.sentence_of(np.array(head)))
    tokens = np.arange(*text.bounds[sentence : sentence + 2])
    tokens = tokens[np.argsort(np.abs(tokens - head), kind="stable")]

    def written(lemma: int) -> str:
        nearest = text.word[tokens[text.of_words("lemma", tokens) == lemma][:1]]
        return "".join(text.words["form"].gather(nearest)).lower()

    link = ((context >> _BITS) & _MASK) - 1
    wording = _WORDING[Kind(context >> 2 * _BITS)]
    return " ".join(wording.format(word=written(context & _MASK), link=written(link)).split())


def _list_heads(text: ParsedText) -> Ints:
    """For each token, the first member of the coordination that it is in; else itself."""
    first = np.where(text.role == Role.CONJUNCT, text.governor, np.arange(len(text)))
    for _ in range(6):  # each turn doubles the reach, so lists of 64 are covered
        first = first[first]
    return first


def syntactic(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
    """The adjectives, nouns and verbs that a dependency ties to a mention from outside it."""
    here = np.arange(len(text))
    first = _list_heads(text)
    link = np.zeros(len(text), dtype=np.int64)
    prepositions = np.flatnonzero(text.role == Role.PREPOSITION)
    link[text.governor[prepositions]] = text.lemma[prepositions] + 1
    # In "collect names and addresses", each member of the list takes the place of the first.
    role, governor, link = text.role[first], text.governor[first], link[first]
    role = np.where((role == Role.COMPLEMENT) & (link == 0), Role.MODIFIER, role)
    link[(role != Role.COMPLEMENT) & (role != Role.INDIRECT)] = 0
    tied = (text.tag != Tag.OTHER) & (text.tag[governor] != Tag.OTHER) & (governor != first)
    edges = []
    for dependency, (upward, downward) in _GIVES.items():
        lower = here[tied & (role == dependency)]
        upper = governor[lower]
        edges.append((lower, upper, _context(upward, text.lemma[upper], link[lower])))
        if downward is not None:
            edges.append((upper, lower, _context(downward, text.lemma[lower], link[lower])))
    token, other, context = map(np.concatenate, zip(*edges, strict=True))
    return _outside(mentions, token, other, context, len(text))


def listed(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
    """The other members of the coordination that a mention is in."""
    one, other = _list_pairs(text)
    return _outside(mentions, one, other, _context(Kind.LISTED_WITH, text.lemma[other]), len(text))


def _list_pairs(text: ParsedText) -> tuple[Ints, Ints]:
    """Each ordered pair of tokens that are coordinated."""
    first = _list_heads(text)
    sizes = np.bincount(first, minlength=len(text))
    members = np.flatnonzero((sizes[first] > 1) & (text.tag != Tag.OTHER))
    members = members[np.argsort(first[members], kind="stable")]
    lists = first[members]
    one, other = spans(np.searchsorted(lists, lists), np.searchsorted(lists, lists, side="right"))
    return members[one[one != other]], members[other[one != other]]


def nearby(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
    """The content words within a few tokens of a mention, in its sentence."""
    sentence = text.sentence[mentions.head]
    low = np.maximum(mentions.start - _NEAR, text.bounds[sentence])
    high = np.minimum(mentions.end + _NEAR, text.bounds[sentence + 1])
    which, tokens = map(
        np.concatenate, zip(spans(low, mentions.start), spans(mentions.end, high), strict=True)
    )
    content = text.tag[tokens] != Tag.OTHER
    return which[content], _context(Kind.NEAR, text.lemma[tokens[content]])


def adjacent(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
    """The two tokens on each side of a mention, by place: articles and marks, too, tell a noun's class."""
    sentence = text.sentence[mentions.head]
    tokens = np.stack([mentions.start - 2, mentions.start - 1, mentions.end, mentions.end + 1])
    place, which = np.nonzero((tokens >= text.bounds[sentence]) & (tokens < text.bounds[sentence + 1]))
    return which, _context(Kind.BESIDE, text.lemma[tokens[place, which]], place)


def partners(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
    """How many tokens ahead of a mention's head stands each word that is coordinated with it."""
    one, other = _list_pairs(text)
    return _outside(mentions, one, other, other - one, len(text))


def together(*finders: Finder) -> Finder:
    def find(text: ParsedText, mentions: Mentions) -> tuple[Ints, Ints]:
        which, contexts = zip(*(finder(text, mentions) for finder in finders), strict=True)
        return np.concatenate(which), np.concatenate(contexts)

    return find


def _outside(mentions: Mentions, token: Ints, other: Ints, context: Ints, size: int) -> tuple[Ints, Ints]:
    """Hand each mention the contexts of its head, but for those that its own words give."""
    order = np.argsort(token, kind="stable")
    firsts = np.append(0, np.cumsum(np.bincount(token, minlength=size)))
    which, edge = spans(firsts[mentions.head], firsts[mentions.head + 1])
    edge = order[edge]
    outside = (other[edge] < mentions.start[which]) | (other[edge] >= mentions.end[which])
    return which[outside], context[edge[outside]]


def find_contexts(text: ParsedText, mentions: Mentions, finder: Finder) -> Iterator[tuple[Mentions, Ints]]:
    """Contexts, each beside its mention. Only the mentions' sentences are read, and few at a time."""
    step = BLOCK // 5
    for first in range(0, len(mentions), step):
        batch = mentions[first : first + step]
        sentences, which = np.unique(text.sentence_of(batch.head), return_inverse=True)
        part = text.only(sentences)
        found, contexts = finder(part, batch.moved((part.bounds[:-1] - text.bounds[sentences])[which]))
        yield batch[found], contexts


@dataclass(frozen=True)
class ContextCounts:
    """How often each term has each context."""

    matrix: sparse.csr_array
    contexts: Ints  # sorted

    def within(self, contexts: Ints) -> sparse.csr_array:
        """The matrix with `contexts`, which are sorted, as its columns."""
        _, own, theirs = np.intersect1d(self.contexts, contexts, assume_unique=True, return_indices=True)
        kept = self.matrix if len(own) == len(self.contexts) else self.matrix[:, own]
        columns = theirs.astype(np.int32)[kept.indices]
        return sparse.csr_array((kept.data, columns, kept.indptr), (kept.shape[0], len(contexts)))


def count_contexts(text: ParsedText, mentions: Mentions, terms: int, finder: Finder) -> ContextCounts:
    total = ContextCounts(sparse.csr_array((terms, 0), dtype=np.float32), np.empty(0, dtype=np.int64))
    for owners, found in find_contexts(text, mentions, finder):
        contexts, column = np.unique(found, return_inverse=True)
        cells = np.ones(len(found), dtype=np.float32), (owners.term, column.astype(np.int32))
        more = ContextCounts(sparse.csr_array(cells, (terms, len(contexts))), contexts)
        contexts = np.union1d(total.contexts, contexts)
        total = ContextCounts(total.within(contexts) + more.within(contexts), contexts)
    return total
