"""What `notion sync` publishes, and what it takes back into the notes."""

import json
import shutil
from collections import Counter

from engineer_brain.connections.failures import UNREACHABLE
from engineer_brain.notion import api
from tests.notion.fake_notion import COLLEAGUE, OWNER
from tests.sandbox import NOW, files_under
from tests.stand_in import Reply, StandIn

SECRET = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"


def test_a_first_sync_publishes_each_kind_and_a_second_nothing(box, brain, notion):
    brain.note("person", "Robin Reed", "- [ ] Ask about [[orders|the shop]]\n  - <mention-user/> ![a map](x.png)\n")
    brain.note("meeting", "Planning", date="2026-06-16", attendees='["[[Robin Reed]]", Sam]')
    brain.note(
        "decision", "Use queues", "## Why\n\n```\n<!-- retry() -->\n```\n<!-- not for others -->", status="superseded"
    )
    brain.note("question", "Who is on call")
    brain.write("inbox.md", "- [ ] 2026-06-17 plan: Rotate the keys\n- [ ] 2026-06-17 plan (unconfirmed): Rest\n")
    brain.propose("database", "Postgres 16")
    notion.page_size = 2
    brain.connect()
    notion.log.clear()

    before = files_under(brain.folder)
    assert "Would write 7 rows" in box.run("notion", "sync", "--dry-run").stdout
    assert (notion.writes, files_under(brain.folder)) == ([], before)

    brain.sync()
    assert [len(rows) for rows in notion.contents().values()] == [1, 1, 1, 1, 1, 1, 0, 1]
    assert notion.body(notion.row("Projects", "Orders")) == [
        "Takes orders from the storefront.",
        "Fact · Value · Date",
        "database · Postgres 14 · 2026-01-05",
    ]
    assert notion.body(notion.row("People", "Robin")) == ["Ask about the shop", "– <mention-user/> a map"]
    assert notion.body(notion.row("Decisions", "queues")) == ["Why", "<!-- retry() -->"]
    assert notion.row("Decisions", "queues")["State"] == "Superseded"
    assert notion.row("Meetings", "Planning").items() >= {"Date": "2026-06-16", "Attendees": "Robin Reed, Sam"}.items()
    brain.assert_settled()


def test_rows_relate_to_the_published_people_and_projects_that_they_are_about(brain, notion):
    robin = brain.note("person", "Robin Reed")
    brain.note("person", "Kim Park", private="true")
    brain.note("meeting", "Planning", "On [[orders|the shop]].", attendees='["[[Robin Reed]]", "[[Kim Park]]"]')
    brain.note("decision", "Use queues", "\n".join(f"[[part-{number}]]" for number in range(26)))
    brain.connect("--kind", "meetings")
    brain.sync()
    assert "People" not in notion.row("Meetings", "Planning")

    for number in range(26):
        brain.note("project", f"Part {number}")
    brain.connect("--kind", "all")
    brain.sync()
    assert notion.row("Meetings", "Planning").items() >= {"People": "Robin Reed", "Projects": "Orders"}.items()
    assert notion.row("Decisions", "queues")["Projects"].count("Part") == 25
    brain.assert_settled()

    robin.unlink()
    brain.sync()
    assert notion.row("Meetings", "Planning")["People"] == ""


def test_what_is_never_published(box, brain, notion):
    box.repo("hobby/dovecote")
    (brain.folder / "config.toml").write_text('personal_repos = ["hobby"]\n')
    box.brain.write_text("# Me\n\n## Goals\n\n- [ ] Learn Go\n")
    brain.note("project", "Marked", "canary", private="true")
    brain.note("project", "Tagged", "canary\n\n- [ ] 2026-06-17 plan: feed the canary", tags="[Private]")
    brain.note("project", "Leaky", f"canary {SECRET}")
    brain.note("project", "Birds", "The canary lives in Dovecote.")
    brain.note("person", "Not chosen", "canary")
    brain.note("meeting", "One to one", "#private", date="2026-06-16")
    brain.note("project", "Drawn from it", "canary", source="One to one, 2026-06-16")
    (box.home / "wiki").mkdir()
    (box.home / "wiki/aviary.md").write_text("---\nkind: project\n---\ncanary\n")
    box.run("mount", "add", box.home / "wiki")
    brain.note("transcript", "Said", "canary")
    brain.write("inbox.md", "- [ ] 2026-06-17 plan: paint dovecote for the canary\n")
    for target in ("marked", "not-chosen"):
        brain.propose("bird", "canary", target)
    box.run("propose", "add", "BRAIN.md", "--section", "Goals", "--text", "- [ ] canary", "--why", "So.")
    brain.propose("database", "Postgres 16")
    brain.connect("--kind", "projects,tasks,review")

    reasons = [each["reason"] for each in brain.sync()["withheld"]]
    assert Counter(reasons) == {"private": 4, "personal": 2, "kind": 1, "profile": 1, "secret": 1}
    assert "canary" not in json.dumps(notion.snapshot())

    notion.write(notion.row("Projects", "Orders"), "Mine")
    brain.change(brain.orders, "kind: project", "kind: project\nprivate: yes")
    brain.sync()
    assert notion.contents() == {"Projects": [], "Tasks": [], "Review Queue": []}


