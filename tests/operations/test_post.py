import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engineer_brain.connections import post_log
from engineer_brain.core.text import slack_messages
from engineer_brain.core.text.slack_messages import MAX_LENGTH, to_messages
from engineer_brain.operations import post as operation
from engineer_brain.operations.run import begin
from engineer_brain.operations.sync import sync
from tests.sandbox import NOW, files_under
from tests.stand_in import HANG, Reply, StandIn

SECRET = "sampleWebhookSecret"
PATH = f"/services/T0/B0/{SECRET}"


class FakeSlack(StandIn):
    """An incoming webhook. `replies` are given first, and None among them stands for the usual one."""

    def __init__(self):
        super().__init__(self._handle)
        self.webhook, self.channel, self.replies = self.url + PATH, [], []

    def _handle(self, request):
        if self.replies and (reply := self.replies.pop(0)):
            return reply
        if request.path != PATH:
            return Reply("no_service", 404)
        if not request.json.get("text"):
            return Reply("no_text", 400)
        self.channel.append(request.json["text"])
        return "ok"


@pytest.fixture
def slack(monkeypatch):
    with FakeSlack() as server:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", server.webhook)
        yield server


@pytest.fixture
def pauses(monkeypatch):
    seconds = []
    monkeypatch.setattr(operation, "sleep", seconds.append)
    return seconds


@pytest.fixture
def api(box):
    repo = box.repo("api")
    repo.commit("feat: tell <!channel>, <@U1> and @here of refunds", "src/refunds.py")
    return repo


@pytest.fixture
def post(box, api, pauses):
    def run(*words, verb="sync", code=0):
        done = box.run(verb, "--post", "--as-of", NOW, *words, code=code)
        assert SECRET not in done.stdout + done.stderr
        return done

    return run


def test_login_keeps_the_address_secret_and_posts_nothing(box, slack, post, monkeypatch):
    monkeypatch.delenv("SLACK_WEBHOOK_URL")
    assert "login slack" in post(code=2).stderr
    assert "refunds" in post("--dry-run").stdout

    def login(address, code):
        return box.run("login", "slack", "--token-stdin", stdin=f"{address}\r\n", code=code)

    said = [login(f"{slack.webhook}x", 3), login(f"{slack.url}/triggers/T0/1/{SECRET}", 2), login(SECRET, 2)]
    said += [login(f"http://hooks.invalid{PATH}", 2), box.run("login", "slack", "--url", slack.webhook, code=2)]
    causes = ["no_service", "workflow", "not a webhook's address", "plain HTTP", "piped in"]
    for done, cause in zip(said, causes, strict=True):
        assert cause in done.stderr
    said += [login(slack.webhook, 0), box.run("login"), box.run("login", "--json"), box.run("sync", "--json")]
    assert f"slack   {slack.url}, from login" in said[-3].stdout
    assert "slack" not in json.loads(said[-1].stdout)["sources"]
    assert (len(slack.requests), slack.channel) == (2, [])

    post()
    assert len(slack.channel) == 1
    (holder,) = [path for path, data in files_under(box.root).items() if SECRET.encode() in data]
    assert holder.parent.name == "secrets"
    said.append(box.run("logout", "slack"))
    assert not holder.exists()
    assert SECRET not in "".join(done.stdout + done.stderr for done in said)


def test_a_report_goes_once_and_as_the_dry_run_showed(box, api, slack, post):
    shown = post("--dry-run").stdout
    assert (slack.requests, post_log.folder().exists()) == ([], False)
    assert post().stdout == "Posted the standup of 2026-06-17 to Slack.\n"
    assert slack.channel == [shown.rstrip("\n")]
    assert "&lt;!channel&gt;, &lt;@U1&gt; and @\u200bhere" in shown

    api.commit("fix: round the totals", "src/totals.py")
    assert "--again" in post().stderr
    assert json.loads(post("--dry-run", "--json").stdout)["status"] == "already_posted"
    slack.replies = [Reply("channel_is_archived", 410)]
    post("--again", code=3)
    post()
    assert len(slack.channel) == 1
    post("--again")
    assert "round the totals" in slack.channel[1].lower()

    post(verb="weekly")
    post(verb="weekly")
    assert [text.startswith("*Update, ") for text in slack.channel] == [False, False, True]
    assert "Add --post" in box.run("sync", "--dry-run", code=2).stderr


def test_a_refusal_has_its_cause_and_fix_and_leaves_the_report_unposted(slack, post):
    refusals = {
        "archived (channel_is_archived). Nothing was posted.\nUnarchive it": Reply("channel_is_archived", 410),
        "Ask an admin": Reply("action_prohibited", 403),
        "channel is gone": Reply("channel_not_found", 404),
        "(HTTP 302)": Reply(f"Moved from {PATH}", 302, {"Location": f"{slack.url}/elsewhere"}),
        "(HTTP 403: [hidden])": Reply(SECRET, 403),
        "Try again in 10 minutes": Reply("rate_limited", 429, {"Retry-After": 600}),
    }
    for words, reply in refusals.items():
        slack.replies = [reply]
        assert words in post(code=3).stderr
    post()
    assert (len(slack.requests), len(slack.channel)) == (len(refusals) + 1, 1)


