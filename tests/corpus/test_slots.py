import pytest

from kg.corpus.language import load_language, shipped_languages
from kg.corpus.patterns import Slot
from tests.corpus.building import corpus_of, hits


@pytest.mark.parametrize(
    ("text", "supported", "unsupported"),
    [
        ("We sell products such as tomato spray.", ["spray", "tomato spray"], ["tomato"]),
        ("Products such as basil, the dill and mint sell. Sage too.", ["basil", "dill", "mint"], ["sage"]),
        ("Products such as dill (a herb), mint, and sage.", ["dill", "mint", "sage"], ["herb"]),
        ("Products such as (1) dill, (Ng 2001) mint and (3) sage.", ["dill", "mint", "sage"], ["ng"]),
        ("We sell (a) dill, (b) mint and other products.", ["dill", "mint"], []),
        ("Products such as sports cars and mice traps.", ["sports car"], ["sport"]),
        ("In products such as dill, oil is stored.", ["dill"], ["oil"]),
        ("Products such as oil of mint, and sage.", ["oil of mint", "oil", "sage"], ["mint"]),
        ("Products such as mint grown in pots.", ["mint"], ["pot"]),
        ("Products such as mint flavoured gum.", ["gum"], ["mint"]),
        ("Products that we sell, such as mint.", ["mint"], []),
        ("In France, basil, dill and other products.", ["basil", "dill"], ["france"]),
        ("The oil of mint is a product.", ["oil of mint", "oil"], ["mint"]),
        ("Basil and dill are products.", ["basil", "dill"], []),
        ("In spring, dill (Anethum graveolens) is a popular product.", ["dill"], ["spring"]),
        ("Dill is not a product.", [], ["dill"]),
        ("Dill is a product-like thing.", [], ["dill"]),
        ("Dill is a product manager.", [], ["dill"]),
        ("Products such as non-dairy milk.", ["milk"], ["dairy milk"]),
        ("Such products as dill. Good products as mint.", ["dill"], ["mint"]),
        ("Products (dill, mint). Products (France).", ["dill", "mint"], ["france"]),
        ("We like products. Such as dill.", [], ["dill"]),
    ],
)
def test_a_slot_holds_the_heads_of_its_phrases(tmp_path, text, supported, unsupported):
    corpus = corpus_of(tmp_path, text)
    found = [term for term in supported + unsupported if hits(corpus, term, "is_a", "product")[0]]
    assert found == supported


def test_direction_is_kept(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "direction.txt").read_text())
    for herb in ("basil", "dill"):
        forward, backward = hits(corpus, herb, "is_a", "herb")
        assert (sum(forward.values()), backward) == (2, {})


def test_long_terms_count_whole(tmp_path, cases):
    corpus = corpus_of(tmp_path, (cases / "long-terms.txt").read_text())
    terms = [
        "tomato leaf mould spray",
        "seed tray",
        "lawn edge trimmer",
        "tomato",
        "tomato leaf",
        "seed",
        "lawn",
    ]
    assert [term for term in terms if hits(corpus, term, "is_a", "product")[0]] == terms[:3]


def test_a_shared_head_does_not_reverse_a_subclass(tmp_path):
    corpus = corpus_of(tmp_path, "Fruit trees such as apple trees grow here.")
    assert hits(corpus, "fruit tree", "is_a", "tree") == ({}, {})
    assert hits(corpus, "apple tree", "is_a", "tree")[0]


def test_names_in_a_list_are_not_parts_of_one_another(tmp_path):
    corpus = corpus_of(
        tmp_path, "We saw Lyon, France. We saw Spain, Italy and Greece. We saw Taos, New Mexico."
    )
    assert hits(corpus, "lyon", "part_of", "france")[0]
    assert hits(corpus, "taos", "part_of", "new mexico")[0]
    assert not hits(corpus, "taos", "part_of", "mexico")[0]
    assert not hits(corpus, "spain", "part_of", "italy")[0]


def test_a_purpose_may_be_a_verb(tmp_path):
    assert hits(corpus_of(tmp_path, "A spade is used to dig deep holes."), "spade", "used_for", "dig")[0]


def test_any_other_relation_is_its_own_pattern(tmp_path):
    corpus = corpus_of(tmp_path, "Slugs eat lettuces. Wax is a by-product of the hive.")
    assert hits(corpus, "slug", "eats", "lettuce") == ({"{x} eats {y}": 1}, {})
    assert hits(corpus, "wax", "by-product of", "hive")[0]


def test_portuguese_heads_come_first_and_contractions_match(tmp_path):
    text = "Há animais domésticos, tais como os cães de guarda e gatos. A roda faz parte do carro."
    corpus = corpus_of(tmp_path, text, lang="pt")
    terms = ["cão", "cão de guarda", "gato", "guarda"]
    assert [term for term in terms if hits(corpus, term, "is_a", "animal")[0]] == terms[:3]
    assert hits(corpus, "gato", "is_a", "animal doméstico")[0]
    assert hits(corpus, "roda", "part_of", "carro")[0]


@pytest.mark.parametrize("code", shipped_languages())
def test_every_wording_of_every_shipped_pattern_counts_one_way(tmp_path, code):
    language = load_language(code)
    aside, conjunction = {"en": ("that we hold", "and"), "pt": ("que temos", "e")}[code]
    sentences = {}
    for number, pattern in enumerate(language.patterns):
        left, right = (f"Xa{number}", f"Ya{number}")[:: 1 if pattern.subject_first else -1]
        left += f" {aside}" * (pattern.left is Slot.EARLIER)
        right += f" {conjunction} Zed" * (pattern.right is Slot.SEVERAL)
        lead, tail = "".join(pattern.lead[:1]), "".join(pattern.tail[:1])
        joined = (f" {wording} ".replace(" 's", "'s") for wording in pattern.wordings)
        sentences[pattern] = [f"{lead} {left}{middle}{right} {tail}" for middle in joined]
    corpus = corpus_of(tmp_path, *map("\n".join, sentences.values()), lang=code)
    for number, (pattern, written) in enumerate(sentences.items()):
        forward, backward = hits(corpus, f"xa{number}", pattern.relation, f"ya{number}")
        assert forward.get(pattern.text) == len(written), pattern.text
        assert pattern.relation == "synonym" or not backward, pattern.text
