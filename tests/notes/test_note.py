from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engineer_brain.notes.note import parse_note

FULL = """\
---
id: retries
Title: Retry policy
kind: Decision
status: draft
aliases: [backoff, "Wiederholung"]
tags: "#api, queues"
created: 11 March 2026
---
See [[Payments|the service]], [[Queue#Limits]] and [the plan](../plans/q%203.md#top), not `[[code]]`.

```
[[fenced]]
```
![[chart.png]] [site](https://example.com/a.md)

| Date | Fact | Value | Status | Source |
|---|---|---|---|---|
| 2026-01-05 | limit | 3 | Superseded | PAY-7 |
| 2026-03-11 | limit | 5 \\| 6 | | |
"""


def test_a_full_note():
    note = parse_note("decisions/retry.md", FULL)
    assert (note.id, note.title, note.kind, note.status) == ("retries", "Retry policy", "decision", "draft")
    assert (note.aliases, note.tags, note.created) == (
        ("backoff", "Wiederholung"),
        ("api", "queues"),
        date(2026, 3, 11),
    )
    assert [(link.target, link.line) for link in note.links] == [
        ("Payments", 10),
        ("Queue", 10),
        ("plans/q 3.md", 10),
        ("chart.png", 15),
    ]
    assert [(fact.value, fact.status, fact.source, fact.line) for fact in note.facts] == [
        ("3", "superseded", "PAY-7", 19),
        ("5 | 6", "accepted", None, 20),
    ]
    assert not note.problems


@pytest.mark.parametrize(
    ("text", "title"), [("# Using C#\nText", "Using C#"), ("Text\n# Later", "plain"), ("", "plain")]
)
def test_a_plain_file_is_a_note(text, title):
    note = parse_note("plain.md", text)
    assert (note.id, note.title, note.kind, note.status, note.body) == ("plain", title, "note", "active", text)


@pytest.mark.parametrize("field", ["created: soon", "status: retierd", "title: {a: b}", "tags: [a", "no colon"])
def test_a_bad_field_names_its_line_and_keeps_the_text(field):
    note = parse_note("a.md", f"---\n{field}\n---\nThe text\n")
    assert "notes/a.md, line 2" in note.warnings[0].message
    assert "The text" in note.body


@given(st.lists(st.sampled_from([*FULL.split("\n"), "[[", "|", "`", "\0", "---"])).map("\n".join) | st.text())
def test_any_text_is_a_note(text):
    note = parse_note("a.md", text)
    assert text.endswith(note.body)
    assert all(1 <= each.line <= text.count("\n") + text.count("\r") + 1 for each in (*note.links, *note.facts))


def test_brackets_in_a_formula_a_comment_or_a_shell_test_are_no_links():
    text = 'So $a[[1]]$ <!-- [[old]] --> if [[ -f x ]] or [[ "$y" ]], for $5 on [[Plan]] or $10 on [[ Other ]].'
    assert [link.name for link in parse_note("a.md", text).links] == ["Plan", "Other"]
