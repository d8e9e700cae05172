import json
import shutil
import threading

import pytest

from tests.sandbox import files_under
from tests.team.people import warned

BUSY = (503, {}, b'{"code": "unavailable", "message": "The database is busy.", "fix": "Try again."}')


def writes(path):
    return path.endswith("/memories")


def revisions(person):
    return [event["memory"]["text"] for event in person.json("history", 1)["revisions"]]


def test_recall_searches_the_cache_and_gives_its_age(ada, ben, relay):
    for text, kind in (("Retries double a charge.", "finding"), ("Retry once only.", "decision"), ("Rain.", "note")):
        ada("remember", "PAY-7", text, "--kind", kind)
    queries = ("", "retrying", "retry -double", "kind:decision", '"double a charge"', "chrage", "zebra")
    online = [ben.texts("PAY-7", query) for query in queries]
    copy = json.loads((ben.folder / "cache/PAY-7.json").read_text())
    (ben.folder / "cache/PAY-7.json").write_text(json.dumps(copy | {"checked": "2020-01-01T00:00:00Z"}))
    relay.cut()
    assert [ben.texts("PAY-7", query) for query in queries] == online
    assert [len(each) for each in online] == [3, 2, 1, 1, 1, 1, 0]
    found = ben.json("recall", "PAY-7")
    assert found["offline"]
    assert found["age_seconds"] > 10**8
    assert "days ago" in warned(found)
    assert ben.json("breakdown", "PAY-7")["offline"]


@pytest.mark.parametrize("content", [None, "{", '{"format": 1}', '{"format": 99}'])
def test_no_usable_cache_is_an_error_and_mends_itself(ben, content):
    cache = ben.folder / "cache/PAY-7.json"
    cache.write_text(content) if content else shutil.rmtree(cache.parent)
    assert "no cached copy" in ben("recall", "PAY-7", "--offline", code=3).err
    ben("sync")
    assert ben.json("recall", "PAY-7", "--offline")["offline"]


@pytest.mark.parametrize("answer", [(401, {}, b"<h1>Sign in</h1>"), (200, {}, b"<h1>Hotel</h1>"), BUSY])
def test_an_answer_that_is_no_verdict_loses_nothing(ada, ben, relay, answer):
    relay.before = lambda path: answer
    assert ben.json("remember", "PAY-7", "Kept.")["action"] == "queued"
    assert [item["text"] for item in ben.json("recall", "PAY-7")["queued"]] == ["Kept."]
    shutil.rmtree(ben.folder)
    relay.mend()
    assert ben.json("sync")["delivered"] == 1
    assert ada.texts("PAY-7") == ["Kept."]


def test_a_write_that_keeps_failing_does_not_stop_recall(ben, relay):
    relay.before = lambda path: writes(path) and BUSY
    ben("remember", "PAY-7", "Stuck.")
    found = ben.json("recall", "PAY-7")
    assert not found["offline"]
    assert "still waiting" in warned(found)


def test_a_lost_reply_is_not_applied_again(ada, ben, relay):
    relay.after = lambda path: writes(path) and relay.HANG_UP
    assert ben.json("remember", "PAY-7", "First.", "--source-ref", "a.py")["action"] == "queued"
    ada("correct", 1, "Second.")
    relay.mend()
    assert ben.json("sync")["waiting"] == 0
    assert revisions(ada) == ["First.", "Second."]


def test_a_kill_before_the_reply_is_not_applied_again(ada, ben, relay):
    arrived, release = threading.Event(), threading.Event()

    def hold(path):
        arrived.set()
        release.wait(60)

    relay.after = hold
    with ben.start("remember", "PAY-7", "First.", "--source-ref", "a.py") as process:
        assert arrived.wait(60)
        process.kill()
    release.set()
    ada("correct", 1, "Second.")
    assert ben.json("sync")["delivered"] == 1
    assert revisions(ada) == ["First.", "Second."]


def test_two_runs_at_once_deliver_each_once_and_in_order(ada, ben, relay):
    texts = [f"Version {number}." for number in range(6)]
    for text in texts:
        ben("remember", "PAY-7", text, "--source-ref", "a.py", "--offline")
    both, met = threading.Barrier(2), threading.Event()

    def start_together(path):
        if not met.is_set():
            both.wait(60)
            met.set()

    relay.before = start_together
    with ben.start("sync", "--json") as one, ben.start("sync", "--json") as other:
        done = [json.load(run.stdout) for run in (one, other)]
    assert sum(each["delivered"] for each in done) == len(texts)
    assert [each["warnings"] for each in done] == [[], []]
    assert revisions(ada) == texts


def test_a_refused_item_is_kept_and_reported_until_the_user_decides(ada, ben):
    for text in ("One.", "Two."):
        ben("remember", "PAY-7", text, "--offline")
    ada("role", "Ben", "viewer")
    for _ in range(2):
        assert "refused 2 queued memories" in warned(ben.json("recall", "PAY-7"))
    assert "Refused" in ben("queue").out
    ben("queue", "--drop", "nothing", code=2)
    assert "One." in ben("queue", "--drop", ben.json("queue")["items"][0]["id"][:8]).out
    ada("role", "Ben", "member")
    assert ben.json("queue", "--retry")["items"] == []
    assert ada.texts("PAY-7") == ["Two."]


def test_a_damaged_item_stays_and_holds_up_no_other(ben):
    ben("remember", "PAY-7", "One.", "--offline")
    [file] = ben.home.rglob("queue/*.json")
    file.write_text(file.read_text()[:-9])
    assert str(file) in warned(ben.json("remember", "PAY-7", "Two."))
    assert "One." in file.read_text()


def test_without_a_queue_a_memory_is_sent_or_refused(ben):
    [membership] = ben.home.rglob("membership.json")
    membership.with_name("queue").write_text("in the way")
    assert ben.json("remember", "PAY-7", "Sent.")["action"] == "created"
    assert "not queued" in ben("remember", "PAY-7", "Refused.", "--offline", code=3).err


def test_secrets_and_bad_input_are_neither_sent_nor_queued(ada, ben, relay):
    token, [key] = "ghp_" + "a1B2c3D4e5" * 4, ben.keys()
    relay.requests.clear()
    before = files_under(ben.box.root)
    for code, *words in (
        (3, "remember", "PAY-7", f"Use {token}"),
        (3, "remember", "PAY-7", f"Use {token}", "--offline"),
        (3, "remember", "PAY-7", f"Mine is {key}"),
        (3, "remember", "PAY-7", "Fine.", "--source-ref", f"https://example.com/?t={token}"),
        (3, "remember", "PAY-7", "x" * 16_001),
        (3, "correct", 1, ada.invite),
        (3, "recall", "PAY-7", token),
        (3, "attach", "PAY-7", "--title", token),
        (2, "remember", "PAY-7", " "),
        (2, "remember", "PAY-7", "Clear \x1b[2J"),
        (2, "remember", "PAY-7", "Fine.", "--kind", "rumour"),
        (2, "remember", "../../PAY-7", "Fine."),
        (2, "breakdown", "a/b"),
        (2, "correct", 1),
        (2, "forget", "PAY-7"),
    ):
        ben(*words, code=code)
    assert relay.requests == []
    assert files_under(ben.box.root) == before
    assert token not in ben.said
    assert key not in ben.said
