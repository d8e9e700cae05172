from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.privacy import private_notes
from tests.delivery.support import write

FULL = """\
---
id: retries
Title: Retry policy
kind: Decision
status: draft
aliases: [backoff, "Wiederholung"]
tags: "#api, queues"
created: 11 March 2026
---
See [[Payments|the service]], [[Queue#Limits]] and [the plan](../plans/q%203.md#top), not `[[code]]`.

```
[[fenced]]
```
![[chart.png]] [site](https://example.com/a.md)

| Date | Fact | Value | Status | Source |
|---|---|---|---|---|
| 2026-01-05 | limit | 3 | Superseded | PAY-7 |
| 2026-03-11 | limit | 5 \\| 6 | | |
"""


def test_the_folder(tmp_path):
    workspace = Workspace(tmp_path)
    files = {
        "decisions/retry.md": FULL.replace("\n", "\r\n").encode("utf-16"),
        "Café Plan.txt": b"text",
        "broken.md": b"---\nnever ends",
        "index.md": b"Mine",
        "llms.txt": b"<!-- engineer-brain:generated -->",
        "inbox.md": b"- line",
        ".obsidian/app.md": b"",
    }
    for name, data in files.items():
        (workspace.notes / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.notes / name).write_bytes(data)
    (workspace.notes / "decisions/loop").symlink_to(workspace.notes)
    book = Notebook.read(workspace)
    assert [note.path for note in book.notes] == ["Café Plan.txt", "broken.md", "decisions/retry.md", "index.md"]
    assert ["broken.md" in warning.message for warning in book.warnings] == [True]
    for name in ("retry policy", "BACKOFF", "retry", "decisions/retry.md", "retries"):
        assert [note.id for note in book.named(name)] == ["retries"]
    assert book.named("cafe-plan")[0].body == "text"


def test_a_second_read_parses_only_what_changed_and_still_hides_what_is_private(tmp_path, monkeypatch):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    workspace = Workspace(tmp_path)
    write(workspace.notes, {"edited.md": "# Old\n", "gone.md": "# Gone\n", "kept.md": "# Kept\n#private\n"})
    first = Notebook.read(workspace).notes
    write(workspace.notes, {"edited.md": "# Newer\n"})
    (workspace.notes / "gone.md").unlink()

    second = Notebook.read(workspace).notes
    assert [note.title for note in second] == ["Newer", "Kept"]
    assert second[1] is first[2]
    with private_notes(shown=False):
        assert [note.title for note in Notebook.read(workspace).notes] == ["Newer"]
