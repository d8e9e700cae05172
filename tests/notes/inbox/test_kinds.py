import pytest

from engineer_brain.notes.inbox.kinds import infer_kind, split_label
from engineer_brain.notes.inbox.lines import read_lines


@pytest.mark.parametrize(
    ("kind", "texts"),
    {
        "done": "Paired with Robin|I reviewed the RFC|PAY-7: fixed the rounding|On call all day|wrote the postmortem"
        "|Unblocked Kim on the migration|Fixed the test that can't run"
        "|Fixed the tests that are failing|Wrote the migration we agreed on|Fixed the test, turned out to be a race"
        "|1:1 with Kim|Built the kudos widget|The sandbox came through",
        "plan": "Will pair with Kim|I'll write the RFC|need to rotate the keys|Review Kim's design|Demo prep tomorrow"
        "|Working on the migration|1:1 with Kim tomorrow",
        "blocker": "Blocked on legal|still waiting for a review|Can't reach staging|PAY-7 is blocked by OPS-3"
        "|Need credentials from ops|Got blocked on the VPN|Waiting for legal, nothing decided yet"
        "|Blocked on the key until the incident is resolved|Tried the deploy, and I'm stuck|Staging is down",
        "win": "Got promoted|Kim thanked me for the runbook|won the hackathon",
        "learning": "TIL git has rerere|Learned that locks outlive a rollback|turns out DNS is cached",
        "thought": "maybe split the worker|Why is CI slow?|Test coverage is low|Cached results are stale|Kafka"
        "|デプロイの件|p99 is down from 900 ms|Prod went down at 3pm|The deploy on Monday was rough",
        "decision": "Decided to keep Postgres|We're going with Kafka|Robin and I agreed on weekly releases",
    }.items(),
)
def test_the_kind_follows_the_wording(kind, texts):
    assert {text: infer_kind(text) for text in texts.split("|")} == dict.fromkeys(texts.split("|"), kind)


@pytest.mark.parametrize(
    "text",
    [
        "promised Robin the RFC by Friday",
        "offered to take the shift",
        "tired of the flaky suite",
        "the fix was never deployed",
        "ask Kim whether the fix is deployed",
        "make sure the RFC is merged by Friday",
    ],
)
def test_doubt_is_never_finished_work_whether_captured_or_typed(text):
    assert infer_kind(text) in ("plan", "thought")
    typed, labelled = read_lines(f"- 2026-03-10 {text}\n- 2026-03-10 done: {text}\n")
    assert typed.kind == infer_kind(text)
    assert labelled.kind == "done"


def test_typed_work_stays_work_whatever_its_verb():
    lines = read_lines("- 2026-03-10 Optimised the query\n- 2026-03-10 took the pager\n- 2026-03-10 PAY-7 is merged\n")
    assert [line.kind for line in lines] == ["done"] * 3


def test_a_leading_word():
    assert split_label("Today: fixed the build") == ("done", "fixed the build")
    assert split_label("today: the build") == ("plan", "the build")
    for text in ("win://x", "plan::new panics", "api: slow"):
        assert split_label(text) == (None, text)
