import pytest

from kg.corpus.language import load_language, shipped_languages
from kg.corpus.terms import term_keys
from kg.model import RELATIONS
from kg.scoring.remote.phrasing import Phrasebook
from kg.scoring.remote.spelling import bare, inflect

PLURALS = {
    "en": """dog>dogs, monkey>monkeys, city>cities, human>humans, woman>women, tomato>tomatoes,
        photo>photos, class>classes, bus>buses, analysis>analyses, person>people, Child>Children,
        species>species, API>APIs, unit of time>units of time, e-mail>e-mails, b12>b12,
        personal data>personal data""",
    "pt": """dado pessoal>dados pessoais, flor>flores, árvore>árvores, coração>corações, cão>cães, mão>mãos,
        casa de banho>casas de banho, homem>homens, lápis>lápis, mês>meses""",
}


def forms(terms, language):
    return inflect(terms, language, Phrasebook(language, literal=False).misspelt)


@pytest.mark.parametrize("code", PLURALS)
def test_a_term_is_sent_with_a_plural_that_the_corpus_would_match(code):
    language = load_language(code)
    expected = dict(pair.strip().split(">") for pair in PLURALS[code].split(","))
    assert {term: found.plural for term, found in forms(expected, language).items()} == expected
    assert term_keys(list(expected), language).equals(term_keys(list(expected.values()), language))


def test_a_term_written_in_the_plural_is_also_sent_in_the_singular():
    assert forms(["cookies"], load_language("en"))["cookies"].both == ("cookies", "cookie")


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize("code", shipped_languages())
def test_every_joint_phrase_holds_a_phrase_of_each_marginal(code, literal):
    language = load_language(code)
    book, (x, y) = Phrasebook(language, literal), forms(["owl", "bird"], language).values()
    patterns = book.patterns([*RELATIONS, "lives_in"])
    assert {pattern.relation for pattern in patterns} == {*RELATIONS, "lives_in"}
    for pattern in patterns:
        phrases = book.phrases(pattern, x, y)
        assert phrases.ab
        assert not any("bird" in text for text in phrases.a) and not any("owl" in text for text in phrases.b)
        for joint in phrases.ab:
            assert any(text in joint for text in phrases.a) and any(text in joint for text in phrases.b)


def test_a_marginal_does_not_depend_on_the_other_term_but_the_article_does():
    language = load_language("en")
    book, terms = Phrasebook(language, literal=True), forms(["owl", "bird", "animal", "FAQ"], language)
    (pattern,) = (p for p in book.patterns(["is_a"]) if p.plain == "X is a|an Y")
    bird, animal, faq = (book.phrases(pattern, terms["owl"], terms[y]) for y in ("bird", "animal", "FAQ"))
    assert bird.a == animal.a == ["owl is a", "owl is an"]
    assert (bird.ab, animal.ab) == (["owl is a bird"], ["owl is an animal"])
    assert "owl is an FAQ" in faq.ab


def test_a_users_patterns_are_asked_unless_they_are_only_punctuation():
    language = load_language("en", ['[patterns]\nis_a = ["{y} ,? chiefly_the {x}", "{y} ; {x}"]'])
    book, (x, y) = Phrasebook(language, literal=True), forms(["owl", "bird"], language).values()
    added = set(book.patterns(["is_a"])) - set(Phrasebook(load_language("en"), True).patterns(["is_a"]))
    assert [pattern.plain for pattern in added] == ["Y chiefly the X"]
    assert {"birds chiefly the owl", "birds, chiefly the owl"} <= set(book.phrases(added.pop(), x, y).ab)


def test_a_language_with_no_phrasings_uses_its_plainest_wordings():
    language = load_language("nl", ['[patterns]\nis_a = ["{y} zoals {x}"]\n[number]\nendings = "s:"'])
    book, (x, y) = Phrasebook(language, literal=False), forms(["merel", "vogel"], language).values()
    (pattern,) = book.patterns(["is_a"])
    assert "vogels zoals merel" in book.phrases(pattern, x, y).ab
    assert book.words() == ["zoals"]


def test_bare_text_keeps_words_whole_and_no_operator():
    assert bare('Alzheimer\'s 3.5 node.js a-b "c" OR d* insource:/e/ \\~2') == (
        "alzheimer's 3.5 node.js a b c or d insource e 2"
    )
