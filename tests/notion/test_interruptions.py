"""A lost reply or a kill leaves no duplicate, and the next run finishes the job."""

import os
import shutil
import subprocess
from dataclasses import replace
from itertools import count

import pytest

from engineer_brain.core.errors import RefusedError
from engineer_brain.operations.notion.connect import connect
from engineer_brain.operations.notion.sync import sync
from engineer_brain.operations.run import begin
from tests.notion.fake_notion import COLLEAGUE
from tests.sandbox import NOW, files_under
from tests.stand_in import Reply


def check_each_lost_reply(brain, notion, command, copy):
    """Run `command` from the same start for each of its requests, losing that reply, and compare where it ends."""
    start = notion.snapshot()
    shutil.copytree(brain.folder, copy)
    notion.log.clear()
    command()
    requests = len(notion.log)
    expected = notion.contents(), len(notion.pages), len(notion.sources), files_under(brain.folder / "notes")
    for lost in range(requests):
        notion.restore(start)
        shutil.rmtree(brain.folder)
        shutil.copytree(copy, brain.folder)
        numbers = count()
        notion.loses_reply = lambda request, numbers=numbers, lost=lost: next(numbers) == lost
        with pytest.raises(RefusedError, match="goes on where it stopped"):
            command()
        assert command().warnings == []
        found = notion.contents(), len(notion.pages), len(notion.sources), files_under(brain.folder / "notes")
        assert found == expected, f"request {lost}"
    return requests


def test_a_lost_reply_at_each_request_of_connect(brain, notion, tmp_path):
    notion.add_database("Our projects", {"Name": {"title": {}}})
    run = begin(as_of=NOW)
    requests = check_each_lost_reply(
        brain, notion, lambda: connect(run, notion.page, kinds=["projects", "review"]), tmp_path / "copy"
    )
    assert requests == 8


def test_a_lost_reply_at_each_request_of_a_sync(brain, notion, tmp_path):
    gone = brain.note("project", "Gone")
    brain.propose("database", "Postgres 16")
    brain.connect("--kind", "projects,inbox,review")
    brain.sync()
    gone.unlink()
    brain.note("project", "Long", "\n\n".join(map(str, range(101))))
    brain.change(brain.orders, "[backend]", "[core]")
    notion.edit(notion.row("Review Queue", "database"), Decision="approve")
    notion.add_row("Capture Inbox", Name="Praised by Robin", Kind="win")
    run = begin(as_of=NOW)
    assert check_each_lost_reply(brain, notion, lambda: sync(run), tmp_path / "copy") == 17
    assert brain.assert_settled()["conflicts"] == []


def test_a_change_after_a_lost_reply_is_no_conflict(box, brain, notion):
    brain.connect("--kind", "projects")
    for old, new in (("backend", "first"), ("first", "second")):
        notion.loses_reply = lambda request: request.path.startswith("/v1/pages")
        box.run("notion", "sync", code=3)
        brain.change(brain.orders, old, new)
    notion.loses_reply = lambda request: False
    assert brain.sync()["conflicts"] == []
    assert notion.row("Projects", "Orders")["Tags"] == "second"


def test_a_first_sync_of_1000_notes_survives_a_kill_and_shows_progress(box, brain, notion):
    for number in range(1000):
        brain.note("decision", f"Decision {number}", f"Because of {number}.")
    brain.connect("--kind", "decisions")

    def kill_at_the_400th_row(request):
        if len(notion.pages) == 401 and process.poll() is None:
            process.kill()
            process.wait()

    notion.loses_reply = kill_at_the_400th_row
    process = subprocess.Popen(box.command("notion", "sync"), env=os.environ, stdout=subprocess.DEVNULL)
    assert process.wait(timeout=120) != 0
    assert len(notion.rows("Decisions")) == 400

    progress = []
    report = sync(replace(begin(as_of=NOW), progress=lambda *step: progress.append(step)))
    assert (len(report.sent), report.conflicts, report.warnings) == (600, [], [])
    assert sorted(row["Name"] for row in notion.rows("Decisions")) == sorted(f"Decision {n}" for n in range(1000))
    assert ("Publishing Decisions: 500 of 1,000", 0.5) in progress


def test_a_request_that_arrives_after_the_next_run_leaves_no_duplicate(box, brain, notion):
    brain.connect("--kind", "projects")
    delayed = []

    def time_out(request):
        if request.path == "/v1/pages" and not delayed:
            delayed.append(request.json)
            return Reply({"code": "gateway_timeout", "message": "Timed out."}, 504)
        return None

    notion.before = time_out
    box.run("notion", "sync", code=3)
    brain.sync()
    notion.post_pages(delayed[0])
    copy = notion.post_pages(delayed[0], by=COLLEAGUE)
    assert "has a copy" in brain.sync()["warnings"][0]["message"]
    assert [row["page"] == copy["id"] for row in notion.rows("Projects")] == [False, True]
