"""Mg and mg are two terms, and a name is shown as its user wrote it."""

import polars as pl

from kg.graph import property_graph


def test_symbols_are_told_apart_from_loading_to_judging(workspace, cases):
    workspace.load(*(cases / "terms/case-symbols").iterdir())
    workspace.validate("webp", 0)
    workspace.judge("Mg", "is_a", "unit", 0)
    assert workspace.triples()["subject", "object", "status", "judgment"].rows() == [
        ("Co", "gas", "unknown", None),
        ("IMPACT", "outcome", "unknown", None),
        ("Mg", "element", "unknown", None),
        ("Mg", "unit", "invalid", 0),
        ("mg", "unit", "valid", None),
    ]


def test_cypher_keeps_lower_case_names_and_a_judgment_by_one_finds_its_edge(workspace, tmp_path):
    (tmp_path / "t.csv").write_text("subject,relation,object\nMg,is_a,IMPACT\nDNA,is_a,C++\n")
    workspace.load(tmp_path / "t.csv")
    workspace.judge("mg", "is_a", "impact", 2)
    view = workspace.state.view()
    graph = property_graph(view.read, view.log)
    assert graph["Term"]["name", "text"].rows() == [
        ("c++", "C++"),
        ("DNA", "DNA"),
        ("impact", "IMPACT"),
        ("mg", "Mg"),
    ]
    assert workspace.triples().filter(pl.col("judgment") == 2)["subject"].to_list() == ["Mg"]


def test_a_name_is_listed_and_exported_as_it_was_written(workspace, tmp_path, run):
    (tmp_path / "t.csv").write_text("subject,relation,object\nAda Lovelace,studied,mRNA splicing\n")
    workspace.load(tmp_path / "t.csv")
    listed = workspace.triples()["subject", "subject_text", "object_text"]
    assert listed.rows() == [("ada lovelace", "Ada Lovelace", "mRNA splicing")]
    assert b"Ada Lovelace" in workspace.export_bytes("csv")
    assert "Ada Lovelace" in run("triples").stdout


def test_an_ontology_typed_in_capitals_has_no_long_symbols(workspace, tmp_path):
    (tmp_path / "o.obo").write_text(
        "[Term]\nid: G:1\nname: VEGETABLE\n\n[Term]\nid: G:2\nname: CARROT\nis_a: G:1\n"
    )
    (tmp_path / "text.txt").write_text("We grow vegetables such as carrots.")
    workspace.load(tmp_path / "o.obo", tmp_path / "text.txt")
    workspace.validate("webp", 0)
    assert workspace.triples()["status"].to_list() == ["valid"]
