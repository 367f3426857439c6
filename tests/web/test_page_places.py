"""Finding one's way: the history, the tree and the links."""

from playwright.sync_api import expect

from tests.web.site import PHONE, settled

SCROLLED = "document.querySelector('article').scrollTop + (document.querySelector('.split')?.scrollTop ?? 0)"


def test_back_and_a_shared_address_keep_the_page_the_drawer_and_the_scroll(page, visit, estate):
    visit("triples?sort=name")
    page.get_by_role("button", name="Next").first.click()
    expect(page.locator(".pager").first).to_contain_text("51–100")
    page.locator("tbody tr").nth(40).click()
    settled(page)
    claim, scrolled, address = page.locator(".claim").inner_text(), page.evaluate(SCROLLED), page.url
    assert scrolled > 500
    page.locator(".claim a").first.click()
    expect(page.locator(".iri")).to_be_visible()
    for come_back in (page.go_back, lambda: visit(address.partition("#/")[2])):
        come_back()
        expect(page.locator(".pager").first).to_contain_text("51–100")
        expect(page.locator(".claim")).to_have_text(claim)
        expect(page.locator("tr.chosen")).to_be_in_viewport()
        assert page.evaluate(SCROLLED) == scrolled


def test_on_a_phone_back_closes_the_drawer_and_a_new_concept_opens_at_its_top(page, visit, estate):
    page.set_viewport_size(PHONE)
    visit("concepts?term=tree")
    page.get_by_role("row", name="oak is a tree").click()
    expect(page.get_by_label("Evidence")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Evidence")).to_be_hidden()
    expect(page.get_by_role("row", name="oak is a tree")).to_be_in_viewport()
    page.go_forward()
    page.locator(".claim").get_by_role("link", name="oak").click()
    expect(page.locator("h1")).to_have_text("oak")
    settled(page)
    assert page.evaluate(SCROLLED) == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_all_children_are_reachable_and_each_is_listed_once(page, visit, estate):
    visit("concepts?term=tree")
    page.get_by_role("link", name="14 more").click()
    expect(page.locator(".relatives")).to_be_focused()
    expect(page.locator(".relatives a")).to_have_count(17)

    tree = page.locator(".tree")
    page.get_by_placeholder("Search concepts").fill("herb220")
    page.keyboard.press("Enter")
    page.get_by_placeholder("Search concepts").fill("")
    expect(tree.locator("[aria-current]")).to_have_text("herb220")
    tree.get_by_role("button", name="30 more").dblclick()
    settled(page)
    assert tree.locator("li li li a").all_inner_texts() == [f"herb{n:03}" for n in range(230)]
    tree.get_by_label("Concepts below egg").dblclick()
    expect(tree.get_by_role("link", name="hen")).to_have_count(2)  # as a root, and below its own child


def test_all_opens_just_the_concepts_triples_and_a_plural_finds_it(page, visit, estate):
    visit("concepts")
    page.get_by_placeholder("Search concepts").fill("herbs")
    page.locator(".matches a").first.click()
    page.get_by_role("link", name="All 231").click()
    expect(page.locator(".pager").first).to_contain_text("of 231 triples")  # and not "herbal tea"


def test_the_keyboard_goes_from_a_row_into_the_drawer_and_back(page, visit, garden):
    visit("triples")
    rows = page.locator("tbody tr")
    rows.first.press("Enter")
    page.keyboard.press("j")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(rows.nth(1)).to_be_focused()
