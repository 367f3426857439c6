"""What people decided in a sheet stays decided, and stays theirs."""

import shutil

import polars as pl
import pytest

from kg import Workspace
from kg.errors import InputError

TERMS = ["basil", "dill", "mint", "rue", "sage"]


@pytest.fixture
def garden(tmp_path):
    (tmp_path / "p1").mkdir()
    (tmp_path / "p1/t.csv").write_text(
        "subject,relation,object\n" + "".join(f"{t},is_a,herb\n" for t in TERMS)
    )
    with Workspace(tmp_path / "p1/.kg") as workspace:
        workspace.load(tmp_path / "p1/t.csv")
        yield workspace


@pytest.fixture
def sheet(tmp_path):
    """Write a sheet with a character for each term's answer. A dot is an empty cell."""

    def written(name, answers, rater=""):
        path = tmp_path / "p1" / name
        path.parent.mkdir(exist_ok=True)
        rows = (
            f"{term},is_a,herb,{answer.strip('.')},{rater * (answer != '.')}\n"
            for term, answer in zip(TERMS, answers.ljust(5, "."), strict=True)
        )
        path.write_text("subject,relation,object,judgment,rater\n" + "".join(rows))
        return path

    return written


def said(workspace):
    votes = {(r, s): str(v) for r, s, v in workspace.judgments().select("rater", "subject", "value").rows()}
    return {rater: "".join(votes.get((rater, term), ".") for term in TERMS).rstrip(".") for rater, _ in votes}


def type_into(path, **answers):
    rows = pl.read_csv(path, infer_schema=False)
    rows.with_columns(
        judgment=pl.col("subject").replace_strict(answers, default=pl.col("judgment"))
    ).write_csv(path)
    return path


@pytest.mark.parametrize("bobs", ["02", "22", "..2"])
def test_two_sheets_of_one_name_need_their_raters_named(garden, sheet, bobs):
    ana, bob = sheet("ana/review.csv", "22"), sheet("bob/review.csv", bobs)
    for paths in ([ana, bob], [ana.parent.parent]):
        with pytest.raises(InputError, match="--rater NAME"):
            garden.load(*paths)
    assert said(garden) == {}
    garden.load(ana)
    with pytest.raises(InputError, match="--rater NAME"):
        garden.load(bob)
    garden.load(ana, rater="ana")
    garden.load(bob, rater="bob")
    garden.load(ana.parent.parent)
    assert said(garden) == {"ana": "22", "bob": bobs}


@pytest.mark.parametrize(
    "name", ["ana (1)", "Ana - Copy", "Copy of ana", "ana_v2", "ana final", "review-ana", "ana2"]
)
def test_a_name_like_a_raters_is_not_taken_for_a_second_person(garden, sheet, name):
    garden.load(sheet("ana.csv", "22"))
    with pytest.raises(InputError, match=r"'[Aa]na'"):
        garden.load(path := sheet(f"{name}.csv", "202"))
    garden.load(path, rater="Ana")
    garden.load(path.parent)
    assert said(garden) == {"ana": "202"}


def test_names_that_differ_are_different_people(garden, sheet):
    garden.load(*(sheet(f"{name}.csv", "2") for name in ("rater 1", "rater 2", "review-ana", "review-bob")))
    assert len(said(garden)) == 4


def test_a_sheet_that_is_signed_in_part_is_refused(garden, sheet):
    path = sheet("review.csv", "20")
    path.write_text(path.read_text().replace("2,", "2,ana"))
    with pytest.raises(InputError, match="others do not, as at line 3"):
        garden.load(path)


def test_another_persons_sheet_saved_over_the_first_replaces_nothing(garden, sheet):
    garden.load(sheet("review.csv", "2222"))
    with pytest.raises(InputError, match="someone else's"):
        garden.load(sheet("review.csv", "00.2"))
    garden.load(sheet("review.csv", "00.2", rater="bob"))
    assert said(garden) == {"review": "2222", "bob": "00.2"}


@pytest.mark.parametrize("rater", ["", "ana"])
def test_an_answer_that_is_blanked_is_withdrawn(garden, sheet, rater):
    for answers in ("220", "2.0", "", "0"):
        assert garden.load(sheet("ana.csv", answers, rater))["kind"].item() == "judgments"
        assert said(garden).get("ana", "") == answers


def test_blanking_leaves_a_later_judgment_alone(garden, sheet):
    garden.load(sheet("ana.csv", "22"))
    garden.judge("dill", "is_a", "herb", 0, rater="ana")
    garden.load(sheet("ana.csv", "2"))
    assert said(garden) == {"ana": "20"}
    garden.load(sheet("ana.csv", "22"))
    assert said(garden) == {"ana": "22"}


def test_the_next_rounds_empty_cells_withdraw_nothing(garden, tmp_path):
    path = tmp_path / "p1/ana.csv"
    for answers in ({"basil": "2", "dill": "0"}, {"mint": "2"}):
        path.unlink(missing_ok=True)
        pl.read_excel(garden.export_bytes("xlsx"), infer_schema_length=0).write_csv(path)
        garden.load(type_into(path, **answers))
        garden.load(path)
    assert said(garden) == {"ana": "202"}


@pytest.mark.parametrize("rater", ["", "ana"])
@pytest.mark.parametrize("moved", ["project", "sheet", "copy"])
def test_after_a_move_a_sheet_undoes_nothing_and_can_still_be_edited(garden, sheet, tmp_path, moved, rater):
    garden.load(path := sheet("ana.csv", "222", rater))
    garden.judge("basil", "is_a", "herb", 0, rater="ana")
    home = tmp_path / ("p1" if moved == "sheet" else "p2")
    if moved == "sheet":
        path = path.rename(tmp_path / "ana.csv")
    else:
        path = (shutil.move if moved == "project" else shutil.copytree)(tmp_path / "p1", home) / "ana.csv"
    with Workspace(home / ".kg") as workspace:
        workspace.load(path)
        assert (said(workspace), workspace.judgments(history=True).height) == ({"ana": "022"}, 4)
        workspace.load(type_into(path, dill=None, mint="0"))
        assert said(workspace) == {"ana": "0.0"}


def test_answers_typed_into_an_exported_listing_are_judgments(garden, tmp_path):
    for term, value in {"basil": 2, "dill": 1, "mint": 0, "rue": 2}.items():
        garden.judge(term, "is_a", "herb", value, rater="bob")
    path = type_into(garden.export(tmp_path / "p1/ana.csv"), rue="0", sage="yes")
    typed = path.read_bytes()
    with pytest.raises(InputError, match="holds judgments"):
        garden.export(path, force=True)
    for _ in range(2):
        garden.load(tmp_path / "p1")
        assert said(garden) == {"bob": "2102", "ana": "...02"}
    assert (path.read_bytes(), garden.status().height) == (typed, 1)


def test_answers_in_a_column_that_was_added_to_a_listing_count(garden, tmp_path):
    path = garden.export(tmp_path / "p1/ana.csv")
    pl.read_csv(path).with_columns(Correct=pl.Series([1, 0, None, None, None])).write_csv(path)
    garden.load(path)
    assert said(garden) == {"ana": "20"}


def test_the_terminal_names_a_rater(garden, sheet, run):
    where = ("--workspace", garden.path)
    run(*where, "load", "--rater", "Ana", sheet("review.csv", "2"))
    assert len(run(*where, "judge", "--list", "--rater", "ana", "--format", "json").rows()) == 1
