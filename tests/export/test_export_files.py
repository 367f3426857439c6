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
from kg.model import GROUNDS
from tests.conftest import unavailable
from tests.export.conftest import PASSAGE, outdate


def table(content):
    lines = (line for line in content.decode().splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def test_a_robot_template_has_directives_in_its_second_row(garden):
    directives, *rows = table(garden.export_bytes("robot", valid=True))
    assert (directives["ID"], directives["is_a (concept)"]) == ("ID", "SC %")
    assert directives["is_a (concept): score"].startswith(">AT ")
    (basil,) = (row for row in rows if row["ID"].endswith("#Basil") and not row["Type"])
    assert (basil["is_a (concept)"], basil["is_a (concept): score"]) == (
        "('http://example.org/garden#Herb')",
        "42.5",
    )


def test_sssom_always_states_a_confidence_and_calls_two_concepts_close(garden):
    garden.judge("herb", "synonym", "coin factory", 2)
    rows = {row["subject_label"]: row for row in table(garden.export_bytes("sssom", unreviewed=True))}
    assert [rows["basil"][key] for key in ("subject_type", "predicate_id", "object_label", "confidence")] == [
        "rdfs literal",
        "skos:broadMatch",
        "herb",
        "0.5000",
    ]
    assert [float(rows[term]["confidence"]) for term in ("Sweet Cicely", "gravel")] == [1, 0.8]
    assert rows["herb"]["predicate_id"] == "skos:closeMatch"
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


def test_kgcls_own_parser_reads_every_change(garden, tmp_path):
    python = os.environ.get("KG_TEST_KGCL")
    if not python:
        unavailable("needs a Python with kgcl-schema, named by KG_TEST_KGCL")
    (tmp_path / "book.txt").write_text("Bishop's weed is a herb that spreads by its roots in the shade.")
    garden.load(tmp_path / "book.txt")
    garden.judge("bishop's weed", "is_a", "herb", 2)
    program = (
        "import sys; from kgcl_schema.grammar.parser import parse\n"
        "for change in parse(sys.stdin.buffer.read().decode()): print(change.type)"
    )
    content = garden.export_bytes("kgcl", valid=True)
    done = subprocess.run([python, "-c", program], input=content, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    kinds = done.stdout.decode().split()
    assert len(kinds) == content.count(b"\n")
    edges = {"EdgeCreation", "PlaceUnder", "RemoveUnder"}
    assert set(kinds) == {"NodeCreation", "NewTextDefinition", "NewSynonym", *edges}


def test_solr_lines_are_escaped_and_an_expansion_keeps_its_seed(garden):
    lines = garden.export_bytes("solr", valid=True).decode().splitlines()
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


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"obo"}))
def test_with_nothing_to_add_a_file_holds_the_ontology_or_is_not_written(workspace, cases, tmp_path, format):
    workspace.load(cases / "restrictions.ttl")
    workspace.judge("spade", "is_a", "tool", 1)
    path = tmp_path / f"out{FORMATS[format].suffix}"
    if format in ("solr", "robot", "sssom", "kgcl"):
        with pytest.raises(InputError, match=r"no file is written.\s+1 left out: people judged it partly"):
            workspace.export(path)
        assert not path.exists()
    else:
        assert b"rake" in workspace.export(path).read_bytes().lower() or format == "xlsx"


def test_a_robot_template_has_no_column_for_a_relation(workspace, tmp_path):
    rows = "".join(f"rake,{name},tool\n" for name in ["=1+1", *(f"link {n}" for n in range(2000))])
    (tmp_path / "t.csv").write_text(f"subject,relation,object\n{rows}")
    workspace.load(tmp_path / "t.csv")
    rows = table(workspace.export_bytes("robot", unreviewed=True))
    assert len(rows[0]) < 15 and len(rows) > 4000
    assert not any(cell.startswith("=") for row in rows for cell in [*row, *row.values()])


def test_a_relation_never_makes_a_formula_of_a_header(workspace, cases):
    workspace.load(cases / "tables" / "solr-symbol-synonym")
    workspace.judge("courgette", "=1+1", "percent", 2)
    assert "'=1+1 (concept)" in table(workspace.export_bytes("robot"))[0]


def test_graphml_stays_well_formed_whatever_a_term_holds(workspace, tmp_path):
    (tmp_path / "t.csv").write_text("subject,relation,object\na\ufffeb,is_a,c\na\uffffb,x\ufffey,c\n")
    workspace.load(tmp_path / "t.csv")
    network = nx.read_graphml(io.BytesIO(workspace.export_bytes("graphml")))
    assert (len(network), network.number_of_edges()) == (3, 2)


def test_every_listing_shows_a_verdicts_grounds_and_its_staleness(garden):
    outdate(garden)
    sheet = pl.read_excel(garden.export_bytes("xlsx"), infer_schema_length=None, drop_empty_cols=False)
    for rows in (sheet, pl.read_csv(garden.export_bytes("csv")), pl.read_json(garden.export_bytes("json"))):
        row = rows.filter(subject="basil").row(0, named=True)
        assert [row[name] for name in ("stale", *GROUNDS)] == [
            True,
            "text",
            PASSAGE,
            "herbs.pdf",
            "p. 2",
            None,
        ]
    network = nx.read_graphml(io.BytesIO(garden.export_bytes("graphml")), force_multigraph=True)
    (edge,) = network["en:basil"]["en:herbs"].values()
    assert (edge["stale"], edge["evidence"]) == (True, PASSAGE)


def test_the_command_warns_of_stale_scores_and_explains_mistakes(garden, run, tmp_path):
    outdate(garden)
    assert "stale" in run("export", "out.ttl", "--as", "skos").stderr
    assert "hasTopConcept" in (tmp_path / "out.ttl").read_text()
    assert "--as" in run("export", "out.docx", status=1).stderr
