from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.corpus import term_statistics as columns
from kg.corpus.common_words import count_common_words
from kg.corpus.counting import CorpusCounts, NumberedPairs
from kg.corpus.patterns import parse_pattern
from kg.corpus.snippets import REACH, word_snippets
from kg.corpus.term_statistics import gather_statistics
from kg.corpus.terms import term_keys
from kg.corpus.tokeniser import hash_lines
from tests.corpus.building import corpus_of

SUCH_AS = [parse_pattern("is_a", "{y} such as {x:list}")]
TERMS = ["owl", "barn owl", "bird", "barn", "owl owl"]
PAIRS = [(x, y) for x in TERMS for y in TERMS]


def gathered(corpus, pairs):
    batch = NumberedPairs(pl.DataFrame(pairs, ["subject", "object"], orient="row"), corpus)
    vocabulary, rates = count_common_words(corpus), np.ones(len(batch.names))
    return gather_statistics(corpus, batch, SUCH_AS, np.zeros(1, np.int32), 1, vocabulary, rates), batch


def number(corpus, word):
    key = term_keys([word], corpus.language)[0]
    return count_common_words(corpus).numbers_of(hash_lines(f"{key}\n".encode()))[0]


def slow_cooccurrences(documents, x, y):
    def mentions(term):
        size = len(term.split())
        return [
            (d, p, s, at, at + size)
            for d, document in enumerate(documents)
            for p, paragraph in enumerate(document)
            for s, sentence in enumerate(paragraph)
            for at in range(len(sentence))
            if sentence[at : at + size] == term.split()
        ]

    met = [(a, b) for a in mentions(x) for b in mentions(y) if a[:3] != b[:3] or a[4] <= b[3] or b[4] <= a[3]]
    units = [len({a[:depth] for a, b in met if a[:depth] == b[:depth]}) for depth in (3, 2, 1)]
    gaps = [
        {(a[:3], b[3] - a[4]) for a, b in side if a[:3] == b[:3]} for side in (met, [m[::-1] for m in met])
    ]
    return units + [
        len({sentence for sentence, gap in side if 0 <= gap <= most}) for side in gaps for most in (0, 4)
    ]


def nested(items):
    return st.lists(items, min_size=1, max_size=3)


@given(
    nested(nested(nested(st.lists(st.sampled_from(["owl", "barn", "bird", "the"]), min_size=1, max_size=9))))
)
def test_cooccurrences_agree_with_a_slow_count(tmp_path_factory, documents):
    texts = ["\n".join(" ".join(" ".join(s) + "!" for s in p) for p in document) for document in documents]
    found, _ = gathered(corpus_of(tmp_path_factory.mktemp("c"), *texts, segment_bytes=100), PAIRS)
    assert found.cooccurrences[found.forward].tolist() == [
        slow_cooccurrences(documents, *pair) for pair in PAIRS
    ]


def test_hits_agree_with_the_pattern_counts(tmp_path):
    corpus = corpus_of(
        tmp_path,
        "Birds such as barn owls and crows nest here.",
        "Birds such as owls hunt. Barns such as these.",
    )
    found, _ = gathered(corpus, PAIRS)
    triples = pl.DataFrame(PAIRS, ["subject", "object"], orient="row")
    counted = CorpusCounts(corpus).pattern_counts(triples, SUCH_AS).table.filter(~pl.col("reversed"))
    hits = found.hits[found.forward].toarray()[:, 0]
    assert {row: hits[row] for row in np.flatnonzero(hits)} == dict(counted.select("row", "ab").rows())
    assert hits[PAIRS.index(("barn owl", "bird"))] == 1


def test_partners_are_counted_though_nobody_asked_for_them(tmp_path):
    corpus = corpus_of(tmp_path, "Birds such as crows and owls. Birds such as crows.")
    found, batch = gathered(corpus, [("owl", "bird")])
    narrower = found.partners[[batch.y[0] * 3 + 1]].toarray()[0]
    assert (narrower[number(corpus, "crow")], narrower[number(corpus, "owl")], narrower.sum()) == (2, 1, 3)


def test_a_term_opens_a_document_only_as_its_whole_first_phrase(tmp_path):
    corpus = corpus_of(
        tmp_path, "The owl is a bird.", "Owl feathers are soft, for a bird.", "Look. Owls are birds."
    )
    found, batch = gathered(corpus, [("owl", "bird")])
    assert found.usage[batch.x[0], [columns.MENTIONS, columns.OPENS]].tolist() == [3, 1]
    assert found.openings[[found.forward[0], found.backward[0]]].tolist() == [[1, 1, 1], [0, 0, 0]]


def test_a_repeated_sentence_gives_one_snippet_within_its_paragraph(tmp_path):
    corpus = corpus_of(tmp_path, *["Mice hide.\nThe owl hunts voles.\nCats sleep."] * 3)
    vocabulary = count_common_words(corpus)
    columns = np.broadcast_to(np.arange(len(vocabulary), dtype=np.int32), (2 * REACH, len(vocabulary)))
    counts = word_snippets(corpus, vocabulary, 100).counts(np.array([number(corpus, "owl")]), columns)
    expected = Counter(number(corpus, word) for word in ("the", "hunts", "vole"))
    assert dict(zip(counts.indices, counts.data, strict=True)) == expected


def test_a_common_word_is_sampled(tmp_path):
    corpus = corpus_of(tmp_path, *(f"An owl ate w{n} and w{n + 1}." for n in range(2000)))
    sizes = np.diff(word_snippets(corpus, count_common_words(corpus), 200).bounds)
    assert sizes[number(corpus, "owl")] == pytest.approx(200, abs=50)
    assert sizes[number(corpus, "w7")] == 2
