import shutil
from pathlib import Path

import polars as pl
import pytest

from kg import Workspace
from kg.corpus.concordance import concordance
from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.corpus.language import load_language
from kg.errors import StoreError
from tests.corpus.building import changed, corpus_of, documents, hits


def test_the_fingerprint_ignores_order_and_segments(tmp_path):
    texts = [f"Document {n} is about dill." for n in range(9)]
    whole, split = corpus_of(tmp_path, *texts), corpus_of(tmp_path, *reversed(texts), segment_bytes=50)
    assert len(split.segments) > len(whole.segments) == 1
    assert whole.fingerprint == split.fingerprint != corpus_of(tmp_path, *texts[1:]).fingerprint


def test_dropping_a_source_leaves_its_neighbours_in_the_segment(tmp_path):
    both = changed(corpus_of(tmp_path), {"a": ["Dill one."], "b": ["Dill two.", "Dill three."]})
    replaced = changed(both, {"a": ["Dill four."]}, dropped=["a"])
    assert sorted(concordance(replaced, "dill").select("source", "right").rows()) == [
        ("a", " four."),
        ("b", " three."),
        ("b", " two."),
    ]
    assert changed(replaced, dropped=["a", "b"]).catalogue == []


def test_a_source_that_fails_half_way_leaves_nothing(tmp_path):
    indexer = Indexer(corpus_of(tmp_path), segment_bytes=30)
    indexer.add("good", documents("Dill is good."))
    indexer.add("bad", documents(*["Mint is bad, and long."] * 5))
    indexer.drop("bad")
    indexer.finish()
    assert indexer.words == {"good": 3}


def test_many_small_loads_do_not_pile_up_segments(tmp_path):
    corpus = corpus_of(tmp_path)
    for number in range(20):
        corpus = changed(corpus, {str(number): [f"Dill {number}."]})
    assert len(corpus.segments) <= 8
    assert concordance(corpus, "dill").height == 20


def test_a_line_knows_its_page_or_heading_even_after_its_segment_is_rewritten(tmp_path):
    text = "Dill à é ç ü ô. Dill two. Dill three."
    pages = [{"start": text.index(f"Dill {n}"), "label": f"page {n}"} for n in ("two", "three")]
    indexer = Indexer(corpus_of(tmp_path))
    indexer.add("gone", documents("Mint."))
    indexer.add("paper", pl.DataFrame({"text": [text, "Dill four.", text], "places": [pages, [], pages[1:]]}))
    indexer.finish()
    corpus = corpus_of(tmp_path)
    corpus.catalogue = indexer.catalogue
    for version in (corpus, changed(corpus, dropped=["gone"])):
        places = concordance(version, "dill")["place"].to_list()
        assert places == [None, "page two", "page three", None, None, None, "page three"]


def test_text_without_words_is_harmless(tmp_path):
    corpus = corpus_of(tmp_path, "", "...", "\n\n")
    assert (corpus.words, corpus.size("sentence"), concordance(corpus, "dill").height) == (0, 0, 0)


def test_a_damaged_segment_names_what_to_reload(tmp_path):
    corpus = corpus_of(tmp_path, "Dill is a herb.")
    path = tmp_path / corpus.catalogue[0]["name"]
    path.write_bytes(path.read_bytes()[:-70] + b"x" * 70)
    with pytest.raises(StoreError, match=r"damaged.*text"):
        concordance(corpus, "dill")
    assert Indexer(corpus).damaged_sources() == {"text"}


def test_new_number_rules_apply_without_reindexing(tmp_path):
    corpus = corpus_of(tmp_path, "Two cherubim sang.")
    language = load_language("en", ['[number]\nirregular = "cherubim:cherub"'])
    again = Corpus(corpus.folder, corpus.catalogue, language, corpus.executor, 2, corpus.reporter)
    assert (concordance(corpus, "cherub").height, concordance(again, "cherub").height) == (0, 1)


def test_segments_of_the_first_release_are_indexed_again(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/released/format-1.zip", tmp_path)
    folder = tmp_path / "embedded/segments"
    old = set(folder.iterdir())
    with Workspace(folder.parent) as workspace:
        corpus = workspace.state.corpus()
        texts = pl.concat(segment.whole_documents() for segment in corpus.segments)["text"]
        fresh = corpus_of(tmp_path / "fresh", *texts)
        assert old and old.isdisjoint(folder.iterdir())
        assert (corpus.fingerprint, corpus.words) == (fresh.fingerprint, fresh.words)
        assert hits(corpus, "Mg", "is_a", "element") == hits(fresh, "Mg", "is_a", "element") != ({}, {})
        assert workspace.store.snapshot().meta["corpus"] == corpus.fingerprint
