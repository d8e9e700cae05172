"""When the user last worked, what is under way, and what is in the way."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from engineer_brain.core.clock import DAY, Window, local_day
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.findings import CalendarEvent, PullRequest, Ticket
from engineer_brain.core.records.service_activity import ended_at, fills_the_day, finished_at, merged_at, unix_seconds
from engineer_brain.core.settings.schema import Settings
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.facts import spans_repos
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.changes.progress import ChangeLocation, locate

NextStep = Literal["start", "continue", "address_review", "fix_checks", "get_reviewed", "merge"]
TicketCause = Literal["blocked_by", "flagged", "blocked"]
PullCause = Literal["failing_checks", "changes_requested", "review_overdue"]
BlockerCause = Literal[TicketCause, PullCause]

_REVIEW_WORKDAYS = 2  # a review that takes longer is overdue
_ANY_AGE_DAYS = 100_000


@dataclass(frozen=True)
class Task:
    """One piece of unfinished work: a ticket with its changes, or either alone."""

    ticket: Ticket | None
    changes: tuple[Change, ...]

    @property
    def next_step(self) -> NextStep:
        """What the user must do next. Of several pull requests, the one that is furthest behind decides."""
        if not self.changes:
            return self._next_step_of_ticket()
        pulls = [change.pull for change in self.changes if change.pull and not change.pull.draft]
        if len(pulls) < len(self.changes):
            return "continue"
        reviews = {pull.review for pull in pulls}
        if "changes_requested" in reviews:
            return "address_review"
        if any(pull.checks == "failing" for pull in pulls):
            return "fix_checks"
        return "merge" if reviews == {"approved"} else "get_reviewed"

    def _next_step_of_ticket(self) -> NextStep:
        if self.ticket and self.ticket.state == "todo":
            return "start"
        if self.ticket and self.ticket.state == "in_review":
            return "get_reviewed"
        return "continue"

    @property
    def is_only_in_git(self) -> bool:
        """Whether it has neither a ticket nor a pull request."""
        return not self.ticket and not self.changes[0].pull

    @property
    def locations(self) -> list[ChangeLocation]:
        """Where its changes can be found."""
        name_repos = spans_repos(self.changes)
        return [locate(change, name_repo=name_repos) for change in self.changes]


@dataclass(frozen=True)
class StalledPull:
    """A pull request, and what keeps it from merging."""

    change: Change
    failing: bool
    changes_requested: bool
    workdays_waited: int
    """How long its review has been awaited. 0 unless that is overdue."""

    @property
    def causes(self) -> tuple[PullCause, ...]:
        """What holds it up: its checks, its review, or both. A review that asked for changes is not overdue."""
        causes: list[PullCause] = []
        if self.failing:
            causes.append("failing_checks")
        if self.changes_requested:
            causes.append("changes_requested")
        elif self.workdays_waited:
            causes.append("review_overdue")
        return tuple(causes)


@dataclass(frozen=True)
class Blocker:
    """One piece of work that is held up: a ticket with its stalled pull requests, or either alone."""

    ticket: Ticket | None
    ticket_blocked: bool
    holdups: tuple[StalledPull, ...]
    idle: bool
    """Whether nothing has happened to it for so long that it is hardly today's news."""

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(holdup.change for holdup in self.holdups)

    @property
    def spans_repos(self) -> bool:
        """Whether its pull requests are in several repositories."""
        return spans_repos(self.changes)

    @property
    def ticket_cause(self) -> TicketCause | None:
        """Why the ticket itself is blocked, if it is."""
        if not self.ticket or not self.ticket_blocked:
            return None
        if self.ticket.blocked_by:
            return "blocked_by"
        return "flagged" if self.ticket.flagged else "blocked"

    @property
    def causes(self) -> list[BlockerCause]:
        """All that holds it up, each cause once."""
        causes: list[BlockerCause] = []
        if self.ticket_cause:
            causes.append(self.ticket_cause)
        for holdup in self.holdups:
            causes += holdup.causes
        return list(dict.fromkeys(causes))


def last_active_at(activity: Activity, before: float = math.inf) -> int:
    """Return when the user last worked, as git or any service shows it, or 0 if nothing does."""
    outside = activity.outside
    ever = Window.all_time(activity.window.until)
    moments = [commit.authored for commit in activity.team(activity.commits + activity.co_authored)]
    for pull in outside.team_pulls:
        if pull.state != "closed":
            moments.append(merged_at(pull) or unix_seconds(pull.created))
    for review in outside.reviews:
        moments.append(unix_seconds(review.submitted))
    for _, release in outside.releases:
        moments.append(unix_seconds(release.published))
    for ticket in outside.finished(ever):
        moments.append(finished_at(ticket))
    for event in outside.attended(ever):
        moments.append(ended_at(event))
    return max((moment for moment in moments if moment < before), default=0)


