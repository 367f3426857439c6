"""`fused`: a weighted sum of the signals that each order of co-occurrence, and the terms' own words, give."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from kg.cache import Parts
from kg.corpus.parsing import contexts
from kg.corpus.parsing.text import Flags, Ints
from kg.corpus.parsing.tokens import Tag
from kg.corpus.parsing.vocabulary import Terms, Vocabulary
from kg.scoring.algebra import (
    Floats,
    context_shares,
    positive_pmi,
    truncated_svd,
    unit_rows,
    with_values,
)
from kg.scoring.thesaurus.encoder import Encoder
from kg.scoring.thesaurus.orders import second_order

# Fitted by `python -m benchmarks.thesaurus_tuning`: with the encoder, and without.
WEIGHTS = {
    "bias": (-9.76, -8.05),
    "syntax": (-0.68, -0.94),
    "position": (1.3, 1.13),
    "topic": (1.41, 2.02),
    "head": (2.86, 3.63),
    "second": (1.69, 2.5),
    "lists": (1.89, 2.23),
    "frequency": (0.27, 0.28),
    "alone": (0.36, 0.25),
    "name": (-0.44, -0.68),
    "encoder": (3.7, 0.0),
    "encoder_rare": (4.8, 0.0),
    "encoder_overlap": (-1.67, 0.0),
}
# Each space's contexts, and its dimensions.
_SPACES = {
    "syntax": (contexts.together(contexts.syntactic, contexts.listed, contexts.adjacent), 200),
    "position": (contexts.adjacent, 100),
    "topic": (contexts.nearby, 200),
}
# More mentions of a term, or more terms under the SVD, cost time and no longer change the lists.
_MOST_MENTIONS = 2000
_MOST_FITTED = 10_000
_RARE = 30  # a seed with so many mentions counts as half rare


def fused(
    vocabulary: Vocabulary,
    seeds: Terms,
    encoder: Encoder | None,
    rows: Ints | slice = slice(None),
    leaning: Floats | float = 0,
) -> Floats:
    """From 0 to 1: roughly, the chance that an ontology has the term as parent, child or sibling.

    A term that only adds words to the seed ("prior consent") scores 0: a search for the seed finds it.
    `leaning` is added to the log odds of the seeds' `rows`.
    """
    column = 0 if encoder else 1
    total = np.full((len(seeds), len(vocabulary.candidates)), WEIGHTS["bias"][column], dtype=np.float32)
    for name, signal in signals(vocabulary, seeds, encoder):
        total += WEIGHTS[name][column] * signal
    return np.where(extends(vocabulary, seeds)[rows], 0, 1 / (1 + np.exp(-total[rows] - leaning)))


def signals(vocabulary: Vocabulary, seeds: Terms, encoder: Encoder | None) -> Iterator[tuple[str, Floats]]:
    """Each signal by name, with a row for each seed and a column for each candidate."""
    candidates = vocabulary.candidates
    kept = vocabulary.cache.get("traits", lambda: _traits(candidates, candidates))
    own = _traits(seeds, candidates)
    heads = np.zeros((len(seeds), len(candidates)), dtype=np.float32)
    for name in _SPACES:
        ours, theirs = _vectors(vocabulary, seeds, name)
        yield name, ours @ theirs.T
        # A phrase is rarer than its head, and a kind of it: "health data" borrows from "data".
        borrowed = np.where(own["head"][:, None] < 0, ours, theirs[own["head"]])
        heads += (borrowed @ theirs.T)[:, np.where(kept["head"] < 0, candidates.candidate, kept["head"])]
    yield "head", heads / len(_SPACES)
    yield "second", np.sqrt(second_order(vocabulary, seeds))
    yield "lists", np.sqrt((own["lists"] @ kept["lists"].T).toarray())
    yield "frequency", np.log(kept["counts"], dtype=np.float32)[None, :]
    yield "alone", vocabulary.table["alone"].to_numpy()[None, :]
    yield "name", np.abs(own["name"][:, None] - kept["name"])
    if encoder:
        shared = (own["words"] @ kept["words"].T).toarray()
        cosines = _encoded(vocabulary, seeds, encoder)
        yield "encoder", cosines
        yield "encoder_rare", cosines * (_RARE / (_RARE + own["counts"][:, None])).astype(np.float32)
        # To the encoder, phrases that share a word look alike whatever they mean.
        yield "encoder_overlap", cosines * (shared > 0)


def extends(vocabulary: Vocabulary, seeds: Terms) -> Flags:
    """Whether each candidate has all of each seed's words."""
    words = _words(seeds)
    return np.asarray((words @ _words(vocabulary.candidates).T).toarray() == words.sum(axis=1)[:, None])


def usage_vectors(vocabulary: Vocabulary, terms: Terms | None = None) -> Floats:
    """A unit vector for how the text uses each term, or else each candidate; zeros for one that it lacks."""
    if terms is None:
        return unit_rows(np.hstack([_space(vocabulary, name)["terms"] for name in _SPACES]))
    joined = np.hstack([_vectors(vocabulary, terms, name)[0] for name in _SPACES])
    return unit_rows(joined * (terms.counts > 0)[:, None])


