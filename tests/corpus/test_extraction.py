import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.corpus.extraction import compounds, sentences_of, statements
from kg.corpus.language import check_language_file, load_language
from kg.errors import InputError
from kg.model import term_name
from tests.corpus.building import corpus_of, supported


def stated(folder, *texts, **options):
    rows = statements(corpus_of(folder, *texts, **options))
    return {" ".join(row).lower() for row in rows["subject", "relation", "object"].rows()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We like herbs such as basil and dill.", {"basil is_a herbs", "dill is_a herbs"}),
        ("Basil and other herbs hate frost.", {"basil is_a herbs"}),
        ("Herbs such as basil and dill hate frost.", {"basil is_a herbs"}),
        ("Herbs, such as basil, thrive in June.", {"basil is_a herbs"}),
        ("We hold your data, including date of birth.", {"date of birth is_a data"}),
        ("There are many kinds of herbs such as dill.", {"dill is_a herbs"}),
        ("They had two tools, including a long-handled hoe.", {"long-handled hoe is_a tools"}),
        ("The blade is a part of the hoe.", {"blade part_of hoe"}),
        ("A hoe consists of a blade and a handle.", {"blade part_of hoe", "handle part_of hoe"}),
        ("The aphid, also called plant louse, bites.", {"aphid synonym plant louse"}),
        ("Blight is caused by wet weather.", {"wet weather causes blight"}),
        ("A hoe is used for weeding.", {"hoe used_for weeding"}),
    ],
)
def test_whole_phrases_are_read_in_the_right_direction(tmp_path, text, expected):
    assert stated(tmp_path, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Nothing here.",
        "We list the following purposes, such as marketing.",
        "There are things such as spades.",
        "He ate sources of iron such as beans.",
        "Pain in the chest is a symptom.",
        "This herb is a perennial.",
        "We sow herbs such as dill.",
        "The garden, including the shed, is ours.",
        "Basil is not a tree.",
        "Penicillin is used to treat the wound.",
        "He fears herbs such as 4711.",
        "Herbs are fine, and a herb is a herb.",
    ],
)
def test_vague_or_doubtful_phrases_give_nothing(tmp_path, text):
    assert stated(tmp_path, text) == set()


def test_a_word_that_the_corpus_uses_as_an_adjective_is_no_term(tmp_path):
    text = "It has scientific and other uses."
    assert stated(tmp_path, text + " It is a scientific method." * 30).isdisjoint({"scientific is_a uses"})


def test_portuguese_phrases_start_at_their_heads(tmp_path):
    found = stated(tmp_path, "Há as ervas aromáticas, tais como o manjericão roxo e a salsa.", lang="pt")
    assert stated(tmp_path, "Compramos ervas, tais como a salsa.", lang="pt") == set()
    assert found == {"manjericão roxo is_a ervas aromáticas", "salsa is_a ervas aromáticas"}


@pytest.mark.parametrize("segment_bytes", [1, 10_000])
def test_support_adds_up_over_segments_and_ignores_copies(tmp_path, segment_bytes):
    texts = [
        "Snails and other pests are here.",
        *["The bed has pests such as snails in May."] * 3,
        "No match.",
    ]
    corpus = corpus_of(tmp_path, *texts, segment_bytes=segment_bytes)
    rows = statements(corpus)
    assert rows["subject", "object", "support"].rows() == [("snails", "pests", 2)]
    assert sentences_of(corpus, rows).to_list() == texts[:1]


def test_compounds_are_whole_phrases_that_end_in_a_name(tmp_path):
    text = "Mix the well-rotted horse manure. They spread manure. It is a fine manure. The manure heap."
    rows = compounds(corpus_of(tmp_path, text), pl.Series(["manure"]), 10)
    assert rows["text", "mentions"].rows() == [("well-rotted horse manure", 1)]


def test_a_file_extracts_with_all_its_patterns_unless_it_names_precise_ones():
    own = '[patterns]\neats = ["{x} eats {y}"]\n'
    assert load_language("xx", [own]).precise == load_language("xx", [own]).patterns
    narrowed = load_language("xx", [own + '[extraction.patterns]\neats = ["{x} devours {y}"]'])
    assert [pattern.text for pattern in narrowed.precise] == ["{x} devours {y}"]
    assert narrowed.fingerprint == load_language("xx", [own]).fingerprint


@pytest.mark.parametrize(
    "content", ["[extraction]\npatterns = 1", '[extraction]\nnouns = "a"', "extraction = 1"]
)
def test_a_faulty_extraction_table_is_named(content):
    with pytest.raises(InputError, match=r"mine\.toml.*extraction"):
        check_language_file(content, "mine.toml")


@pytest.mark.parametrize(
    ("text", "member", "kind", "verb"),
    [
        ("Pests such as aphids arrive in May.", "aphid", "pest", "arrive"),
        ("Animals such as dogs bark.", "dog", "animal", "bark"),
        ("Pests such as mice nest here.", "mouse", "pest", "nest"),
        ("Herbs such as dill thrive in June.", "dill", "herb", "thrive"),
    ],
)
def test_a_phrase_ends_before_an_unlisted_verb(tmp_path, text, member, kind, verb):
    corpus = corpus_of(tmp_path, text)
    assert statements(corpus)["subject_key", "object_key"].rows() == [(member, kind)]
    assert supported(corpus, [(name, "is_a", kind) for name in (member, verb)])["subject"].to_list() == [
        member
    ]


def uncounted(corpus):
    found = statements(corpus).select(
        term_name(pl.col("subject")).alias("subject"), "relation", term_name(pl.col("object")).alias("object")
    )
    return found.height, found.join(supported(corpus, found), on=found.columns, how="anti").rows()


NOUNS = ["herb", "herbs", "mice", "bark", "dried", "seeds", "weeding", "Fern", "two", "data", "non-toxic"]
LINKS = [
    "such as",
    "and other",
    "is a",
    "causes",
    "consists of",
    "of",
    "of the",
    "and",
    ",",
    "in",
    "are",
    "'s",
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*NOUNS, *NOUNS, *LINKS, "."]), min_size=300, max_size=300))
def test_whatever_extraction_finds_counting_finds(tmp_path_factory, words):
    corpus = corpus_of(tmp_path_factory.mktemp("corpus"), "Pests such as aphids.", " ".join(words))
    assert uncounted(corpus)[1] == []


@pytest.mark.parametrize(("name", "lang"), [("anatomy", "en"), ("portuguese", "pt")])
def test_whatever_extraction_finds_in_real_text_counting_finds(workspace, data, name, lang):
    workspace.load(data / name, kind="corpus", lang=lang)
    found, missed = uncounted(workspace.state.corpus())
    assert (found > 500, missed) == (True, [])
