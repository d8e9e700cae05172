"""A three-way merge of lines that drops none that either side wrote.

Unlike in git, edits of neighbouring lines are no conflict, nor are two additions at one place, nor is an edit against
a deletion.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

CONFLICT_START = "<!-- conflict: one machine wrote -->\n"
_CONFLICT_MIDDLE = "<!-- conflict: the other wrote -->\n"
_CONFLICT_END = "<!-- conflict: end -->\n"
_DATED_BULLET = re.compile(r"[-*+] (?:\[.\] )?(\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)")


class _Edit(NamedTuple):
    """One side put `lines` in place of the base's lines from `start` to before `end`."""

    start: int
    end: int
    is_local: bool
    lines: list[str]


def merge_lines(base: list[str] | None, local: list[str], remote: list[str]) -> list[str]:
    """Return both sides' changes to `base`, which is None if they began apart. Conflicts stand between comments."""
    if base is None:
        return _merge_unrelated(local, remote)
    merged: list[str] = []
    position = 0
    for group in _overlapping(sorted([*_edits(base, local, is_local=True), *_edits(base, remote, is_local=False)])):
        start = group[0].start
        end = max(edit.end for edit in group)
        local_lines, local_rewrote = _side(group, is_local=True)
        remote_lines, remote_rewrote = _side(group, is_local=False)
        is_conflict = bool(local_rewrote & remote_rewrote)
        if is_conflict and _is_log(local_lines + remote_lines):
            is_conflict = bool(_dates(base[start:end]) & _dates(local_lines) & _dates(remote_lines))
        if group[0].is_local and not is_conflict:  # at the very same place, the remote's edit is sorted first
            both = _both(local_lines, remote_lines, is_conflict=False)
        else:
            both = _both(remote_lines, local_lines, is_conflict)
        merged += base[position:start] + both
        position = end
    return merged + base[position:]


def shared_start(one: list[str], other: list[str]) -> list[str]:
    """Return the lines that both start with."""
    count = 0
    while count < min(len(one), len(other)) and one[count] == other[count]:
        count += 1
    return one[:count]


def _merge_unrelated(local: list[str], remote: list[str]) -> list[str]:
    """Return the lines of both texts. Where each has its own at one place they conflict, unless it is in a log."""
    merged: list[str] = []
    position = 0
    for edit in _edits(local, remote, is_local=False):
        local_lines = local[edit.start : edit.end]
        merged += local[position : edit.start] + _both(edit.lines, local_lines, not _is_log(local_lines + edit.lines))
        position = edit.end
    return merged + local[position:]


def _edits(base: list[str], changed: list[str], *, is_local: bool) -> Iterator[_Edit]:
    """Yield what turns `base` into `changed`. Their common ends are set aside first, which keeps a long file quick."""
    head = len(shared_start(base, changed))
    tail = len(shared_start(base[head:][::-1], changed[head:][::-1]))
    old = base[head : len(base) - tail]
    new = changed[head : len(changed) - tail]
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield _Edit(head + old_start, head + old_end, is_local, new[new_start:new_end])


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """Group sorted edits that share a line of the base, or that add at the same place."""
    groups: list[list[_Edit]] = []
    end = -1
    for edit in edits:
        if groups and (edit.start < end or edit.end == end or edit.start == groups[-1][0].start):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _side(group: list[_Edit], *, is_local: bool) -> tuple[list[str], set[int]]:
    """Return the lines that one side wrote in a group, and the numbers of the base's lines that they replace."""
    lines: list[str] = []
    rewritten: set[int] = set()
    for edit in group:
        if edit.is_local == is_local and edit.lines:
            lines += edit.lines
            rewritten.update(range(edit.start, edit.end))
    return lines, rewritten


def _both(first: list[str], second: list[str], is_conflict: bool) -> list[str]:
    """Return what both sides wrote at one place. If one holds all of the other, it will do."""
    if _holds(second, first):
        return second
    if _holds(first, second):
        return first
    if is_conflict:
        return [CONFLICT_START, *first, _CONFLICT_MIDDLE, *second, _CONFLICT_END]
    second = _without_shared_heading(first, second)
    if _is_log(second):
        seen = set(first)
        return first + [line for line in second if line not in seen or not _DATED_BULLET.match(line)]
    return first + second


def _without_shared_heading(first: list[str], second: list[str]) -> list[str]:
    """Return `second` without a heading that both sides put above what they added."""
    for number, line in enumerate(shared_start(second, first), 1):
        if line.strip():
            return second[number:] if line.startswith("#") else second
    return second


def _holds(whole: list[str], part: list[str]) -> bool:
    """Return whether `whole` has every line of `part`, in order."""
    remaining = iter(whole)
    return all(line in remaining for line in part)


def _is_log(lines: list[str]) -> bool:
    """Return whether these are dated entries, as in the inbox. Each stands for itself, wherever it is."""
    return all(_DATED_BULLET.match(line) or line[0].isspace() for line in lines)


def _dates(lines: list[str]) -> set[str]:
    return {found[1] for line in lines if (found := _DATED_BULLET.match(line))}