def _vectors(vocabulary: Vocabulary, seeds: Terms, name: str) -> tuple[Floats, Floats]:
    """The seeds' and the candidates' unit vectors in one space."""
    kept = _space(vocabulary, name)
    counts = seeds.contexts(_SPACES[name][0], _MOST_MENTIONS).within(kept["contexts"])
    vectors = unit_rows(positive_pmi(_damped(counts), kept["shares"]) @ kept["axes"])
    return unit_rows(vectors - kept["centre"]), kept["terms"]


def _damped(counts: sparse.csr_array) -> sparse.csr_array:
    return with_values(counts, np.log1p(counts.data)).copy()  # PMI changes it in place


def _space(vocabulary: Vocabulary, name: str) -> Parts:
    """The candidates' positive PMI with some contexts, reduced by SVD."""
    finder, rank = _SPACES[name]

    def build() -> Parts:
        counts = vocabulary.candidates.contexts(finder, _MOST_MENTIONS)
        users = np.bincount(counts.matrix[:_MOST_FITTED].indices, minlength=len(counts.contexts))
        common = counts.contexts[users >= (3 if len(vocabulary.candidates) > rank else 1)]
        matrix = _damped(counts.within(common))
        del counts
        shares = context_shares(matrix.sum(axis=0))
        matrix = positive_pmi(matrix, shares)
        values, axes = truncated_svd(matrix[:_MOST_FITTED], rank)
        if len(values) < rank:
            vocabulary.reporter.notice(
                f"The corpus is small, so the SVD's rank is lowered from {rank} to {len(values)} for {name}."
            )
        axes /= np.sqrt(values)
        vectors = unit_rows(matrix @ axes)
        # Without their common direction, vague terms are no longer near to everything.
        centre = vectors.sum(axis=0) / max(len(vectors), rank)
        return {
            "contexts": common,
            "shares": shares,
            "axes": axes,
            "centre": centre,
            "terms": unit_rows(vectors - centre),
        }

    return vocabulary.cache.get(name, build)


def encoded_candidates(vocabulary: Vocabulary, encoder: Encoder) -> Floats:
    def build() -> Parts:
        return {"terms": encoder.encode(vocabulary.candidates.names.to_list())}

    vectors: Floats = vocabulary.cache.get(f"encoder-{encoder.identity}", build)["terms"]
    return vectors


def _encoded(vocabulary: Vocabulary, seeds: Terms, encoder: Encoder) -> Floats:
    theirs = encoded_candidates(vocabulary, encoder)
    ours = [
        theirs[place] if place >= 0 else encoder.encode([name])[0]
        for name, place in zip(seeds.names, seeds.candidate, strict=True)
    ]
    return np.asarray(np.array(ours) @ theirs.T)


def _traits(terms: Terms, candidates: Terms) -> Parts:
    """Each term's `counts`, `words`, `lists`, `head` (a candidate), and share of uses as a `name`."""
    text, mentions, counts = terms.text, terms.mentions, terms.counts
    heads = incidence(mentions.term, text.of_words("key", mentions.head), len(terms), text.keys.height)
    single = np.flatnonzero(candidates.phrases.list.len() == 1)
    term_of_key = np.full(text.keys.height, -1)
    term_of_key[candidates.phrases.list.first().to_numpy()[single]] = single
    names = np.bincount(mentions.term, text.of_words("tag", mentions.head) == Tag.NAME, len(terms))
    return {
        "counts": counts,
        "words": _words(terms),
        "lists": _lists(terms, candidates),
        "head": term_of_key[heads.argmax(axis=1)],
        "name": (names / counts).astype(np.float32),
    }


def _words(terms: Terms) -> sparse.csr_array:
    owners = np.repeat(np.arange(len(terms)), terms.phrases.list.len())
    return incidence(owners, terms.phrases.explode().to_numpy(), len(terms), terms.text.keys.height).sign()


def _lists(terms: Terms, candidates: Terms) -> sparse.csr_array:
    """Unit vectors of the candidates that each term is coordinated with: lists name things of one kind.

    A term has a share of itself, so two terms are alike by one list as well as by common partners.
    """
    known = candidates.mentions

    def longest_at(tokens: Ints) -> Ints:
        return (np.searchsorted(known.head, tokens.astype(known.head.dtype), side="right") - 1).clip(0)

    mentions = terms.mentions
    around = known[longest_at(mentions.head)]
    whole = (around.head != mentions.head) | (around.end - around.start <= mentions.end - mentions.start)
    met = sparse.csr_array((len(terms), len(candidates)), dtype=np.float32)
    for owners, ahead in contexts.find_contexts(terms.text, mentions[whole], contexts.partners):
        partner = known[longest_at(owners.head + ahead)]
        found = partner.head == owners.head + ahead
        met += incidence(owners.term[found], partner.term[found], *met.shape)
    chance = np.repeat(terms.counts, np.diff(met.indptr)) * candidates.counts[met.indices]
    themselves = np.flatnonzero(terms.candidate >= 0)
    vectors = with_values(met, np.sqrt(met.data / np.sqrt(chance)).clip(0, 1))
    vectors += 0.3 * incidence(themselves, terms.candidate[themselves], *met.shape)
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    return with_values(vectors, vectors.data / np.repeat(lengths, np.diff(vectors.indptr)))


def incidence(rows: Ints, columns: Ints, height: int, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=np.float32), (rows, columns)), (height, width))
