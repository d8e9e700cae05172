"""Overview, Expertise and Review on repositories made here, in Chromium."""

import shutil
import time
from types import SimpleNamespace

from playwright.sync_api import expect

from benchmarks.browser import settle, visit
from engineer_brain.core.clock import DAY
from engineer_brain.dashboard import result_cache
from tests.sandbox import NOW

CLIPBOARD = """async () => {
    const [item] = await navigator.clipboard.read();
    return Object.fromEntries(await Promise.all(item.types.map(async t => [t, await (await item.getType(t)).text()])));
}"""


def column(page, table, number):
    """Return the numbers in one column of a card's table."""
    cells = page.locator(f".card:has(h2:text-is('{table}')) tbody td:nth-of-type({number})")
    return [int(text) for text in cells.all_text_contents()]


def test_the_overview_adds_up_copies_rich_text_and_follows_the_day(box, serve, open_page, monkeypatch):
    api = box.repo("api")
    api.git("remote", "add", "origin", "https://github.com/acme/api.git")
    api.commit("feat: add the first export", at="2026-02-03T15:00")
    api.commit("feat: add the second export", at="2026-06-03T09:00+0900")  # 20:00 on Tuesday here
    api.branch("questions")
    for step in ("one", "two"):
        api.commit(f"feat: add step {step}", at="2026-06-15T08:00")
    api.squash("questions", "feat: add the Q&A page (#77)")
    moments = [NOW]
    page = open_page(serve(lambda: moments[-1]))

    assert page.locator(".totals dd").all_inner_texts()[:3] == ["2", "2", "2"]
    hours = column(page, "Work hours", 1)
    assert (sum(hours), hours[11], hours[20]) == (2, 1, 1)
    assert column(page, "Work hours", 2) == [0] * 15 + [1] + [0] * 8
    assert column(page, "Days of the week", 2) == [0, 2, 0, 0, 0, 0, 0]
    full_weeks = [week["commits"] for week in box.json("reflect")["weeks"]]
    assert column(page, "Weekly velocity", 1) == [*full_weeks, 1]
    expect(page.locator(".bar.running")).to_be_visible()
    expect(page.locator(".median")).to_have_text("Median 0 a week")
    expect(page.locator(".trend")).to_contain_text("the last 4 full weeks (1 commit) with the 4 before (0)")

    formats = page.get_by_label("Format to copy")
    assert formats.input_value() == box.run("sync", "--as-of", NOW).stdout.strip()
    formats.select_option(label="Slack")
    held = []
    page.route("**/part/history*", lambda route: held.append(route), times=1)
    page.clock.install()
    page.reload()
    page.get_by_role("button", name="Copy").click()  # the standup does not wait for the history
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    expect(page.locator(".totals")).to_contain_text("Reading your history")
    held[0].continue_()
    copied = page.evaluate(CLIPBOARD)
    assert copied["text/plain"] == box.run("sync", "--format", "plain", "--as-of", NOW).stdout.strip()
    assert "Q&A page (#77" in copied["text/plain"]
    assert '<a href="https://github.com/acme/api/pull/77"' in copied["text/html"]

    settle(page)
    moments.append("2026-06-18T08:00")
    monkeypatch.setattr(result_cache, "time", SimpleNamespace(time=lambda: time.time() + DAY))
    page.clock.fast_forward("08:00:00")
    expect(page.locator("h1")).to_have_text("Thursday, 18 June 2026")
    expect(page.locator(".repos")).to_contain_text("2 days ago")


def test_a_highlight_is_edited_in_place_and_holds_for_weeks_and_years(box, serve, open_page):
    api = box.repo("api")
    api.commit("feat: add receipts (#7)", "receipts/send.py", lines=200)
    api.commit("feat: add refunds", "refunds/pay.py", lines=100)
    page = open_page(serve() + "#/review?quarter=2031-Q1", refusals=[409])
    expect(page.get_by_role("alert")).to_contain_text("has not begun")
    page.get_by_label("Quarter", exact=True).select_option(label="2026-Q2")
    receipts, refunds = (page.locator(".highlights > li", has_text=word) for word in ("#7", "refunds"))
    receipts.get_by_text("Edit the impact or title").click()
    assert page.locator("#copy-format").input_value() == box.run("quarterly", "this", "--as-of", NOW).stdout
    assert page.get_by_role("heading", name="Highlights").count() == 1

    receipts.get_by_label("Impact").fill("ghp_" + "a1B2c3D4e5F6" * 3)
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("token")
    settle(page)
    refunds.get_by_text("Edit the impact or title").click()
    refunds.get_by_label("Title").fill("Not saved yet")
    receipts.get_by_label("Impact").fill("Support answers <b>half</b> as many questions")
    receipts.get_by_label("Title").fill("Receipts by mail")
    page.keyboard.press("Enter")
    expect(receipts.locator("strong").first).to_have_text("Receipts by mail")
    expect(refunds.get_by_role("textbox", name="Title")).to_have_value("Not saved yet")
    stored = box.brain.with_name("highlights.toml").read_text()
    assert '["api#7"]' in stored
    assert "Not saved" not in stored

    for unit, name in (("Weeks", "2026-W25"), ("Years", "2026")):
        page.get_by_role("link", name=unit).click()
        expect(page.locator("h1")).to_contain_text(f"{name} review")
        expect(receipts).to_contain_text("Support answers <b>half</b> as many questions")
    receipts.get_by_text("Edit the impact or title").click()
    receipts.get_by_role("button", name="Save").click()
    expect(page.locator("#toast")).to_contain_text("Nothing changed")
    assert box.brain.with_name("highlights.toml").read_text() == stored


def test_expertise_shows_topics_conventions_and_stored_evidence(box, serve, open_page):
    api = box.repo("api")
    for number in range(8):
        api.commit(f"fix(parser): mend case {number}", "main.py")
    api.commit("fix(db): expire keys in Redis", "redis_store.py")
    box.run("update", "--as-of", NOW)
    page = open_page(serve() + "#/expertise?kind=area")
    expect(page.locator("button.claim", has_text="api/parser")).to_contain_text("8 commits")
    expect(page.locator(".conventions li").first).to_have_text(
        'Commits: subject "type(scope): summary", most often fix (9 of 9); summary starts in lower case (9 of 9)'
    )

    shutil.rmtree(api.path)
    visit(page, "expertise")
    assert page.locator(".notice").count() == 0  # from the scan that the areas used
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("main")).to_contain_text("api counts by its stored evidence from 17 Jun 2026")
    page.locator("button.claim", has_text="Redis").click()
    expect(page.get_by_role("dialog")).to_contain_text("Recognised by")
    expect(page.get_by_role("dialog")).to_contain_text("stored evidence")
    visit(page, "review?week=this")
    expect(page.locator(".sheet")).to_contain_text("Not checked, or only in part: api")
