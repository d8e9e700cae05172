import json
import os
import shutil
import sys
from unittest import mock

import pytest
from filelock import FileLock

import install
from engineer_brain.delivery import pieces
from engineer_brain.scheduling import process
from engineer_brain.scheduling.jobs import read_job, read_jobs
from tests.operations.test_post import FakeSlack
from tests.sandbox import files_under
from tests.sources.services.asking import connect
from tests.sources.services.fake_gcal import FakeCalendar

pytestmark = pytest.mark.usefixtures("schedulers", "clock")
TOKEN = "ghp_" + "aB3dE6gH9" * 4


def add(box, *words):
    [job] = box.json("schedule", "add", *words, as_of=None)["jobs"]
    return read_job(box.home / ".config/engineer-brain/schedules" / job["id"])


@pytest.fixture
def tick(box, clock):
    """Starts a job's command at some time, as its scheduler would."""

    def start(job, when, code=0):
        clock(when)
        with mock.patch.dict(os.environ):
            ran = box.json(*job.command[len(job.program) :], as_of=None, cwd=box.home, code=code)
        return ran["output"].split() or ran["outcome"]["reason"]

    return start


def test_a_real_job_posts_with_a_stored_login_and_never_with_the_shells(box, monkeypatch):
    box.repo("api").commit("Add refunds")
    with FakeSlack() as slack:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", slack.webhook)
        monkeypatch.setenv("https_proxy", "http://sam:hunter22@127.0.0.1:22000")
        warnings = box.run("schedule", "add", "weekly", "--post").stderr
        assert "will not see SLACK_WEBHOOK_URL" in warnings
        assert "will not see https_proxy" in warnings
        monkeypatch.delenv("https_proxy")
        assert "failed. Slack is not connected" in box.run("schedule", "run", "weekly", code=3).stdout
        stored = b"".join(files_under(box.home).values())
        assert slack.webhook.encode() not in stored
        assert b"hunter22" not in stored

        synced = box.run("sync", "--strict")
        assert "The scheduled weekly failed on 2026-06-17 07:00. Slack is not" in synced.stderr
        assert "scheduled" not in synced.stdout
        assert box.json("doctor")["parts"][-1]["findings"][0]["command"].startswith(
            "engineer-brain schedule run weekly"
        )

        monkeypatch.delenv("SLACK_WEBHOOK_URL")
        box.run("login", "slack", "--token-stdin", stdin=slack.webhook)
        box.run("schedule", "run", "weekly")
        assert len(slack.channel) == 1
    assert "scheduled" not in box.run("sync").stderr


def test_a_missed_run_catches_up_once_but_a_standup_only_on_its_day(box, program, tick):
    sync, weekly, update = add(box, "sync"), add(box, "weekly", "--polish"), add(box, "update")
    here = ["--workspace", str(box.work)]
    assert tick(sync, "06-17T08:00") == "It is not due."
    assert tick(sync, "06-17T08:59:59") == ["sync", *here]
    assert tick(sync, "06-17T10:00") == "It is not due."
    assert tick(sync, "06-18T14:00") == ["sync", *here]
    assert tick(sync, "06-20T10:00") == "It was due on 2026-06-19, and that day is over."
    assert tick(weekly, "06-22T08:00") == ["weekly", "--polish", "--until", "2026-06-19", *here]

    assert "update was due on 2026-06-19 08:30, and systemd has not run it" in box.run("schedule", "list").stderr
    assert tick(update, "06-22T08:00") == ["update", *here]
    assert tick(update, "06-22T08:01") == "It is not due."
    assert box.run("schedule", "list").stderr == ""


def test_only_a_run_that_found_no_network_is_tried_again(box, program, tick, monkeypatch):
    monkeypatch.setenv("ENGINEER_BRAIN_ALLOW_HTTP", "1")
    job = add(box, "sync", "--post")
    assert job.environment["ENGINEER_BRAIN_ALLOW_HTTP"] == "1"
    with FakeSlack() as slack:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", slack.webhook)
    no_network = box.run("sync", "--post", code=3).stderr
    for day, error, runs in (("17", no_network, 4), ("18", "error: Slack did not answer in time.\n", 1)):
        (box.work / "error").write_text(error)
        program.write_text("#!/bin/sh\ncat error; exit 3\n")
        tick(job, f"06-{day}T09:00", code=3)
        assert job.log.read_text().count(f"== 2026-06-{day}") == runs
    (box.work / "error").write_text(no_network)
    program.write_text("#!/bin/sh\nif [ -e error ]; then cat error; rm error; exit 3; fi; echo Posted\n")
    assert tick(job, "06-19T09:00") == ["Posted"]
    assert "failed" not in box.run("schedule", "list").stderr


