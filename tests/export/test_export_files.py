import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import networkx as nx
import polars as pl
import pytest

from kg.errors import InputError
from kg.export.formats import FORMATS, format_for
from kg.export.sheet import review_sheet
from tests.conftest import unavailable


def table(content):
    lines = (line for line in content.decode().splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def test_a_robot_template_has_directives_in_its_second_row(garden):
    directives, *rows = table(garden.export_bytes("robot"))
    assert (directives["ID"], directives["is_a (concept)"]) == ("ID", "SC %")
    assert directives["is_a (concept): score"].startswith(">AT ")
    (basil,) = (row for row in rows if row["ID"].endswith("#Basil") and not row["Type"])
    assert (basil["is_a (concept)"], basil["is_a (concept): score"]) == (
        "('http://example.org/garden#Herb')",
        "42.5",
    )


def test_sssom_gives_only_probabilities_as_confidence(garden):
    rows = {row["subject_label"]: row for row in table(garden.export_bytes("sssom"))}
    assert [rows["basil"][key] for key in ("subject_type", "predicate_id", "object_label", "confidence")] == [
        "rdfs literal",
        "skos:broadMatch",
        "herb",
        "",
    ]
    assert float(rows["Sweet Cicely"]["confidence"]) == 0.8
    assert rows["implement"]["predicate_id"] == "skos:exactMatch"
    assert "hose" not in rows


def test_sssom_py_accepts_the_mappings(garden, tmp_path):
    program = os.environ.get("KG_TEST_SSSOM") or shutil.which("sssom")
    if not program:
        unavailable("needs sssom-py's `sssom`, on PATH or named by KG_TEST_SSSOM")
    path = garden.export(tmp_path / "garden.sssom.tsv", unreviewed=True)
    for arguments in (["validate", path], ["parse", path, "-o", tmp_path / "parsed.tsv"]):
        done = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
    # It drops the rows that it finds malformed, and validates the rest.
    assert len(table((tmp_path / "parsed.tsv").read_bytes())) == len(table(path.read_bytes())) > 5


def test_solr_lines_are_escaped_and_an_expansion_keeps_its_seed(garden):
    lines = garden.export_bytes("solr").decode().splitlines()
    assert lines == ["herb, potherb", "tool, implement", r"tool => tool, gear\, etc"]


def test_graphml_opens_with_verdicts_and_distinct_edge_ids(garden):
    content = garden.export_bytes("graphml")
    network = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    (edge,) = network["en:hose"]["en:herb"].values()
    assert (edge["status"], edge["webp"], edge["sources"]) == ("invalid", 42.5, "triples.csv")
    assert len({key for *_, key in network.edges(keys=True)}) == network.number_of_edges()


def test_listings_hold_every_row_with_its_status(garden):
    rows = json.loads(garden.export_bytes("json"))
    assert {row["status"] for row in rows if row["subject"] == "hose"} == {"valid", "invalid"}
    assert [row["judgment"] for row in json.loads(garden.export_bytes("json", table="related"))] == [2, None]
    assert table(garden.export_bytes("tsv"))[0]["subject"] == "'=1+1"


def test_the_review_sheet_holds_no_formula(garden):
    content = garden.export_bytes("xlsx")
    book = ZipFile(io.BytesIO(content))
    assert not any(
        b"<f" in book.read(name).replace(b"<formula1", b"") for name in book.namelist() if "/sheet" in name
    )
    assert pl.read_excel(content).row(0)[:3] == ("=1+1", "is_a", "{=2+2}")


def test_a_filled_review_sheet_loads_back_and_is_not_wiped(garden, tmp_path):
    import xlsxwriter

    sheets = pl.read_excel(garden.export(tmp_path / "review.xlsx"), sheet_id=0, infer_schema_length=0)
    garden.export(tmp_path / "review.xlsx")
    with xlsxwriter.Workbook(tmp_path / "review.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, rows.columns)
            answers = {"judgment": "2", "rater": "bo", "rank": "1"}
            for place, (column, cell) in enumerate(rows.row(0, named=True).items()):
                sheet.write_string(1, place, answers.get(column, cell or ""))
    with pytest.raises(InputError, match="holds judgments"):
        garden.export(tmp_path / "review.xlsx")
    garden.load(tmp_path / "review.xlsx")
    loaded = garden.judgments().filter(rater="bo")
    assert loaded["rank"].to_list() == [None, None, 1]
    assert loaded.row(0)[2:5] == ("=1+1", "is_a", "{=2+2}")


def test_excels_row_limit_is_an_error_and_not_a_cut():
    with pytest.raises(InputError, match="CSV"):
        review_sheet({"triples": pl.DataFrame({"subject": pl.repeat("a", 2**20, eager=True)})})


@pytest.mark.parametrize(
    "spelling", ["garden.ttl", "sub/../garden.ttl", "soft.ttl", "hard.ttl", "here/triples.csv"]
)
def test_no_spelling_of_an_input_is_overwritten(garden, tmp_path, spelling):
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft.ttl").symlink_to("garden.ttl")
    (tmp_path / "hard.ttl").hardlink_to(tmp_path / "garden.ttl")
    (tmp_path / "here").symlink_to(tmp_path)
    before = (tmp_path / spelling).read_bytes()
    with pytest.raises(InputError, match="never overwrites"):
        garden.export(tmp_path / spelling)
    assert (tmp_path / spelling).read_bytes() == before


def test_moved_inputs_documents_sheets_and_the_workspace_are_safe_too(garden, tmp_path):
    (tmp_path / "text.txt").write_text("Herbs such as basil grow here.")
    (tmp_path / "ana.csv").write_text("subject,relation,object,judgment\ndill,is_a,herb,2\n")
    garden.load(tmp_path / "text.txt", tmp_path / "ana.csv")
    (tmp_path / "garden.ttl").rename(tmp_path / "moved.ttl")
    for name in ("text.txt", "ana.csv", "moved.ttl", ".kg/manifest.json"):
        with pytest.raises(InputError, match="another name"):
            garden.export(tmp_path / name)


@pytest.mark.parametrize("name", FORMATS)
def test_each_formats_suffix_picks_it(name):
    assert format_for(None, Path(f"My.File{FORMATS[name].suffix.upper()}")) == name


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_works_with_nothing_to_add(workspace, cases, format):
    workspace.load(cases / "restrictions.ttl")
    assert bool(workspace.export_bytes(format)) == (format != "solr")


def test_the_command_warns_of_stale_scores_and_explains_mistakes(garden, run, tmp_path):
    with garden.state.writing() as change:
        change.graph.meta["scores"] = {"webp": {}}
    assert "stale" in run("export", "out.ttl", "--as", "skos").stderr
    assert "hasTopConcept" in (tmp_path / "out.ttl").read_text()
    assert "--as" in run("export", "out.docx", status=1).stderr
