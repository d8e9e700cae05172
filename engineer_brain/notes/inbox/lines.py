"""The format of a captured line, which is the same in the inbox and in the note it is filed to.

    - 2026-06-17 09:12 done: Paired on the refund bug
    - [x] 2026-06-15 blocker (closed 2026-06-16 10:00): No sandbox account

`sync` reads these, so no Markdown parser is loaded.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.front_matter import without_front_matter
from engineer_brain.core.text.markdown import escaped, fix_block_markers, unescaped
from engineer_brain.notes.inbox.dates import (
    ISO_MOMENT,
    Timestamp,
    find_timestamp,
    iso_moment,
    split_time,
    split_timestamp,
)
from engineer_brain.notes.inbox.keywords import ends_mid_phrase
from engineer_brain.notes.inbox.kinds import LABELS, SECTIONS, LineKind, Section, first_section, infer_kind, split_label

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)](?! \d\d?\. ?\d{4}))[ \t]+(?:\\?\[(.)\\?\](?:[ \t]+|$))?")
_LABEL_WITH_MARKS = re.compile(r"(\w+) \(([^()]*)\):[ \t]*")
_CLOSED_MARK = re.compile(rf"(closed|done) {ISO_MOMENT}")
_OBSIDIAN_DONE = re.compile(rf"✅ ?{ISO_MOMENT}$")
_HEADING = re.compile(r"#{1,6}[ \t]")
_UNDERLINE = re.compile(r"(?:=+|-{2,})\s*")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_NARROWEST_WRAP = 60


@dataclass(frozen=True)
class CapturedLine:
    kind: LineKind
    text: str
    day: date | None = None
    at: time | None = None
    unconfirmed: bool = False
    """Whether an assistant wrote it."""
    ticked: bool = False
    closed: datetime | None = None
    """When it was ticked, where that is known."""
    achieved: bool = False
    """Whether it is a plan that was ticked as done, and so is work to report."""
    section: Section | None = None
    """The one part of the standup that a `drop` is about."""
    labelled: bool = True
    """Whether its kind is written, and not inferred."""
    more: tuple[str, ...] = ()
    """Its details: the indented rows under it."""
    number: int = 0
    """The number of its first row in the file, from 1."""
    wrapped: int = 0
    """How many further rows its text was wrapped onto."""
    unclear_date: str = ""
    """What dates it, where that is not one clear date."""

    @property
    def last_number(self) -> int:
        """The number of its last row in the file, details included."""
        return self.number + self.wrapped + len(self.more)

    @property
    def whole_text(self) -> str:
        """Its text and its details."""
        return "\n".join([self.text, *self.more])

    @property
    def moment(self) -> datetime | None:
        """Its day and time, in local time."""
        if not self.day:
            return None
        return datetime.combine(self.day, self.at or time.min)

    @property
    def key(self) -> tuple[str, date | None, str]:
        """What it has in common with any copy of it, in the inbox or in a note."""
        return self.kind, self.day, self.text.casefold()

    def is_open(self, now: datetime) -> bool:
        """Return whether it is a plan or blocker that had not been ticked by the local time `now`."""
        if self.kind not in ("plan", "blocker"):
            return False
        return not self.ticked or (self.closed is not None and self.closed > now)

    def written(self) -> str:
        """Return the line as Markdown, with its details and without a last line end."""
        parts = ["-"]
        if self.kind in ("plan", "blocker"):
            parts.append("[x]" if self.ticked else "[ ]")
        if self.day and self.at:
            parts.append(f"{self.moment:%Y-%m-%d %H:%M}")
        elif self.day:
            parts.append(str(self.day))
        parts.append(self._label())
        if self.text:
            parts.append(escaped(self.text))
        rows = [" ".join(parts), *self.more]
        if len(_wrapped_rows(rows, 0)) > 1:
            rows.insert(1, "")  # or its details would read as its text
        return "\n".join(rows)

    def _label(self) -> str:
        marks: list[str] = []
        if self.section:
            marks.append(self.section)
        if self.unconfirmed:
            marks.append("unconfirmed")
        if self.closed:
            ending = "done" if self.achieved else "closed"
            marks.append(f"{ending} {self.closed:%Y-%m-%d %H:%M}")
        if marks:
            return f"{self.kind} ({', '.join(marks)}):"
        return f"{self.kind}:"


def read_lines(text: str) -> list[CapturedLine]:
    """Return each bullet, and each row that starts with a date or a kind. A heading's date dates those under it."""
    rows = fix_block_markers(text).replace("\xa0", " ").split("\n")
    rows_as_typed = text.split("\n")
    lines: list[CapturedLine] = []
    details: dict[int, list[str]] = {}  # by position in `lines`
    heading: Timestamp | None = None
    last_line_end = -1
    last_line_indent = 0
    for index in _prose_indexes(text):
        if index < last_line_end:
            continue
        row = rows[index]
        if lines and _indent(row) > last_line_indent and not "".join(rows[last_line_end:index]).strip():
            details.setdefault(len(lines) - 1, []).extend(rows_as_typed[last_line_end : index + 1])
            last_line_end = index + 1
        elif _HEADING.match(row) or _is_underlined_heading(rows, index):
            heading = find_timestamp(row)
        else:
            wrapped = _wrapped_rows(rows, index)
            if line := _parse_line(" ".join(wrapped), heading, number=index + 1, wrapped=len(wrapped) - 1):
                lines.append(line)
                last_line_end = index + len(wrapped)
                last_line_indent = _indent(row)
    for position, more in details.items():
        lines[position] = replace(lines[position], more=tuple(more))
    return lines


