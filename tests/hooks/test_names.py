import os

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.hooks.conversations import MOST_CONVERSATIONS, Conversation
from engineer_brain.hooks.name_table import read_name_table
from engineer_brain.notes.names import named_notes
from tests.delivery.support import write

NOTES = {
    "gateway.md": "---\ntitle: The card gateway\naliases: [PSP]\n---\nIt drops connections. See PAY-7.",
    "timeouts.md": "# Card gateway timeouts\n",
    "refunds.md": "# PAY-7: Partial refunds\n",
    "errors.md": "# Error handling\n",
    "grace.md": "---\nkind: person\n---\n# Grace\n",
    "redis.md": "# Redis\nOur Redis evicts keys.",
    "utf.md": "# UTF-8 in exports\n",
    "a/sync.md": "# Weekly sync\n",
    "b/sync.md": "# Weekly sync\n",
    "2026-03-11.md": "Paired.",
    "tokyo.md": "# 決済ゲートウェイ\n",
    "cafe.md": "# Café menus\n".encode("utf-16"),
    "old.md": "---\ntitle: Legacy ledger\nstatus: superseded\n---\n",
    "gone.md": "---\ntitle: Fax bridge\nstatus: retired\n---\n",
}


def test_a_prompt_names_a_note_only_clearly(box):
    write(box.work / ".engineer-brain/notes", NOTES)
    table = read_name_table(Workspace(box.work), seconds=60)
    expected = {
        "why do card-gateways hang?": ["gateway.md"],
        "the psp is down, and so is redis": ["gateway.md", "redis.md"],
        "raise the card gateway timeout": ["timeouts.md"],
        "swipe the card. Gateway next": [],
        "finish pay-7": ["refunds.md"],
        "finish PAY-70": [],
        "test partial refunds": ["refunds.md"],
        "Error handling is missing, so add error handling": [],
        "follow my error handling notes": ["errors.md"],
        "use [[error handling]]": ["errors.md"],
        "add a grace period": [],
        "ask grace about it": ["grace.md"],
        "this is no UTF-8": [],
        "prepare the weekly sync": [],
        "what changed on 2026-03-11?": [],
        "explain\n```\nimport redis\n```": [],
        "この決済ゲートウェイは遅い": ["tokyo.md"],
        "print the cafe menu": ["cafe.md"],
        "port the legacy ledger to the fax bridge": [],
    }
    assert {prompt: named_notes(prompt, table) for prompt in expected} == expected


@pytest.mark.parametrize("damage", [None, b"{", b"[1]", b'{"x": 1}'])
def test_the_table_notices_edits_and_survives_damage(box, monkeypatch, damage):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    workspace = Workspace(box.work)
    write(workspace.notes, {"a.md": "# Card gateway", "b.md": "# Fax bridge"})
    assert not read_name_table(workspace, seconds=0)
    read_name_table(workspace, seconds=60)
    assert named_notes("fax bridge", read_name_table(workspace, seconds=0)) == ["b.md"], "it comes from the cache"
    write(workspace.notes, {"a.md": "# Ledger export"})
    (workspace.notes / "b.md").unlink()
    if damage:
        (workspace.cache / "hooks/names.json").write_bytes(damage)
    table = read_name_table(workspace, seconds=60)
    assert named_notes("card gateway, fax bridge", table) == []
    assert named_notes("ledger export", table) == ["a.md"]


def test_the_oldest_conversations_are_dropped(box):
    workspace = Workspace(box.work)
    folder = workspace.cache / "hooks/conversations"
    write(folder, {str(number): "x" for number in range(MOST_CONVERSATIONS)})
    os.utime(folder / "7", (1, 1))
    Conversation(workspace, "../new").remember(["note"])
    assert Conversation(workspace, "../new").was_told("note")
    assert len(list(folder.iterdir())) == MOST_CONVERSATIONS
    assert not (folder / "7").exists()
