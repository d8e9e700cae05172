"""What the command line says unasked: that something waits, and that a note seems to reverse another."""

import shutil

from engineer_brain.cli.commands import remember as command
from tests.sandbox import NOW


def test_sync_update_and_doctor_mention_what_waits(box):
    box.repo("api").commit("feat: add invoices")
    box.json("remember", "Takes orders.", "--title", "Orders")

    def stderr(*words):
        return box.run(*words, "--as-of", NOW).stderr

    assert "for you" not in stderr("sync")
    draft = box.json("remember", "--draft", "Caches lie.")
    box.json("remember", "--draft", "--title", "Orders", "--fact", "port=80")
    for words in (["sync", "--strict"], ["update", "--strict"], ["doctor"]):
        assert "note: 2 drafts and proposals wait for you: engineer-brain review" in stderr(*words)
    assert stderr("sync", "--quiet") == ""
    box.json("forget", "--draft", draft["path"])
    assert "1 draft or proposal waits" in stderr("sync")
    shutil.rmtree(box.brain.parent / "cache")
    assert "1 draft or proposal waits" in stderr("sync")
    box.json("review", "approve", "--all")
    assert "for you" not in stderr("sync")


def test_on_a_terminal_remember_asks_whether_to_supersede(box, monkeypatch):
    box.json("remember", "We deploy on Fridays.")
    monkeypatch.setattr(command, "on_terminal", lambda: True)
    printed = box.run("remember", "We no longer deploy on Fridays.", stdin="y\n").stdout
    assert 'It seems to reverse "We deploy on Fridays"' in printed
    assert box.json("notes", "show", "We deploy on Fridays")["note"]["status"] == "superseded"
