import csv
import json

import networkx as nx
import polars as pl
import pytest
from xlsxwriter import Workbook

from kg.annotations import PROPERTIES
from kg.errors import InputError

TEXT = "Dill is a herb. Herbs such as dill grow by the rake."
TRIPLES = [["dill", "is_a", "herb"], ["herb", "has instance", "Dill"], ["rake", "is_a", "herb"]]
STATUSES = ["valid", "valid", "unknown"]
FRAME = pl.DataFrame(TRIPLES, ["subject", "relation", "object"], orient="row")


@pytest.fixture
def copied(workspace, tmp_path):
    """Load and check a file, which `content` is or writes, and return the path of its annotated copy."""

    def copy(name, content, output=None):
        path, target = tmp_path / name, tmp_path / (output or f"checked-{name}")
        content(path) if callable(content) else path.write_bytes(content.encode())
        (tmp_path / "text.txt").write_text(TEXT)
        workspace.load(path, tmp_path / "text.txt")
        workspace.validate("webp", 0)
        workspace.annotate(path, target)
        return target

    return copy


def test_a_table_keeps_every_row_and_column(copied, workspace, tmp_path):
    content = (
        "\ufeffOur triples\r\n\r\nNote;Subject;Relation;Object;negated\r\n-5;dill;is_a;herb;\r\n"
        '"two\nlines; here";herb;has instance;Dill;\r\n\r\n007;mint;is_a;tool;True\r\n=A1;rake;is_a;herb\r\n'
    )
    copy = copied("t.csv", content)
    with copy.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter=";"))
    assert [row[:6] for row in rows] == [
        ["Our triples"],
        [],
        ["Note", "Subject", "Relation", "Object", "negated", "kg_status"],
        ["-5", "dill", "is_a", "herb", "", "valid"],
        ["two\nlines; here", "herb", "has instance", "Dill", "", "valid"],
        [],
        ["007", "mint", "is_a", "tool", "True", ""],
        ["=A1", "rake", "is_a", "herb", "", "unknown"],
    ]
    assert rows[2][5:] == list(PROPERTIES)
    workspace.annotate(copy, tmp_path / "plain.csv", remove=True)
    assert (tmp_path / "plain.csv").read_bytes() == content.replace("herb\r\n", "herb;\r\n").encode()


def test_a_copy_that_is_loaded_gets_new_verdicts_in_place_of_its_old_ones(copied):
    again = copied("again.csv", copied("t.csv", FRAME.write_csv()).read_text().replace("valid", "old"))
    assert pl.read_csv(again).columns == [*FRAME.columns, *PROPERTIES]
    assert pl.read_csv(again)["kg_status"].to_list() == STATUSES


def test_a_table_with_no_header_gets_none(copied):
    copy = copied("t.tsv", FRAME.write_csv(include_header=False, separator="\t"), "out.csv")
    assert pl.read_csv(copy, has_header=False).to_series(3).to_list() == STATUSES


def test_parquet_keeps_its_types(copied):
    frame = FRAME.with_columns(weight=1.5, tags=pl.lit([1, 2]))
    copy = pl.read_parquet(copied("t.parquet", frame.write_parquet))
    assert copy.drop(PROPERTIES).equals(frame)
    assert (copy["kg_status"].to_list(), copy["kg_confidence"].dtype) == (STATUSES, pl.Float64)


def test_text_that_looks_like_a_formula_stays_text(copied):
    frame = FRAME.with_columns(note=pl.lit("=1+1"), score=-2)
    assert pl.read_csv(copied("t.parquet", frame.write_parquet, "t.csv")).row(0)[3:6] == (
        "'=1+1",
        -2,
        "valid",
    )
    assert pl.read_excel(copied("t.parquet", frame.write_parquet, "t.xlsx")).row(0)[3:6] == (
        "=1+1",
        -2,
        "valid",
    )


def test_a_workbook_keeps_its_sheets(copied):
    def write(path):
        with Workbook(path) as book:
            pl.DataFrame({"about": ["Notes"]}).write_excel(book, "notes")
            FRAME.write_excel(book, "triples")

    sheets = pl.read_excel(copied("t.xlsx", write), sheet_id=0)
    assert sheets["notes"].rows() == [("Notes",)]
    assert sheets["triples"]["kg_status"].to_list() == STATUSES


