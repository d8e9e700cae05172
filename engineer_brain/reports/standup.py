"""The standup: what was done, what is planned, and what is in the way."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from engineer_brain.brain.events import Event
from engineer_brain.core.activity import Activity, SourceStatus, Uncommitted
from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.templates import Templates
from engineer_brain.core.text import Link, Style
from engineer_brain.insight.bundles import bundle
from engineer_brain.insight.change import Change
from engineer_brain.insight.changes import in_flight
from engineer_brain.insight.paths import is_written

DONE_LINES = 7
PLAN_LINES = 3
"""Of each sort: branches, and uncommitted work."""
EVENT_DAYS = 7
_CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")


@dataclass(frozen=True)
class Item:
    text: str
    """Plain text."""
    repo: str | None = None
    commits: list[str] = field(default_factory=list)
    """The full hashes behind the line."""
    links: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Standup:
    date: datetime.date
    since: datetime.date
    away: bool
    """Nothing was done since the previous workday, so `since` is the last active day."""
    done: list[Item]
    planned: list[Item]
    blockers: list[Item]
    sources: dict[str, SourceStatus]
    repositories: int
    not_checked: list[str]
    """Repositories that could not be read in full."""
    warnings: list[Notice]


class Writer:
    """Words the lines of a standup."""

    def __init__(self, activity: Activity, templates: Templates, recent_days: int) -> None:
        self._activity, self._templates, self._recent_days = activity, templates, recent_days
        self._checkouts = [entry for entry in activity.uncommitted if entry.repo not in activity.personal]

    def done(self, changes: list[Change]) -> list[Item]:
        lines = bundle(changes, DONE_LINES)
        return [_item(self._templates.phrase("changes.j2", "line", line), line.changes) for line in lines]

    def planned(self, events: list[Event]) -> list[Item]:
        today = self._activity.window.until.date()
        soon = [event for event in events if (event.day - today).days <= EVENT_DAYS]
        return [*self._branches(), *self._uncommitted(), *(Item(self._say("event", event, today)) for event in soon)]

    def blockers(self) -> list[Item]:
        found = ((entry, [line[3:] for line in entry.files if line[:2] in _CONFLICTS]) for entry in self._checkouts)
        return [Item(self._say("conflicts", paths), entry.repo) for entry, paths in found if paths]

    def _branches(self) -> Iterator[Item]:
        changes = in_flight(self._activity, self._recent_days)
        shown = len(changes) if len(changes) <= PLAN_LINES + 1 else PLAN_LINES
        yield from (_item(self._say("continuing", change), [change]) for change in changes[:shown])
        if changes[shown:]:
            yield _item(self._say("more_branches", changes[shown:]), changes[shown:])

    def _uncommitted(self) -> Iterator[Item]:
        since = Window.of_days(self._recent_days, self._activity.window.until).since
        recent = [entry for entry in self._checkouts if (entry.last_changed or since) >= since and _edited(entry)]
        recent.sort(key=lambda entry: entry.last_changed or since, reverse=True)
        shown = len(recent) if len(recent) <= PLAN_LINES + 1 else PLAN_LINES
        yield from (Item(self._say("uncommitted", _edited(entry)), entry.repo) for entry in recent[:shown])
        if recent[shown:]:
            yield Item(self._say("more_uncommitted", [entry.repo for entry in recent[shown:]]))

    def _say(self, macro: str, *args: object) -> str:
        return self._templates.phrase("standup.j2", macro, *args)


def _edited(entry: Uncommitted) -> list[str]:
    """Without what tools leave lying about."""
    paths = (line[3:] for line in entry.files if line[:2] not in _CONFLICTS and not line.startswith("?? ."))
    return [path for path in paths if is_written(path)]


def _item(text: str, changes: Iterable[Change]) -> Item:
    repos = {change.repo for change in changes}
    links = dict.fromkeys(link for change in changes for link in change.links if link.label in text)
    hashes = [commit.hash for change in changes for commit in change.commits]
    return Item(text, repos.pop() if len(repos) == 1 else None, hashes, list(links))


def render(standup: Standup, templates: Templates, style: Style = "markdown") -> str:
    return templates.render("standup.j2", standup=standup, style=style, name_repos=standup.repositories > 1)
