"""One rule says which notes are private, and all that talks to an assistant or a model asks it."""

import json

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.verbs.table import verbs_server
from tests.delivery.support import write
from tests.mcp.conftest import Agent
from tests.sandbox import NOW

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


PRIVATE_LINES = """\
- 2026-06-16 done: Met Robin about the canary #private
- 2026-06-16 win: A canary raise #private
- 2026-06-16 learning: Ask Robin for the canary early #private
- [ ] 2026-01-05 blocker: No answer from Robin on the canary
  #private
- [ ] plan: Draft the canary for Robin
  From [[meetings/skip|Skip level]]
- 2026-06-16 done: Paired with Robin on herons
"""


@pytest.mark.parametrize("place", ["inbox.md", "log/2026-06.md"])
def test_a_private_line_is_in_no_report_and_no_tools_reply(box, agent, place):
    head = "" if place == "inbox.md" else "---\nkind: log\n---\n# June\n\n"
    files = {
        place: head + PRIVATE_LINES,
        "meetings/skip.md": f"{MEETING}\n#private\n",
        "people/robin.md": "---\nkind: person\n---\n# Robin\n",
    }
    write(box.brain.parent / "notes", files)
    box.run("update", "--as-of", NOW)
    shown = {verb: box.run(verb, "--as-of", NOW).stdout for verb in ("sync", "weekly", "quarterly")}
    shown["context"] = box.run("context").stdout
    shown["BRAIN.md"] = box.brain.read_text()
    for tool in ("sync", "quarterly", "notes_inbox", "notes_lint", "notes_graph"):
        shown[f"tool {tool}"] = json.dumps(agent.call(tool))
    shown["card"] = json.dumps(agent.call("notes_show", name="Robin"))
    shown["log"] = json.dumps(agent.call("notes_show", name="June"))
    verbs = Agent(verbs_server(Scope(Workspace(box.work), as_of=NOW)))
    shown["verbs"] = json.dumps([verbs.call("recall"), verbs.call("context_pack", entities="June,Robin")])
    box.run("notes", "index")
    shown["index"] = (box.brain.parent / "notes/llms-full.txt").read_text()
    shown["recall"] = json.dumps(agent.call("recall", query="Robin"))

    assert [name for name, text in shown.items() if "canary" in text] == []
    assert "herons" in shown["recall"]
    assert "herons" in shown["quarterly"]
    assert box.run("recall", "canary").stdout.count("Robin") >= 5


def test_capture_says_that_a_line_is_private_and_the_other_lines_keep_their_numbers(box, agent):
    assert "It is private" in box.run("capture", "blocked: waiting for HR #private", "--as-of", NOW).stdout
    box.json("capture", "blocked: no sandbox account")

    assert [line["number"] for line in agent.call("notes_inbox")["lines"]] == [2]
    assert agent.call("capture", text="blocked: waiting for HR #private")["action"] == "captured"
    assert [item["text"] for item in box.json("sync")["blockers"]] == ["No sandbox account"]


def test_a_line_that_is_filed_in_a_private_note_leaves_the_standup(box, notes):
    box.json("capture", "done: Agreed the figures")
    assert [item["text"] for item in box.json("sync")["done"]] == ["Agreed the figures"]
    box.json("notes", "inbox", "--file", "3", "--to", "Heron budget")
    assert box.json("sync")["done"] == []


@pytest.mark.parametrize("is_mounted", [False, True])
def test_a_filed_action_item_is_hidden_once_its_meeting_is_private(box, agent, monkeypatch, is_mounted):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    folder = box.home / "vault" if is_mounted else box.brain.parent / "notes"
    item = "- [x] 2026-06-16 plan: Warn Kelp of the canary\n  From [[meetings/skip|Skip level]]\n"
    write(folder, {"kelp.md": f"---\nkind: project\n---\n# Kelp\nOur tide product.\n\n{item}"})
    write(folder, {"meetings/skip.md": MEETING})
    box.run("remember", "Tides turn twice a day.")
    if is_mounted:
        box.run("mount", "add", folder)
    assert "canary" in json.dumps(agent.call("recall", query="Kelp canary")["results"])

    write(folder, {"meetings/skip.md": f"{MEETING}\n#private\n"})
    found = json.dumps(agent.call("recall", query="Kelp canary")["results"])
    assert "Our tide product" in found
    assert "canary" not in found
    assert "canary" in box.run("recall", "Kelp canary").stdout


def test_a_private_line_is_filed_in_the_log_and_not_in_the_note_that_it_names(box, agent):
    box.json("remember", "Runs on Nomad.", "--kind", "project", "--title", "Wrack")
    box.json("capture", "done: asked to leave Wrack #private")

    assert [line["home"]["path"] for line in box.json("notes", "inbox", "--all")["changed"]] == ["log/2026-06.md"]
    assert "Runs on Nomad" in agent.call("notes_show", name="Wrack")["note"]["body"]
