import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.corpus.concordance import concordance, examples
from kg.corpus.counting import CorpusCounts
from kg.corpus.patterns import parse_pattern
from tests.corpus import naive
from tests.corpus.building import corpus_of

PATTERNS = [parse_pattern("is_a", text) for text, *_ in naive.PATTERNS]
NOUNS = [*naive.NOUNS, *naive.SINGULAR, "Herb", "Berries"]
GLUE = [
    "such as",
    ", such as",
    "and other",
    "or other",
    "contains",
    ",",
    "and",
    ", and",
    "or",
    "the",
    "near",
    "we",
]

# What turns on an unlisted verb is tested elsewhere: here modifiers are singular, after "we".
phrase = st.tuples(st.sampled_from(["", "", "", *naive.NOUNS]), st.sampled_from(NOUNS)).map(" ".join)
clause = st.tuples(st.sampled_from(["", "", "the"]), phrase, st.sampled_from(GLUE)).map(" ".join)
sentence = st.tuples(st.just("we"), st.lists(clause, max_size=5).map(" ".join), phrase).map(
    lambda s: " ".join(s).split()
)
texts = st.lists(
    st.lists(st.lists(sentence, min_size=1, max_size=4), min_size=1, max_size=3), min_size=1, max_size=4
)
TERMS = [*naive.NOUNS, "herb leaves", "berry box", "absent"]
PAIRS = pl.DataFrame([(x, y) for x in TERMS for y in TERMS], ["subject", "object"], orient="row")


def indexed(folders, documents, segment_bytes):
    written = [
        "\n".join(" ".join(" ".join(words) + "." for words in paragraph) for paragraph in document)
        for document in documents
    ]
    return corpus_of(folders.mktemp("corpus"), *written, segment_bytes=segment_bytes)


def sentences_of(documents):
    return [words for document in documents for paragraph in document for words in paragraph]


@given(texts, st.sampled_from([200, 10**6]))
def test_pattern_counts_agree_with_a_naive_counter(tmp_path_factory, documents, segment_bytes):
    counts = CorpusCounts(indexed(tmp_path_factory, documents, segment_bytes)).pattern_counts(PAIRS, PATTERNS)
    sentences = sentences_of(documents)
    forward = {(x, y): naive.pattern_counts(sentences, x, y) for x, y in PAIRS.rows()}
    expected = {
        (row, pattern, back, *found)
        for row, (x, y) in enumerate(PAIRS.rows())
        for back, pair in ((False, (x, y)), (True, (y, x)))
        for pattern, found in forward[pair].items()
    }
    assert sorted(counts.table.rows()) == sorted(expected)
    assert counts.n == len(sentences)
    seen = {term for term in TERMS if any(naive.starts(words, term) for words in sentences)}
    assert counts.absent.is_null().to_list() == [{x, y} <= seen for x, y in PAIRS.rows()]


@settings(max_examples=25)
@given(texts, st.sampled_from([200, 10**6]))
def test_cooccurrence_counts_agree_with_a_naive_counter(tmp_path_factory, documents, segment_bytes):
    source = CorpusCounts(indexed(tmp_path_factory, documents, segment_bytes))
    units = {
        "sentence": [[words] for words in sentences_of(documents)],
        "paragraph": [paragraph for document in documents for paragraph in document],
        "document": [sentences_of([document]) for document in documents],
    }
    for unit, members in units.items():
        counts = source.pair_counts(PAIRS, unit)
        assert counts.n == len(members)
        for (x, y), row in zip(PAIRS.rows(), counts.table.drop("words").to_dicts(), strict=True):
            assert row == pytest.approx(naive.pair_counts(members, x, y))
    assert source.corpus.words == sum(word != "," for words in sentences_of(documents) for word in words)


@settings(max_examples=25)
@given(texts, st.sampled_from(TERMS))
def test_a_concordance_has_every_hit_in_order(tmp_path_factory, documents, term):
    lines = concordance(indexed(tmp_path_factory, documents, 300), term)
    expected = [
        (" ".join(words[at : at + len(term.split())]), " ".join(words) + ".")
        for words in sentences_of(documents)
        for at in naive.starts(words, term)
    ]
    assert lines.select("match", pl.concat_str("left", "match", "right")).rows() == expected


def test_postings_find_what_a_scan_would(tmp_path):
    filler = [f"Line {n} is filler." for n in range(300)]
    corpus = corpus_of(
        tmp_path, " ".join([*filler, "We grow herbs such as dill.", *filler, "Dill, more dill."])
    )
    triple = pl.DataFrame({"subject": ["dill"], "object": ["herb"]})
    assert CorpusCounts(corpus).pattern_counts(triple, PATTERNS).table.rows() == [(0, 0, False, 1, 1, 1)]
    assert concordance(corpus, "dill").height == 3
    assert concordance(corpus, "filler").height == 600


def test_examples_mark_both_terms(tmp_path):
    corpus = corpus_of(tmp_path, "First. “Fresh herbs, such as basil and Dill,” she said. Last.")
    found = examples(corpus, "dill", "herb", PATTERNS, each=3).drop("source", "title", "place")
    assert found.rows() == [(0, False, "“Fresh ", "herbs", ", such as basil and ", "Dill", ",” she said.")]


def test_a_very_long_line_is_counted_whole(tmp_path):
    lines = concordance(corpus_of(tmp_path, "the compost heap needs air " * 52_000), "compost heap")
    assert lines.height == 52_000
    assert lines["left"].str.len_bytes().max() <= 600
