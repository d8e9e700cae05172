"""The format of a captured line, which is the same in the inbox and in the note it is filed to.

    - 2026-06-17 09:12 done: Paired on the refund bug
    - [x] 2026-06-15 blocker (closed 2026-06-16 10:00): No sandbox account

`sync` reads these, so no Markdown parser is loaded.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from engineer_brain.core.text import one_line
from engineer_brain.notes.inbox.wording import LABELS, LineKind, Section, infer_kind, split_label

_STAMP = r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d)(?::\d\d)?)?(?![\w-])"
_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[(.)\](?:[ \t]+|$))?")
_DATED = re.compile(rf"{_STAMP}[ \t]*(?:[:,—–-](?:[ \t]+|$))?")
_TIMED = re.compile(r"(\d\d?:\d\d)[ \t]+")
_MARKED = re.compile(r"(\w+) \(([^()]*)\):[ \t]*")
_CLOSED = re.compile(rf"(closed|done) {_STAMP}")
_OBSIDIAN_DONE = re.compile(rf"✅ ?{_STAMP}$")
_HEADING = re.compile(r"#{1,6}[ \t]")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_SECTIONS: tuple[Section, ...] = ("done", "plan", "blocker")


@dataclass(frozen=True)
class Line:
    kind: LineKind
    text: str
    day: date | None = None
    at: time | None = None
    unconfirmed: bool = False
    """An assistant wrote it."""
    ticked: bool = False
    closed: datetime | None = None
    """When it was ticked, where that is known."""
    achieved: bool = False
    """A plan that was ticked as done, and so is work to report."""
    section: Section | None = None
    """The one part of the standup that a `drop` is about."""
    labelled: bool = True
    """Its kind is written, not inferred."""
    more: tuple[str, ...] = ()
    """The indented lines under it."""
    number: int = 0
    """Of its first line in the file, from 1."""

    @property
    def moment(self) -> datetime | None:
        """In local time."""
        return datetime.combine(self.day, self.at or time.min) if self.day else None

    @property
    def key(self) -> tuple[str, date | None, str]:
        return self.kind, self.day, self.text.casefold()

    def is_open(self, now: datetime) -> bool:
        """Whether it is a plan or blocker that had not been ticked by the local time `now`."""
        return self.kind in ("plan", "blocker") and (not self.ticked or bool(self.closed and self.closed > now))

    def written(self) -> str:
        """With its indented lines, and no last line end."""
        box = ("[x]" if self.ticked else "[ ]") if self.kind in ("plan", "blocker") else None
        ending = f"{'done' if self.achieved else 'closed'} {self.closed:%Y-%m-%d %H:%M}" if self.closed else None
        marks = ", ".join(filter(None, (self.section, "unconfirmed" if self.unconfirmed else None, ending)))
        label = f"{self.kind} ({marks}):" if marks else f"{self.kind}:"
        stamp = f"{self.moment:%Y-%m-%d %H:%M}" if self.day and self.at else str(self.day or "")
        words = ("-", box, stamp, label, self.text)
        return "\n".join([" ".join(filter(None, words)), *self.more])


def read_lines(text: str) -> list[Line]:
    """Each bullet, and each line that starts with a date or a kind. A heading with a date dates those under it."""
    found: list[tuple[Line, list[str]]] = []
    heading_day: date | None = None
    end = -1
    rows = text.split("\n")
    for index in _prose(rows):
        row = rows[index]
        if row[0] in " \t" and found and not "".join(rows[end:index]).strip():
            found[-1][1].extend(rows[end : index + 1])
            end = index + 1
        elif _HEADING.match(row):
            stamp = re.search(_STAMP, row)
            heading_day = moment.date() if stamp and (moment := _moment(stamp[1], None)) else None
        elif line := _read_line(row.strip(), heading_day, index + 1):
            found.append((line, []))
            end = index + 1
    return [replace(line, more=tuple(more)) if more else line for line, more in found]


def filed_lines(text: str) -> list[Line]:
    """In a note, only what has a date and a written kind counts: its other bullets are just its text."""
    if not re.search(r"\d (?:done|plan|blocker|win|learning|thought|drop)(?::| \()", text):
        return []
    return [line for line in read_lines(text) if line.day and line.labelled]


def ends_in_prose(text: str) -> bool:
    """Whether a line added at the end would be read, or be swallowed by a fence or comment that was left open."""
    rows = [*text.split("\n"), "end"]
    return len(rows) - 1 in _prose(rows)


def _prose(rows: list[str]) -> Iterator[int]:
    """The indexes of the rows that are not blank, front matter, comment or fenced code at the margin."""
    has_front_matter = rows[0].rstrip() == "---" and "---" in rows[1:]
    closer = ""
    for index in range(rows.index("---", 1) + 1 if has_front_matter else 0, len(rows)):
        row = rows[index]
        if closer:
            closer = "" if (closer in row if closer == "-->" else row.lstrip().startswith(closer)) else closer
        elif row.startswith("<!--"):
            closer = "" if "-->" in row else "-->"
        elif fence := _FENCE.match(row):
            closer = fence[0]
        elif row.strip():
            yield index


def _read_line(row: str, day: date | None, number: int) -> Line | None:
    bullet = _BULLET.match(row)
    rest, box, at = row[bullet.end() if bullet else 0 :], bullet and bullet[1], None
    if (dated := _DATED.match(rest)) and (moment := _moment(dated[1], dated[2])):
        day, at, rest = moment.date(), moment.time() if dated[2] else None, rest[dated.end() :]
    elif day and (timed := _TIMED.match(rest)) and (moment := _moment(day.isoformat(), timed[1])):
        at, rest = moment.time(), rest[timed.end() :]
    marks: list[str] = []
    kind: LineKind | None
    if (marked := _MARKED.match(rest)) and (kind := LABELS.get(marked[1].casefold())):
        marks = [mark.strip() for mark in marked[2].split(",")]
        theirs = [mark for mark in marks if mark not in (*_SECTIONS, "unconfirmed") and not _CLOSED.fullmatch(mark)]
        rest = (f"({', '.join(theirs)}) " if any(theirs) else "") + rest[marked.end() :]
    else:
        kind, rest = split_label(rest)
    ticked = box not in (None, " ", "/")
    closing = next(filter(None, map(_CLOSED.fullmatch, marks)), None)
    closed, achieved = (_moment(closing[2], closing[3]), closing[1] == "done") if closing else (None, False)
    if ticked and (stamp := _OBSIDIAN_DONE.search(rest)):
        closed, achieved, rest = _moment(stamp[1], stamp[2]), True, rest[: stamp.start()]
    if not (text := one_line(rest)) or not (bullet or dated or kind):
        return None
    meant = kind or infer_kind(text)
    if box and not kind and meant != "blocker":
        meant = "plan"
    return Line(
        kind=meant,
        text=text,
        day=day,
        at=at,
        unconfirmed="unconfirmed" in marks,
        ticked=ticked,
        closed=closed if ticked else None,
        achieved=achieved and ticked and meant == "plan",
        section=next((section for section in _SECTIONS if section in marks), None),
        labelled=kind is not None,
        number=number,
    )


def _moment(day: str, at: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(f"{day}T{(at or '0:00').zfill(5)}")
    except ValueError:
        return None
    return moment if 1971 <= moment.year < 3000 else None
