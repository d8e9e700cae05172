import os
from datetime import datetime

import pytest

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes import snapshot as snapshots
from engineer_brain.operations.history import list_versions, note_file, restore
from engineer_brain.operations.notes.forget import forget
from engineer_brain.operations.notes.lineage import lineage
from engineer_brain.operations.run import begin
from engineer_brain.operations.update import update
from tests.sandbox import NOW, Repo, files_under


@pytest.fixture
def workspace(box):
    Workspace(box.work).notes.mkdir(parents=True)
    return Workspace(box.work)


def save(workspace, name, text):
    (workspace.notes / name).write_text(text, encoding="utf-8")
    return snapshots.record_manual_edits(workspace)


def changes(workspace, term):
    return [(each.change, each.before, each.after) for step in lineage(workspace, term).steps for each in step.changes]


def test_a_term_is_followed_through_edits_a_rename_and_retirement(workspace):
    save(workspace, "a.md", "Cards only. Retries run every minute.\n")
    save(workspace, "a.md", "Cards and cash.\nRetries run\nevery minute.\n")
    (workspace.notes / "a.md").rename(workspace.notes / "b.md")
    snapshots.record_manual_edits(workspace)
    save(workspace, "b.md", "Cards and cash. We retry once.\n")
    forget(begin(), "b")
    assert changes(workspace, "RETRY") == [
        ("added", None, "Retries run every minute."),
        ("reworded", "Retries run every minute.", "We retry once."),
        ("status", "active", "retired"),
    ]
    assert ("reworded", "Cards only.", "Cards and cash.") in changes(workspace, "b")
    assert changes(workspace, "etry") == changes(workspace, "(*") == []
    assert lineage(workspace, "retry", limit=1).steps[0].why == "forgotten"


def test_the_command_takes_in_an_edit_with_the_time_it_was_saved(box, workspace):
    file = workspace.notes / "池.md"
    for day, size in ((1, "二十"), (9, "五十")):
        file.write_text(f"连接池最大为{size}。其他。", encoding="utf-8")
        os.utime(file, (datetime(2026, 6, day, 9).timestamp(),) * 2)
        printed = box.run("notes", "lineage", "最大").stdout
    assert "2026-06-09 09:00  池.md  by hand" in printed
    assert "  - 连接池最大为二十。\n  + 连接池最大为五十。\n\n" in printed


def test_update_keeps_a_note_that_is_later_deleted(box, workspace):
    box.repo("api").commit("feat: add invoices")
    (workspace.notes / "vpn.md").write_text("Use the VPN.\n")
    update(begin(as_of=NOW))
    (workspace.notes / "vpn.md").unlink()
    assert lineage(workspace, "vpn").deleted == ["vpn.md"]
    restore(begin(), list_versions(workspace, file=note_file(workspace, "vpn")).versions[0].id)
    assert (workspace.notes / "vpn.md").read_text() == "Use the VPN.\n"


def test_a_secret_typed_by_hand_stays_out_of_history(workspace):
    (warning,) = save(workspace, "a.md", "ghp_" + "q7Rm2ZkT9vLx4BnW8cHd3JpY6sFg1AeU5tKo")
    assert "a.md, line 1" in warning.message
    assert not workspace.history.exists()


def test_many_notes_are_one_step_and_only_the_edited_is_read_again(box, workspace, monkeypatch):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    for number in range(60):
        (workspace.notes / f"{number}.md").write_text("Note\n" * (number // 2) ** 3)
    snapshots.record_manual_edits(workspace)
    read, read_bytes = [], snapshots.read_bytes
    monkeypatch.setattr(snapshots, "read_bytes", lambda path: read.append(path.name) or read_bytes(path))
    save(workspace, "7.md", "Edited since\n")
    assert [name for name in read if name.endswith(".md")] == ["7.md"]
    assert list_versions(workspace).total == 2
    assert "0.md and 59 more" in box.run("history", "--all").stdout
    history = HistoryStore(workspace)
    assert [history.read(each) for each in history.versions(workspace.notes / "7.md")] == [
        b"Edited since\n",
        b"Note\n" * 27,
    ]
    assert Repo(workspace.history).git("fsck", "--strict") == ""


@pytest.mark.parametrize("damage", ["deleted", "garbled", "behind"])
def test_the_table_of_versions_is_made_again_from_the_commits(box, workspace, damage):
    save(workspace, "a.md", "one")
    (table,) = workspace.history.glob("*.sqlite")
    earlier = table.read_bytes()
    save(workspace, "a.md", "two")
    versions = list(HistoryStore(workspace).versions())
    table.unlink()
    if damage != "deleted":
        table.write_bytes(earlier if damage == "behind" else b"garbled" * 999)
    before = files_under(box.work)
    assert list(HistoryStore(workspace).versions()) == versions
    assert files_under(box.work) == before
    save(workspace, "a.md", "three")
    assert list(HistoryStore(workspace).versions())[1:] == versions
    assert table.read_bytes().startswith(b"SQLite")