def test_json_keeps_its_shape(copied):
    copy = copied(
        "t.json", json.dumps({"by": "me", "triples": [row | {"x": [1]} for row in FRAME.to_dicts()]})
    )
    top = json.loads(copy.read_text())
    assert top["by"] == "me"
    assert [(row["x"], row["kg_status"]) for row in top["triples"]] == [([1], status) for status in STATUSES]


def test_records_get_the_verdicts_on_or_beside_their_triples(copied, workspace, tmp_path):
    records = [{"text": TEXT, "triples": [["broken"], *TRIPLES]}, {"text": TEXT, "triples": FRAME.to_dicts()}]
    copy = copied("t.jsonl", "\n\n".join(map(json.dumps, records)))
    lists, objects = map(json.loads, copy.read_text().splitlines())
    assert lists["kg_status"] == [None, *STATUSES]
    assert [triple["kg_status"] for triple in objects["triples"]] == STATUSES
    workspace.annotate(copy, tmp_path / "plain.jsonl", remove=True)
    assert list(map(json.loads, (tmp_path / "plain.jsonl").read_text().splitlines())) == records


def test_graphml_gets_four_keys(copied):
    network = nx.MultiDiGraph([(s, o, {"label": r, "weight": 2}) for s, r, o in TRIPLES])
    copy = nx.read_graphml(copied("g.graphml", lambda path: nx.write_graphml(network, path)))
    assert [(edge["weight"], edge["kg_status"]) for *_, edge in copy.edges(data=True)] == [
        (2, s) for s in STATUSES
    ]
    assert copy["dill"]["herb"]["kg_confidence"] > 0


def test_rows_that_are_nodes_get_no_verdict(copied, cases):
    copy = copied("all.csv", (cases / "tables/apoc-csv/all.csv").read_text())
    assert pl.read_csv(copy)["kg_status"].to_list() == [None, None, "valid"]


def test_nothing_of_the_users_is_overwritten(copied, workspace, tmp_path):
    copy, source = copied("t.csv", FRAME.write_csv()), tmp_path / "t.csv"
    workspace.annotate(source, copy)
    (tmp_path / "notes.csv").write_text("mine")
    for output, message in (("t.csv", "input file"), ("notes.csv", "--force"), ("t.json", "must end in")):
        with pytest.raises(InputError, match=message):
            workspace.annotate(source, tmp_path / output)
    with pytest.raises(InputError, match="--output"):
        workspace.annotate(source)
    assert (source.read_text(), (tmp_path / "notes.csv").read_text()) == (FRAME.write_csv(), "mine")
    source.write_text(FRAME.reverse().write_csv())
    with pytest.raises(InputError, match="has changed since"):
        workspace.annotate(source, copy)


def test_the_commands_keep_to_a_screenful_with_hundreds_of_relations(run, tmp_path):
    rows = [f"dill,relation {n},herb\n" for n in range(300)]
    (tmp_path / "t.csv").write_text(
        "subject,relation,object\ndill,is_a,herb\nrake,is_a,herb\n" + "".join(rows)
    )
    (tmp_path / "text.txt").write_text(TEXT)
    run("load", "t.csv", "text.txt")
    done = run("validate", "--measure", "webp")
    assert len((done.stdout + done.stderr).splitlines()) <= 24
    assert "(291 more" in done.stdout
    assert run("annotate", "t.csv", "--output", "c.csv", "--format", "json").rows()[0]["written"] == 302


def test_a_row_that_repeats_an_axiom_gets_the_axioms_verdict(copied, workspace, tmp_path):
    (tmp_path / "o.obo").write_text("[Term]\nid: G:1\nname: dill\nis_a: G:2\n\n[Term]\nid: G:2\nname: herb\n")
    workspace.load(tmp_path / "o.obo")
    copy = copied("t.csv", "s,p,o\ndill,is_a,herb\nG:1,is_a,G:2\n")
    assert pl.read_csv(copy)["kg_status"].to_list() == ["valid", "valid"]
