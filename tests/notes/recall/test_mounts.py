import json
import sqlite3
from contextlib import closing

import pytest

from engineer_brain.notes.note import parse_note
from engineer_brain.notes.vaults import mounts
from engineer_brain.notes.vaults.decision_records import as_decision_record
from engineer_brain.search.vectors import vector_file
from tests.delivery.support import write
from tests.sandbox import files_under

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_vault_and_another_brain_are_read_until_removed(box, memory):
    vault = box.root / "My vault"
    write(
        vault, {".obsidian/templates.json": '{"folder": "T"}', "T/a.md": "quokka", "plain.md": "A quokka, a xylophone."}
    )
    (vault / "wide.md").write_text("# Wide\r\n\r\nquokka\r\n", "utf-16", newline="")
    write(box.root, {"outside.md": "quokka"})
    (vault / "link.md").symlink_to(box.root / "outside.md")
    brain = box.root / "robin"
    notes = {"old.md": "---\nstatus: retired\n---\nquokka", "key.md": f"The quokka has {SECRET}"}
    write(brain / ".engineer-brain/notes", notes)
    write(brain, {"api/README.md": "quokka"})
    before = files_under(vault), files_under(brain)
    box.run("mount", "add", vault)
    box.run("mount", "add", brain)
    assert "already mounted" in box.run("mount", "add", vault).stdout
    assert "own notes" in box.run("mount", "add", box.work, code=2).stderr

    found = box.json("recall", "quokka")
    origins = sorted((result["origin"], result["title"]) for result in found["results"])
    assert origins == [("My-vault", "Wide"), ("My-vault", "plain"), ("robin", "key")]
    assert SECRET not in json.dumps(found)
    assert (files_under(vault), files_under(brain)) == before

    vectors = memory.cache / "vectors.db"
    with closing(sqlite3.connect(memory.cache / "recall.db")) as index:
        keys = index.execute("SELECT passages FROM documents").fetchall()
    vector_file(vectors).use(
        lambda file: file.executemany("INSERT OR IGNORE INTO vectors VALUES (?, 'meaning')", keys), []
    )
    assert b"meaning" in vectors.read_bytes()

    box.run("mount", "remove", "my-vault")
    brain.rename(box.root / "moved")
    found = box.json("recall", "quokka")
    assert found["results"] == []
    assert "robin is missing" in found["warnings"][0]["message"]
    assert b"xylophon" not in (memory.cache / "recall.db").read_bytes()
    assert b"meaning" not in vectors.read_bytes()
    assert "not checked" in box.run("mount", "list").stdout


def test_a_folder_past_the_limit_is_refused(box, monkeypatch):
    monkeypatch.setattr(mounts, "MOST_NOTES", 1)
    write(box.root / "big", {"a.md": "", "b.md": ""})
    assert "more than 1 notes" in box.run("mount", "add", box.root / "big", code=3).stderr
    assert mounts.read_mounts() == []


@pytest.mark.parametrize(
    ("text", "status", "successor"),
    [
        ("# 1\n\n## Status\n\nAccepted\n\nSuperceded by [2. Redis](0002.md)\n\n## Context", "superseded", "2. Redis"),
        ("# 2\n\n## Status\n\nAccepted\n\nSupersedes [1](0001.md)\n\n## Context\n\nX superseded Y.", "active", None),
        ('---\nstatus: "superseded by ADR-0123"\n---\n# 3', "superseded", "ADR-0123"),
        ("# 4\n\n* Status: deprecated\n* Date: 2025-01-02", "deprecated", None),
        ("# 5\n\n**Status:** Proposed", "draft", None),
    ],
)
def test_the_status_of_a_decision_record(text, status, successor):
    record, shown = as_decision_record(parse_note("adr.md", text))
    assert (record.kind, shown, record.superseded_by) == ("decision", status, successor)
