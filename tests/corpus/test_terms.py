"""Technical terms: symbols, letter case, spelling variants, hard plurals, and where sentences end."""

import re

import polars as pl
import pytest

from kg.corpus.concordance import concordance
from kg.corpus.language import load_language
from kg.corpus.terms import term_keys, term_phrases
from tests.corpus.building import corpus_of, hits, supported


def matches(corpus, term):
    return concordance(corpus, term)["match"].to_list()


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("symbol-terms", ["C++", "C#", "Na+", "vitamin A", "vitamin D", "hepatitis A"]),
        ("case-symbols", ["mg"]),
        ("term-spelling-variants", ["alpha-pinene", "Meniere's disease", "CO2", "5'-nucleotidase"]),
    ],
)
def test_only_the_term_itself_supports_a_triple(tmp_path, cases, case, expected):
    corpus = corpus_of(tmp_path, (cases / "terms" / case / "text.txt").read_text("utf-8"))
    triples = pl.read_csv(cases / "terms" / case / "t.tsv", separator="\t")
    assert supported(corpus, triples)["subject"].to_list() == expected


def test_every_hard_plural_is_found(tmp_path, cases):
    text = (cases / "terms/irregular-plurals/text.txt").read_text()
    corpus, names = corpus_of(tmp_path, text), pl.read_csv(cases / "terms/irregular-plurals/t.csv")["subject"]
    found = term_phrases(names, corpus.language).bind(corpus.segments[0]).occurrences()
    assert len(re.findall("again", text)) == 43
    assert found.select("phrase", "sentence").rows() == [(n, n) for n in range(43)]


@pytest.mark.parametrize(
    "pair", ["cola colon", "cornea corneum", "skies ski", "ceria cerium", "influenzae influenza", "axe axis"]
)
def test_words_that_only_look_like_singular_and_plural_stay_apart(tmp_path, pair):
    corpus = corpus_of(tmp_path, pair)
    assert [matches(corpus, word) for word in pair.split()] == [[word] for word in pair.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We use C, C++11, F# and .NET on a net.", {"C": ["C"], "c++": ["C++"], "F": [], ".NET": [".NET"]}),
        ("Both CD4+CD25- cells and CD4 take Ca²⁺.", {"CD4": ["CD4"], "CD25-": ["CD25-"], "Ca2+": ["Ca²⁺"]}),
        (
            "Add Cl⁻, Cl− or salt+pepper pre- and post-war.",
            {"Cl-": ["Cl⁻", "Cl−"], "salt": ["salt"], "pre": ["pre"]},
        ),
        ("Mg is in 5 mg at 2 mM, not 2 mm.", {"Mg": ["Mg"], "mg": ["mg"], "mM": ["mM"], "mm": ["mm"]}),
        (
            "The IMPACT gene has an impact.\nNO IMPACT",
            {"impact": ["impact", "IMPACT"], "IMPACT": ["IMPACT"] * 2},
        ),
        ("The DNA went to Unesco.", {"dna": ["DNA"], "UNESCO": ["Unesco"]}),
        ("NF-κB and beta-carotene.", {"nf-kappab": ["NF-κB"], "β-carotene": ["beta-carotene"]}),
        ("Epstein–Barr and Sjøgren.", {"epstein-barr": ["Epstein–Barr"], "sjögren": ["Sjøgren"]}),
        ("The 3′ end, and the 3’-end.", {"3' end": ["3′ end", "3’-end"]}),
        ("The bases, the base and the basis.", {"basis": ["bases", "basis"], "base": ["bases", "base"]}),
    ],
)
def test_a_term_matches_its_own_spellings(tmp_path, text, expected):
    corpus = corpus_of(tmp_path, text)
    assert {term: matches(corpus, term) for term in expected} == expected


def test_portuguese_keeps_its_accents_and_its_lettered_names(tmp_path):
    corpus = corpus_of(tmp_path, "A avó e o avô. A vitamina E é um nutriente.", lang="pt")
    assert matches(corpus, "avó") == ["avó"]
    assert supported(corpus, [("vitamina e", "is_a", "nutriente")]).height == 1


def test_a_function_word_can_be_a_symbol(tmp_path):
    corpus = corpus_of(tmp_path, "We found elements such as As, He and In.")
    assert supported(corpus, [(name, "is_a", "element") for name in ("As", "He", "In")]).height == 3


def test_a_term_is_counted_once_under_all_its_wordings(tmp_path):
    corpus = corpus_of(tmp_path, "We saw organs such as the leaf blade. The lamina, or blade, is an organ.")
    corpus = corpus.with_wordings({"lamina": ["leaf blade", "blade"]})
    assert matches(corpus, "lamina") == ["leaf blade", "lamina", "blade"]
    assert hits(corpus, "lamina", "is_a", "organ")[0] == {corpus.language.patterns[0].text: 1}


def test_symbols_have_keys_of_their_own():
    keys = term_keys(["Mg", "mg", "MG", "C", "C++", "CO2", "CO₂", "PC", "PCs"], load_language("en"))
    assert keys.rle_id().to_list() == [0, 1, 2, 3, 4, 5, 5, 6, 6]


def test_a_full_stop_inside_a_name_ends_no_sentence(tmp_path):
    sentences = [
        "Candida spp. and Pseudomonas syringae pv. tomato infect Solanum cv. Bintje.",
        "So do Pythium spp.",
        "Lemons have vitamin C.",
        "Limes keep at 4 °C.",
        "We chose option B.",
        "The type E. coli, said J. A. Smith, is known, e.g. The Times has it.",
    ]
    assert corpus_of(tmp_path, " ".join(sentences)).segments[0].sentence_texts().to_list() == sentences
