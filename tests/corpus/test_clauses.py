"""Patterns state nothing where they are denied, doubted or asked, and stay within their clause."""

import polars as pl
import pytest

from kg.corpus.extraction import statements
from tests.corpus.building import corpus_of, supported

WITHHELD = {
    "en": [
        "Sugar doesn't cause acne.",
        "I don't think sugar causes acne.",
        "Sugar causes neither acne nor gout.",
        "Sugar may cause acne.",
        "If sugar causes acne, we are lost.",
        "Is acne caused by sugar?",
        "“Can sugar cause acne?” he asked.",
        "Some people believe sugar causes acne.",
        "The claim that sugar causes acne is old.",
        "It is not true that, in children, sugar causes acne.",
        "The trial failed to show that sugar causes acne.",
        "That sugar causes acne is a myth.",
        "No salt, fat or sugar causes acne.",
        "Sugar causes gout and fat causes acne.",
        "Fat causes sugar, and salt causes acne.",
    ],
    "pt": [
        "O açúcar não causa acne.",
        "Nenhum açúcar causa acne.",
        "Nem o sal nem o açúcar causam acne.",
        "É um mito que o açúcar causa acne.",
        "Não há provas de que o açúcar causa acne.",
        "Testámos se o açúcar causa acne.",
        "O açúcar causa acne?",
        "O sal causa açúcar e a gordura causa acne.",
    ],
}
STATED = {
    "en": [
        "Sugar can cause acne.",
        "There is no doubt that sugar causes acne.",
        "Salt is not to blame, but sugar causes acne.",
        "If you are young, sugar causes acne.",
        "Sugar causes acne, not gout.",
        "Why? Sugar causes acne.",
        "Sugar causes acne, and the cure is a myth.",
        "We know that sugar and fat cause gout and acne.",
    ],
    "pt": ["Não há dúvida de que o açúcar causa acne.", "O sal não faz mal, mas o açúcar causa acne."],
}


def extracted(corpus):
    return {" ".join(row).lower() for row in statements(corpus)["subject", "relation", "object"].rows()}


@pytest.mark.parametrize(
    ("lang", "text", "stated"),
    [(lang, text, texts is STATED) for texts in (WITHHELD, STATED) for lang in texts for text in texts[lang]],
)
def test_only_a_plain_statement_counts(tmp_path, lang, text, stated):
    corpus, sugar = corpus_of(tmp_path, text, lang=lang), {"en": "sugar", "pt": "açúcar"}[lang]
    assert supported(corpus, [(sugar, "causes", "acne")]).height == stated
    assert stated or f"{sugar} causes acne" not in extracted(corpus)


@pytest.mark.parametrize(
    "text", ["Do not eat fungi such as death caps.", "Do you eat death caps or other fungi?"]
)
def test_what_a_sentence_takes_for_granted_survives_its_denial(tmp_path, text):
    assert supported(corpus_of(tmp_path, text), [("death cap", "is_a", "fungus")]).height == 1


def test_of_many_denials_only_the_statement_is_extracted(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "reading/negated-text/text.txt").read_text())
    assert extracted(corpus) == {"smoking causes cancer"}


@pytest.mark.parametrize("measure", ["webp", "webj", "webd", "webo", "nws"])
def test_of_many_denials_only_the_statement_is_valid(workspace, cases, measure):
    workspace.load(cases / "reading/negated-text/text.txt")
    found = workspace.assess(pl.read_csv(cases / "reading/negated-text/t.csv"), [measure], 0)
    assert found.filter(status="valid")["subject"].to_list() == ["smoking"]


def test_a_list_ends_where_the_next_one_starts(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "reading/list-overrun/text.txt").read_text())
    assert extracted(corpus) == {"pigeons is_a birds", "garden snail is_a large snails"}
    assert supported(corpus, [("large snail", "is_a", "bird"), ("seed", "causes", "complaint")]).is_empty()


@pytest.mark.parametrize(
    ("lang", "text", "names"),
    [
        (
            "en",
            "The corolla is composed of petals, and the calyx is composed of sepals.",
            "corolla petals calyx sepals",
        ),
        (
            "en",
            "The corolla consists of petals and the calyx is made of sepals.",
            "corolla petals calyx sepals",
        ),
        (
            "pt",
            "A corola é composta de pétalas e o cálice é formado por sépalas.",
            "corola pétalas cálice sépalas",
        ),
    ],
)
def test_a_list_does_not_run_into_another_clause(tmp_path, lang, text, names):
    corpus, names = corpus_of(tmp_path, text, lang=lang), names.split()
    true = [(names[1], "part_of", names[0]), (names[3], "part_of", names[2])]
    assert supported(corpus, [(x, "part_of", y) for x in names for y in names]).rows() == true
    assert extracted(corpus) <= set(map(" ".join, true))
