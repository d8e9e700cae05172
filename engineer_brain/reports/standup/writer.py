"""Puts a standup together: chooses its lines, and has each worded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from engineer_brain.brain.events import UpcomingEvent, upcoming_events
from engineer_brain.core.clock import DAY, Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, Uncommitted
from engineer_brain.core.records.findings import CodeReview, Ticket
from engineer_brain.core.services import CALENDARS
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.templates import Templates
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.changes import agenda
from engineer_brain.insight.changes.agenda import Task
from engineer_brain.insight.changes.branch_titles import steps_of_the_day
from engineer_brain.insight.changes.bundles import Bundle, bundle_changes
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.facts import Shortlist, shortlist
from engineer_brain.insight.changes.progress import changes_of
from engineer_brain.insight.changes.substance import substance_first
from engineer_brain.insight.commits.paths import is_handwritten
from engineer_brain.reports.standup.layout import word_line
from engineer_brain.reports.standup.record import (
    ItemKind,
    Standup,
    StandupFact,
    StandupItem,
    blockers_item,
    events_item,
    reviews_given_item,
    reviews_owed_item,
    with_facts,
    work_item,
)
from engineer_brain.reports.standup.repeats import (
    with_keys_once,
    with_notes_in_releases,
    with_releases_once,
    with_titles_once,
)
from engineer_brain.reports.standup.reviews import is_review_of, notable_first, with_bare_title
from engineer_brain.reports.standup.titles import Titles

if TYPE_CHECKING:
    from engineer_brain.notes.inbox.kinds import Section
    from engineer_brain.reports.standup.captures import Captures
    from engineer_brain.reports.standup.subjects import Reportable

T = TypeVar("T")
R = TypeVar("R", bound="Reportable")

DONE_LINES = 7
PLAN_LINES = 3
"""The lines for each sort of plan: unfinished work, uncommitted work and the calendar's events."""
BLOCKER_LINES = 5
EVENT_DAYS = 7
_TICKET_LINES = 2
_IDLE_DAYS = 5
_REWORDED_LINES = 2  # so many count towards DONE_LINES, and leave the other lines as they were
_CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")


