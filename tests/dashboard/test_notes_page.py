"""Working on the notes in a browser. One server and one page walk through all of it."""

import os

from playwright.sync_api import expect

from benchmarks.browser import settle, visit
from engineer_brain.notes.proposals.record import ProposedChange
from engineer_brain.operations.notes.propose import propose
from engineer_brain.operations.run import begin
from tests.sandbox import NOW

GUIDE = """# Guide

See [[Orders#Limits]] about kumquats. #ops/db ![[logo.svg]]

- [ ] outer
    - [x] inner

| Fact | Value | Owner |
|---|---|---|
| Host | prod-1 | Ana |

| Fact | Value |
|---|---|
| Host | stage-1 |
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"><image href="http://a.invalid/"/></svg>'


def test_working_on_the_page(box, serve, open_page):
    notes = box.work / ".engineer-brain/notes"
    notes.mkdir(parents=True)
    for number in range(205):
        file = notes / f"n{number:03}.md"
        file.write_text(f"Pears, part {number}. " + (f"[[n{number // 2:03}]]" if number < 150 else ""))
        os.utime(file, (1e9 + number * 60,) * 2)
    (notes / "guide.md").write_text(GUIDE)
    (notes / "logo.svg").write_text(SVG)
    (notes / "orders.md").write_text("# Orders\n\nTakes orders.\n\n" + "Filler.\n\n" * 60 + "## Limits\n\nFive.\n")
    (notes / "old.md").write_text("---\nuntil: 2020-01-01\n---\nA freeze on kumquats.\n\nIt was cold.\n")
    done = "".join(f"- 2026-06-16 done: Chore {number}\n" for number in range(55))
    (notes / "inbox.md").write_text(f"- [ ] 2026-01-05 blocker: No sandbox\n{done}")
    (box.root / "wiki").mkdir()
    (box.root / "wiki/fruit.md").write_text("Candied kumquats.")
    box.run("mount", "add", box.root / "wiki")
    page = open_page(serve() + "#/notes", refusals=[400, 409])

    capture_while_typing(page, notes / "inbox.md")
    work_on_the_inbox(page, notes)
    reach_the_end_of_lists(page)
    read_and_follow(page)
    edit_a_note(box, page, notes / "orders.md")
    review_proposals(box, page, notes)
    explore_the_graph(page)


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def capture_while_typing(page, inbox):
    held = []
    page.route("**/do/capture", lambda route: route.continue_() if held else held.append(route))
    field = page.get_by_label("A line to capture")
    page.get_by_label("Kind of line").select_option("win")
    field.fill("First")
    field.press("Enter")
    page.keyboard.type("Second")
    page.keyboard.press("Enter")
    page.keyboard.type("Third")
    held[0].continue_()
    expect(page.locator(".inbox")).to_contain_text("Second")
    expect(field).to_have_value("Third")
    expect(page.get_by_label("Kind of line")).to_have_value("win")
    assert [line.partition("win: ")[2] for line in inbox.read_text().splitlines()[-2:]] == ["First", "Second"]


def work_on_the_inbox(page, notes):
    def line(words):
        return page.locator(".inbox li", has_text=words)

    inbox = notes / "inbox.md"
    settle(page)
    expect(page.locator(".inbox li").first).to_contain_text("No sandbox")
    inbox.write_text("- 2026-06-01 done: Added above\n" + inbox.read_text().replace("Chore 53", "Errand"))
    click(line("Chore 53"), "Discard")
    expect(page.locator("#toast")).to_contain_text("changed or removed elsewhere")
    expect(line("Errand")).to_be_visible()
    inbox.write_text(inbox.read_text().partition("\n")[2])
    click(line("Chore 54"), "Discard")
    expect(line("Chore 54")).to_have_count(0)
    assert inbox.read_text().count("\n") == 57

    click(line("No sandbox"), "Tick off")
    expect(line("No sandbox")).to_have_count(0)
    click(page, "Show more lines")
    expect(line("No sandbox")).to_contain_text("ticked")
    line("Errand").locator("summary").click()
    line("Errand").get_by_label("New label").select_option("learning")
    click(line("Errand"), "Relabel")
    expect(line("Errand").locator(".kind")).to_have_text("Learning")
    line("Errand").locator("summary").click()
    line("Errand").get_by_label("The note to file it in").fill("n204")
    page.keyboard.press("Enter")
    expect(line("Errand")).to_have_count(0)
    assert "learning: Errand" in (notes / "n204.md").read_text()


def reach_the_end_of_lists(page):
    names = page.locator(".entries .name")
    click(page, "Show more notes")
    expect(names).to_have_count(208)
    assert names.all_inner_texts()[-3:] == ["n002", "n001", "n000"]
    page.get_by_role("searchbox").fill("pears")
    click(page, "Show more results")
    expect(names).to_have_count(40)


def read_and_follow(page):
    page.get_by_role("searchbox").fill("kumquats")
    expect(page.locator(".entries li", has_text="freeze")).to_contain_text("expired")
    expect(page.locator(".entries li", has_text="Candied")).to_contain_text("in wiki")
    page.locator(".entries a", has_text="Guide").click()
    expect(page.locator(".reader table")).to_have_text(["Fact Value Owner Host prod-1 Ana", "Fact Value Host stage-1"])
    expect(page.locator(".reader img")).to_have_js_property("naturalWidth", 9)
    outer, inner = (box.bounding_box()["x"] for box in page.locator(".reader .box").all())
    assert inner > outer + 10
    page.get_by_role("link", name="Orders > Limits").click()
    expect(page.get_by_role("heading", name="Limits")).to_be_in_viewport()
    expect(page.get_by_role("searchbox")).to_have_value("kumquats")
    page.go_back()
    page.get_by_role("link", name="#ops/db", exact=True).click()
    expect(page.locator(".entries .name")).to_have_text(["Guide"])


def edit_a_note(box, page, file):
    file.write_bytes(b"# Orders\r\n\r\nTakes orders.\r\n")
    visit(page, "notes?note=orders.md")
    page.get_by_role("link", name="Edit").click()
    text = page.get_by_label("The note's text")
    mine = "# Orders\n\nTakes orders. " + "Many. " * 4000 + "\n"
    text.fill(mine)
    file.write_bytes(b"# Orders\r\n\r\nTheirs.\r\n")
    click(page, "Save")
    expect(page.locator(".editor pre")).to_contain_text("Theirs.")
    expect(page.locator(".editor pre")).to_be_visible()
    expect(text).to_have_value(mine)
    assert b"Theirs." in file.read_bytes()
    click(page, "Replace it with mine")
    expect(page.locator(".reader .prose")).to_contain_text("Many.")
    assert file.read_bytes() == mine.replace("\n", "\r\n").encode()
    box.run(*page.locator("#toast code").inner_text().split()[1:])
    assert b"Theirs." in file.read_bytes()


def review_proposals(box, page, notes):
    run = begin(box.work, as_of=NOW)
    propose(run, ProposedChange(kind="add", target="n001", text="Ripe in may."), why="Seen")
    propose(run, ProposedChange(kind="merge", target="n200", other="n201", text="Only this."), why="Twins")
    visit(page, "proposals")
    addition, merge = (page.locator(".proposal", has_text=why) for why in ("Seen", "Twins"))
    expect(merge.locator(".sentences p")).to_have_text(["Only this.", "Pears, part 200."])
    addition.get_by_role("link", name="n001.md").click()
    page.get_by_role("link", name="your review").click()
    addition.get_by_role("link", name="Reword").click()
    page.get_by_label("Your wording").fill("Ripe in May.")
    click(addition, "Approve my wording")
    expect(addition).to_have_count(0)
    assert "Ripe in May." in (notes / "n001.md").read_text()
    (notes / "n200.md").write_text("Plums now.")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(merge).to_contain_text("It cannot be applied")


def explore_the_graph(page):
    visit(page, "graph")
    expect(page.locator(".canvas a")).to_have_count(208)
    canvas = page.locator(".canvas").bounding_box()
    places = page.locator(".canvas a").evaluate_all("dots => dots.map(dot => [dot.getCTM().e, dot.getCTM().f])")
    assert all(0 < x < canvas["width"] and 0 < y < canvas["height"] for x, y in places)
    assert len({(round(x), round(y)) for x, y in places}) == 208
    click(page, "Zoom in")
    assert page.locator(".canvas a").first.evaluate("dot => dot.getCTM().e") != places[0][0]
    page.get_by_role("searchbox").fill("n149")
    page.locator(".canvas .found circle").click()
    expect(page.locator(".reader h2")).to_have_text("n149")
