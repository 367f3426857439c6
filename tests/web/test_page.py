"""The page in real Chromium: the main flows, and every control."""

import json

import pytest
import rdflib
from playwright.sync_api import expect

from tests.servers.fixtures import remote, tool  # noqa: F401
from tests.web.site import answer, settled, votes

MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b>"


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
        expect(evidence.locator("blockquote mark.subject").first).to_have_text("roses")
        expect(evidence.locator("blockquote mark.object").first).to_have_text("Flowers")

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
    visit("judgments?everyone=1")
    stays_text(".vote")


def test_signing_in_by_password_leads_to_empty_pages_that_say_what_to_run(page, visit):
    visit("concepts", key="outdated")
    page.get_by_label("Password").fill("secret")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This workspace is empty")).to_be_visible()
    assert "secret" not in page.evaluate("JSON.stringify(localStorage)")
    for place, command in {
        "triples": "kg load",
        "review?kind=related": "documents with kg load FOLDER. Then kg thesaurus",
        "review?kind=suggestions": "documents with kg load FOLDER. Then kg suggest",
        "export": "kg load",
    }.items():
        visit(place)
        expect(page.locator(".blank")).to_contain_text(command)


@pytest.mark.parametrize("store", ["embedded", "neo4j"])
def test_an_afternoon_of_judging_ranking_applying_and_exporting(page, visit, plant_garden, store, request):
    garden = (
        request.getfixturevalue("garden")
        if store == "embedded"
        else plant_garden(request.getfixturevalue("remote"))
    )
    visit("review?kind=suggestions", of=garden)
    answer(page, "y")
    page.get_by_role("link", name="Related terms").click()
    expect(page.locator(".ranking")).to_be_visible()
    answer(page, "y")
    answer(page, "y")
    page.keyboard.press("r")
    expect(page.get_by_text("order saved")).to_be_visible()
    assert [vote[2:] for vote in votes(garden)] == [(2, None), (2, 1), (2, 2)]

    page.get_by_role("link", name="Triples").first.click()
    expect(page.locator(".pill.valid")).to_have_count(2)
    page.get_by_label("Theta", exact=True).fill("100")
    page.get_by_role("button", name="Apply to all triples").click()
    expect(page.get_by_role("status")).to_contain_text("Applied: 0 valid")
    page.get_by_label("Only above theta").uncheck()
    page.get_by_role("row", name="rose is a flower").click()
    expect(page.get_by_label("Evidence")).to_contain_text("unknown")
    page.keyboard.press("n")
    expect(page.locator("tr.chosen")).to_contain_text("rejected")

    page.get_by_role("link", name="Judgments").click()
    expect(page.locator(".judged tbody tr")).to_have_count(4)
    page.get_by_role("link", name="Export").click()
    expect(page.get_by_role("row", name="tulip is a flower")).to_contain_text("added")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Turtle").click()
    assert "tulip" in download.value.path().read_text("utf-8").lower()


# One of each kind: the controls that differ only in their words or their row do the same.
NEXT_CONTROL = """(tried) => {
  const controls = ":is(main, #drawer) :is(button, summary, select, input, a, [data-opens])";
  const kind = (each) => [
    each.closest("[class]:not(a, button, tr)")?.classList[0],
    each.closest(".review, #drawer, .judged")?.tagName,
    each.type ?? each.tagName,
    each.name,
    each.classList[0],
    each.dataset.keys,
    each.matches("summary, button:not([class], .terms *)") && each.textContent.replace(/\\d+/, ""),
  ].join();
  const usable = (each) => each.checkVisibility() && !each.disabled && !tried.includes(kind(each));
  const found = [...document.querySelectorAll(controls)].find(usable);
  document.querySelector("[data-trying]")?.removeAttribute("data-trying");
  found?.setAttribute("data-trying", "");
  return found && [kind(found), found.type];
}"""


def test_every_control_of_every_page_works(page, visit, garden):
    for subject in ("pump", "mill"):
        garden.judge(subject, "is_a", "machine", 2, rater="ana")
    pump = garden.triples().filter(subject="pump")["id"].item()
    places = ["concepts", "concepts?term=rose", "triples", f"triples?s=pump&r=is_a&o=machine&edge={pump}"]
    places += ["judgments", "export", "export?format=csv"]
    places += [f"review?kind={kind}" for kind in ("related", "suggestions", "triples")]
    tried, control = [], page.locator("[data-trying]")
    visit("concepts")
    for place in places:
        while True:
            page.evaluate("(place) => void (location.hash = `#/${place}`)", place)
            page.evaluate("new Promise(requestAnimationFrame)")
            settled(page)
            if not (found := page.evaluate(NEXT_CONTROL, tried)):
                break
            tried.append(found[0])
            if found[1] == "select-one":
                control.select_option(index=control.locator("option").count() - 1)
            elif found[1] in ("text", "search"):
                control.fill("1")
                page.keyboard.press("Enter")
            else:
                control.click(force=True)
            settled(page)
            assert page.locator("#toast.failed, .note:has(button)").all_inner_texts() == [], found
    assert len(tried) > 50


def test_every_route_can_be_tried_from_the_documentation(page, visit, garden):
    given = {"subject": "rose", "relation": "is_a", "object": "flower", "term": "rose", "rater": "ana"}
    given |= {"kind": "triples", "format": "csv", "id": garden.triples()["id"][0]}
    visit("api")
    settled(page)
    page.evaluate(
        """(given) => {
          for (const route of document.querySelectorAll(".operation")) {
            route.querySelector("summary").click();
            for (const box of route.querySelectorAll("[required]")) box.value = given[box.name] ?? "rose";
            if (!route.querySelector("select")) route.querySelector("button").click();
          }
        }""",
        given,
    )
    expect(page.locator(".operation pre")).to_have_count(page.locator(".operation").count() - 1)


def test_the_documentation_keeps_a_body_over_sign_in_and_has_fields_for_a_query(page, visit, garden):
    visit("api", key="outdated")
    route = page.locator(".operation", has_text="/api/score")
    route.locator("summary").click()
    route.get_by_label("Body").fill(
        '{"triples": [{"subject": "mill", "relation": "is_a", "object": "machine"}]}'
    )
    route.get_by_role("button", name="Send").click()
    page.get_by_label("Password").fill("secret")
    page.keyboard.press("Enter")
    expect(route.locator("pre")).to_contain_text('"subject": "mill"')

    page.route("**/api/queries/*", lambda asked: asked.fulfill(json=[]))  # spares the start of the engine
    route = page.locator(".operation", has_text="/api/queries/{name}")
    route.locator("summary").click()
    route.get_by_label("name", exact=True).select_option("ancestors")
    route.get_by_label("term").fill("rose")
    route.get_by_role("button", name="Send").click()
    expect(route.locator("pre")).to_contain_text("GET /api/queries/ancestors?term=rose")