def filed_lines(text: str) -> list[CapturedLine]:
    """Return the captured lines in a note: those with a date and a written kind. Its other bullets are just text."""
    if not re.search(r"(?i)\d\s(?:done|plan|blocker|win|learning|decision|thought|drop)(?::|\s\()", text):
        return []
    return [line for line in read_lines(text) if line.day and line.labelled]


def ends_in_prose(text: str) -> bool:
    """Return whether a line added at the end would be read, and not swallowed by a fence or comment left open."""
    return text.count("\n") + 1 in _prose_indexes(f"{text}\nend")


def _prose_indexes(text: str) -> Iterator[int]:
    """Yield the indexes of the rows that are not blank, front matter, comment or fenced code at the margin."""
    in_comment = False
    open_fence = ""
    for index, row in enumerate(without_front_matter(text).split("\n")):
        if open_fence:
            if row.lstrip().startswith(open_fence):
                open_fence = ""
        elif in_comment or row.startswith("<!--"):
            in_comment = "-->" not in row
        elif fence := _FENCE.match(row):
            open_fence = fence[0]
        elif row.strip():
            yield index


def _indent(row: str) -> int:
    row = row.expandtabs(4)
    return len(row) - len(row.lstrip(" "))


def _is_underlined_heading(rows: list[str], index: int) -> bool:
    """Return whether the next row underlines this one. A captured line above a rule is no heading."""
    if index + 1 == len(rows) or not _UNDERLINE.fullmatch(rows[index + 1]):
        return False
    if _BULLET.match(rows[index].lstrip()):
        return False
    line = _parse_line(rows[index].strip(), None)
    return not (line and line.labelled)


def _wrapped_rows(rows: list[str], index: int) -> list[str]:
    """Return a row and the indented ones that carry on its sentence, all stripped. Others are its details."""
    indent = _indent(rows[index])
    wrapped = [rows[index].strip()]
    for below in range(index + 1, len(rows)):
        row = rows[below].strip()
        if _indent(rows[below]) <= indent or not _continues(rows[below - 1].rstrip(), row):
            break
        wrapped.append(row)
    return wrapped


def _continues(above: str, row: str) -> bool:
    """Return whether `row` is there only because the row above it grew too long."""
    if not row or _BULLET.match(row) or row.startswith(("```", "~~~")):
        return False
    first_word = row.split()[0]
    if len(above) + len(first_word) < _NARROWEST_WRAP:
        return False
    return not first_word.istitle() or ends_mid_phrase(above)