def find_tasks(activity: Activity, days: int) -> list[Task]:
    """Return the work that was touched in the last `days`, the latest first, then the other tickets under way.

    If there is none, it is one ticket of the sprint that is yet to start.
    """
    tasks = _group_by_ticket([change for change in changes_in_flight(activity, days) if _is_planned(change)])
    listed = {task.ticket for task in tasks}
    tickets = sorted(
        activity.outside.tickets.values(),
        key=lambda ticket: (ticket.state != "in_progress", -unix_seconds(ticket.updated)),
    )
    to_start = []
    for ticket in tickets:
        if ticket in listed or _is_blocked(ticket):
            continue
        if ticket.state in ("in_progress", "in_review"):
            tasks.append(Task(ticket, ()))
        elif ticket.state == "todo" and ticket.in_sprint:
            to_start.append(Task(ticket, ()))
    return tasks or to_start[:1]


def _is_planned(change: Change) -> bool:
    """Return whether the work goes on. On a blocked or closed ticket, it does only to see a pull request through."""
    if change.pull or not change.ticket:
        return True
    return not _is_blocked(change.ticket) and not change.ticket.is_over


def reviews_owed(activity: Activity, days: int) -> list[PullRequest]:
    """Return the pull requests that await the user's review, the longest awaited first.

    A draft can wait, and so can what has lain idle for `days`.
    """
    horizon = activity.window.end - days * DAY
    owed = []
    for pull in activity.outside.review_requests:
        if not pull.draft and unix_seconds(pull.updated) >= horizon:
            owed.append(pull)
    return sorted(owed, key=lambda pull: pull.review_requested or pull.created)


def coming_events(activity: Activity, days: int) -> list[CalendarEvent]:
    """Return the demos and the like, and the days out of office, that are not over and begin within `days`."""
    today = activity.window.until.date()
    events = []
    for event in activity.outside.events:
        is_coming = ended_at(event) > activity.window.end and (event.first_day - today).days <= days
        is_day_away = event.kind == "out_of_office" and fills_the_day(event)
        if is_coming and (event.kind == "notable" or is_day_away):
            events.append(event)
    return sorted(events, key=lambda event: (event.first_day, unix_seconds(event.start) if event.start else 0))


def find_blockers(activity: Activity, settings: Settings) -> list[Blocker]:
    """Return the stalled pull requests and the blocked tickets, grouped by ticket. Idle ones come last."""
    stalled = _stalled_pulls(activity, settings)
    tasks = _group_by_ticket(list(stalled))
    listed = {task.ticket for task in tasks}
    for ticket in activity.outside.tickets.values():
        if _is_blocked(ticket) and ticket not in listed:
            tasks.append(Task(ticket, ()))

    horizon = activity.window.end - settings.thresholds.recent_days * DAY
    blockers = []
    for task in tasks:
        ticket_blocked = task.ticket is not None and _is_blocked(task.ticket)
        holdups = tuple(stalled[change] for change in task.changes)
        idle = not ticket_blocked and all(change.last_touched < horizon for change in task.changes)
        blockers.append(Blocker(task.ticket, ticket_blocked, holdups, idle))
    return sorted(blockers, key=lambda blocker: blocker.idle)


def _is_blocked(ticket: Ticket) -> bool:
    return ticket.state == "blocked" or (ticket.flagged and not ticket.is_over)


def _stalled_pulls(activity: Activity, settings: Settings) -> dict[Change, StalledPull]:
    """Return the open pull requests that cannot merge, however old. A draft is expected to fail, and awaits nobody."""
    if not activity.outside.pulls:
        return {}
    stalled = {}
    for change in changes_in_flight(activity, _ANY_AGE_DAYS):
        pull = change.pull
        if not pull or pull.draft:
            continue
        waited = _overdue_workdays(pull, activity.window.until.date(), settings)
        holdup = StalledPull(change, pull.checks == "failing", pull.review == "changes_requested", waited)
        if holdup.causes:
            stalled[change] = holdup
    return stalled


def _overdue_workdays(pull: PullRequest, today: date, settings: Settings) -> int:
    """Return the workdays that a review has been awaited, or 0 unless it is overdue."""
    if pull.review != "awaited":
        return 0
    workdays = settings.workday_numbers
    day = local_day(unix_seconds(pull.review_requested or pull.created))
    waited = 0
    while day < today:
        day += timedelta(days=1)
        if day.weekday() in workdays:
            waited += 1
    return waited if waited > _REVIEW_WORKDAYS else 0


def _group_by_ticket(changes: list[Change]) -> list[Task]:
    """Return a task for each tracked ticket, and one for each change that has none."""
    groups: dict[Ticket | Change, list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.ticket or change].append(change)
    return [Task(group[0].ticket, tuple(group)) for group in groups.values()]
