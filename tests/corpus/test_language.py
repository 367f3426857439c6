from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.corpus.language import check_language_file, load_language
from kg.corpus.patterns import parse_pattern
from kg.corpus.slots import SlotFinder
from kg.errors import InputError
from tests.corpus.building import corpus_of


def test_a_pattern_spells_out_its_choices():
    pattern = parse_pattern("is_a", "{y} ,? such_as|like {x:list}")
    assert pattern.wordings == ("such as", "like", ", such as", ", like")
    assert (pattern.subject_first, pattern.plain) == (False, "Y such as X")


def test_users_patterns_extend_the_shipped_ones_and_follow_aliases():
    language = load_language("en", ['[patterns]\nhas_part = ["{x} boasts {y}"]\neats = ["{x} feeds on {y}"]'])
    added = language.patterns[len(load_language("en").patterns) :]
    assert [(p.relation, p.text) for p in added] == [
        ("part_of", "{y} boasts {x}"),
        ("eats", "{x} feeds on {y}"),
    ]
    assert language.fingerprint != load_language("en").fingerprint


def test_a_file_for_another_language_is_left_out():
    assert not load_language("de", ['language = "fr"\n[patterns]\nis_a = ["{x} est un {y}"]']).patterns


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[patterns\n", "line 1"),
        ('[patterns]\nis_a = ["{x} is a"]', "needs one {x} and one {y}"),
        ('[patterns]\nis_a = ["{x} is? {y}"]', "not optional"),
        ('[patterns]\nis_a = ["{x:many} is {y}"]', "unknown kind of slot"),
        ('[patterns]\nis_a = ["all such {y} as {x}"]', "just one word"),
        ('[patterns]\nis_a = "{x} is {y}"', "list of strings"),
        ('[patterns]\nis_a = ["{x} ' + "a|b|c " * 9 + '{y}"]', "wordings"),
        ("[pattern]\n", "Did you mean 'patterns'"),
        ('[number]\nirregular = "mice"', "plural:singular"),
        ("[words]\nverbs = 3", "must be words"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(content, message):
    with pytest.raises(InputError, match=r"^mine\.toml: ") as error:
        check_language_file(content, "mine.toml")
    assert message in str(error.value)


@settings(max_examples=150)
@given(
    st.lists(
        st.lists(st.sampled_from([*"|?_ ,(.'-é", "such", "as", " "]), max_size=4).map("".join),
        min_size=3,
        max_size=3,
    )
)
def test_any_pattern_is_refused_or_usable(tmp_path_factory, parts):
    corpus = corpus_of(tmp_path_factory.getbasetemp(), "Herbs, such as dill (é).")
    with suppress(InputError):
        finder = SlotFinder([parse_pattern("is_a", "{}{{y}}{}{{x}}{}".format(*parts))], corpus.language)
        assert (finder.fills(corpus.segments[0])[:, 0] < len(corpus.segments[0].tokens)).all()
