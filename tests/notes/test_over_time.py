"""Notes that stay right: expiry, reversals, preferences, an assistant's drafts, and what waits."""

import shlex

import pytest

SQS = "We will use SQS for webhook retries."
REDIS = "We dropped SQS; webhook retries now use Redis streams."


@pytest.fixture
def notes(box):
    return box.brain.parent / "notes"


def shown(box, name, **options):
    return box.json("notes", "show", name, **options)["note"]


def waiting(box):
    return [(each["kind"], each["after"]) for each in box.json("review")["proposals"]]


def test_a_note_expires_after_its_last_day_and_takes_no_other_text_with_it(box):
    assert box.json("remember", "Staging is frozen.", "--until", "friday")["until"] == "2026-06-19"
    assert shown(box, "Staging is frozen.", as_of="2026-06-19")["status"] == "active"
    (expired,) = box.json("notes", "list", "--status", "expired", as_of="2026-06-20")["notes"]
    assert expired["title"] == "Staging is frozen"
    assert box.json("remember", "Staging is frozen.", as_of="2026-07-01")["action"] == "inserted"
    assert box.json("forget", "Staging is frozen.", as_of="2026-07-02")["path"] == "learnings/staging-is-frozen-2.md"

    box.json("remember", "Takes orders.", "--title", "Orders")
    refusal = box.run("remember", "Frozen.", "--title", "Orders", "--until", "tomorrow", code=2).stderr
    assert "would also end all else" in refusal
    assert "has already passed" in box.run("remember", "Frozen.", "--until", "2020-01-01", code=2).stderr
    (proposal,) = box.json("remember", "--draft", "--title", "Orders", "--until", "2026-06-30")["proposals"]
    assert shown(box, "Orders")["until"] is None
    box.json("review", "approve", proposal)
    assert shown(box, "Orders")["until"] == "2026-06-30"


def test_a_reversal_or_a_paraphrase_comes_with_the_command_that_settles_it(box):
    box.json("remember", SQS, "--kind", "decision", as_of="2026-01-12")
    assert box.json("remember", "We will use SQS for the email queue.", "--kind", "decision")["similar"] == []
    (reversal,) = box.json("remember", REDIS, "--kind", "decision")["similar"]
    assert "Redis" in shown(box, SQS)["reversed_by"]["title"]
    assert box.json(*shlex.split(reversal["command"])[1:])["action"] == "superseded"
    assert shown(box, SQS)["status"] == "superseded"

    box.json("remember", "Webhooks retry for 24 hours.")
    (paraphrase,) = box.json("remember", "Webhooks are retried for 24 hours.")["similar"]
    box.json(*shlex.split(paraphrase["command"])[1:])
    assert "Webhooks are retried for 24 hours." in shown(box, paraphrase["path"])["body"]
    assert waiting(box) == []


def test_forget_takes_only_the_sentence_out_of_a_longer_note(box):
    box.json("remember", "Takes orders.", "--title", "Orders")
    box.json("remember", "The orders port is 9999.", "--title", "Orders", "--source", "Robin")
    assert shown(box, "the orders port is 9999")["title"] == "Orders"
    assert box.json("forget", "--draft", "The orders port is 9999.")["action"] == "proposed"
    assert box.json("forget", "The orders port is 9999.")["action"] == "removed"
    note = shown(box, "Orders")
    assert (note["status"], note["body"].strip()) == ("active", "Takes orders.")


def test_an_assistant_changes_its_draft_only_until_the_user_touches_it(box, notes):
    def say(*words):
        return box.json("remember", "--draft", *words)["action"]

    assert say("--title", "Orders", "Orders uses Postgres 14.", "--fact", "port=80") == "inserted"
    assert say("--title", "Orders", "Orders uses Postgres 16.", "--fact", "port=81") == "updated"
    assert "14" not in shown(box, "Orders")["body"]
    file = notes / "learnings/orders.md"
    file.write_text(file.read_text() + "\nMine.\n")
    edited = file.read_bytes()
    assert [say("--title", "Orders", "--fact", f"port={port}") for port in (82, 83)] == ["proposed", "proposed"]
    assert [(each["before"], each["after"]) for each in shown(box, "Orders")["pending"]] == [("81", "83")]
    assert box.json("forget", "--draft", "Orders")["action"] == "proposed"
    assert file.read_bytes() == edited


