"""`sync`: today's standup."""

import os
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Annotated

from engineer_brain.core.clock import Window, local_day, parse_moment
from engineer_brain.core.errors import InputError
from engineer_brain.core.records.activity import Activity
from engineer_brain.insight.changes.agenda import last_active_at
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.hindsight import place_by_hindsight
from engineer_brain.operations.collect import RECENT_DAYS, Answers, ask_services, collect
from engineer_brain.operations.missing_clones import warn_of_missing_clones
from engineer_brain.operations.parameters import Option, PasteFormat
from engineer_brain.operations.run import Run
from engineer_brain.reports.standup.layout import render
from engineer_brain.reports.standup.record import Standup
from engineer_brain.reports.standup.titles import Titles
from engineer_brain.reports.standup.writer import StandupWriter
from engineer_brain.sources.services.gather import DEFAULT_WAIT_SECONDS

if TYPE_CHECKING:
    from engineer_brain.reports.standup.captures import Captures

_LOOK_BACK_DAYS = (14, 120, 1500, 30_000)  # widening, so that the cost follows the length of the absence


def sync(
    run: Run,
    since: Annotated[
        str | None,
        Option(
            "--since",
            metavar="DATE",
            help="Start here, not at the previous workday.",
            tool_help="Start at this date, not at the previous workday.",
        ),
    ] = None,
    captures: "Captures | None" = None,
) -> Standup:
    """Return today's standup.

    It starts at `since`, else at the previous workday or, after days away, at the last active day. `captures` takes
    the place of the inbox's lines.
    """
    first_day = _first_day(run, since)
    window = Window(first_day, run.as_of)
    # Two weeks show which branches were merged before the window, and what was done before a few days away.
    services_since = min(first_day, Window.of_days(RECENT_DAYS, run.as_of).since)
    answers = cache(ask_services(run, services_since, seconds=DEFAULT_WAIT_SECONDS))
    activity = collect(run, window, answers, branches=False, uncommitted=True)
    warn_of_missing_clones(run, activity)
    place_by_hindsight(activity)
    titles = Titles(run.workspace)
    changes = titles.changes_done(activity, window)
    reviews = activity.outside.reviewed(window)
    captures = captures or _read_captures(run, first_day)

    midnight = Window(run.as_of.date(), run.as_of).start
    last_captured = captures.last_active if captures else 0
    is_back = bool(changes) or last_active_at(activity) >= midnight

    def last_active_in(scanned: Activity) -> int:
        """Return when the user last worked before today. What a squash of today's replaced shows that too."""
        replaced = scanned.team(scanned.absorbed) if is_back else []
        moments = [commit.authored for commit in replaced if commit.authored < midnight]
        return max(last_active_at(scanned, before=midnight), last_captured, *moments)

    if not since and last_active_in(activity) < window.start and not _landed_before(midnight, changes):
        earlier = _look_back(run, activity, answers, last_active_in)
        last_active = last_active_in(earlier) if earlier else last_captured
        if last_active:
            window = Window(local_day(last_active), run.as_of)
        if earlier:
            place_by_hindsight(earlier)
            changes = titles.changes_done(earlier, window)
        reviews = (earlier or activity).outside.reviewed(window)
    starts_earlier = window.since < first_day

    # With work of today's in it, the standup is no longer about one day. It is as if --since had named that day.
    writer = StandupWriter(activity, run.templates, run.settings, captures)
    away = starts_earlier and not is_back
    since_given = bool(since) or (starts_earlier and is_back)
    return writer.write(
        changes,
        window,
        run.workspace,
        away=away,
        since_given=since_given,
        offline=run.offline,
        reviews=reviews,
        titles=titles,
    )


def as_text(run: Run, standup: Standup, format: PasteFormat = "markdown") -> str | None:
    """Return the standup, ready to paste, or None if JSON is wanted."""
    if format == "json":
        return None
    return render(standup, run.templates, format)


def _first_day(run: Run, since: str | None) -> date:
    """Return the day that `since` names, or else the previous workday."""
    today = run.as_of.date()
    first_day = parse_moment(since, "--since").date() if since else run.settings.workday(today, -1)
    if first_day > today:
        raise InputError(f"--since {first_day} is later than the standup's day, {today}.", "Give an earlier date.")
    return first_day


def _landed_before(moment: int, changes: list[Change]) -> bool:
    return any(change.landed_at is not None and change.landed_at < moment for change in changes)


def _read_captures(run: Run, since: date) -> "Captures | None":
    """Return the inbox lines for this standup, or None if there are none. The code is imported only as it is needed."""
    if not os.path.isdir(run.workspace.notes):  # noqa: PTH112 - unlike Path.is_dir, never raises
        return None
    from engineer_brain.notes.inbox.journal import read_journal

    journal = read_journal(run.workspace, since, run.as_of.date())
    if not journal.lines and not journal.warnings:
        return None
    from engineer_brain.reports.standup.captures import Captures

    return Captures(journal, run.templates, run.settings, run.as_of)


def _look_back(
    run: Run, recent: Activity, answers: Answers, last_active_in: Callable[[Activity], int]
) -> Activity | None:
    """Return the first wider scan with work from before today. A repository that has just failed is left out."""
    if not recent.repos:
        return None
    for days in _LOOK_BACK_DAYS:
        window = Window.of_days(days, run.as_of)
        activity = collect(run, window, answers, branches=False, only=recent.repos.keys() - recent.personal)
        if last_active_in(activity) >= max(window.start, 1):
            return activity
    return None
