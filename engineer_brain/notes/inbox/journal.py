"""The captured lines that can bear on a standup: the inbox's, and those lately filed out of it.

Filing records in `state.json` which notes hold lines of which days, so that `sync` opens only those.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.storage.state import read_section, save_state
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.dates import last_day_named
from engineer_brain.notes.inbox.kinds import UNREPORTED
from engineer_brain.notes.inbox.lines import CapturedLine, filed_lines, read_lines
from engineer_brain.notes.privacy import PrivateMeetings, hides_private, parse_if_private

REACH_DAYS = 45
"""How long before a standup a filed line is still looked for: it may be the last active day."""

_STATE_KEY = "filed"
_IN_A_STANDUP = ("done", "plan", "blocker", "drop")


@dataclass
class Journal:
    lines: list[CapturedLine] = field(default_factory=list)
    """The lines, each once. None is private."""
    warnings: list[Notice] = field(default_factory=list)


def read_inbox(workspace: Workspace) -> list[CapturedLine]:
    return read_lines(decode_for_display(read_bytes(workspace.notes / INBOX) or b""))


def hidden_lines(workspace: Workspace, lines: list[CapturedLine]) -> set[CapturedLine]:
    """Return those of the lines that the caller must not learn of."""
    if not hides_private():
        return set()
    meetings = PrivateMeetings(workspace.notes)
    return {line for line in lines if meetings.is_private_text(line.whole_text)}


def read_journal(workspace: Workspace, since: date, today: date) -> Journal:
    """Return the lines for a standup about `since` to `today`. Never raises: what cannot be read gives a warning."""
    lines: list[CapturedLine] = []
    warnings: list[Notice] = []
    meetings = PrivateMeetings(workspace.notes)
    for source in (_inbox_lines(workspace, warnings), _filed_lines(workspace, since, today, warnings)):
        try:
            lines.extend(line for line in source if not meetings.is_private_text(line.whole_text))
        except BrainError as error:
            warnings.append(Notice("inbox", f"{error.message} Captured lines may be missing.", error.fix))
    distinct = {(line.key, line.section, line.ticked): line for line in lines}
    return Journal(list(distinct.values()), warnings)


def record_filed(workspace: Workspace, path: str, lines: Iterable[CapturedLine]) -> None:
    """Record that the note at `path` holds lines of these lines' days. The caller holds the lock."""
    days = []
    for line in lines:
        if line.kind not in _IN_A_STANDUP:
            continue
        if line.day:
            days.append(line.day.isoformat())
        if line.closed:
            days.append(line.closed.date().isoformat())
    if days:
        filed = read_section(workspace, _STATE_KEY)
        days += _first_and_last_day(filed.get(path))
        save_state(workspace, _STATE_KEY, filed | {path: [min(days), max(days)]})


def last_day_planned(line: CapturedLine, settings: Settings) -> date:
    """Return the last day on which standups show a plan: any later day that it names, and no end if it is undated."""
    if not line.day:
        return date.max
    return max(settings.workday(line.day, settings.thresholds.plan_workdays), last_day_named(line.text, line.day))


def is_still_shown(line: CapturedLine, now: datetime, settings: Settings) -> bool:
    """Return whether the line is an open blocker, or an open plan that is not stale. `now` is local."""
    return line.is_open(now) and (line.kind == "blocker" or now.date() <= last_day_planned(line, settings))


def is_morning(moment: datetime, settings: Settings) -> bool:
    """Return whether what is said at `moment` is likely to be about that day's standup."""
    return moment.time() < (settings.standup_at or time(11))


def undated_notice(line: CapturedLine) -> Notice | None:
    """Return a warning if an inbox line needs a date and has no clear one."""
    if line.kind in UNREPORTED:
        return None
    if line.unclear_date:
        message = f"notes/{INBOX}, line {line.number}: '{line.unclear_date}' is not one clear date."
        return Notice("inbox", message, "Write it as 2026-03-11.")
    if line.day or not line.labelled or line.kind in ("plan", "blocker"):
        return None
    message = f"notes/{INBOX}, line {line.number}: this '{line.kind}' line has no date, so no report shows it."
    fix = "Start it with one, as in `- 2026-03-11 done: ...`, or put it under `## 2026-03-11`."
    return Notice("inbox", message, fix)


def _inbox_lines(workspace: Workspace, warnings: list[Notice]) -> Iterator[CapturedLine]:
    """Yield the inbox's lines for a standup, but no undated bullet without a kind: the file may predate our use.

    An undated plan, such as a meeting's action item, stays until it is ticked, so it first has to be confirmed.
    """
    for line in read_inbox(workspace):
        if line.kind not in _IN_A_STANDUP:
            continue
        if notice := undated_notice(line):
            warnings.append(notice)
        if line.day or (line.labelled and not line.unconfirmed and line.kind in ("plan", "blocker")):
            yield line


def _filed_lines(workspace: Workspace, since: date, today: date, warnings: list[Notice]) -> Iterator[CapturedLine]:
    """Yield the lines for a standup from the notes that recent lines were filed to."""
    earliest = (since - timedelta(days=REACH_DAYS)).isoformat()
    for path, stored in read_section(workspace, _STATE_KEY).items():
        days = _first_and_last_day(stored)
        if not days or ".." in path.split("/"):
            continue
        first, last = days
        if last < earliest or first > today.isoformat():
            continue
        data = read_bytes(workspace.notes / path.lstrip("/"))
        if data is not None:
            yield from _standup_lines_in(path, decode_for_display(data))
        elif last >= since.isoformat():
            message = f"notes/{path} is gone, and with it lines that were filed there for this standup."
            warnings.append(Notice("inbox", message, "If you moved the note, move it back until they are past."))


def _standup_lines_in(path: str, text: str) -> list[CapturedLine]:
    """Return the lines for a standup that were filed in a note. A private note has none."""
    if parse_if_private(path, text):
        return []
    return [line for line in filed_lines(text) if line.kind in _IN_A_STANDUP]


def _first_and_last_day(stored: object) -> list[str]:
    """Return the two ISO dates that `state.json` holds for a note, or none if the value is malformed."""
    if not isinstance(stored, list) or len(stored) != 2:
        return []
    return [str(stored[0]), str(stored[1])]
