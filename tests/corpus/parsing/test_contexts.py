import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.corpus.language import load_language
from kg.corpus.parsing import contexts
from kg.corpus.parsing import text as parsed_text
from kg.corpus.parsing.candidates import candidate_terms
from kg.corpus.parsing.conllu import parsed_sentences, read_chunk
from kg.corpus.parsing.mentions import find_mentions, phrases_of, symbol_cases
from kg.corpus.parsing.text import assemble
from tests.treebank import GARDEN, clause, conllu

ENGLISH = load_language("en")


def text_of(content):
    blocks = parsed_sentences(content)
    keys = list(range(len(blocks)))
    sentences = pl.DataFrame({"key": pl.Series(keys, dtype=pl.UInt64), "document": 0, "copies": 1})
    return assemble(read_chunk(keys, blocks).lazy(), sentences, ENGLISH)


def mentions_of(text, *names):
    names = pl.Series(names)
    return find_mentions(text, phrases_of(names, text, ENGLISH), symbol_cases(names, ENGLISH))


def contexts_of(sentence, name, finder=contexts.syntactic):
    text = text_of(conllu(sentence))
    return {
        contexts.describe(int(context), int(head), text)
        for owners, found in contexts.find_contexts(text, mentions_of(text, name), finder)
        for context, head in zip(found, owners.head, strict=True)
    }


def terms_of(*sentences):
    return candidate_terms(text_of(conllu(*sentences)), ENGLISH.function_words, 2)[0]


def test_the_papers_example_gives_the_papers_contexts():
    sentence = (
        "The/DET/3/det privacy/NOUN/3/compound act/NOUN/4/nsubj regulates/VERB/0/root privacy/NOUN/4/obj"
    )
    assert contexts_of(sentence, "act") == {"modified by privacy", "subject of regulates"}
    assert contexts_of(sentence, "privacy") == {"modifies act", "object of regulates"}
    assert contexts_of(sentence, "privacy act") == {"subject of regulates"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Copies/NOUN/5/nsubj:pass of/ADP/3/case files/NOUN/1/nmod are/AUX/5/aux:pass sent/VERB/0/root "
        "to/ADP/7/case users/NOUN/5/obl by/ADP/9/case firms/NOUN/5/obl:agent",
        "Copies/NOUN/5/nsubjpass of/ADP/1/prep files/NOUN/2/pobj are/AUX/5/auxpass sent/VERB/0/ROOT "
        "to/ADP/5/prep users/NOUN/6/pobj by/ADP/5/agent firms/NOUN/8/pobj",
    ],
    ids=["Universal Dependencies", "ClearNLP"],
)
def test_both_label_schemes_give_the_same_contexts(sentence):
    assert contexts_of(sentence, "copy") == {"object of sent", "… of files"}
    assert contexts_of(sentence, "file") == {"copies of …"}
    assert contexts_of(sentence, "user") == {"sent to …"}
    assert contexts_of(sentence, "firm") == {"subject of sent"}


def test_each_member_of_a_list_takes_the_place_of_the_first():
    sentence = "Sow/VERB/0/root basil/NOUN/1/obj dill/NOUN/2/conj and/CCONJ/5/cc mint/NOUN/3/conj"
    assert contexts_of(sentence, "mint") == {"object of sow"}
    assert contexts_of(sentence, "mint", contexts.listed) == {"listed with basil", "listed with dill"}


def test_a_label_of_any_length_takes_the_contexts_of_its_head():
    sentence = (
        "Log/VERB/0/root transfers/NOUN/1/obj of/ADP/4/case data/NOUN/2/nmod to/ADP/8/case a/DET/8/det "
        "third/ADJ/8/amod country/NOUN/2/nmod"
    )
    assert contexts_of(sentence, "transfer of data to a third country") == {"object of log"}


