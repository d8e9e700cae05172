"""Decisions, drafts, damaged records, interruptions and the command line."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.notes.note import parse_note

DRAFT = "---\nstatus: draft\ndrafted_by: assistant\nsource: a chat\n---\n# Caches\n\nThey lie.\n"


def test_a_rejected_proposal_is_not_asked_again_without_new_evidence(reviewer):
    before, asked = reviewer.knowledge(), {"fact": "owner", "text": "Platform", "source": "a chat"}
    first = reviewer.propose("fact", "Orders", **asked)
    assert [reviewer.reject(first[:4], reason="Not yet.").action for _ in range(2)] == ["rejected", "unchanged"]
    again = reviewer.ask("fact", "Orders", **asked)
    assert (again.action, again.proposal.status, again.proposal.reason) == ("duplicate", "rejected", "Not yet.")
    with pytest.raises(RefusedError, match="already rejected"):
        reviewer.approve(first)
    assert reviewer.propose("fact", "Orders", **asked | {"source": "CODEOWNERS"}) != first
    shutil.rmtree(reviewer.folder / "cache", ignore_errors=True)
    assert (reviewer.knowledge(), reviewer.queue().pending, reviewer.queue().decided) == (before, 1, 1)


def test_a_rewording_is_applied_and_the_original_kept(reviewer):
    first = reviewer.propose("add", "Retries", text="Always retry.")
    with pytest.raises(InputError, match="empty"):
        reviewer.approve(first, text=" ")
    proposal = reviewer.approve(first, text="Retry reads only.").proposal
    assert (proposal.proposed_text, proposal.after) == ("Always retry.", "Retry reads only.")
    assert reviewer.retries.read_text().endswith(".\n\nRetry reads only.\n")
    assert reviewer.ask("add", "Retries", text="Always retry.").action == "duplicate"
    with pytest.raises(InputError, match="no text to edit"):
        reviewer.approve(reviewer.propose("retire", "Retries"), text="x")


@pytest.mark.parametrize(
    ("verb", "options", "status", "words"),
    [
        ("approve", {}, "active", "They lie."),
        ("approve", {"text": "# Caches\n\nThey age."}, "active", "They age."),
        ("reject", {}, "retired", "They lie."),
    ],
)
def test_drafts_are_reviewed_too(reviewer, verb, options, status, words):
    file = reviewer.write("caches.md", DRAFT)
    (draft,) = reviewer.queue().proposals
    assert (draft.kind, draft.source, "+They lie." in draft.diff) == ("draft", "a chat", True)
    getattr(reviewer, verb)(draft.id, **options)
    note = parse_note("caches.md", file.read_text())
    assert (note.status, note.source, note.body.strip()) == (status, "a chat", f"# Caches\n\n{words}")
    assert (reviewer.queue().pending, reviewer.queue().decided) == (0, 1)


def test_an_id_never_approves_a_draft_that_has_changed(reviewer):
    reviewer.write("caches.md", DRAFT)
    (draft,) = reviewer.queue().proposals
    reviewer.write("caches.md", f"{DRAFT}And more.\n")
    with pytest.raises(InputError, match="new id"):
        reviewer.approve(draft.id)
    assert reviewer.approve("Caches").action == "approved"


def test_an_unknown_id_tells_of_its_own_damaged_record_and_of_no_other(reviewer):
    folder = reviewer.folder / "proposals"
    folder.mkdir()
    (folder / "feedbeef.json").write_text("{")
    (folder / "deadcafe.json").write_text("{")
    with pytest.raises(InputError) as raised:
        reviewer.approve("FEEDBE")
    assert (
        raised.value.message == f"There is no proposal 'FEEDBE'. {folder / 'feedbeef.json'} is damaged. It was skipped."
    )


def test_a_damaged_record_warns_and_hides_no_other(box, reviewer):
    good = reviewer.propose("add", "Retries", text="More.")
    folder = reviewer.folder / "proposals"
    record = json.loads((folder / f"{good}.json").read_text())
    damaged = {
        "a": "{",
        "b": "[]",
        "c": json.dumps(record | {"id": "c", "kind": "_read"}),
        "d": json.dumps(record | {"id": "d", "format": 99}),
        "e": json.dumps(record),
        "f": "[" * 100_000,
    }
    for name, text in damaged.items():
        (folder / f"{name}.json").write_text(text)
    queue = reviewer.queue()
    assert ([each.id for each in queue.proposals], len(queue.warnings)) == ([good], len(damaged))

    (box.work / "outside.md").write_text("mine\n")
    (folder / "abcd.json").write_text(json.dumps(record | {"id": "abcd", "target": "notes/../../outside.md"}))
    with pytest.raises(RefusedError, match="not the path of a note"):
        reviewer.approve("abcd")
    assert (reviewer.approve(good).action, (box.work / "outside.md").read_text()) == ("approved", "mine\n")


def approve_until_killed(reviewer, proposal, renames):
    """In a child process that dies, with no clean-up, at the end of one of its writes. Tells whether it died."""
    if not (child := os.fork()):
        real, made = os.replace, count(1)
        os.replace = lambda *paths: (real(*paths), next(made) == renames and os._exit(9))
        try:
            reviewer.approve(proposal)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("edited_since", [False, True])
def test_a_merge_killed_at_any_write_loses_nothing_and_applies_once(box, reviewer, edited_since):
    proposal = reviewer.propose("merge", "Retries", other="Orders")
    start, halfway = shutil.copytree(reviewer.folder, box.root / "start"), 0
    for renames in count(1):
        shutil.rmtree(reviewer.folder)
        shutil.copytree(start, reviewer.folder)
        if not approve_until_killed(reviewer, proposal, renames):
            break
        merged, retired = "Back off" in reviewer.orders.read_text(), "retired" in reviewer.retries.read_text()
        assert merged or not retired
        if merged and not retired:
            halfway += 1
            with pytest.raises(RefusedError, match="Finish it"):
                reviewer.reject(proposal)
        if edited_since:
            reviewer.change(reviewer.orders, "storefront", "shop")
        action = reviewer.approve(proposal).action
        assert action != "stale" or edited_since
        assert reviewer.orders.read_text().count("Back off") == (merged or action != "stale")
        assert ("retired" in reviewer.retries.read_text()) == (action != "stale")
        assert "Back off" in reviewer.retries.read_text()
        assert ("shop" in reviewer.orders.read_text()) == edited_since
    assert halfway


def test_calls_side_by_side_make_one_proposal_and_one_change(reviewer):
    with ThreadPoolExecutor(4) as pool:
        (proposal,) = set(pool.map(lambda _: reviewer.propose("add", "Retries", text="More."), range(4)))
        outcomes = sorted(each.action for each in pool.map(reviewer.approve, [proposal] * 4))
    assert (outcomes, reviewer.retries.read_text().count("More.")) == (["approved", *["unchanged"] * 3], 1)


def test_the_command_line(box, reviewer):
    words = "Clear\x1b[2J the\u202e screen\U000e0041"
    asked = box.json(
        "propose", "add", "Retries", "--text", "-", "--why", "So\x1b]0;x\x07", "--source", "PR 7", stdin=words
    )
    first, second = asked["proposal"]["id"], reviewer.propose("retire", "Retries")
    listed, shown = box.run("review").stdout, box.run("review", "show", first[:5]).stdout
    assert first in listed
    assert "2 waiting" in listed
    assert "PR 7" in shown
    assert "+Clear\\x1b[2J the\\u202e screen\\U000e0041\n" in shown
    assert (listed + shown).replace("\n", "").isprintable()
    assert "after that word" in box.run("review", "-w", box.home, "approve", first, code=2).stderr
    assert "--text" in box.run("review", "edit", first, code=2).stderr
    assert box.json("review", "edit", first, "--text", "Mine.")["proposal"]["after"] == "Mine."
    done = box.run("review", "approve", second, first, code=3).stdout
    assert f"Closed {second} as stale" in done
    assert f"{first} was already approved" in done


def test_edit_opens_the_editor_on_a_terminal(box, reviewer):
    pty = pytest.importorskip("pty")
    proposal = reviewer.propose("add", "Retries", text="Always retry.")
    (box.root / "editor.py").write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[2])\n"
        "file.write_text(file.read_text().replace('Always', sys.argv[1]))\n"
    )

    def edit(word):
        ends = pty.openpty()
        variables = {"EDITOR": f"{sys.executable} {box.root / 'editor.py'} '{word}'", "TMPDIR": str(box.home)}
        command = box.command("review", "edit", proposal)
        done = subprocess.run(command, stdin=ends[1], env=os.environ | variables, capture_output=True, text=True)
        for end in ends:
            os.close(end)
        return done.returncode, [file.read_text() for file in box.home.glob("*.md") if str(file) in done.stderr]

    assert edit("Always") == (2, [])
    assert edit("<!--") == (2, ["<!-- retry.\n"])
    assert reviewer.queue().pending == 1
    assert edit("Seldom") == (0, [])
    assert reviewer.retries.read_text().endswith("\nSeldom retry.\n")
