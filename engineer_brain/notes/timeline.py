"""What a note's facts come to: for each name, the value that holds and how it got there."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from engineer_brain.notes.editing import add_fact, set_fact_status
from engineer_brain.notes.facts import Fact, FactStatus
from engineer_brain.notes.links import name_key
from engineer_brain.notes.note import parse_note


@dataclass(frozen=True)
class Timeline:
    name: str
    value: str | None
    """The newest accepted value, else the newest in doubt. None where every row is superseded."""
    status: FactStatus
    """`contested` while any row is, even if another is accepted."""
    date: date | None
    rivals: list[Fact]
    """The provisional and contested rows that give another value."""
    rows: list[Fact]
    """Oldest first, each with the status that is written."""


def timelines(facts: Iterable[Fact]) -> list[Timeline]:
    """One for each name, in the order of first mention."""
    named: dict[str, list[Fact]] = {}
    for fact in facts:
        named.setdefault(name_key(fact.name), []).append(fact)
    return [_resolve(_by_date(rows)) for rows in named.values()]


def timeline_of(facts: Iterable[Fact], name: str) -> Timeline | None:
    return next(iter(timelines(fact for fact in facts if name_key(fact.name) == name_key(name))), None)


def same_value(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def accept_fact(text: str, name: str, value: str, *, day: date, source: str | None = None) -> str:
    """A note's text with `value` as the one that holds. Each other row of that name is kept, as superseded."""
    rows = [fact for fact in parse_note("note.md", text).facts if name_key(fact.name) == name_key(name)]
    standing = [row for row in rows if row.status != "superseded"]
    kept = next((row for row in reversed(standing) if row.status == "accepted" and same_value(row.value, value)), None)
    for row in standing:
        if row is not kept:
            text = set_fact_status(text, row.line, "superseded")
    return text if kept else add_fact(text, rows[0].name if rows else name, value, day=day, source=source)


def _by_date(rows: list[Fact]) -> list[Fact]:
    """A row with no date follows the one written before it."""
    days: list[date] = []
    for row in rows:
        days.append(row.date or (days[-1] if days else date.min))
    return [row for _, row in sorted(zip(days, rows, strict=True), key=lambda pair: pair[0])]


def _resolve(rows: list[Fact]) -> Timeline:
    doubtful = [row for row in rows if row.status in ("provisional", "contested")]
    candidates = [row for row in rows if row.status == "accepted"] or doubtful
    if not candidates:
        return Timeline(rows[0].name, None, "superseded", rows[-1].date, [], rows)
    current = candidates[-1]
    status = "contested" if any(row.status == "contested" for row in rows) else current.status
    rivals = [row for row in doubtful if not same_value(row.value, current.value)]
    return Timeline(rows[0].name, current.value, status, current.date, rivals, rows)