def test_a_contraction_stays_one_token_and_a_hyphen_is_optional():
    rows = [
        "1 casa casa NOUN _ _ 0 root _ _",
        "2-3 da _ _ _ _ _ _ _ _",
        "2 de de ADP _ _ 6 case _ _",
        "3 a o DET _ _ 6 det _ _",
        "4 vice vice NOUN _ _ 6 compound _ SpaceAfter=No",
        "5 - - PUNCT _ _ 6 punct _ SpaceAfter=No",
        "6 reitora reitor NOUN _ _ 1 nmod _ _",
    ]
    text = text_of("\n".join(rows).replace(" ", "\t"))
    assert text.sentences(np.array([0])).item() == "casa da vice-reitora"
    assert text.governor.tolist() == [0, 3, 3, 0]
    assert mentions_of(text, "vice reitora", "vice-reitora").start.tolist() == [2, 2]


def test_a_treebank_with_no_heads_is_left_for_the_parser():
    assert parsed_sentences(conllu("roses/NOUN/_/_ grow/VERB/_/_")) == []


def test_an_acronym_matches_only_capitals_and_a_noun_is_not_its_verb():
    text = text_of(conllu("WHO/PROPN/2/nsubj records/VERB/0/root records/NOUN/2/obj", "who/NOUN/0/root"))
    assert mentions_of(text, "WHO").start.tolist() == [0]
    assert mentions_of(text, "record").start.tolist() == [2]


def test_a_rare_mistagging_does_not_hide_a_verbs_uses():
    text = text_of(conllu(*(clause("we", "collect", f"thing{n}") for n in range(30)), "collect/NOUN/0/root"))
    assert len(mentions_of(text, "collect")) == 31


_words = st.lists(st.sampled_from(["ant", "bee", "cow"]), min_size=1, max_size=6)


@given(st.lists(_words, min_size=1, max_size=5), st.lists(_words, min_size=1, max_size=6))
def test_mentions_are_those_of_a_plain_search(sentences, phrases):
    text = text_of(conllu(*(" ".join(f"{word}/NOUN/0/root" for word in words) for words in sentences)))
    found = mentions_of(text, *map(" ".join, phrases))
    expected = [
        (term, int(first) + at)
        for term, phrase in enumerate(phrases)
        for first, words in zip(text.bounds, sentences, strict=False)
        for at in range(len(words))
        if words[at : at + len(phrase)] == phrase
    ]
    assert sorted(zip(found.term.tolist(), found.start.tolist(), strict=True)) == expected


def test_fragments_are_no_terms():
    officer = "data/NOUN/3/compound protection/NOUN/4/compound officers/NOUN/1/obj"
    sentences = [f"{verb}/VERB/0/root {officer}" for verb in ("ask", "name")]
    terms = terms_of(*sentences, *(clause("we", verb, "such changes") for verb in ("make", "note")))
    assert "data protection officers" in terms["name"]
    assert "changes" in terms["name"]
    assert not {"protection officers", "such changes"} & set(terms["name"])


def test_terms_grow_to_the_right_and_through_the_usual_preposition():
    phrases = ["dados/NOUN/1/obj pessoais/ADJ/2/amod", "data/NOUN/1/obj de/ADP/4/case nascimento/NOUN/2/nmod"]
    terms = terms_of(*(f"{verb}/VERB/0/root {phrase}" for verb in ("ler", "dar") for phrase in phrases))
    assert {"dados pessoais", "data de nascimento"} <= set(terms["name"])


def test_a_term_is_shown_as_it_is_usually_written_inside_a_sentence():
    terms = terms_of(
        *(clause("Cookies", verb, "IP addresses") for verb in ("log", "hide")), clause("we", "set", "cookies")
    )
    assert terms.filter(name="cookies")["text", "frequency"].row(0) == ("cookies", 3)
    assert terms.filter(name="ip addresses")["text"].item() == "IP addresses"


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    def result():
        text = text_of(conllu(*GARDEN))
        terms, mentions = candidate_terms(text, (), 2)
        counts = contexts.count_contexts(text, mentions, terms.height, contexts.syntactic)
        return terms.rows(), counts.contexts.tolist(), counts.matrix.toarray().tolist()

    whole = result()
    monkeypatch.setattr(parsed_text, "BLOCK", 10)
    monkeypatch.setattr(contexts, "BLOCK", 10)
    assert result() == whole