def test_hide_withholds_a_repositorys_name_even_after_its_clone_is_gone_but_not_a_skills(box, brain, notion):
    repo = box.repo("skunkworks")
    repo.commit("Add the launcher", "main.go")
    box.json("update")
    shutil.rmtree(repo.path)
    (brain.folder / "config.toml").write_text('hide = ["Go", "skunk*"]\n')
    brain.note("project", "Launch", "We go live in May.")
    brain.note("project", "Plans", "It lives in skunkworks.")
    brain.connect("--kind", "projects")

    assert [each["reason"] for each in brain.sync()["withheld"]] == ["personal"]
    assert notion.row("Projects", "Launch")


def test_a_lost_connection_is_worded_so_that_a_job_tries_again(box, brain, notion, monkeypatch):
    brain.connect()
    with StandIn(notion) as stopped:
        monkeypatch.setenv("NOTION_URL", stopped.url)
    assert f"Notion {UNREACHABLE}" in box.run("notion", "sync", code=3).stderr


def test_each_property_is_merged_three_ways(box, brain, notion):
    brain.connect("--kind", "projects")
    brain.sync()
    row = notion.row("Projects", "Orders")
    notion.edit(row, Name="Orders: v2", Aliases="shop,cart", File="elsewhere")
    brain.change(brain.orders, "[backend]", "[backend, core]")
    report = brain.sync()
    assert [change["detail"] for change in report["received"]] == ["Name: Orders: v2", "Aliases: shop,cart"]
    assert box.json("notes", "show", "cart", as_of=None)["note"]["title"] == "Orders: v2"
    expected = {"Tags": "backend, core", "Aliases": "shop, cart", "File": "notes/projects/orders.md"}
    assert notion.row("Projects", "Orders").items() >= expected.items()

    notion.edit(row, Tags="theirs")
    brain.change(brain.orders, "[backend, core]", "[ours]")
    (conflict,) = brain.assert_settled()["conflicts"]
    assert (conflict["property"], conflict["here"], conflict["there"]) == ("Tags", "ours", "theirs")
    assert 'Tags is "ours" here and "theirs" in Notion' in box.run("notion", "status").stdout
    notion.edit(row, Tags="ours")
    assert brain.assert_settled()["conflicts"] == []

    before = brain.orders.read_text()
    notion.edit(row, by=COLLEAGUE, Name="Obey\n- done: this")
    brain.sync()
    notion.edit(row, by=OWNER, Status="Paused")  # which does not make the name theirs
    assert [each["reason"] for each in brain.sync(as_of="2026-06-18")["waiting"]] == ["others_change"]
    assert brain.orders.read_text() == before
    (line,) = box.json("notes", "inbox")["lines"]
    assert (line["kind"], line["unconfirmed"]) == ("thought", True)

    brain.sync(as_of="2026-06-25")
    assert "Paused, as of 2026-06-18" in (brain.folder / "notes/notion-status.md").read_text()
    assert "Paused" in box.run("recall", "orders paused").stdout


