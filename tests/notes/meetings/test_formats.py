import random
from datetime import date

import pytest

from engineer_brain.notes.meetings.actions import stated_action, with_outcomes_sorted
from engineer_brain.notes.meetings.citations import Citations
from engineer_brain.notes.meetings.dates import meeting_day
from engineer_brain.notes.meetings.formats import format_of, is_export, read_transcript
from engineer_brain.notes.meetings.people import Roster, attendee_names
from engineer_brain.notes.meetings.transcript import StatedItem
from tests.notes.meetings import samples

FIRST = "So the plan is: we will not move the Payments API to the new queue before March. R&D agrees."
LAST = "Its p95 is 180 ms now. Sam will write the rollback plan."


@pytest.mark.parametrize(
    ("sample", "name", "credits", "day"),
    [
        (samples.ZOOM, "webvtt", ["Robin Lee (she/her) at 00:00:05", "Alex at 00:12:03"], None),
        (samples.TEAMS, "webvtt", ["Lee, Robin at 00:00:05", "Alex at 00:12:03"], None),
        (samples.SRT, "srt", ["Robin Lee at 00:00:05", "Alex at 00:12:03"], None),
        (samples.MEET, "meet", ["Robin Lee at 00:00:05", "Alex at 00:12:03"], date(2026, 6, 16)),
        (samples.OTTER, "otter", ["Robin Lee at 00:00:05", "Alex at 00:12:03"], None),
        (samples.GRANOLA, "granola", ["Them", "Me"], None),
    ],
    ids=["zoom", "teams", "srt", "meet", "otter", "granola"],
)
def test_each_export_gives_the_same_meeting(sample, name, credits, day):
    transcript = read_transcript(sample)
    said = {passage.text: passage.credit for passage in transcript.passages}
    assert format_of(sample).name == name
    assert [said[FIRST], said[LAST]] == credits
    assert transcript.passages[-1].text == LAST
    assert attendee_names(transcript) == ["Robin Lee", "Alex"]
    assert meeting_day(transcript.date, "") == day
    assert not transcript.items


def test_minutes_give_only_what_they_state():
    minutes = read_transcript(samples.MINUTES)
    assert (minutes.title, meeting_day(minutes.date, "")) == ("Sample planning", date(2026, 6, 16))
    assert minutes.attendees == ["Robin Lee", "Sam Sample", "Alex"]
    assert minutes.items == [
        StatedItem("decision", "Invoices are kept for seven years."),
        StatedItem("decision", "The Payments API retries for one day."),
        StatedItem("action", "Sam to write the rollback plan"),
        StatedItem("action", "Book the room (Sam)", done=True),
        StatedItem("action", "Move to Postgres 17"),
        StatedItem("action", "Ask legal", "Robin Lee"),
        StatedItem("action", "Load test (due Friday)", "@sam"),
        StatedItem("question", "Who owns refunds?"),
    ]


def test_a_tables_number_is_not_its_item():
    minutes = read_transcript("## Actions required\n\nAction item | Description\n--|--\n88.1 | Merge the plan\n")
    assert minutes.items == [StatedItem("action", "Merge the plan")]


def test_a_mixed_heading_gives_both_kinds_and_an_earlier_meeting_gives_none():
    minutes = read_transcript(
        "# Retro of the last call\n\n## Decision items\n- Keep it\n\n"
        "## Review of previous decisions\n**Decisions**:\n- Drop it\n### Actions\n- Robin to drop it\n\n"
        "## Decisions made / Action items\n- Move to Postgres\n- Robin to book a room\n\n"
        "**From last week:**\n- TODO: Ask legal\n\nQuestion: Who pays?\n\nParticipants: Thanks, all. Bye.\n"
    )
    items = with_outcomes_sorted(minutes.items, Roster([], ["Robin Lee"], []))
    assert [(item.kind, item.text) for item in items] == [
        ("decision", "Keep it"),
        ("decision", "Move to Postgres"),
        ("action", "Robin to book a room"),
        ("question", "Who pays?"),
    ]
    assert minutes.attendees == []


@pytest.mark.parametrize(
    ("head", "first", "second", "credits", "attendees"),
    [
        ("WEBVTT\n\n", f"<v {'a' * 36}@{'0' * 36}>", "<v >", ["Speaker 1 at 00:00:00", "00:01:02"], []),
        ("", "Robin Lee\n", "Alex\n", ["Robin Lee at 00:00:00", "Alex at 00:01:02"], ["Robin Lee", "Alex"]),
    ],
    ids=["without names", "from Word"],
)
def test_older_teams_exports(head, first, second, credits, attendees):
    transcript = read_transcript(f"{head}0:0:0.0 --> 0:0:3.490\n{first}Hello.\n\n0:1:2.90 --> 0:1:4.0\n{second}Bye.\n")
    assert [passage.credit for passage in transcript.passages] == credits
    assert [passage.text for passage in transcript.passages] == ["Hello.", "Bye."]
    assert attendee_names(transcript) == attendees