class StandupWriter:
    """Writes one standup from the user's activity and, if there are any, their captured lines."""

    def __init__(
        self, activity: Activity, templates: Templates, settings: Settings, captures: "Captures | None" = None
    ) -> None:
        self._activity = activity
        self._templates = templates
        self._settings = settings
        self._captures = captures
        self._today = activity.window.until.date()
        self._checkouts = [checkout for checkout in activity.uncommitted if checkout.repo not in activity.personal]

    def write(
        self,
        changes: list[Change],
        window: Window,
        workspace: Workspace,
        *,
        away: bool,
        since_given: bool,
        offline: bool,
        reviews: Sequence[CodeReview] = (),
        titles: Titles | None = None,
    ) -> Standup:
        """Return the standup that reports `changes` and `reviews`, which are those of `window`."""
        activity = self._activity
        titles = titles or Titles(workspace)
        warnings: list[Notice] = []
        if self._captures:
            self._captures.select_lines(window.since, activity.repos.keys(), away=away, since_given=since_given)
            warnings = self._captures.warnings
        brain_events: list[UpcomingEvent] = []
        if not activity.knows(CALENDARS):
            brain_events, unreadable = upcoming_events(workspace, self._today)
            warnings = unreadable + warnings
        return Standup(
            date=self._today,
            since=window.since,
            away=away,
            done=self._with_captured("done", self._done(changes, list(reviews), window)),
            planned=self._with_captured("plan", self._planned(brain_events, titles)),
            blockers=self._with_captured("blocker", [*self._blockers(titles), *self._conflicts()]),
            sources=activity.sources,
            repos=len(activity.repos),
            not_checked=activity.unchecked_in_team,
            offline=offline,
            warnings=activity.warnings + titles.warnings + warnings,
        )

    def _done(self, changes: list[Change], reviews: list[CodeReview], window: Window) -> list[StandupItem]:
        """Return the lines of Done. The changes get the room that tickets, reviews and events leave."""
        outside = self._activity.outside
        changes = self._unclaimed("done", changes)
        reviews = self._unclaimed("done", reviews)
        room = DONE_LINES
        if self._captures:
            room -= min(self._captures.reworded_count, _REWORDED_LINES)
        finished = self._unclaimed("done", outside.finished(window))

        # A change that the user reviewed, and also merged or co-authored, is one piece of work.
        reviews = _without_co_authored(reviews, changes)
        merged = _reviewed_and_merged(changes, reviews)
        changes = [change for change in changes if change not in merged]
        others = self._finished_tickets(finished, changes)
        if reviews:
            others.append(self._reviews_given(reviews, merged))
        if events := outside.attended(window):
            others.append(events_item("events_attended", self._word("attended", events), events))
        bundles = bundle_changes(with_notes_in_releases(with_titles_once(changes)), max(room - len(others), 1))
        items = []
        for bundle, as_told in zip(bundles, with_releases_once(bundles), strict=True):
            items.append(self._bundle_item(bundle, with_keys_once(as_told), finished))
        return items + others

    def _bundle_item(self, bundle: Bundle, as_told: Bundle, finished: list[Ticket]) -> StandupItem:
        """Return the line with the bundle's facts, in the words of `as_told`, which lacks what is said elsewhere."""
        text = self._templates.phrase("changes.j2", "line", as_told)
        if len(bundle.changes) == 1 and (steps := steps_of_the_day(bundle.changes[0])):
            text = self._word("with_steps", text, steps)
        if bundle.kind == "release":
            links = work_item("changes", text, as_told.changes).links
            return replace(work_item("changes", text, bundle.changes), links=links)
        if bundle.kind != "tracked":
            return work_item("changes", text, bundle.changes)
        ticket = bundle.changes[0].ticket
        if ticket in finished:
            text = self._word("with_ticket_done", text)
        return work_item("changes", text, bundle.changes, [ticket])

    def _finished_tickets(self, finished: list[Ticket], changes: list[Change]) -> list[StandupItem]:
        """Return a line for each finished ticket that no change names or, if there are many, one for all."""
        with_changes = {change.ticket for change in changes}
        tickets = [ticket for ticket in finished if ticket not in with_changes]
        groups = [[ticket] for ticket in tickets]
        if len(tickets) > _TICKET_LINES:
            groups = [tickets]
        items = []
        for group in groups:
            items.append(work_item("finished_tickets", self._word("finished", group), tickets=group))
        return items

    def _reviews_given(self, reviews: list[CodeReview], merged: list[Change]) -> StandupItem:
        reviews = notable_first(reviews)
        merged_keys = []
        for review in reviews:
            if any(is_review_of(review, change) for change in merged):
                merged_keys.append((review.pull_request.repository, review.pull_request.number))
        # A user's older copy of `reviewed` would cite a change that has no number as #0.
        macro = "reviewed" if all(review.pull_request.number for review in reviews) else "reviewed_commits"
        text = self._word(macro, [with_bare_title(review) for review in reviews], merged_keys)
        return reviews_given_item(text, reviews, merged)

    def _planned(self, brain_events: list[UpcomingEvent], titles: Titles) -> list[StandupItem]:
        """Return the lines of Planned. `brain_events` are those of BRAIN.md's Upcoming Events."""
        owed = self._unclaimed("plan", agenda.reviews_owed(self._activity, self._settings.thresholds.recent_days))
        items = [*self._tasks(titles), *self._uncommitted()]
        if owed:
            items.append(reviews_owed_item(self._word("to_review", owed), owed))
        return items + self._events(brain_events)

    def _tasks(self, titles: Titles) -> list[StandupItem]:
        tasks = agenda.find_tasks(self._activity, self._settings.thresholds.branch_days)
        tasks = self._unclaimed("plan", [titles.of_task(task) for task in tasks])
        lines = PLAN_LINES
        if self._activity.outside.tickets:
            lines += 1  # for the tickets that have no branch yet
        if all(task.is_only_in_git for task in tasks):
            shown, rest = _fit_branches(tasks, self._activity.window)
        else:
            shown, rest = _fit(tasks, lines)
        items = [self._task_item(task) for task in shown]
        if not rest:
            return items
        changes = changes_of(rest)
        if all(task.is_only_in_git for task in rest):
            return [*items, work_item("more_tasks", self._word("more_branches", changes), changes)]
        tickets = [task.ticket for task in rest]
        return [*items, work_item("more_tasks", self._word("more_tasks", rest), changes, tickets)]

    def _task_item(self, task: Task) -> StandupItem:
        text = self._word("continuing", task.changes[0]) if task.is_only_in_git else self._word("task", task)
        return replace(work_item("task", text, task.changes, [task.ticket]), next_step=task.next_step)

    def _uncommitted(self) -> list[StandupItem]:
        """Return the lines for checkouts with recent edits, the latest first."""
        since = Window.of_days(self._settings.thresholds.branch_days, self._activity.window.until).since
        recent = []
        for checkout in self._checkouts:
            if (checkout.last_changed or since) >= since and _edited_paths(checkout):
                recent.append(checkout)
        recent.sort(key=lambda checkout: checkout.last_changed or since, reverse=True)
        shown, rest = _fit(recent, PLAN_LINES)
        items = []
        for checkout in shown:
            items.append(self._files_item("uncommitted", checkout.repo, _edited_paths(checkout)))
        if rest:
            repos = [checkout.repo for checkout in rest]
            item = StandupItem(self._word("more_uncommitted", repos), kind="uncommitted")
            items.append(with_facts(item, [StandupFact("repository", repo, repo) for repo in repos]))
        return items

    def _events(self, brain_events: list[UpcomingEvent]) -> list[StandupItem]:
        """Return the lines for the calendar's coming events, then for those that only BRAIN.md has."""
        coming = agenda.coming_events(self._activity, EVENT_DAYS)
        shown, rest = _fit(coming, PLAN_LINES)
        items = []
        for event in shown:
            items.append(events_item("events", self._word("appointment", event, self._today), [event]))
        if rest:
            items.append(events_item("events", self._word("more_appointments", rest), rest))
        in_calendar = {(event.first_day, event.title.casefold()) for event in coming}
        for row in brain_events:
            if (row.day - self._today).days <= EVENT_DAYS and (row.day, row.title.casefold()) not in in_calendar:
                fact = StandupFact("event", row.title, date=row.day)
                items.append(StandupItem(self._word("event", row, self._today), kind="events", facts=[fact]))
        return items

    def _blockers(self, titles: Titles) -> list[StandupItem]:
        blockers = agenda.find_blockers(self._activity, self._settings)
        blockers = self._unclaimed("blocker", [titles.of_blocker(blocker) for blocker in blockers])
        idle = [blocker for blocker in blockers if blocker.idle]
        shown, rest = _fit([blocker for blocker in blockers if not blocker.idle], BLOCKER_LINES)
        items = []
        for blocker in shown:
            items.append(blockers_item("blocker", self._word("blocker", blocker), [blocker]))
        if rest:
            items.append(blockers_item("more_blockers", self._word("more_blockers", rest), rest))
        if idle:
            items.append(blockers_item("idle_blockers", self._word("idle_blockers", idle), idle))
        return items

    def _conflicts(self) -> list[StandupItem]:
        items = []
        for checkout in self._checkouts:
            paths = [line[3:] for line in checkout.files if line[:2] in _CONFLICTS]
            if paths:
                items.append(self._files_item("conflicts", checkout.repo, paths))
        return items

    def _files_item(self, kind: ItemKind, repo: str, paths: list[str]) -> StandupItem:
        """Return a line about files, worded by the macro that is named like `kind`."""
        item = StandupItem(self._word(kind, paths), repo, kind=kind)
        return with_facts(item, [StandupFact("file", path, repo) for path in paths])

    def _unclaimed(self, section: "Section", things: list[R]) -> list[R]:
        """Return the things that the user has neither reworded nor dropped."""
        return self._captures.claim(section, things) if self._captures else things

    def _with_captured(self, section: "Section", items: list[StandupItem]) -> list[StandupItem]:
        return self._captures.merge_into(section, items) if self._captures else items

    def _word(self, macro: str, *args: object) -> str:
        return word_line(self._templates, macro, *args)


