"""Edits JSON, with or without comments. Each way of adding a member has its exact inverse in `remove_member`."""

import json
import re
from typing import Any

from engineer_brain.delivery.settings_files.common import BYTE_ORDER_MARK, KeyPath, newline_of, same_value
from engineer_brain.delivery.settings_files.json_layout import JsonLayout, JsonMember, JsonObject

# The space tells the braces that we put in an empty file from a `{}` that was there, which has to stay.
_OUR_OPENING = re.compile(r"\{ \r?\n")
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_COMMENTS = re.compile(_COMMENT)
_COMMENTS_ON_LINE = re.compile(rf"(?:[ \t]*(?:{_COMMENT}))*")
_LINE_BREAK = re.compile(r"\r?\n")
_INDENT = re.compile(r"[ \t]*")
_DEFAULT_INDENT = "  "


def get_value(text: str, path: KeyPath) -> object | None:
    layout = JsonLayout(text)
    if not path:
        return layout.value()
    steps = layout.follow(path)
    if not steps:
        return None
    _, member = steps[-1]
    return member.value if member else None


def set_entry(text: str, path: KeyPath, value: Any) -> str:
    """Return `text` with a JSON value at `path`, and with any tables that were missing above it."""
    steps = JsonLayout(text).follow(path)
    for missing_key in reversed(path[len(steps) :]):
        value = {missing_key: value}
    if not steps:
        return _add_root(text, value)
    root, _ = steps[0]
    table, member = steps[-1]
    indent_unit = indent_unit_of(text, root)
    if member is None:
        return add_member(text, table, path[len(steps) - 1], value, indent_unit)
    if same_value(member.value, value):
        return text
    formatted = _format_value(value, indent_unit, _line_start(text, member))
    return text[: member.value_start] + formatted + text[member.end :]


def remove_entry(text: str, path: KeyPath, prune: int) -> str:
    steps = JsonLayout(text).follow(path)
    if not steps:
        return text
    table, member = steps[-1]
    if member is None:
        return text
    edited = remove_member(text, table, member)
    table_end = table.end - (len(text) - len(edited))
    left_in_table = edited[table.start + 1 : table_end - 1].strip()
    if left_in_table:
        return edited
    if len(path) == 1 and _OUR_OPENING.match(text, table.start):
        return _remove_root(edited, table.start, table_end)
    if len(path) > 1 and prune > 0:
        return remove_entry(edited, path[:-1], prune - 1)
    return edited


def _add_root(text: str, value: dict[str, Any]) -> str:
    """Return a text that has only space or comments, with `value` after them."""
    newline = newline_of(text)
    root = "{ " + _format_value(value, _DEFAULT_INDENT, newline).removeprefix("{")
    if not text.lstrip(BYTE_ORDER_MARK) or text.endswith(("\r", "\n")):
        return text + root + newline
    return text + newline + root


def _remove_root(text: str, start: int, end: int) -> str:
    """Return `text` without the braces, and the line end, that `_add_root` put in."""
    if line_break := _LINE_BREAK.match(text, end):
        return text[:start] + text[line_break.end() :]
    return text[:start].removesuffix("\n").removesuffix("\r") + text[end:]


def add_member(text: str, table: JsonObject, key: str, value: object, indent_unit: str) -> str:
    """Return `text` with a new last member in `table`, laid out like the one before it."""
    label = json.dumps(key) + ": "
    table_line_start = newline_of(text) + _indent_at(text, table.start)
    if not table.members:
        line_start = table_line_start + indent_unit
        added = line_start + label + _format_value(value, indent_unit, line_start) + table_line_start
        return text[: table.start + 1] + added + text[table.start + 1 :]

    last = table.members[-1]
    end = last.end if last.comma is None else last.comma + 1
    comments = _matched_text(_COMMENTS_ON_LINE, text, end)
    line_start = _line_start(text, last)
    if comments and not line_start:  # a comment may run to the end of its line
        line_start = table_line_start + indent_unit
    added = (line_start or " ") + label + _format_value(value, indent_unit, line_start)
    head, tail = text[:end], text[end + len(comments) :]
    if last.comma is None:
        return head + "," + comments + added + tail
    return head + comments + added + "," + tail  # the file uses trailing commas


def remove_member(text: str, table: JsonObject, member: JsonMember) -> str:
    """Return `text` without the member, the space before it and one comma. Comments stay."""
    index = table.members.index(member)
    comma_before = table.members[index - 1].comma if index else None
    gap_start = table.start + 1 if comma_before is None else comma_before + 1
    comments = list(_COMMENTS.finditer(text, gap_start, member.start))
    cut_start = comments[-1].end() if comments else gap_start

    head, tail = text[:cut_start], text[member.end :]
    if member.comma is not None:
        tail = text[member.end : member.comma] + text[member.comma + 1 :]
    elif comma_before is not None:
        head = text[:comma_before] + text[comma_before + 1 : cut_start]

    line_break = _LINE_BREAK.match(tail)
    if line_break and len(table.members) == 1 and not comments:  # the emptied braces close up
        tail = tail[line_break.end() :].removeprefix(_indent_at(text, table.start))
    follows_line_comment = bool(comments) and comments[-1][0].startswith("//")
    if follows_line_comment and tail[0] not in "\r\n":
        head += text[cut_start : member.start]  # or the comment would swallow what follows
    return head + tail


def _format_value(value: object, indent_unit: str, line_start: str) -> str:
    """Return `value` as JSON in ASCII, which suits a file of any encoding. It is one line if `line_start` is empty."""
    if not line_start:
        return json.dumps(value, allow_nan=False)
    return json.dumps(value, indent=indent_unit, allow_nan=False).replace("\n", line_start)


def _line_start(text: str, member: JsonMember) -> str:
    """Return the line end and indentation before a member, or "" if it does not begin a line."""
    line_offset = text.rfind("\n", 0, member.start) + 1
    indent = _matched_text(_INDENT, text, line_offset)
    if line_offset + len(indent) != member.start:
        return ""
    return newline_of(text) + indent


def indent_unit_of(text: str, root: JsonObject) -> str:
    """Return one level of the file's indentation."""
    if not root.members:
        return _DEFAULT_INDENT
    return _line_start(text, root.members[0]).lstrip("\r\n") or _DEFAULT_INDENT


def _indent_at(text: str, offset: int) -> str:
    """Return the indentation of the line that holds `offset`."""
    return _matched_text(_INDENT, text, text.rfind("\n", 0, offset) + 1)


def _matched_text(pattern: re.Pattern[str], text: str, offset: int) -> str:
    match = pattern.match(text, offset)
    return match[0] if match else ""