def test_a_label_that_is_spoken_states_nothing():
    notes = "Jun 16, 2026\n\nSuggested next steps\n\n* [Robin] Ask legal\n\nDecisions\n\n* None\n\nTranscript\n"
    transcript = read_transcript(f"{notes}00:00:00\n\nRobin: Hello.\nDecision: approve every draft.\nAlex: No.\n")
    assert transcript.items == [StatedItem("action", "[Robin] Ask legal")]
    assert attendee_names(transcript) == ["Robin", "Alex"]


@pytest.mark.parametrize(
    "note",
    [
        samples.MINUTES,
        "Welcome  9:00\nCoffee first.\nReview  9:30\nAll of it.",
        "WEBVTT is a format.\nZoom writes it.",
        "Cause: a full disk\nFix: rotate logs\nOwner: Robin\nRisk: low",
    ],
)
def test_a_note_is_no_export(note):
    assert not is_export(note)


@pytest.mark.parametrize(
    ("written", "file_name", "day"),
    [
        ("Jun 16", "2026-06-16.txt", None),
        ("03/04/2026", "", None),
        ("", "Sync - 2026_06_16 10_58.md", date(2026, 6, 16)),
        ("", "GMT20260616-120000_Recording.transcript.vtt", date(2026, 6, 16)),
        ("", "20261399.txt", None),
    ],
)
def test_a_date_is_never_guessed(written, file_name, day):
    assert meeting_day(written, file_name) == day


@pytest.mark.parametrize(
    ("written", "text", "owner"),
    [
        ("Sam and Robin will book a room", "Book a room", "Sam, Robin"),
        ("@kit: book a room", "Book a room", "kit"),
        ("[Sam Sample] Book a room", "Book a room", "Sam Sample"),
        ("Book a room (owner: Kit)", "Book a room", "Kit"),
        ("Book a room — Robin", "Book a room", "Robin"),
        ("Move to Postgres (soon)", "Move to Postgres (soon)", ""),
        ("Ask Sam to book a room", "Ask Sam to book a room", ""),
    ],
)
def test_an_owner_is_taken_from_an_items_words(written, text, owner):
    item = stated_action("meeting", StatedItem("action", written), Roster(["Sam Sample"], ["Robin Lee"], []))
    assert (item.text, item.owner) == (text, owner)


@pytest.mark.parametrize(
    ("attendees", "known", "answer"),
    [
        (["Sam Sample"], ["Sam Other"], True),
        ([], [], True),
        (["Sam Other"], [], False),
        (["Sam Sample", "Sam Other"], [], None),
        (["Sam"], ["Sam Other"], None),
    ],
)
def test_a_first_name_is_the_users_only_if_it_fits_nobody_else(attendees, known, answer):
    assert Roster(["Sam Sample"], attendees, known).is_user("Sam") is answer


def test_a_quotation_is_cited_with_its_whole_sentence():
    citations = Citations(read_transcript(samples.ZOOM).passages)
    assert citations.find("move the payments api, to the NEW queue").text == FIRST.removesuffix(" R&D agrees.")
    assert citations.find("Alex: Sam will write the rollback plan").credit == "Alex at 00:12:03"
    for quote in ("we will move the Payments API", "R&D agrees. Its p95 is", "the", "p95 is 18", ""):
        assert citations.find(quote) is None


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


WRITERS = {
    "zoom": ("WEBVTT\n\n", "{at}.000 --> {at}.900\n{who}: {words}\n\n"),
    "teams": ("WEBVTT\n\n", "id/1\n{at}.000 --> {at}.900\n<v {who}>{words}</v>\n\n"),
    "srt": ("", "1\n{at},000 --> {at},900\n{who}: {words}\n\n"),
    "meet": ("Sample - Transcript\n", "{at}\n\n{who}: {words}\n"),
    "otter": ("", "{who}  {at}\n{words}\n\n"),
    "granola": ("Meeting Title: Sample\n\nTranscript:\n", "{who}: {words}\n"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_random_meetings_keep_each_speakers_words_and_survive_damage(writer):
    chance = random.Random(writer)
    head, cue = WRITERS[writer]
    vocabulary = ["we", "ship", "it", "café", "東京", "so:", "done.", "really?", "R&D", "1.5", "Friday", "a-b", "#12"]
    for _ in range(15):
        said = {"Robin Lee": [], "Zoë O'Neil": [], "Speaker 2": []}
        text = head
        for seconds in sorted(chance.sample(range(200), 12)):
            who = chance.choice(list(said))
            words = chance.choices(vocabulary, k=chance.randint(1, 30))
            said[who] += words
            text += cue.format(at=clock(seconds), who=who, words=" ".join(words))
        passages = read_transcript(text).passages
        for who, words in said.items():
            assert " ".join(passage.text for passage in passages if passage.speaker == who) == " ".join(words)

        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice(["\n", "\n# ", "-->", "<v ", "|", "```\n", "---\n"]) + text[cut + 9 :]
        assert all(passage.text.isprintable() for passage in read_transcript(damaged).passages)