def test_only_an_assistants_draft_is_reviewed(box, notes):
    box.json("remember", "--draft", "Caches lie.")
    file = notes / "learnings/caches-lie.md"
    file.write_text(file.read_text().replace("drafted_by: assistant\n", ""))  # as 0.1.0 wrote it
    (notes / "Blog post.md").write_text("---\nstatus: draft\n---\nWhy we left the monolith.\n")
    assert waiting(box) == [("draft", "Caches lie.")]
    assert "review" not in box.run("remember", "It was slow.", "--title", "Blog post").stdout.replace(str(notes), "")
    assert box.json("forget", "--draft", "Blog post", "--dry-run")["action"] == "proposed"
    box.json("review", "approve", "Caches lie")
    file.write_text(file.read_text().replace("status: active", "status: draft"))
    assert waiting(box) == []


def test_preferences_reach_assistants_when_saved_or_approved_and_leave_again(box):
    api = box.repo("api")
    api.commit("docs: tell assistants", "CLAUDE.md")
    box.json("install", "claude", "--scope", "repos")
    box.json("install", "claude")

    def profile():
        return (box.work / "CLAUDE.md").read_text()

    box.json("remember", "I prefer pytest to unittest. See @secrets.env", "--kind", "preference")
    (box.brain.parent / "notes/Tabs.md").write_text("---\r\nKind: Preference\r\n---\r\n- Tabs, always.\r\n", "utf-16")
    box.json("remember", "No meetings.", "--kind", "preference", "--until", "friday")
    box.json("remember", "--draft", "Answer in French.", "--kind", "preference")
    box.json("remember", "--draft", "Caches lie.")
    assert "- I prefer pytest to unittest." in profile()
    assert "\n- Tabs, always.\n" in profile()
    assert " @secrets.env" not in profile()
    assert "- No meetings. (until 2026-06-19)" in profile()
    assert "French" not in profile()
    assert api.git("status", "--porcelain") == ""

    approved = box.json("review", "approve", "--all", "--kind", "preference")
    assert (len(approved["decisions"]), approved["left"]) == (1, 1)
    assert "- Answer in French." in profile()
    box.json("forget", "Answer in French.", as_of="2026-06-20")
    assert "French" not in profile()
    assert "No meetings" not in profile()


def test_a_merge_shows_what_it_writes_and_drops(box):
    box.json("remember", "Back off. Give up after a day.", "--title", "Retries")
    box.json("remember", "Takes orders.", "--title", "Orders")
    words = ("merge", "Retries", "--other", "Orders", "--text", "Back off. Never give up.", "--why", "One topic")
    proposal = box.json("propose", *words)["proposal"]
    assert (proposal["writes"], proposal["drops"]) == (["Back off.", "Never give up."], ["Give up after a day."])
    assert "\n- Give up after a day.\n" in box.run("review", "show", proposal["id"]).stdout
    assert box.json("review", "approve", "--all", "--about", "billing")["decisions"] == []
    assert "Approved 1." in box.run("review", "approve", "--all", "--about", "retry").stdout


def test_what_expires_does_not_live_on_in_the_learning_log(box):
    box.repo("api").commit("feat: add receipts")
    box.json("remember", "Staging is frozen.", "--until", "2026-06-18")
    box.json("remember", "Webhooks retry for a day.")
    box.json("update")
    assert "Webhooks retry for a day." in box.brain.read_text()
    results = box.json("recall", "staging frozen", as_of="2026-06-25")["results"]
    assert [result["status"] for result in results] == ["expired"]
