"""Tokens, sentences, and what a term matches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.corpus.concordance import concordance
from kg.corpus.language import load_language
from kg.corpus.terms import term_keys, term_words
from tests.corpus.building import corpus_of

ENGLISH = load_language("en")


def matches(corpus, term):
    return concordance(corpus, term)["match"].to_list()


def test_tokens_keep_numbers_whole_and_drop_quotes():
    forms = term_words(["“Bee’s wax” costs 3.50, (well-made) — *now*!"], ENGLISH)["form"]
    assert forms.to_list() == [
        "Bee",
        "’s",
        "wax",
        "costs",
        "3.50",
        ",",
        "(",
        "well",
        "-made",
        ")",
        "—",
        "now",
    ]


def test_abbreviations_and_initials_do_not_end_a_sentence(tmp_path):
    sentences = [
        "Dr. J. Fern saw herbs, e.g. dill, at example.org.",
        '"Why?"',
        "(Ask him.)",
        "it ends",
        "New line.",
    ]
    text = " ".join(sentences[:4]) + "\n" + sentences[4]
    assert corpus_of(tmp_path, text).segments[0].sentence_texts().to_list() == sentences


def test_a_term_matches_either_number_and_any_case(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "case-and-lemma.txt").read_text())
    assert matches(corpus, "soil data") == ["SOIL DATA", "Soil Data", "soil data"]
    assert (
        matches(corpus, "compost bin") == matches(corpus, "compost bins") == ["Compost Bins", "compost bin"]
    )


def test_an_acronym_matches_only_capitals(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "short-synonym.txt").read_text(), "Two PCs, and AIDS.")
    found = {term: matches(corpus, term) for term in ("ant", "AN", "berry", "PC", "AID", "AIDS")}
    assert found == {
        "ant": ["ant"],
        "AN": ["AN"],
        "berry": ["berries"],
        "PC": ["PCs"],
        "AID": [],
        "AIDS": ["AIDS"],
    }


def test_nothing_looser_than_number_matches(tmp_path):
    corpus = corpus_of(
        tmp_path, "Processing processed processes. The news is new. Cafe\u0301 decision-making."
    )
    assert matches(corpus, "process") == ["processes"]
    assert matches(corpus, "new") == ["new"]
    assert matches(corpus, "café") == ["Cafe\u0301"]
    assert matches(corpus, "decision making") == ["decision-making"]


@pytest.mark.parametrize(
    ("code", "pairs"),
    [
        (
            "en",
            "house:houses berry:berries cookie:cookies box:boxes virus:viruses",
        ),
        (
            "en",
            "class:classes tie:ties tomato:tomatoes shoe:shoes leaf:leaves woman:women specimen:specimens",
        ),
        (
            "pt",
            "cão:cães ação:ações mão:mãos animal:animais flor:flores árvore:árvores homem:homens país:países",
        ),
        ("pt", "papel:papéis luz:luzes nível:níveis mãe:mães português:portugueses casa:casas"),
    ],
)
def test_singular_and_plural_share_a_key(code, pairs):
    singulars, plurals = zip(*(pair.split(":") for pair in pairs.split()), strict=True)
    keys = term_keys(singulars, load_language(code))
    assert keys.to_list() == term_keys(plurals, load_language(code)).to_list()
    assert keys.is_unique().all()


@given(
    st.lists(st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from(" .\n-'’(a1\""))), max_size=4)
)
def test_any_text_is_stored_whole_and_finds_its_own_words(tmp_path_factory, texts):
    texts = [f"{text} needle" for text in texts] or ["needle"]
    corpus = corpus_of(tmp_path_factory.mktemp("corpus"), *texts)
    assert corpus.segments[0].whole_documents()["text"].to_list() == texts
    assert matches(corpus, "needle") == ["needle"] * len(texts)
