"""The page explains a verdict, and agrees with the workspace."""

import shlex

import polars as pl
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from kg.cli import app
from tests.web.site import answer, settled, votes


def test_a_quotation_leads_with_its_place_and_the_text_around_it(page, visit, estate):
    visit("triples?status=invalid")
    page.get_by_role("row", name="whale is a fish").click()
    passage = page.locator("#drawer blockquote").first
    expect(passage.locator("q")).to_have_text("It is a myth that whales are fish.")
    expect(passage.locator("mark")).to_have_text(["whales", "fish"])
    expect(passage).to_contain_text("sea life. It is a myth that whales are fish. They breathe air")
    expect(passage.locator("cite")).to_have_text("guide.md, The pond")
    page.get_by_text("All scores and pattern counts").click()
    expect(page.locator(".scores")).to_contain_text("webp")


def test_an_axiom_shows_its_two_places_and_one_key_takes_the_proposal(page, visit, estate):
    visit("review?status=invalid")
    page.locator(".terms").get_by_role("button", name="ivy").click()
    expect(page.locator(".verdict")).to_contain_text("its definition calls it a kind of vine")
    expect(page.locator(".reasons li")).to_have_count(2)
    expect(page.locator(".passage q")).to_have_text("Trees such as oaks grow here.")
    expect(page.locator(".places a")).to_have_text(["plant", "tree", "plant", "vine"])
    answer(page, "a")
    assert votes(estate) == [("ivy", "tree", 0, None), ("ivy", "vine", 2, None)]
    answer(page, "u")
    assert votes(estate) == []
    page.get_by_label("Blind").check()
    settled(page)
    expect(page.locator(".verdict, .reasons, .proposal")).to_have_count(0)


def test_the_slider_shows_what_would_pass(page, visit, garden):
    garden.judge("rose", "is_a", "flower", 2)
    garden.judge("pump", "is_a", "machine", 0)
    visit("triples")
    figures = page.locator(".figures dd")
    expect(figures).to_have_text(["2", "50%", "100%"])
    page.get_by_role("slider").press("End")
    expect(figures).to_have_text(["0", "–", "0%"])
    expect(page.get_by_text("No triple matches")).to_be_visible()
    page.get_by_role("slider").press("Home")
    expect(page.locator("tbody tr")).to_have_count(2)


@pytest.mark.parametrize("by", ["button", "command"])
def test_a_theta_gives_what_the_slider_promised_and_keeps_the_other_settings(page, visit, garden, by):
    garden.validate("cocitation", 99, thetas={"part_of": 50}, strict=True, unit="sentence", split_terms=True)
    settings = garden.state.view().graph.meta["verdicts"]
    visit("triples?theta=0")
    expect(page.locator(".outcome")).to_contain_text("keep their own theta: part of (50)")
    promised = int(page.locator(".figures dd").inner_text())
    if by == "button":
        page.get_by_role("button", name="Apply").click()
    else:
        assert (
            CliRunner().invoke(app, shlex.split(page.locator(".outcome code").text_content())[1:]).exit_code
            == 0
        )
    expect(page.locator(".pill.valid")).to_have_count(promised)
    assert garden.counts()["valid"].item() == promised > 0
    assert garden.state.view().graph.meta["verdicts"] == settings | {"theta": 0}


def test_the_page_follows_commands_in_a_terminal(page, visit, garden, tmp_path):
    (tmp_path / "more.txt").write_text("Plants such as vines climb.")
    visit("triples?passing=1")
    expect(page.locator("tbody tr")).to_have_count(2)
    garden.load(tmp_path / "more.txt")
    expect(page.locator("#banner")).to_contain_text("out of date")
    garden.validate("webp", 0.5)
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.get_by_label("Theta", exact=True)).to_have_value("0.5")
    expect(page.locator("tbody .pill")).to_have_text(["valid"] * 3)
    garden.judge("vine", "is_a", "plant", 0)
    expect(page.get_by_role("row", name="vine is a plant")).to_contain_text("rejected")


def test_a_theta_out_of_range_is_named_and_the_controls_stay(page, visit, garden):
    visit("triples?theta=160")
    box = page.get_by_label("Theta", exact=True)
    expect(box).to_have_value("1")
    box.fill("160")
    box.press("Enter")
    expect(page.locator(".outcome")).to_contain_text("A theta for webp is a number from 0 to 100")
    assert "160" not in page.url
    box.fill("100")
    box.press("Enter")
    expect(page.get_by_role("slider")).to_have_value("100")
    box.press("ArrowUp")
    page.reload()
    expect(box).to_have_value("100")


def test_export_shows_what_it_adds_and_leaves_out_before_the_download(page, visit, garden):
    visit("export")
    expect(page.get_by_text("This download adds nothing")).to_be_visible()
    page.locator(".omissions a").first.click()
    expect(page.locator("tbody tr").first).to_contain_text("left out")
    page.get_by_label("Format").select_option("kgcl")
    page.get_by_role("button", name="Download KGCL").click()
    expect(page.get_by_role("status")).to_contain_text("Nothing was downloaded")
    page.get_by_label("Format").select_option("turtle")
    page.get_by_label("Also add what kg called valid").check()
    expect(page.get_by_text("1 statement added, 1 new concept")).to_be_visible()
    expect(page.locator("tbody tr")).to_contain_text(["pump is a machine"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Turtle").click()
    assert "pump" in download.value.path().read_text("utf-8")


def test_a_builders_graph_is_filtered_by_relation_and_document_and_twin_edges_stay_apart(
    page, visit, workspace, tmp_path
):
    output = tmp_path / "output"
    output.mkdir()
    claims = ["Ada wrote to Charles.", "Ada visited Charles.", "Charles built the engine."]
    pl.DataFrame({"id": ["u1", "u2"], "text": [claims[0], " ".join(claims[1:])]}).write_parquet(
        output / "text_units.parquet"
    )
    edges = {
        "id": ["a", "b", "c"],
        "source": ["ADA", "ADA", "CHARLES"],
        "target": ["CHARLES", "CHARLES", "ENGINE"],
    }
    edges |= {"description": claims, "text_unit_ids": [["u1"], ["u2"], ["u2"]]}
    pl.DataFrame(edges).write_parquet(output / "relationships.parquet")
    (tmp_path / "more.csv").write_text("subject,relation,object,document\nAda,BORN_IN,London,u1\n")
    workspace.load(output, tmp_path / "more.csv")
    visit("triples")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(4)
    page.get_by_label("Relation", exact=True).select_option("BORN_IN")
    expect(rows).to_have_count(1)
    page.get_by_label("Relation", exact=True).select_option("")
    page.get_by_label("Document").fill("u2")
    page.keyboard.press("Enter")
    expect(rows).to_contain_text(claims[1:])
    for document, claim, key in (("u1", claims[0], "y"), ("u2", claims[1], "n")):
        visit(f"review?document={document}&relation=related_to")
        page.locator(".terms button", has_text="ada").click()
        expect(page.locator(".lead")).to_contain_text(claim)
        answer(page, key)
    judged = workspace.triples().drop_nulls("judgment").sort("judgment")
    assert judged["claim", "judgment"].rows() == [(claims[1], 0), (claims[0], 2)]
    page.get_by_role("link", name="Concepts").click()
    page.get_by_placeholder("Search concepts").fill("charl")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(3)