@dataclass
class _Label:
    """The kind that opens a line's text, with the marks in its brackets, as in `plan (unconfirmed):`."""

    kind: LineKind | None
    rest: str
    marks: list[str] = field(default_factory=list)


def _parse_line(row: str, heading: Timestamp | None, *, number: int = 0, wrapped: int = 0) -> CapturedLine | None:
    """Return the captured line in `row`, or None if it has no text, or no bullet, date or kind."""
    bullet = _BULLET.match(row)
    box = None
    if bullet:
        box = bullet[1]
        row = row[bullet.end() :]
    timestamp, at, rest = _split_date_and_time(row, heading)
    label = _parse_label(rest)
    ticked = box not in (None, " ", "/")
    closed, achieved, rest = _split_closing(label) if ticked else (None, False, label.rest)
    text = one_line(unescaped(rest))
    if not text or not (bullet or timestamp or label.kind):
        return None

    kind = label.kind or _unlabelled_kind(text, has_box=bool(box))
    if timestamp and not timestamp.day:
        text = f"({timestamp.written}) {text}"
    day, unclear_date = _clear_or_unclear_date(timestamp or heading)
    return CapturedLine(
        kind=kind,
        text=text,
        day=day,
        at=at,
        unconfirmed="unconfirmed" in label.marks,
        ticked=ticked,
        closed=closed,
        achieved=achieved and kind == "plan",
        section=first_section(label.marks),
        labelled=label.kind is not None,
        number=number,
        wrapped=wrapped,
        unclear_date=unclear_date,
    )


def _split_date_and_time(text: str, heading: Timestamp | None) -> tuple[Timestamp | None, time | None, str]:
    """Return the line's own timestamp, its time, and the text after them. Under a dated heading, a time will do."""
    timestamp = split_timestamp(text)
    if timestamp and (timestamp.has_year or _parse_label(timestamp.rest).kind):
        at = timestamp.at if timestamp.day else None
        return timestamp, at, timestamp.rest
    if heading and heading.day:
        at, rest = split_time(text)
        if at:
            return None, at, rest
    return None, None, text


def _parse_label(text: str) -> _Label:
    """Return the label that opens `text`. Words in its brackets that are no marks of ours stay part of the text."""
    match = _LABEL_WITH_MARKS.match(text)
    if not match or match[1].casefold() not in LABELS:
        kind, rest = split_label(text)
        return _Label(kind, rest)
    marks = []
    remarks = []
    for piece in match[2].split(","):
        words = piece.strip()
        mark = words.lower()
        if mark in (*SECTIONS, "unconfirmed") or _CLOSED_MARK.fullmatch(mark):
            marks.append(mark)
        else:
            remarks.append(words)
    rest = text[match.end() :]
    if any(remarks):
        rest = f"({', '.join(remarks)}) {rest}"
    return _Label(LABELS[match[1].casefold()], rest, marks)


def _split_closing(label: _Label) -> tuple[datetime | None, bool, str]:
    """Return when a ticked line was closed, whether as done, and its text without Obsidian's date of completion."""
    if done := _OBSIDIAN_DONE.search(label.rest):
        return iso_moment(done[1], done[2]), True, label.rest[: done.start()]
    for mark in label.marks:
        if closing := _CLOSED_MARK.fullmatch(mark):
            return iso_moment(closing[2], closing[3]), closing[1] == "done", label.rest
    return None, False, label.rest


def _unlabelled_kind(text: str, *, has_box: bool) -> LineKind:
    kind = infer_kind(text, is_typed=True)
    if has_box and kind != "blocker":
        return "plan"
    return kind


def _clear_or_unclear_date(timestamp: Timestamp | None) -> tuple[date | None, str]:
    """Return the timestamp's day or, where it is not one clear date, what was written."""
    if timestamp is None:
        return None, ""
    if timestamp.day is None:
        return None, timestamp.written
    return timestamp.day, ""
