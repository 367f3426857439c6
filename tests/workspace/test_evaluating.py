import numpy as np
import polars as pl
import pytest

from kg.errors import InputError
from kg.export.report import evaluation_page
from kg.model import RELATED, TABLES
from kg.scoring.evaluation.triples import triple_tables
from tests.workspace.test_judging import TEXT

GOLD = """subject	relation	object	label	kind
basil	is_a	herb	1	correct
dill	is_a	herb	1	correct
sage	is_a	herb	1	correct
stone	is_a	herb	0	random
rake	is_a	tool	0	wrong_relation
herb	is_a	basil	0	reversed
"""
LISTS = {"first": ["dill", "stone"], "second": ["dill", "basil"]}


@pytest.fixture
def gold(workspace, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    workspace.load(tmp_path / "text.txt")
    (tmp_path / "gold.tsv").write_text(GOLD)
    return tmp_path / "gold.tsv"


@pytest.fixture
def thesaurus(workspace):
    rows = [
        ("<herb>", term, "en:<herb>", f"en:{term}", method, 1 / rank, rank, None, None)
        for method, terms in LISTS.items()
        for rank, term in enumerate(terms, 1)
    ]
    with workspace.state.writing() as change:
        change.graph.put("related", pl.DataFrame(rows, TABLES["related"], orient="row"))
    return workspace


def test_a_gold_file_gives_the_papers_test_sets_and_stores_nothing(workspace, gold):
    before = workspace.store.revision()
    table = workspace.evaluate(gold, ["hashits_best"])["f1"]
    assert table.select("set", "triples", pl.col("f1").round(3)).rows() == [
        ("C+I", 4, 0.8),
        ("C+I+WR", 5, 0.667),
        ("C+reversed", 4, 0.8),
        ("all", 6, 0.667),
    ]
    assert table.select("unscored", "f1_accept_all").row(0) == (1, 6 / 7)
    assert workspace.store.revision() == before


def test_kind_is_optional_and_all_measures_are_the_default(workspace, gold):
    pl.read_csv(gold, separator="\t").drop("kind").write_csv(gold)
    table = workspace.evaluate(gold)["f1"]
    assert set(table["set"]) == {"all"}
    assert {"webp", "webp_best", "webp_mean", "webp_np", "lsa_t"} < set(table["measure"])


def test_the_recommended_theta_gives_in_validate_what_was_promised(workspace, gold):
    advice = workspace.evaluate(gold, ["pmi", "webp", "nhits"], precision=1)["recommended"]
    workspace.load(gold, kind="triples")
    _, goal, measure, _, theta, precision, recall, _ = advice.row(-1)
    workspace.validate(measure, theta)
    assert (goal, precision, recall) == ("precision 1", 1, 2 / 3)
    assert workspace.triples(status="valid")["subject"].to_list() == ["basil", "dill"]


def test_stored_judgments_give_mean_quality_and_majorities_and_never_change_a_score(workspace, gold):
    for subject, values in {"basil": (2, 2), "dill": (2, 1), "stone": (0, 0), "rake": (2, 2)}.items():
        for rater, value in zip(("ana", "bo"), values, strict=True):
            workspace.judge(subject, "is_a", "herb", value, rater=rater)
    tables = workspace.evaluate(measures=["hashits_best"])
    assert tables["correlation"]["pearson"].item() == pytest.approx(
        np.corrcoef([1, 1, 0, 0], [2, 1.5, 0, 2])[0, 1]
    )
    assert tables["f1"].select("triples", "recall").row(0) == (3, 0.5)
    assert tables["agreement"].row(0)[:3] == ("triples", 4, 2)


def test_votes_count_for_every_method_that_listed_the_term(thesaurus, tmp_path):
    votes = {
        "dill": [(2, 1), (2, 2), (0, None)],
        "basil": [(2, 2), (2, 1), (2, 1)],
        "stone": [(2, 3), (0, None)],
    }
    for term, answers in votes.items():
        for rater, (value, rank) in zip("abc", answers, strict=False):
            thesaurus.judge("<herb>", RELATED, term, value, rater=rater, rank=rank)
    tables = thesaurus.evaluate(report=tmp_path / "report.html")
    assert tables["similar"].select("method", "votes", "majority").rows() == [
        ("first", 3, 1),
        ("second", 5, 2),
    ]
    assert tables["ranks"].filter(method="second")["cumulative"].to_list() == [3, 5, 5]
    page = (tmp_path / "report.html").read_text()
    assert "&lt;herb&gt;" in page and "<herb>" not in page


def test_a_list_of_neighbours_makes_every_other_term_wrong(thesaurus, tmp_path):
    (tmp_path / "near.tsv").write_text("seed\tneighbour\n<herb>\tbasils\n<herb>\tsage\n")
    methods = thesaurus.evaluate(tmp_path / "near.tsv")["methods"]
    assert methods.select("method", "precision").rows() == [("first", 0), ("second", 0.5)]


def test_the_terminal_asks_for_each_term_once_and_then_for_ranks(thesaurus, run):
    terms = thesaurus.to_judge("related")["object"].to_list()
    run("judge", "--related", stdin="y\nn\ny\n9\n2 1\n")
    found = {
        term: (value, rank) for term, value, rank in thesaurus.judgments()["object", "value", "rank"].rows()
    }
    assert found == dict(zip(terms, [(2, 2), (0, None), (2, 1)], strict=True))
    assert "votes / by majority" in run("evaluate").stdout


def test_what_cannot_be_evaluated_says_why(workspace, gold, caplog):
    with pytest.raises(InputError, match="kg judge"):
        workspace.evaluate()
    with pytest.raises(InputError, match=r"0\.95"):
        workspace.evaluate(gold, precision=95)
    with pytest.raises(InputError, match="never overwrites"):
        workspace.evaluate(gold, report=gold)
    workspace.judge("unicorn", "is_a", "herb", 2)
    with pytest.raises(InputError, match="kg load"):
        workspace.evaluate()
    workspace.judge("basil", "is_a", "herb", 2)
    assert list(workspace.evaluate()) == ["correlation"]
    assert "both correct and incorrect" in caplog.text
    workspace.judge("stone", "is_a", "herb", 0)
    workspace.evaluate()
    assert "no measure reaches the F1 of accepting every triple" in caplog.text


def test_the_command_prints_a_command_to_run_and_writes_a_page_that_needs_nothing_else(gold, run, tmp_path):
    done = run("evaluate", gold, "--measure", "webp", "--report", "report.html")
    assert done.stdout.splitlines()[-1].startswith("kg validate --relation is_a --measure webp --theta ")
    page = (tmp_path / "report.html").read_text()
    assert "<polyline" in page and not any(sign in page for sign in ("<script", "src=", "href="))


def test_a_probability_also_gets_its_calibration():
    sample = pl.DataFrame(
        {"confidence": [0.25] * 4 + [0.9, None], "label": [True, False, False, False, True, True]}
    )
    sample = sample.with_columns(relation=pl.lit("is_a"), quality=2 * pl.col("label"), kind=None, webp=0.0)
    tables = triple_tables(sample, {"confidence": 0.5, "webp": 16}, None)
    assert tables["calibration"].select("observed", "triples").rows() == [(0.25, 4), (1, 1)]
    assert tables["f1"]["calibration_error"].to_list() == [pytest.approx(0.02), None]
    assert "Calibration, all: error 0.020" in evaluation_page(tables, "gold")
