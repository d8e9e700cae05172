"""Reads minutes: their title, date and attendees, and only what they state under a heading or a label."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.front_matter import parse_document
from engineer_brain.core.text.markdown import BLOCK_MARKS, fenced_lines, fix_block_markers, plain_text
from engineer_brain.notes.inbox.dates import find_timestamp, split_timestamp
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.meetings.labels import (
    Label,
    bare_name,
    is_about_earlier_meeting,
    is_written_as_name,
    label_of,
    may_be_name,
)
from engineer_brain.notes.meetings.transcript import Passage, StatedItem, Transcript

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BULLET = re.compile(r"\s*+(?:[-*+]|\d{1,3}[.)])\s+(?:\\?\[([ xX])\\?\]\s*)?")
_UNDERLINE = re.compile(r"\s*+(?:={3,}|-{3,})\s*")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+\1:?")
_NOTHING = re.compile(
    r"\W*(?:(?:none|nothing)(?: yet| today| new| recorded| this \w+)?|n/?a|tbd"
    r"|no (?:new |open )?(?:decision|action|question)s?\b.{0,25})?\W*"
)
_SPOKEN = re.compile(r"!$|\b[a-z]{3,}\. [A-Z]")
_OWNER_COLUMN = re.compile(r"owners?|who|assignee|assigned to|responsible")
_DUE_COLUMN = re.compile(r"due(?: date| by)?|deadline|when|by when")
_MOST_MARKS = 100  # in a line, beyond which parsing it is slow
_HEAD_ROWS = 3
"""How many rows may give the title or the date without a label."""
# A row's depth says what it stands under: a heading has its level, and the others follow.
_LABEL_DEPTH = 7
_TEXT_DEPTH = 8
_BULLET_DEPTH = 9


@dataclass(frozen=True)
class _Row:
    """A heading, a paragraph, an item of a list or a row of a table, as plain text."""

    text: str
    depth: int
    done: bool = False
    cells: tuple[str, ...] = ()


def plain_line(line: str) -> str:
    """Return a line without emphasis, escapes and the marks of links."""
    if 0 < sum(map(line.count, "*_[\\")) <= _MOST_MARKS:
        return plain_text(without_wiki_links(line.strip()))
    return one_line(line.replace("**", ""))


def read_minutes(text: str) -> Transcript:
    minutes = Transcript()
    with suppress(InputError):  # broken front matter is read as text
        page = parse_document(text)
        text = page.body
        for key, value in page.fields.items():
            values = value if isinstance(value, list) else [value]
            _take(minutes, label_of(key), plain_line("; ".join(str(each or "") for each in values)))
    rows = list(_rows(text))
    minutes.passages = [Passage(row.text) for row in rows]
    _read_sections(minutes, _of_this_meeting(rows))
    _read_head(minutes, rows[:_HEAD_ROWS])
    return minutes


def _rows(text: str) -> Iterator[_Row]:
    """Yield the rows outside code and comments, with wrapped lines joined."""
    text = fix_block_markers(_COMMENT.sub("", text))
    code = fenced_lines(text)
    lines = ["" if index in code else line for index, line in enumerate(text.split("\n"))] + [""]
    wrapped: list[str] = []
    for line in lines:
        if wrapped and _is_wrapped(wrapped[-1], line):
            wrapped.append(line)
            continue
        if wrapped:
            row = _row_of(" ".join(wrapped))
            if _UNDERLINE.fullmatch(line) and row.depth == _TEXT_DEPTH and len(row.text) < 80:
                row = replace(row, depth=1 if "=" in line else 2)
            yield row
        wrapped = [line] if re.search(r"[^\W_]", line) else []


def _is_wrapped(above: str, line: str) -> bool:
    """Return whether `line` carries on the sentence of the line above it."""
    if not line.strip() or BLOCK_MARKS.match(line) or above.lstrip().startswith(("#", "|")):
        return False
    if label_of(line.partition(":")[0]) or label_of(above) or _UNDERLINE.fullmatch(line):
        return False
    return line.strip()[0].islower() or (line[0].isspace() and len(above) > 50)


def _row_of(line: str) -> _Row:
    stripped = line.strip().lstrip("> ")
    if heading := re.match(r"(#{1,6})\s", stripped):
        return _Row(plain_line(re.sub(r"\{#[^{}]*\}$", "", stripped).strip("#")), len(heading[1]))
    if bullet := _BULLET.match(line):
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        return _Row(plain_line(line[bullet.end() :]), _BULLET_DEPTH + indent // 2, done=bullet[1] in ("x", "X"))
    if stripped.startswith("|") or (" | " in stripped and not label_of(stripped.partition(":")[0])):
        cells = tuple(plain_line(cell) for cell in re.split(r"(?<!\\)\|", stripped.strip("|")))
        return _Row(", ".join(filter(None, cells)), _BULLET_DEPTH, cells=cells)
    text = plain_line(stripped)
    is_label = _BOLD_LINE.fullmatch(stripped) or text.endswith(":") or label_of(text)
    return _Row(text, _LABEL_DEPTH if is_label and len(text) < 60 else _TEXT_DEPTH)


def _of_this_meeting(rows: list[_Row]) -> list[_Row]:
    """Return the rows without those under a heading that looks back at an earlier meeting. The title never does."""
    kept = rows[:1]
    opener = None
    for above, row in pairwise(rows):
        if opener and label_of(row.text) != "attendees":  # who came is often put last, under whatever heading
            is_under_heading = opener.depth < _LABEL_DEPTH and row.depth > opener.depth
            if is_under_heading or _stands_under(opener, above, row):
                continue
        opener = row if row.depth <= _LABEL_DEPTH and is_about_earlier_meeting(row.text) else None
        kept.append(row)
    return kept


def _read_sections(minutes: Transcript, rows: list[_Row]) -> None:
    """Take what stands after each label, and under each heading that we know."""
    index = 0
    while index < len(rows):
        row = rows[index]
        index += 1
        name, _, value = row.text.partition(":")
        label = label_of(name) if not row.cells else None
        if value.strip():
            _take(minutes, label, value.strip(), done=row.done)
        elif label and label not in ("other", "transcript", "title"):
            end = index
            while end < len(rows) and _stands_under(row, rows[end - 1], rows[end]):
                end += 1
            _read_section(minutes, label, rows[index:end])
            index = end


def _stands_under(opener: _Row, above: _Row, row: _Row) -> bool:
    """Return whether a row belongs to a section. Another label ends it, as does prose after a label's list."""
    name, _, value = row.text.partition(":")
    is_under_heading = opener.depth < _LABEL_DEPTH <= row.depth and bool(value)
    if row.depth < _BULLET_DEPTH and label_of(name) and not is_under_heading:
        return False
    ends_list = above.depth >= _BULLET_DEPTH > row.depth
    return row.depth > opener.depth and not (ends_list and row.depth == _TEXT_DEPTH)


