"""`login notion` and `notion connect`."""

import os
import sys

from tests.notion.fake_notion import COLLEAGUE, TOKEN
from tests.sandbox import NOW

STAGES = {
    "options": [{"name": "Backlog"}, {"name": "Shipped"}],
    "groups": [{"name": "To-do", "option_ids": ["Backlog"]}, {"name": "Complete", "option_ids": ["Shipped"]}],
}


def test_each_missing_step_is_named(box, brain, notion, monkeypatch):
    assert "notion connect PAGE" in box.run("notion", "sync", code=2).stderr
    assert "Copy link" in box.run("notion", "connect", "My Brain", code=2).stderr
    assert "add your integration" in box.run("notion", "connect", "0" * 32, code=2).stderr
    assert "decisions" in brain.connect("--kind", "decisons", code=2).stderr
    assert "not exactly one member" in brain.connect("--owner", "nobody@example.com", code=2).stderr
    assert notion.writes == []

    monkeypatch.delenv("NOTION_TOKEN")
    assert "login notion" in brain.connect(code=2).stderr
    login = ["login", "notion", "--url", os.environ["NOTION_URL"], "--token-stdin"]
    assert "refused the token" in box.run(*login, stdin="wrong", code=3).stderr
    assert "Brain" in box.run(*login, stdin=TOKEN).stdout
    assert "Only the decisions of Sam Sample count" in brain.connect("--kind", "project").stdout

    monkeypatch.setenv("NOTION_TOKEN", "expired")
    for verb in ("sync", "status"):
        assert "refused the token" in box.run("notion", verb, code=3).stderr
    monkeypatch.setitem(sys.modules, "notion_client", None)
    assert "install.py --with notion" in box.run("notion", "sync", code=2).stderr


def test_an_owner_is_never_guessed(box, brain, notion):
    (box.home / ".gitconfig").write_text("[user]\nemail = sam@elsewhere.example\n")
    assert "--owner EMAIL" in brain.connect("--kind", "projects,review").stderr
    brain.propose("database", "Postgres 16")
    brain.sync()
    notion.edit(notion.row("Review Queue", "database"), Decision="approve")
    assert brain.sync()["received"] == []

    assert "Robin Reed" in brain.connect("--owner", "Robin@example.com").stdout
    assert [source["name"] for source in notion.sources.values()] == ["Projects", "Review Queue"]
    notion.edit(notion.row("Review Queue", "database"), by=COLLEAGUE, Decision="approve")
    assert [change["action"] for change in brain.sync()["received"]] == ["approved"]


def test_properties_may_be_renamed_and_what_is_deleted_is_restored(brain, notion):
    brain.note("project", "Billing")
    brain.connect("--kind", "projects")
    brain.sync()
    columns = notion.source("Projects")["properties"]
    columns["Path"] = columns.pop("File") | {"name": "Path"}
    del columns["Tags"]
    notion.pages[notion.row("Projects", "Billing")["page"]]["in_trash"] = True

    report = brain.assert_settled()
    assert "lost its property Tags" in report["warnings"][0]["message"]
    assert [(row["title"], row["reason"]) for row in report["waiting"]] == [("Billing", "deleted")]
    assert (brain.folder / "notes/billing.md").exists()

    brain.connect()
    assert brain.sync()["received"] == []
    assert notion.row("Projects", "Orders")["Tags"] == "backend"
    assert notion.row("Projects", "Billing")["Path"] == "notes/billing.md"


def test_the_users_own_tasks_database(box, brain, notion):
    tasks = notion.add_database("Sprint", {"Task": {"title": {}}, "Stage": {"status": STAGES}, "Due": {"date": {}}})
    theirs = notion.add_row("Sprint", by=COLLEAGUE, Task="Order the cake")
    box.run("capture", "plan: Rotate the keys", "--as-of", NOW)
    assert "Those that can: Due" in brain.connect("--tasks", tasks, "--map", "date=Stage", code=2).stderr
    assert notion.writes == []

    brain.connect("--kind", "tasks", "--tasks", tasks, "--map", "date=due")
    brain.connect()
    brain.sync()
    assert list(notion.source("Sprint")["properties"]) == ["Task", "Stage", "Due", "Brain ID"]
    assert len(notion.sources) == 1
    assert notion.row("Sprint", "Rotate")["Due"] == "2026-06-17"

    notion.edit(notion.row("Sprint", "Rotate"), Stage="Shipped", Task="Rotate all keys")
    assert [change["action"] for change in brain.sync()["received"]] == ["ticked"]
    assert "- [x] 2026-06-17 10:00 plan (done 2026-06-17 10:00): Rotate the keys" in brain.inbox.read_text()
    assert notion.pages[theirs["page"]]["last_edited_by"]["id"] == COLLEAGUE
    brain.assert_settled()