def _fit(things: list[T], lines: int) -> Shortlist[T]:
    """Return the things that get a line of their own, and the rest. "1 more" would take the line that could name it."""
    return shortlist(things, len(things) if len(things) <= lines + 1 else lines)


def _fit_branches(tasks: list[Task], window: Window) -> Shortlist[Task]:
    """Return the unmerged work that the user is likely to continue, and the rest. What lies idle is only still open."""

    def likeliest_first(task: Task) -> tuple[bool, tuple[int, float]]:
        change = task.changes[0]
        return change.last_touched < window.start, substance_first(change)

    horizon = min(window.start, window.end - _IDLE_DAYS * DAY)
    active = [task for task in tasks if task.changes[0].last_touched >= horizon] or tasks[:1]
    idle = [task for task in tasks if task not in active]
    ordered = sorted(active, key=likeliest_first) + idle
    if idle:
        return shortlist(ordered, min(len(active), PLAN_LINES))
    return _fit(ordered, PLAN_LINES)


def _reviewed_and_merged(changes: list[Change], reviews: list[CodeReview]) -> list[Change]:
    """Return the contributions that the user merged, and also reviewed."""
    merged = []
    for change in changes:
        if change.kind == "merged" and any(is_review_of(review, change) for review in reviews):
            merged.append(change)
    return merged


def _without_co_authored(reviews: list[CodeReview], changes: list[Change]) -> list[CodeReview]:
    co_authored = [change for change in changes if change.kind == "co_authored"]
    return [review for review in reviews if not any(is_review_of(review, change) for change in co_authored)]


def _edited_paths(checkout: Uncommitted) -> list[str]:
    """Return the files that the user has edited, without conflicts and without what tools leave lying about."""
    paths = []
    for line in checkout.files:
        status, path = line[:2], line[3:]
        if status not in _CONFLICTS and not line.startswith("?? .") and is_handwritten(path):
            paths.append(path)
    return paths