@pytest.mark.parametrize("reply", [HANG, Reply("", 504)])
def test_without_an_answer_it_is_unknown_and_not_sent_again(slack, post, monkeypatch, reply):
    if reply is HANG:
        monkeypatch.setattr(operation, "_ANSWER_SECONDS", 0.6)
    slack.replies = [reply]
    for _ in range(2):
        assert "unknown whether the standup of 2026-06-17 arrived" in post(code=3).stderr
    assert len(slack.requests) == 1


def test_a_librarys_own_error_is_neither_shown_nor_logged(box, slack, post, monkeypatch):
    def fail(client, method, url, **_):
        raise RuntimeError(f"Cannot use {url}")

    monkeypatch.setattr("httpx.Client.stream", fail)
    post(code=3)
    assert not any(SECRET.encode() in data for data in files_under(box.root).values())


def test_a_long_post_waits_as_told_and_resumes_without_a_repeat(slack, post, pauses, monkeypatch):
    monkeypatch.setattr(slack_messages, "MAX_LENGTH", 5)
    monkeypatch.setattr("engineer_brain.operations.sync.render", lambda *_: "one\ntwo\nthen\nlast\n")
    slack.replies = [Reply("rate_limited", 429, {"Retry-After": 7}), None, Reply("action_prohibited", 403)]
    assert "stopped before message 2 (of 4)" in post(code=3).stderr
    assert (slack.channel, pauses) == (["one"], [7, 1])

    monkeypatch.setattr("engineer_brain.operations.sync.render", lambda *_: "new\n")
    assert json.loads(post("--dry-run", "--json").stdout)["messages"] == ["two", "then", "last"]
    slack.replies = [None, Reply("rollup_error", 500)]
    post(code=3)
    assert "unknown whether message 3 (of 4)" in post().stderr
    assert slack.channel == ["one", "two", "last"]


def test_a_run_that_is_killed_while_it_sends_is_not_repeated(box, slack, post):
    arrived = threading.Event()
    slack.handler = lambda request: arrived.set() or HANG
    with subprocess.Popen(box.command("sync", "--post", "--as-of", NOW), cwd=box.work) as process:
        arrived.wait(60)
        process.kill()
    assert "unknown whether" in post(code=3).stderr
    assert len(slack.requests) == 1


def test_runs_at_once_post_once_and_a_bad_record_posts_nothing(box, slack, post):
    run = begin(box.work, as_of=NOW)
    standup = sync(run)
    with ThreadPoolExecutor() as pool:
        statuses = pool.map(lambda _: operation.post(run, standup, lambda: "text").status, range(3))
    assert (sorted(statuses), slack.channel) == (["already_posted", "already_posted", "posted"], ["text"])

    (record,) = post_log.folder().glob("*.json")
    record.write_text('{"format": 2}')
    assert "newer" in post("--again", code=3).stderr
    record.write_text("{")
    assert "--again" in post(code=3).stderr
    post("--again")
    assert len(slack.channel) == 2


def test_a_scheduled_standup_is_skipped_if_empty_or_if_git_failed(box, slack, post, monkeypatch):
    monkeypatch.setenv("ENGINEER_BRAIN_SCHEDULED", "1")
    assert "since it is empty" in post("--author", "nobody@example.com").stdout
    assert "since it is empty" in post("--as-of", "2026-06-26").stdout
    broken = box.repo("web")
    broken.commit("feat: add a page", "page.html")
    (broken.path / ".git/HEAD").write_text("damaged")
    assert "git was not read in full. web " in post(code=3).stderr
    assert slack.requests == []
    monkeypatch.delenv("ENGINEER_BRAIN_SCHEDULED")
    post()
    assert "web" in slack.channel[0]


def test_any_text_is_split_at_lines_and_mentions_nobody():
    link = "<https://example.com/1|two words>"
    lines = [f"• {number} {link} {'x' * 90}" for number in range(60)]
    messages = to_messages("\n".join(lines))
    assert (len(messages), "\n".join(messages).split("\n")) == (2, lines)

    for long_line in (f"{link} " * 200, "&amp;x" * 900):
        messages = to_messages(long_line)
        assert "".join(messages) == long_line
        assert max(map(len, messages)) <= MAX_LENGTH
        assert messages[1].startswith((link, "&amp;", "x"))

    (message,) = to_messages(f"<!here> <@U1> <!subteam^S1> @Channel sam@here.example {link}")
    assert message == f"&lt;!here> &lt;@U1> &lt;!subteam^S1> @\u200bChannel sam@here.example {link}"