def test_days_off_are_skipped(box, program, tick, monkeypatch):
    assert "will not run on Saturday and Sunday" in box.run("schedule", "add", "sync", "--days", "daily").stderr
    [job], _ = read_jobs()
    assert tick(job, "06-20T09:00") == "Saturday is not one of your workdays."
    with FakeCalendar() as calendar:
        connect(monkeypatch, calendar)
        calendar.add("Away", "2026-06-22", eventType="outOfOffice")
        assert tick(job, "06-22T09:00") == "Your calendar has you out of office on 2026-06-22."
        assert tick(job, "06-23T09:00")[0] == "sync"


def test_a_run_is_alone_and_limited_and_its_log_is_short_and_masked(box, program, tick, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/nowhere")
    monkeypatch.setenv("MY_PASSWORD", "/opensesame")
    job = add(box, "update")
    with FileLock(job.folder / "lock"):
        assert "running already" in box.run("schedule", "run", "update", code=3).stderr

    program.write_text(f'#!/bin/sh\necho "$PWD $ENGINEER_BRAIN_SCHEDULED $CODEX_HOME $MY_PASSWORD" {TOKEN}\nseq 9000\n')
    for _ in range(6):
        box.run("schedule", "run", "update", "--workspace", box.work, cwd=box.home)
    log = job.log.read_text()
    assert log.startswith(f"== 2026-06-17 07:00 update: ok.\n{box.work} 1 /nowhere  ")
    assert TOKEN not in log
    assert "\n9000\n" in log
    assert len(log) <= process.LOG_BYTES

    program.write_text("#!/bin/sh\nexec sleep 60\n")
    monkeypatch.setattr(process, "TIME_LIMIT_SECONDS", 0.01)
    assert tick(job, "06-17T08:30", code=3).startswith("It was stopped after")
    program.unlink()
    assert "which is gone" in box.run("schedule", "list").stderr


def test_each_workspace_has_its_jobs_and_they_follow_a_move(box, program, tick):
    first, copy, moved = box.root / "first", box.root / "copy", box.root / "moved"
    first.mkdir()
    job = add(box, "update", "-w", first)
    shutil.copytree(first, copy)
    assert box.json("schedule", "list", "-w", copy, as_of=None)["jobs"] == []
    other = add(box, "update", "-w", copy)

    first.rename(moved)
    tick(job, "06-17T08:30", code=3)
    assert "no longer a workspace" in job.log.read_text()
    assert "Still scheduled: update" in box.run("uninstall", "all", cwd=moved).stdout
    assert tick(job, "06-18T08:30") == ["update", "--workspace", str(moved)]
    first.mkdir()
    assert add(box, "update", "-w", first).id not in (job.id, other.id)

    box.run("schedule", "remove", other.id)
    assert not (copy / ".engineer-brain/scheduled").exists()
    assert {each.workspace for each in read_jobs()[0]} == {first, moved}


def test_a_damaged_job_is_named_and_replaced_and_a_newer_one_is_left_alone(box, program):
    file = add(box, "update").folder / "job.json"
    stored = json.loads(file.read_text())
    file.write_text(json.dumps(stored | {"days": []}))
    assert f"{file} is damaged" in box.run("schedule", "list").stderr
    assert add(box, "update").folder == file.parent
    file.write_text(json.dumps(stored | {"format": 2}))
    assert "A newer engineer-brain" in box.run("schedule", "add", "update", code=3).stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("add synk", "Did you mean"),
        ("add sync --at 25:00", "--at cannot be"),
        ("add sync --days mon-", "--days cannot be"),
        ("add sync --days sat", "will not run on Saturday"),
        ("add update --post", "Only sync and weekly"),
        ("run sync", "has no scheduled sync"),
    ],
)
def test_a_wrong_call_stores_nothing(box, words, said):
    assert said in box.run("schedule", *words.split(), code=2).stderr
    assert not (box.home / ".config").exists()


def test_removing_the_program_takes_out_the_jobs_that_call_it(box, program, monkeypatch):
    stays = add(box, "sync")
    paths = install.InstallPaths("linux", box.home, {})
    script = paths.script(paths.environment, "engineer-brain")
    script.parent.mkdir(parents=True)
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m engineer_brain "$@"\n')
    script.chmod(0o755)
    monkeypatch.setattr(pieces, "launch_command", lambda: [str(script)])
    add(box, "update")
    install.remove(paths)
    assert read_jobs() == ([stays], [])
    assert {unit.stem for unit in (box.home / ".config/systemd/user").iterdir()} == {f"engineer-brain-{stays.id}"}
