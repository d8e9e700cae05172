"""Every view of the demo, in Chromium."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle, visit

ROUTES = ("overview", "expertise", "review", "notes", "notes?note=Orders API", "notes?q=retry", "graph", "proposals")

# Each text's colour against what is behind it, by the formula of WCAG 2.
FAINT_TEXT = """() => {
    const parts = colour => colour.match(/[\\d.]+/g).map(Number);
    const linear = c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    const ground = e => parts(getComputedStyle(e).backgroundColor);
    const behind = e => (ground(e)[3] ?? 1) < 1 ? behind(e.parentElement) : ground(e);
    const worded = e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim());
    return [...document.querySelectorAll("body *")].filter(worded).filter(e => {
        const style = getComputedStyle(e);
        const ratio = light(parts(e instanceof SVGElement ? style.fill : style.color)) / light(behind(e));
        return Math.max(ratio, 1 / ratio) < 4.5;
    }).map(e => e.outerHTML.slice(0, 80));
}"""
UNNAMED = """() => [...document.querySelectorAll("a, button, select, input:not([type=hidden]), svg:not([aria-hidden])")]
    .filter(e => e.checkVisibility() && !e.getAttribute("aria-label") && !e.labels?.length)
    .filter(e => !e.matches("a, button") || !e.textContent.trim()).map(e => e.outerHTML.slice(0, 80))"""

BROKEN_WORDS = """() => [...document.querySelectorAll(":is(th, td)")].flatMap(cell => {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
    while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.push(word[0]);
    }
    return broken;
})"""


def copied(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (340, "dark")])
def test_every_view_fits_and_can_be_read(demo, open_page, width, theme):
    page = open_page(demo, viewport={"width": width, "height": 800}, color_scheme=theme)
    for route in ROUTES:
        visit(page, route.replace(" ", "%20"))
        assert page.locator("h1").count() == 1, route
        assert page.locator("main .failure").count() == 0, route
        assert page.evaluate("document.documentElement.scrollWidth") <= width, route
        assert page.evaluate(FAINT_TEXT) == [], route
        assert page.evaluate(UNNAMED) == [], route
        assert page.evaluate(BROKEN_WORDS) == [], route
        if route == "overview":
            page.locator(".card:has(.calendar)").scroll_into_view_if_needed()
            expect(page.locator(".calendar").get_by_text("Wed")).to_be_in_viewport(ratio=0.9)
            expect(page.locator(".calendar rect").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".banner")).to_contain_text("Sample data")


def test_the_overview_has_every_part(demo, open_page):
    page = open_page(demo)
    assert page.locator("main h2").all_inner_texts() == [
        *("Today's standup", "Last 90 days", "Activity", "Weekly velocity", "Commit types", "Work hours"),
        *("Days of the week", "Repositories", "Patterns", "Growth goals"),
    ]
    page.locator(".calendar rect").nth(-2).hover()
    expect(page.locator("#tip")).to_have_text("5 commits on Tue 16 Jun 2026")
    page.get_by_text("Show as a table: weekly velocity").click()
    expect(page.locator("details[open] tbody tr")).to_have_count(13)


def test_the_keyboard_reaches_a_claim_and_its_evidence(demo, open_page):
    page = open_page(demo)
    for _ in range(4):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    claim = page.locator("button.claim", has_text="Python")
    claim.wait_for()
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator("button.claim:focus").count():
            break
    expect(claim).to_be_focused()
    expect(claim).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    drawer = page.get_by_role("dialog")
    expect(drawer).to_contain_text("stop double charges")
    assert page.evaluate(FAINT_TEXT) == []
    drawer.get_by_role("button", name="Show all 130").press("Enter")
    expect(drawer.locator(".commits li")).to_have_count(130)
    page.keyboard.press("Escape")
    expect(claim).to_be_focused()
    page.wait_for_function("() => history.state === null")  # the drawer's entry is gone, or Back would do nothing

    page.get_by_role("link", name="Areas").click()
    page.locator("button.claim", has_text="orders/refunds").click()
    expect(drawer).to_contain_text("Who else knows it")
    page.go_back()
    expect(drawer).to_be_hidden()
    assert page.url.endswith("#/expertise?kind=area")
    page.go_back()
    expect(claim).to_be_visible()


def test_a_chosen_quarter_prints_light_and_without_prompts(demo, open_page):
    page = open_page(demo, color_scheme="dark")
    visit(page, "review")
    page.get_by_label("Quarter", exact=True).select_option(label="2026-Q1")
    expect(page.locator("h1")).to_have_text("Sam Sample: 2026-Q1 review")
    assert copied(page, "Copy Markdown").startswith("# Sam Sample: 2026-Q1 review\n")
    assert "Add the impact" in page.locator("body").inner_text()
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "Highlights" in printed
    assert [word for word in ("Add the impact", "Edit the", "Overview", "Copy") if word in printed] == []
    expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_notes_can_be_searched_read_and_followed(demo, open_page):
    page = open_page(demo)
    visit(page, "notes")
    page.keyboard.press("/")
    page.keyboard.type("jitter")
    page.locator("#results a:has(mark)", has_text="Add jitter").first.click()
    expect(page.locator(".reader h2")).to_have_text("Add jitter to retries")
    expect(page.get_by_role("searchbox")).to_have_value("jitter")
    page.locator(".reader").get_by_role("link", name="Webhook delivery").click()
    page.locator(".reader .prose").get_by_role("link", name="charges").click()
    expect(page.locator(".reader h2")).to_have_text("Idempotency keys on every charge")
    page.get_by_role("link", name="Show in the graph").click()
    expect(page.locator(".canvas a")).to_have_count(4)
    page.locator(".canvas a", has_text="Orders API").press("Enter")
    expect(page.locator(".reader .prose table")).to_contain_text("Postgres 14")


def test_the_theme_follows_the_system_until_it_is_switched(demo, open_page):
    page = open_page(demo, color_scheme="dark")
    button, root = page.get_by_role("button", name="Dark theme"), page.locator("html")
    expect(button).to_have_attribute("aria-pressed", "true")
    button.click()
    page.reload()
    expect(root).to_have_css("color-scheme", "light")
    button.click()
    expect(root).to_have_css("color-scheme", "light dark")


def test_the_token_leaves_the_address_and_a_new_tab_still_works(demo, open_page):
    page, token = open_page(demo), demo.partition("token=")[2]
    assert "token" not in page.url
    assert token not in page.content()
    second, requests = page.context.new_page(), []
    second.on("request", lambda request: requests.append(request))
    second.goto(f"{page.url}#/expertise")
    settle(second)
    expect(second.locator("button.claim").first).to_be_visible()
    headers = [request.all_headers() for request in requests]
    assert [each for each in headers if "referer" in each or token in each.get("cookie", "")] == []
