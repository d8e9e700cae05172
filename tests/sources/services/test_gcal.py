import pytest

from tests.sources.services.asking import connect, first_replies, gathered, only_warning
from tests.sources.services.fake_gcal import FakeCalendar, refusal

TODAY, NOON = "2026-06-17", "2026-06-17T12:00"


@pytest.fixture
def pauses(monkeypatch):
    seconds = []
    for module in ("connections.http", "sources.services.gcal.client"):
        monkeypatch.setattr(f"engineer_brain.{module}.sleep", seconds.append)
    return seconds


@pytest.fixture
def calendar(monkeypatch, pauses):
    with FakeCalendar() as fake:
        yield connect(monkeypatch, fake)


def events():
    found = gathered()
    assert (found.sources["gcal"], found.warnings) == ("ok", [])
    return found.findings.events


def days(event):
    return event.first_day.day, event.last_day.day


def test_what_the_user_does_not_attend_is_dropped(calendar):
    calendar.add("Declined demo", NOON, response="declined")
    calendar.add("Cancelled demo", NOON, status="cancelled")
    calendar.add("Home", TODAY, eventType="workingLocation")
    calendar.add("Declined by another", NOON, response="accepted")
    calendar.add("Without guests", NOON)
    assert [event.title for event in events()] == ["Declined by another", "Without guests"]


def test_a_private_title_is_neither_shown_nor_kept(box, calendar):
    calendar.add("Merger demo", NOON, visibility="private")
    calendar.add("Merger trip", "2026-06-18", visibility="confidential", eventType="outOfOffice")
    calendar.add(None, "2026-06-19", visibility="private")
    expected = [("Private event", "routine"), ("Out of office", "out_of_office"), ("Private event", "routine")]
    assert [(event.title, event.kind) for event in events()] == expected
    (kept,) = box.home.rglob("gcal-*.json")
    assert "Private event" in kept.read_text()
    assert "Merger" not in kept.read_text()


def test_kinds(calendar):
    cases = [
        ("notable", "Refunds demo", NOON, {}),
        ("notable", "Sprint demo", NOON, {"weekly": 1}),
        ("notable", "Scrum workshop", TODAY, {}),
        ("notable", "Lunch & Learn: queues", NOON, {}),
        ("notable", "Ledger design review", NOON, {}),
        ("routine", "Backlog review", NOON, {"weekly": 1}),
        ("routine", "Demo prep", NOON, {}),
        ("routine", "[Cancelled] Ledger demo", NOON, {}),
        ("routine", "Demographics sync", NOON, {}),
        ("routine", "Talk to the bank", NOON, {}),
        ("routine", "Interview with Example Ltd", NOON, {}),
        ("routine", "Performance review", NOON, {}),
        ("routine", "Write the demo", NOON, {"eventType": "focusTime"}),
        ("routine", "Flight to the conference", NOON, {"eventType": "fromGmail"}),
        ("routine", "Robin's birthday", TODAY, {"eventType": "birthday"}),
        ("out_of_office", "Away", TODAY, {"eventType": "outOfOffice"}),
        ("out_of_office", "PTO", TODAY, {}),
        ("routine", "Robin PTO", TODAY, {"response": "accepted"}),
        ("routine", "Vacation policy", NOON, {}),
    ]
    for _, title, start, more in cases:
        calendar.add(title, start, **more)
    assert {event.title: event.kind for event in events()} == {title: kind for kind, title, *_ in cases}


def test_days_are_local_and_ends_are_exclusive(calendar):
    calendar.add("One day", TODAY)
    calendar.add("Begun before", "2026-06-10", "2026-06-16")
    calendar.add("Ended before", "2026-06-15")
    calendar.add("Until midnight", "2026-06-17T23:00")
    calendar.add("In Tokyo", "2026-06-19T08:00+09:00")
    calendar.add("Away in Tokyo", "2026-06-22T00:00+09:00", "2026-06-24T00:00+09:00", eventType="outOfOffice")
    calendar.add("A week ahead", "2026-06-24T18:00")
    calendar.add("Beyond", "2026-06-25")
    assert {event.title: (*days(event), event.start and event.start.hour) for event in events()} == {
        "One day": (17, 17, None),
        "Begun before": (10, 16, None),
        "Until midnight": (17, 17, 23),
        "In Tokyo": (18, 18, 19),
        "Away in Tokyo": (22, 23, None),
        "A week ahead": (24, 24, 18),
    }


def test_a_series_is_expanded_across_empty_pages(calendar):
    calendar.page_size = 1
    calendar.add("Planning", "2026-06-03T09:00", weekly=6)
    assert [days(event) for event in events()] == [(17, 17), (24, 24)]
    assert len(calendar.requests) == 3
    calendar.before = first_replies(None, *[refusal(500, "backendError")] * 3)
    assert "Only part of its answer" in only_warning("gcal", "partial")


@pytest.mark.parametrize(
    ("status", "reason"),
    [(429, "rateLimitExceeded"), (403, "userRateLimitExceeded"), (403, "quotaExceeded"), (500, "backendError")],
)
def test_a_limit_or_a_passing_failure_is_waited_out_ever_longer(calendar, pauses, status, reason):
    calendar.add("Demo", NOON)
    calendar.before = first_replies(refusal(status, reason), refusal(status, reason))
    assert len(events()) == 1
    assert pauses == [0.5, 1]


def test_other_refusals_are_explained(calendar):
    calendar.before = first_replies(refusal(403, "accessNotConfigured"), refusal(403, "insufficientPermissions"))
    assert "API is not enabled" in only_warning("gcal")
    assert "allow reading calendars" in only_warning("gcal")
