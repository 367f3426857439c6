import pytest

from kg.errors import InputError, NotFoundError
from kg.model import RELATED

TEXT = """Herbs such as basil grow here. Basil is a herb. Herbs such as dill grow too. Dill is a herb.
A rake is a tool. Stones lie about."""
TRIPLES = """subject,relation,object
basil,is_a,herb
dill,is_a,herb
rake,is_a,tool
stone,is_a,herb
rake,Lies On,stone
"""


@pytest.fixture
def loaded(workspace, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    (tmp_path / "triples.csv").write_text(TRIPLES)
    workspace.load(tmp_path / "text.txt", tmp_path / "triples.csv")
    return workspace


def said(workspace):
    return sorted(workspace.judgments().select("subject", "relation", "object", "rater", "value").rows())


def load_sheet(workspace, tmp_path, text, name="ana.csv"):
    (tmp_path / name).write_text(text)
    return workspace.load(tmp_path / name, kind="judgments")


def status(workspace, subject, relation="is_a"):
    return workspace.triples().filter(subject=subject, relation=relation)["status"].item()


def test_a_majority_decides_until_it_is_withdrawn(loaded):
    loaded.validate("webp")
    loaded.judge("Herb", "hypernym_of", " Basil", 0, rater="ana")
    assert status(loaded, "basil") == "invalid"
    loaded.judge("basil", "is_a", "herb", None, rater="ana")
    assert status(loaded, "basil") == "valid"
    assert (loaded.judgments().height, loaded.judgments(history=True).height) == (0, 2)


def test_a_relation_of_ones_own_is_matched_in_any_case(loaded):
    loaded.judge("rake", "lies on", "stone", 2)
    assert status(loaded, "rake", "Lies On") == "valid"


def test_judging_does_not_wait_for_the_writer(loaded):
    with loaded.state.writing():
        loaded.judge("sage", "is_a", "herb", 2, rater="ana")
    assert said(loaded) == [("sage", "is_a", "herb", "ana", 2)]


@pytest.mark.parametrize(
    ("triple", "value", "rank"),
    [
        (("a", "is_a", "b"), 3, None),
        (("a", "is_a", "b"), 2, 1),
        ((" ", "is_a", "b"), 2, None),
        (("a", RELATED, "b"), 1, None),
        (("a", RELATED, "b"), 0, 1),
        (("a", RELATED, "b"), 2, 0),
    ],
)
def test_a_meaningless_judgment_is_refused(workspace, triple, value, rank):
    with pytest.raises(InputError):
        workspace.judge(*triple, value, rank=rank)
    assert workspace.judgments().is_empty()


def test_raters_share_one_random_order_and_are_not_asked_twice(loaded):
    order = loaded.to_judge(rater="ana").rows()
    loaded.judge(*order[0], 2, rater="ana")
    assert (loaded.to_judge(rater="ana").rows(), loaded.to_judge(rater="bo").rows()) == (order[1:], order)
    assert order != sorted(order)


def test_the_least_certain_triple_is_the_one_nearest_to_theta(loaded):
    with pytest.raises(InputError, match="kg validate"):
        loaded.to_judge(order="uncertain")
    loaded.validate("nhits_best", 0.4)
    assert loaded.to_judge(order="uncertain", relation="subclass of")["subject"][0] == "stone"
    with pytest.raises(NotFoundError):
        loaded.to_judge("related", seeds=["herb"])


def test_a_sheet_loaded_again_changes_only_what_was_edited(loaded, tmp_path):
    sheet = "subject,relation,object,judgment\nbasil,is_a,herb,2\ndill,is_a,herb,{}\nrake,is_a,tool,\n"
    assert load_sheet(loaded, tmp_path, sheet.format(2))["items"].item() == 2
    loaded.judge("basil", "is_a", "herb", 1, rater="ana")
    before = loaded.judgments(history=True)
    load_sheet(loaded, tmp_path, sheet.format(2))
    assert loaded.judgments(history=True).equals(before)
    for value in (0, 2):
        load_sheet(loaded, tmp_path, sheet.format(value))
        assert [row[-1] for row in said(loaded)] == [1, value]


def test_two_unsigned_sheets_are_two_raters(loaded, tmp_path):
    for name, value in {"ana": 2, "bo": 0}.items():
        load_sheet(
            loaded, tmp_path, f"subject,relation,object,judgment\nbasil,is_a,herb,{value}\n", f"{name}.csv"
        )
    assert [row[3:] for row in said(loaded)] == [("ana", 2), ("bo", 0)]


@pytest.mark.parametrize(
    ("sheet", "value"),
    [
        ("Review of May\n\nSubject;Relation;Object;Judgement\nBasil;is a;Herb;2,0\nTotal;;;2\n", 2),
        ("subject\trelation\tobject\tquality\nherb\thypernym_of\tbasil\t1\n", 1),
        ("subject,relation,object,label\nbasil,is_a,herb,1\n", 2),
        ("SUBJECT,RELATION,OBJECT,JUDGMENT\nBASIL,IS_A,HERB,NO\n", 0),
    ],
)
def test_sheets_are_read_as_people_write_them(loaded, tmp_path, sheet, value):
    load_sheet(loaded, tmp_path, sheet)
    assert said(loaded) == [("basil", "is_a", "herb", "ana", value)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("dill,is_a,herb,maybe", "line 3: 'maybe' is no judgment"),
        ("dill,,herb,2", "line 3: the row has no relation"),
        ("Basil,is_a,herb,0", "line 3: .* differently at line 2"),
    ],
)
def test_a_faulty_sheet_names_its_line_and_records_nothing(loaded, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load_sheet(loaded, tmp_path, f"subject,relation,object,judgment\nbasil,is_a,herb,2\n{rows}\n")
    assert said(loaded) == []


def test_a_mistyped_triple_is_kept_with_a_warning(loaded, tmp_path, caplog):
    load_sheet(loaded, tmp_path, "subject,relation,object,judgment\nbazil,is_a,herb,2\n")
    assert "not in the graph, such as at line 2" in caplog.text


def test_the_terminal_saves_each_answer_and_can_skip_undo_and_show_examples(loaded, run):
    order = loaded.to_judge().rows()
    done = run("judge", "--rater", "ana", stdin="e\n2\nu\n0\nwhat\ns\n1\n")
    assert said(loaded) == sorted([(*order[0], "ana", 0), (*order[2], "ana", 1)])
    assert any(sentence in done.stderr.replace("[", "").replace("]", "") for sentence in TEXT.split(". "))
    run("judge", *order[0], "none", env={"KG_RATER": "ana"})
    assert [row["value"] for row in run("judge", "--list", "--format", "json").rows()] == [1]
