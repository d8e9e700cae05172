"""One rule says which notes are private, and all that talks to an assistant or a model asks it."""

import json

import pytest

from tests.delivery.support import write

MEETING = "---\nkind: meeting\ntitle: Skip level\ndate: 2026-06-16\n---\nWe talked.\n"
NOTES = {
    "field.md": "---\nprivate: true\n---\n# Heron budget\nA canary.\n",
    "visibility.md": "---\nvisibility: private\n---\n# Heron review\nA canary.\n",
    "tags.md": "---\ntags: [Private/hr]\n---\n# Heron offer\nA canary.\n",
    "inline.md": "# Heron salary\nA canary. #private\n",
    "meetings/skip.md": MEETING,
    "drawn.md": '---\nsource: "Skip level, 2026-06-16"\n---\n# Heron reorg\nA canary.\n',
    "open.md": "# Heron classes\nSee [[field]] and [[nowhere]].\n```js\n  #private = 1\n```\n",
    "inbox.md": "- 2026-06-16 thought: heron canary #private\n- 2026-06-16 thought: heron lunch\n",
}


@pytest.fixture
def notes(box):
    folder = box.brain.parent / "notes"
    write(folder, NOTES)
    return folder


def test_no_assistant_hook_or_model_is_shown_one(box, agent, notes, monkeypatch):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)  # so that unchanged notes are not read again
    monkeypatch.setattr("engineer_brain.hooks.command._STDIN_SECONDS", 600)
    monkeypatch.setattr("engineer_brain.hooks.command._SECONDS", {"prompt": 600})

    def told():
        event = json.dumps({"prompt": "heron budget, heron salary, heron reorg, heron classes"})
        return box.run("hook", "claude", "prompt", "--workspace", box.work, stdin=event).stdout

    assert "Heron reorg" in told()
    assert "Heron reorg" in json.dumps(agent.call("recall", query="heron"))
    box.json("propose", "add", "open.md", "--text", "A canary.", "--why", "Said so.", "--source", "Skip level")
    write(notes, {"meetings/skip.md": f"{MEETING}\n#private\n"})

    found = agent.call("recall", query="heron")
    assert {result["title"] for result in found["results"]} == {"Heron classes", "heron lunch"}
    for shown in (json.dumps(found), told(), box.run("ask", "heron", "--dry-run").stdout):
        assert "Heron classes" in shown
        assert "canary" not in shown
    assert [note["title"] for note in agent.call("notes_list")["notes"]] == ["Heron classes"]
    assert agent.call("review_list")["proposals"] == []
    assert len(box.json("recall", "heron")["results"]) == 8


def test_a_link_to_one_is_not_broken(agent, notes):
    (broken,) = [each for each in agent.call("notes_lint")["findings"] if each["rule"] == "broken_link"]
    assert "nowhere" in broken["message"]


def test_a_vaults_own_until_and_entity_are_no_fault(box):
    write(box.brain.parent / "notes", {"lease.md": "---\nuntil: further notice\nentity: {name: Acme}\n---\nA flat.\n"})
    assert box.json("notes", "list")["warnings"] == []
