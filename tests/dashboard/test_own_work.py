"""The dashboard on repositories and notes made here: what it shows, what it writes, and how it fails."""

import subprocess

from playwright.sync_api import expect

from benchmarks.browser import dashboard, settle, visit
from engineer_brain.notes.proposals.record import ProposedChange
from engineer_brain.notes.request import make_note_request
from engineer_brain.operations.notes.propose import propose
from engineer_brain.operations.notes.remember import remember
from engineer_brain.operations.run import begin
from tests.sandbox import NOW

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
NOTE = f"""---
title: '{MARKUP}'
source: javascript:alert(3)
tags: ['"><b>']
---
{MARKUP}

[script](javascript:alert(4)) [data](data:text/html,x) [up](../../config.toml) [do](/do/refresh) [[Nowhere]]
![remote](https://example.com/pixel.png) [web](https://example.com/page) [[Plain|"><b>plain]] [file](plain.md)

| Fact | Value |
|---|--:|
| <b>owner | {MARKUP} |

| left | right |
|---|--:|
| a | b |
"""


def test_capturing_approving_and_rejecting(box, serve, open_page):
    box.repo("api").commit("feat: add receipts")
    run, notes = begin(box.work, as_of=NOW), box.work / ".engineer-brain/notes"
    remember(
        run, make_note_request("Runs on Mondays.", kind="project", title="Billing", facts=["Database=Postgres 14"])
    )
    for change in (
        ProposedChange(kind="fact", target="Billing", fact="Database", text="Postgres 16"),
        ProposedChange(kind="replace", target="Billing", old="Mondays", text="Fridays\u200b"),
    ):
        propose(run, change, why="It changed")
    page = open_page(serve(), refusals=[409])
    visit(page, "notes")
    field, toast = page.get_by_label("A line to capture"), page.locator("#toast")

    secret = "The key is ghp_" + "a1B2c3D4e5F6" * 3
    field.fill(secret)
    field.press("Enter")
    expect(toast).to_contain_text("token")
    expect(field).to_have_value(secret)
    assert not (notes / "inbox.md").exists()

    field.fill("No staging access")
    visit(page, "graph")
    visit(page, "notes")
    page.get_by_label("Kind of line").select_option("blocker")
    field.press("Enter")
    expect(page.locator(".inbox")).to_contain_text("No staging access")
    expect(field).to_have_value("")
    visit(page, "overview")
    expect(page.locator(".standup .prose")).to_contain_text("No staging access")

    visit(page, "proposals")
    fact, wording = (page.locator(".proposal", has_text=word) for word in ("Postgres 16", "Fridays"))
    expect(fact.locator(".before")).to_contain_text("Postgres 14")
    expect(wording.locator(".after")).to_contain_text("FridaysU+200B")
    fact.get_by_role("button", name="Approve").click()
    expect(toast).to_contain_text("to undo: engineer-brain restore")
    expect(fact).to_have_count(0)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    reject, cover = wording.get_by_role("button", name="Reject").bounding_box(), toast.bounding_box()
    assert reject["y"] + reject["height"] < cover["y"]
    wording.get_by_role("button", name="Approve").dispatch_event("click", {"detail": 2})
    wording.get_by_label("Reason for rejecting").fill("Still Mondays")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("Nothing waits for review")
    text = (notes / "projects/billing.md").read_text()
    assert "| Postgres 16 |" in text
    assert "Fridays" not in text
    decided = {(each["status"], each["reason"]) for each in box.json("review", "list", "--all")["proposals"]}
    assert decided == {("approved", None), ("rejected", "Still Mondays")}


def test_commits_and_notes_stay_text(box, serve, open_page):
    name = 'a"><b>&?#=%'
    box.repo(name).commit(f"feat: {MARKUP} [x](javascript:alert(5)) (</template>)", "src/<b>/x.py")
    notes = box.work / ".engineer-brain/notes"
    notes.mkdir(parents=True)
    (notes / "odd.md").write_text(NOTE)
    (notes / "plain.md").write_text("# Plain\n")
    box.brain.write_text(f"## Growth Areas & Feedback Loop\n\n- [ ] `{MARKUP}`\n")
    propose(
        begin(box.work, as_of=NOW), ProposedChange(kind="add", target="plain", text=MARKUP), why=MARKUP, source=MARKUP
    )

    def holds_text(page, within="main"):
        expect(page.locator(within)).to_contain_text("<img src=x")
        assert page.locator("body :is(img, script, b, [onerror], [href^='javascript' i])").count() == 0

    box.run("dashboard", "--export", box.root / "page.html", "--as-of", NOW)
    for address in ((box.root / "page.html").as_uri(), serve()):
        page = open_page(address)
        holds_text(page)
        page.get_by_role("button", name=name).click()
        holds_text(page, "#evidence")
        expect(page.locator("#evidence h2")).to_have_text(name)
        visit(page, "review")
        holds_text(page)
    for route in ("notes", "notes?q=onerror", "graph", "proposals", "notes?note=%3Cimg%20src=x%3E", "notes?note=odd"):
        visit(page, route)
        holds_text(page)
    links = page.locator(".reader .prose a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert links == ["https://example.com/pixel.png", "https://example.com/page", *["#/notes?note=plain.md"] * 2]


def test_empty_views_say_what_to_do_and_unknown_is_not_zero(box, serve, open_page):
    page = open_page(serve(), refusals=[400])
    expected = {
        "overview": "No repository could be read",
        "expertise": "No repository could be read",
        "review": "Not checked",
        "notes": "No notes yet",
        "notes?q=anything": "Nothing found",
        "graph": "No links yet",
        "review?quarter=2031-Q1": "has not begun",
        "nowhere": "There is no view",
    }
    for route, words in expected.items():
        visit(page, route)
        expect(page.locator("main")).to_contain_text(words)
        assert "0" not in page.locator("main dd").all_inner_texts()
    assert list(box.work.iterdir()) == []

    box.repo("theirs")
    box.repo("broken").git("config", "core.repositoryformatversion", "99")
    visit(page, "overview")
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("main")).to_contain_text("None of these commits is yours yet")
    expect(page.locator("p.notice")).to_contain_text("Not checked, or only in part: broken")
    expect(page.locator("main")).to_contain_text("It looked for commits by sam@example.com")
    expect(page.locator("main")).to_contain_text(str(box.brain.with_name("config.toml")))


def test_a_failure_names_its_fix_and_can_be_tried_again(box, open_page):
    box.repo("api").commit("feat: add receipts")
    (box.home / ".gitconfig").unlink()
    with dashboard("--workspace", box.work, "--as-of", NOW) as address:
        page = open_page(address, refusals=[400, "ERR_CONNECTION_REFUSED"])
        expect(page.get_by_role("alert").first).to_contain_text("git config --global user.email")
        subprocess.run(["git", "config", "--global", "user.email", "sam@example.com"], check=True)
        page.get_by_role("button", name="Try again").first.click()
        expect(page.locator(".standup")).to_contain_text("Add receipts")
        settle(page)
    visit(page, "expertise")
    expect(page.get_by_role("alert")).to_contain_text("The dashboard has stopped")
