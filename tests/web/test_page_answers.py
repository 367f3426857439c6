"""Answers go only where the person meant, and the page tells the truth about them."""

from playwright.sync_api import expect

from tests.web.site import answer, settled, votes


def waiting(workspace):
    return workspace.to_judge(rater="ana")["subject", "object"].rows()


def test_the_keyboard_judges_skips_and_undoes(page, visit, garden):
    asked = waiting(garden)
    visit("review")
    expect(page.locator(".progress")).to_contain_text("6 to go")
    for key in "ysnpu2":
        answer(page, key)
    assert votes(garden) == [(*asked[0], 2, None), (*asked[2], 0, None), (*asked[3], 2, None)]
    for key in "yy":
        answer(page, key)
    expect(page.get_by_text("You have reached the end")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator(".progress")).to_contain_text("4 judged · 2 to go")
    expect(page.locator(".claim .subject")).to_have_text(asked[5][0], ignore_case=True)


def test_a_double_click_accepts_one_item_and_a_hovered_answer_does_not_look_chosen(page, visit, garden):
    asked = waiting(garden)
    visit("review")
    accept = page.get_by_role("button", name="Accept")
    accept.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".progress")).to_contain_text("1 judged")
    accept.hover()
    page.mouse.down(click_count=2)  # the second click of a slow double click finds the next question
    page.mouse.up(click_count=2)
    settled(page)
    assert votes(garden) == [(*asked[0], 2, None)]
    looks = "(button) => getComputedStyle(button).borderColor"
    hovered = accept.evaluate(looks)
    assert hovered == page.get_by_role("button", name="Skip").evaluate(looks)
    answer(page, "k")
    assert accept.evaluate(looks) != hovered


def test_keys_pressed_while_the_server_stalls_judge_only_the_item_shown(page, visit, site, garden):
    asked = waiting(garden)
    visit("review")
    settled(page)
    site.running.clear()
    page.keyboard.type("yyyy")
    expect(page.get_by_role("status")).to_have_text("Saving…")
    site.running.set()
    expect(page.locator(".progress")).to_contain_text("1 judged")
    settled(page)
    assert garden.judgments(history=True)["subject", "object"].rows() == asked[:1]


def test_a_save_has_a_time_limit_and_its_fate_is_told_later(page, visit, garden):
    held = []
    page.route("**/api/judgments", lambda route: held.append(route.fetch()))  # stored, but never answered
    visit("review?kind=suggestions")
    settled(page)
    page.evaluate(
        "{ const limit = AbortSignal.timeout.bind(AbortSignal); AbortSignal.timeout = (t) => limit(t / 5) }"
    )
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text(
        "Not confirmed. The server does not answer within 10 seconds"
    )
    expect(page.get_by_role("button", name="Accept")).to_have_attribute("aria-pressed", "true")
    assert votes(garden) == [("tulip", "flower", 2, None)]


def test_a_restart_loses_no_place_and_leaves_no_false_alarm(page, visit, site, garden):
    asked = waiting(garden)
    visit("review")
    answer(page, "s")
    settled(page)
    site.stop()
    try:
        page.keyboard.press("y")
        expect(page.get_by_role("status")).to_contain_text("does not answer")
        expect(page.locator(".progress")).to_contain_text("0 judged")
    finally:
        site.start(garden)
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That password was not accepted")).to_be_visible()
    page.route("**/api/session", lambda route: route.abort(), times=1)
    page.get_by_label("Password").fill("secret")
    page.keyboard.press("Enter")
    expect(page.locator("#gate")).to_contain_text("The server does not answer")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Not saved. Please answer again.")
    answer(page, "n")
    expect(page.locator("#toast.failed")).to_be_hidden()
    assert votes(garden) == [(*asked[1], 0, None)]


def test_what_failed_to_load_is_tried_again_and_a_saved_answer_is_not_blamed(page, visit, garden):
    down = ["evidence", "start="]
    page.route(
        "**/api/**",
        lambda route: route.abort() if any(part in route.request.url for part in down) else route.continue_(),
    )
    visit("review?kind=suggestions")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    down.remove("evidence")
    expect(page.locator("blockquote").first).to_contain_text("tulips")
    page.keyboard.press("y")
    expect(page.locator(".question")).to_contain_text("does not answer")
    expect(page.locator("#toast.failed")).to_be_hidden()
    down.clear()
    expect(page.get_by_text("Nothing is left")).to_be_visible()
    assert votes(garden) == [("tulip", "flower", 2, None)]


def test_judgments_are_listed_with_disagreements_and_can_be_changed(page, visit, garden):
    garden.judge("tulip", "is_a", "flower", 2, rater="Ana")
    garden.judge("tulip", "is_a", "flower", 0, rater="ben")
    garden.judge("rose", "RELATED", "vine", 2, rater="ana", rank=1)
    garden.judge("pump", "is_a", "machine", 2, rater="ben")
    visit("judgments")
    rows = page.locator(".judged tbody tr")
    expect(rows).to_contain_text(["similar, rank 1", "ben rejectedRaters disagree, no majority"])
    page.get_by_label("Also what only others judged").check()
    expect(rows).to_have_count(3)
    page.get_by_label("Only where raters disagree").check()
    expect(rows).to_have_count(1)
    rows.click()
    page.keyboard.press("p")
    expect(rows).to_contain_text("partly")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("No judgment matches")).to_be_visible()
    assert garden.votes(rater="ana")["object"].to_list() == ["vine"]


def test_a_seed_stays_until_it_is_ranked_and_one_key_more_overwrites_nothing(page, visit, garden):
    visit("review?kind=related")
    settled(page)
    seed, terms = page.locator(".progress b").inner_text(), page.locator(".terms button").count()
    for _ in range(terms):
        answer(page, "y")
    page.keyboard.press("n")
    for come_back in (page.reload, lambda: visit("review?kind=related")):
        come_back()
        expect(page.get_by_text("Every term of this seed is judged")).to_be_visible()
        expect(page.locator(".progress b")).to_have_text(seed)
    assert [vote[2] for vote in votes(garden)] == [2] * terms


def test_next_seed_leaves_a_seed_that_was_opened_from_its_concept(page, visit, garden):
    for seed in ("rose", "vine"):
        visit(f"concepts?term={seed}")
        page.get_by_role("link", name="Review and rank").click()
        expect(page.locator(".progress b")).to_have_text(seed)
        page.get_by_role("button", name="Next seed").click()
        expect(page.locator(".progress b")).not_to_have_text(seed)
        expect(page.locator(".claim")).to_be_visible()


def test_similar_terms_are_ranked_blind_in_one_write(page, visit, garden):
    visit("review?kind=related&seed=rose")
    expect(page.locator(".queue")).to_contain_text("fused")
    page.get_by_label("Blind").check()
    settled(page)
    assert not {"fused", "second", "score"} & set(page.locator(".split").inner_text().split())
    first, second, *_ = page.locator(".terms button").all_inner_texts()
    answer(page, "y")
    answer(page, "y")
    page.get_by_role("button", name=f"Move {second} up").click()
    expect(page.get_by_text("order saved")).to_be_visible()
    assert votes(garden) == [("rose", second, 2, 1), ("rose", first, 2, 2)]
    assert garden.judgments()["time"].n_unique() == 1
    page.keyboard.press("u")
    expect(page.get_by_text("not ranked yet")).to_be_visible()
    assert [vote[2:] for vote in votes(garden)] == [(2, None), (2, None)]
