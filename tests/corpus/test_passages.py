from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.corpus.language import load_language
from kg.corpus.passages import Query, retrieve
from kg.progress import Reporter

WORDS = ["dill", "herb", "rake", "tool", "soil"]
FILLER = "Nothing else of note happened there during that long and quiet year, or so the papers said. "


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with ThreadPoolExecutor(1) as pool:

        def build(*texts, segment_bytes=1 << 20):
            folder, language = tmp_path_factory.mktemp("index"), load_language("en")
            indexer = Indexer(Corpus(folder, [], language, pool, 1, Reporter()), segment_bytes)
            indexer.add("notes/texts.txt", pl.DataFrame({"id": map(str, range(len(texts))), "text": texts}))
            indexer.finish()
            return Corpus(folder, indexer.catalogue, language, pool, 1, Reporter())

        yield build


def texts_for(corpus, query, each=3):
    return [passage.text for passage in retrieve(corpus, [query], corpus.language.patterns, each)[0].passages]


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join), min_size=1, max_size=8)
)
def test_every_text_with_both_terms_is_found_however_the_corpus_is_cut(index, texts):
    pairs = [(a, b) for a in WORDS for b in WORDS if a != b]
    for corpus in (index(*texts), index(*texts, segment_bytes=20)):
        found = retrieve(corpus, [Query((a,), "is_a", (b,)) for a, b in pairs], corpus.language.patterns, 8)
        for (a, b), its in zip(pairs, found, strict=True):
            expected, got = (
                {text for text in texts if a in text and b in text},
                [p.text for p in its.passages],
            )
            assert set(got) <= expected
            assert all(any(text in passage for passage in got) for text in expected)
            assert its.seen == (any(a in text for text in texts), any(b in text for text in texts))


def test_a_pattern_hit_comes_before_a_closer_mention(index):
    stating = "We grow herbs such as basil, mint, sage and dill."
    corpus = index(*(f"Buy dill herb {n}." for n in range(9)), stating)
    assert texts_for(corpus, Query(("dill",), "is_a", ("herb",)), each=1) == [stating]


def test_a_window_reaches_back_to_the_name_before_a_pronoun(index):
    wanted = "Marie Curie was a physicist.  She was born in Warsaw."
    corpus = index(FILLER * 3 + wanted + " " + FILLER * 3)
    assert texts_for(corpus, Query(("Marie Curie",), "birthPlace", ("Warsaw",), "birth place"))[0] == wanted


@pytest.mark.parametrize("name", ["notes/texts.txt", "texts.txt", "texts", "/data/notes/texts.txt", "0"])
def test_a_short_document_is_read_whole_under_any_of_its_names(index, name):
    assert texts_for(index("He is French."), Query(("Hugo",), "country", ("France",), "", (name,))) == [
        "He is French."
    ]


def test_an_endless_sentence_is_cut_around_the_terms(index):
    (text,) = texts_for(
        index("soil and " * 5000 + "dill is a herb " + "and soil " * 5000),
        Query(("dill",), "is_a", ("herb",)),
    )
    assert "dill is a herb" in text
    assert len(text) < 2000
