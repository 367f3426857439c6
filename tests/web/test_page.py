"""The page in real Chromium."""

import json
from contextlib import contextmanager
from threading import Thread

import pytest
import rdflib
import uvicorn
from playwright.sync_api import expect

from kg.web.app import create_app
from kg.web.guard import Access
from kg.web.server import address_of, listen

MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b>"
PATIENCE = 30_000  # milliseconds
expect.set_options(timeout=PATIENCE)


@contextmanager
def running(app):
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
        thread = Thread(target=server.run, args=[[listener]])
        address = address_of(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a dialog, or a request that leaves this machine."""
    faults = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.set_default_timeout(PATIENCE)
        opened.on("pageerror", faults.append)
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        opened.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield opened
    assert faults == []


@pytest.fixture
def visit(page, workspace):
    """Open a page of the `workspace` fixture, signed in as the rater ana."""
    access = Access("secret")
    with running(create_app(workspace, access)) as address:

        def go(place, key=access.key):
            page.goto(f"{address}/health")
            for saved in (["key", key], ["rater", "ana"]):
                page.evaluate("(saved) => localStorage.setItem(...saved)", saved)
            page.goto(f"{address}/#/{place}")

        yield go


def votes(workspace):
    return workspace.judgments()["subject", "object", "value", "rank"].rows()


def test_from_search_to_concept_to_evidence_to_judgment_to_export(page, serve, garden):
    assert b"sweet peas" not in garden.export_bytes("turtle")
    with serve() as kg:
        page.goto(kg.page)
        page.get_by_placeholder("Search concepts").fill("queen")
        assert kg.key not in page.url
        page.get_by_role("link", name="Rose “queen of flowers”").click()
        expect(page.get_by_text("A thorny shrub.")).to_be_visible()
        page.get_by_role("row", name="rose is a flower").click()
        evidence = page.get_by_label("Evidence")
        expect(evidence.locator("blockquote mark.subject")).to_have_text("roses")
        expect(evidence.locator("blockquote mark.object")).to_have_text("Flowers")

        page.locator(".methods").get_by_role("button", name="sweet peas").first.click()
        expect(evidence.locator("blockquote").first).to_contain_text("water")
        page.keyboard.press("y")
        page.get_by_label("Your name").fill("Ana Lima")
        page.keyboard.press("Enter")
        expect(evidence.get_by_role("button", name="Similar", exact=True)).to_have_attribute(
            "aria-pressed", "true"
        )

        page.get_by_role("link", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download Turtle").click()
        exported = rdflib.Graph().parse(download.value.path(), format="turtle")
    assert rdflib.Literal("sweet peas", "en") in exported.objects(rdflib.URIRef("http://example.org/Rose"))
    assert garden.judgments()["rater"].to_list() == ["Ana Lima"]


def test_markup_in_labels_and_documents_stays_text(page, visit, workspace, tmp_path):
    label, rdfs = f"rose {MARKUP}", "http://www.w3.org/2000/01/rdf-schema#"
    (tmp_path / "marked.ttl").write_text(
        f"<javascript:alert(1)> <{rdfs}label> {json.dumps(label)} ; <{rdfs}comment> {json.dumps(MARKUP)} ;"
        f" <{rdfs}subClassOf> <urn:flower> ."
        f' <urn:flower> <{rdfs}label> "flower" ; <{rdfs}subClassOf> <urn:plant> .'
        f' <urn:plant> <{rdfs}label> "plant" .'
    )
    document = {"title": MARKUP, "text": f"We sell plants such as flowers, in {MARKUP} pots."}
    (tmp_path / "marked.jsonl").write_text(json.dumps(document) + "\n")
    workspace.load(tmp_path / "marked.ttl", tmp_path / "marked.jsonl")
    workspace.validate("webp")
    workspace.judge("flower", "is_a", "plant", 2, rater=MARKUP)

    def stays_text(*selectors):
        for selector in selectors:
            expect(page.locator(selector).filter(has_text=MARKUP).first).to_be_attached()
        assert page.locator("#planted, img[src=x], a[href^=javascript]").count() == 0

    visit("concepts?term=javascript:alert(1)")
    stays_text("h1", ".lead", ".chips", ".tree", ".neighbourhood", ".triples")
    visit("triples")
    page.get_by_role("row", name="flower is a plant").click()
    stays_text(".triples", "blockquote p", "blockquote cite", ".concordance", ".votes")
    visit("review")
    stays_text(".queue")


def test_the_keyboard_judges_skips_and_undoes_in_order(page, visit, garden):
    waiting = garden.to_judge(rater="ana")["subject", "object"].rows()
    visit("review")
    expect(page.locator(".progress")).to_contain_text("6 to go")
    page.keyboard.type("ysnpu")
    expect(page.locator(".terms [data-value='0']")).to_have_count(1)
    page.keyboard.type("2")
    expect(page.locator(".terms [data-value='2']")).to_have_count(2)
    assert votes(garden) == [(*waiting[0], 2, None), (*waiting[2], 0, None), (*waiting[3], 2, None)]
    page.keyboard.type("yy")
    expect(page.get_by_text("You have reached the end")).to_be_visible()
    page.keyboard.type("u")
    expect(page.locator(".progress")).to_contain_text("4 judged · 2 to go")
    expect(page.locator(".claim .subject")).to_have_text(waiting[5][0])


def test_an_answer_that_was_not_saved_is_not_shown_as_saved(page, visit, garden):
    # Before the page loads, since a busy browser can miss a route that is added just before the request.
    refusals = ["abort"]
    page.route("**/api/judgments", lambda route: route.abort() if refusals else route.continue_())
    visit("review?kind=suggestions")
    expect(page.locator(".claim")).to_have_text("tulip is a flower")
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text("did not go through")
    expect(page.locator(".progress")).to_contain_text("0 judged")
    assert votes(garden) == []
    refusals.clear()
    page.keyboard.press("y")
    expect(page.get_by_text("Nothing is left")).to_be_visible()
    assert votes(garden) == [("tulip", "flower", 2, None)]


def test_similar_terms_are_ranked_blind(page, visit, garden):
    visit("review?kind=related&seed=rose")
    expect(page.locator(".queue")).to_contain_text("fused")
    page.get_by_label("Blind").check()
    expect(page.locator(".claim")).to_be_visible()
    assert not {"fused", "second", "score"} & set(page.locator(".split").inner_text().split())
    first, second, *_ = page.locator(".terms button").all_inner_texts()
    page.keyboard.type("yy")
    page.get_by_role("button", name=f"Move {second} up").click()
    expect(page.get_by_text("order saved")).to_be_visible()
    assert votes(garden) == [("rose", second, 2, 1), ("rose", first, 2, 2)]
    page.keyboard.press("u")
    expect(page.get_by_text("not ranked yet")).to_be_visible()
    assert [vote[2:] for vote in votes(garden)] == [(2, None), (2, None)]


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


def test_signing_in_by_password_leads_to_empty_pages_that_say_what_to_run(page, visit):
    visit("concepts", key="outdated")
    page.get_by_label("Password").fill("secret")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This workspace is empty")).to_be_visible()
    assert "secret" not in page.evaluate("JSON.stringify(localStorage)")
    for place, command in {
        "triples": "kg extract",
        "review?kind=related": "kg thesaurus",
        "export": "kg load",
    }.items():
        visit(place)
        expect(page.locator(".blank")).to_contain_text(command)


def test_a_route_can_be_tried_from_the_documentation(page, visit, garden):
    visit("api")
    route = page.locator(".operation", has_text="/api/review/{kind}")
    route.locator("summary").click()
    route.get_by_label("kind").fill("suggestions")
    route.get_by_label("rater").fill("ana")
    route.get_by_role("button", name="Send").click()
    expect(route.locator("pre")).to_contain_text('"subject": "tulip"')