def _read_section(minutes: Transcript, label: Label, rows: list[_Row]) -> None:
    """Take each outermost item. What is nested is detail, unless it stands under a subheading or an owner's name."""
    has_list = any(row.depth >= _BULLET_DEPTH for row in rows)
    columns: tuple[str, ...] = ()
    group = _Row("", 0)
    item_depth = None
    for row, below in zip(rows, [*rows[1:], _Row("", 0)], strict=False):
        name, _, value = row.text.partition(":")
        if row.depth <= group.depth:
            group = _Row("", 0)
        if row.cells:
            if columns:
                _take_table_row(minutes, label, dict(zip(columns, row.cells, strict=False)))
            columns = columns or tuple(cell.casefold() for cell in row.cells)
        elif value.strip() and _has_own_label(row):
            _take(minutes, label_of(name), value.strip(), done=row.done)
        elif item_depth is not None and row.depth > item_depth:
            continue
        elif below.depth > row.depth and (row.depth < _TEXT_DEPTH or is_written_as_name(name + value)):
            group = row
            item_depth = None
        elif row.depth >= _BULLET_DEPTH or not has_list:
            owner = group.text.rstrip(":") if is_written_as_name(group.text) else ""
            _take(minutes, label, row.text, owner=owner, done=row.done)
            item_depth = row.depth


def _has_own_label(row: _Row) -> bool:
    """Return whether the label before a row's colon counts. In a list, "Meeting: book a room" is just an item."""
    label = label_of(row.text.partition(":")[0])
    return label in ("decision", "action", "question") or (label is not None and row.depth < _BULLET_DEPTH)


def _take_table_row(minutes: Transcript, label: Label, cells: dict[str, str]) -> None:
    """Take the column that the label names, or else the longest cell, with the owner and the due date."""
    owner = next((cells[column] for column in cells if _OWNER_COLUMN.fullmatch(column)), "")
    due = next((cells[column] for column in cells if _DUE_COLUMN.fullmatch(column)), "")
    worded = {column: cell for column, cell in cells.items() if re.search(r"[^\W\d]", cell) and cell != owner}
    named = [worded[column] for column in worded if label_of(column) == label or column in ("name", "task", "what")]
    text = named[0] if named else max(worded.values(), key=len, default="")
    if label == "action" and text and not _NOTHING.fullmatch(due.casefold()):
        text = f"{text} (due {due})"
    _take(minutes, label, text, owner=owner, done=cells.get("status", "").casefold() in ("done", "closed", "complete"))


def _take(minutes: Transcript, label: Label | None, text: str, *, owner: str = "", done: bool = False) -> None:
    if len(text) < 60 and _NOTHING.fullmatch(text.casefold()):
        return
    if label == "decision" or label == "action" or label == "question" or label == "outcome":
        minutes.items.append(StatedItem(label, text, owner, done))
    elif label == "attendees" and not _SPOKEN.search(text):  # "Participants: Thanks, all. Bye." is speech
        minutes.attendees += _names_in(text)
    elif label == "date":
        minutes.date = minutes.date or text
    elif label == "title":
        minutes.title = minutes.title or text


def _names_in(text: str) -> list[str]:
    """Return the names of a list. Semicolons part them if there are any, since "Lee, Robin" has a comma."""
    without_remarks = re.sub(r" ?[(<][^()<>]*[)>]", "", text)
    parts = re.split(r";" if ";" in without_remarks else r",| and | & | (?=@)", without_remarks)
    names = [part.strip(" .") for part in parts]
    return [name for name in names if is_written_as_name(name) or (may_be_name(name) and " " not in bare_name(name))]


def _read_head(minutes: Transcript, rows: list[_Row]) -> None:
    """Take the title and the date from the first rows, where no label gave them."""
    for row in rows:
        name, colon, _ = row.text.partition(": ")
        if label_of(name) or row.depth >= _BULLET_DEPTH:
            if colon or row is rows[0]:
                continue
            return
        is_short_phrase = len(row.text) <= 100 and not row.text.endswith(".") and not colon
        opening = split_timestamp(row.text)
        if opening and len(opening.rest) < 20 and not re.search(r"[a-z]{3}", opening.rest):  # a time, or its zone
            minutes.date = minutes.date or row.text
        elif row.depth < _TEXT_DEPTH or row.text.endswith(" - Transcript") or is_short_phrase:
            minutes.title = minutes.title or row.text.removesuffix(" - Transcript")
    if not minutes.date and (in_title := find_timestamp(minutes.title)):
        minutes.date = in_title.written