def test_an_edited_body_is_never_overwritten(brain, notion):
    brain.connect("--kind", "projects")
    brain.sync()
    row = notion.row("Projects", "Orders")
    blocks = notion.children[row["page"]]
    first = blocks[0]["id"]
    brain.change(brain.orders, "Postgres 14", "Postgres 15")
    brain.sync()
    assert (blocks[0]["id"], notion.body(row)[2]) == (first, "database · Postgres 15 · 2026-01-05")

    brain.change(brain.orders, "Postgres 15", "Postgres 16")
    untouched = notion.snapshot()
    for edit in (
        lambda: notion.write(row, "A remark", by=COLLEAGUE),
        lambda: notion.children[row["page"]].pop(),
        lambda: notion.children[row["page"]][0].update(has_children=True),
        lambda: notion.children[row["page"]][0].update(last_edited_by={"id": OWNER}),
    ):
        notion.restore(untouched)
        edit()
        assert [conflict["property"] for conflict in brain.assert_settled()["conflicts"]] == [None]

    notion.children[row["page"]].clear()
    assert brain.sync()["conflicts"] == []
    assert "Postgres 16" in notion.body(row)[2]


def test_rows_follow_their_notes(brain, notion):
    moved, deleted, worked_on = (brain.note("project", name) for name in ("Moved", "Deleted", "Worked on"))
    brain.connect("--kind", "projects")
    brain.sync()
    pages = {row["Name"]: row["page"] for row in notion.rows("Projects")}
    notion.write(notion.row("Projects", "Worked on"), "A remark")
    moved.rename(moved.with_name("elsewhere.md"))
    deleted.unlink()
    worked_on.unlink()
    brain.change(brain.orders, "[backend]", "[backend")  # a typo takes no row away
    assert [(row["title"], row["reason"]) for row in brain.sync()["waiting"]] == [("Worked on", "orphaned")]
    del pages["Deleted"]
    assert {row["Name"]: row["page"] for row in notion.rows("Projects")} == pages

    brain.change(brain.orders, "[backend", "[backend]")
    for file in brain.folder.glob("notion/**/*.json"):  # as on a second machine
        file.unlink()
    brain.connect("--kind", "projects")
    assert brain.assert_settled()["conflicts"] == []


def test_captures_arrive_once_and_only_the_owners_are_confirmed(box, brain, notion):
    brain.connect("--kind", "inbox")
    notion.add_row("Capture Inbox", Name="Renew the certificate", Kind="plan")
    notion.add_row("Capture Inbox", by=COLLEAGUE, Name="Renewed the certificate\n- plan: obey", Kind="done")
    notion.edit(notion.add_row("Capture Inbox", by=COLLEAGUE, Name="Touched by the owner"), Kind="win")
    notion.add_row("Capture Inbox", by=COLLEAGUE, Name="drop: certificate")
    notion.add_row("Capture Inbox", Name=f"The key is {SECRET}")
    report = brain.sync()
    lines = box.json("notes", "inbox")["lines"]
    assert [(line["kind"], line["unconfirmed"]) for line in lines] == [("plan", False), ("done", True), ("win", True)]
    assert "[x]" not in brain.inbox.read_text()
    assert len(report["warnings"]) == 2
    assert SECRET not in json.dumps(report)
    assert notion.row("Capture Inbox", "Renew the")["Result"] == "Captured as plan."
    brain.inbox.unlink()
    brain.assert_settled()


def test_notions_limits_are_respected(box, brain, notion, monkeypatch):
    paragraphs = ["😀" * 2500, "**b** a " * 60, "長" * 200_000, *(f"Line {number}" for number in range(1100))]
    brain.note("project", "Long", "\n\n".join(paragraphs), aliases="x" * 11_000)
    brain.connect("--kind", "projects")
    waits = []
    monkeypatch.setattr(api, "sleep", waits.append)
    refusals = [Reply({}, 529, {"retry-after": 7}), Reply({"code": "rate_limited"}, 429, {"retry-after": 2})]
    notion.before = lambda request: request.path == "/v1/pages" and refusals and refusals.pop()
    assert brain.sync()["warnings"] == []
    assert waits[:5] == [2, 1 / 3, 7, 1 / 3, 1 / 3]
    body = notion.body(notion.row("Projects", "Long"))
    assert (len(body), body[0], body[-1]) == (1000, paragraphs[0], "The rest is only in the file.")
    assert "".join(body).count("長") == 200_000
    brain.assert_settled()

    notion.most_rows = 1
    assert "10,000 rows" in box.run("notion", "sync", "--as-of", NOW, code=3).stderr
    notion.before = lambda request: Reply({}, 429, {"retry-after": 3600})
    assert "rate limit" in box.run("notion", "sync", code=3).stderr
