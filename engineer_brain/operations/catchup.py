"""`catchup`: what others changed in the user's code while they were away."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Annotated

from engineer_brain.core.clock import DAY, Window, local_day, parse_moment
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.records.activity import Activity, SourceStatus
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.change import by_repo
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.colleagues.absence import Absence, Basis, latest_absence
from engineer_brain.insight.colleagues.catchup import RelevanceJudge, TheirChange, most_relevant_first
from engineer_brain.operations.collect import ask_services, collect
from engineer_brain.operations.missing_clones import warn_of_missing_clones
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.run import Run
from engineer_brain.operations.team_histories import TeamRepositories
from engineer_brain.sources.git.team_history import TeamHistory

_OWN_DAYS = 730  # of the user's commits, that say which code is theirs
_OTHERS_DAYS = 365  # of others' commits before the absence, that say how much of it is
_BRANCH_DAYS = 60  # a branch that was idle for longer before the absence is abandoned
_CALENDAR_DAYS = 90
_SHOWN = 10


@dataclass(frozen=True)
class StaleClone:
    """A clone that has not heard from its remote for over a day."""

    repo: str
    known_until: date


@dataclass(frozen=True)
class Catchup:
    since: date
    until: date
    basis: Basis
    changes: list[TheirChange]
    """The most relevant first."""
    others_changes: int
    """All that others landed in the repositories that were read, relevant or not."""
    repos: list[str]
    """The repositories that were read: those with commits of the user's."""
    stale_clones: list[StaleClone]
    not_checked: list[str]
    sources: dict[str, SourceStatus]
    warnings: list[Notice]


def catchup(
    run: Run,
    since: Annotated[
        str | None, Option("--since", metavar="DATE", help="Start here, not at your last day before time away.")
    ] = None,
) -> Catchup:
    """Return other people's changes to the user's code, from `since` or else from their latest absence on."""
    today = run.as_of.date()
    first_day = parse_moment(since, "--since", run.as_of).date()
    if first_day > today:
        raise InputError(f"--since {first_day} is later than the report's day, {today}.", "Give an earlier date.")
    answers = ask_services(run, today - timedelta(days=_CALENDAR_DAYS), ("pull_requests", "events"))
    activity = collect(run, _days_before(first_day, _OWN_DAYS, run), answers)
    warn_of_missing_clones(run, activity)
    absence = latest_absence(activity, run.settings) if since is None else Absence(first_day, "given")
    start = Window(absence.since, run.as_of).start

    in_flight = by_repo(changes_in_flight(activity, (today - absence.since).days + _BRANCH_DAYS))
    branches = {repo: {change.branch or "" for change in changes} for repo, changes in in_flight.items()}
    own = defaultdict(list)
    for commit in activity.commits + activity.co_authored:
        own[commit.repo].append(commit)
    repositories = TeamRepositories(run, activity)
    histories = repositories.read(_days_before(absence.since, _OTHERS_DAYS, run), start, branches)
    ranked = []
    by_others: set[str] = set()
    for name, history in histories.items():
        judge = RelevanceJudge(activity.repos[name], history, own[name], in_flight.get(name, []), start)
        ranked += judge.relevant(partial(repositories.count_lines, history))
        by_others.update(commits[0].hash for commits in judge.by_others)
    return Catchup(
        since=absence.since,
        until=today,
        basis=absence.basis,
        changes=most_relevant_first(ranked),
        others_changes=len(by_others),
        repos=list(histories),
        stale_clones=_stale_clones(activity, histories),
        not_checked=activity.silent + activity.unchecked,
        sources=activity.sources,
        warnings=activity.warnings,
    )


def as_text(
    run: Run,
    report: Catchup,
    list_all: Annotated[bool, Option("--all", help=f"List every change, not the first {_SHOWN}.")] = False,
) -> str:
    """Return the report as Markdown."""
    shown = len(report.changes) if list_all else _SHOWN
    return run.templates.render("catchup.md.j2", it=report, shown=shown, Link=Link)


def _days_before(day: date, days: int, run: Run) -> Window:
    """Return the window from so many days before `day` up to the run's moment."""
    return Window.of_days((run.as_of.date() - day).days + days, run.as_of)


def _stale_clones(activity: Activity, histories: dict[str, TeamHistory]) -> list[StaleClone]:
    stale = []
    for name, history in histories.items():
        if history.fetched is not None and history.fetched < activity.window.end - DAY:
            stale.append(StaleClone(name, local_day(history.fetched)))
    return stale
