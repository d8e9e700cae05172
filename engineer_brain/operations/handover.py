"""`handover`: work in flight, what only the user knows, and who could cover."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, SourceStatus, Uncommitted
from engineer_brain.core.records.findings import Findings, Ticket
from engineer_brain.core.services import SERVICES, Subject
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.open_pulls import OpenPull, pulls_to_review
from engineer_brain.insight.colleagues.handover import (
    HandoverPlanner,
    OpenWork,
    SoleKnowledge,
    tickets_under_way,
    unpushed_on_default,
)
from engineer_brain.insight.colleagues.knowledge import ACTIVE_DAYS, HISTORY_DAYS
from engineer_brain.operations.collect import ask_services, collect
from engineer_brain.operations.missing_clones import warn_of_missing_clones
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.run import Run
from engineer_brain.operations.team_histories import TeamRepositories

_SUBJECTS: tuple[Subject, ...] = ("pull_requests", "review_requests", "tickets")
_SHOWN = 8


@dataclass(frozen=True)
class Handover:
    date: date
    name: str
    in_flight: list[OpenWork]
    """The latest first."""
    idle_branches: list[OpenWork]
    unpushed: dict[str, int]
    """By repository, the user's commits on the default branch that no code host has."""
    uncommitted: list[Uncommitted]
    tickets: list[Ticket]
    """Those that no entry of `in_flight` stands for."""
    to_review: list[OpenPull]
    sole_knowledge: list[SoleKnowledge]
    not_connected: list[Subject]
    """What no connected service could tell of. Their lists say nothing."""
    not_checked: list[str]
    sources: dict[str, SourceStatus]
    warnings: list[Notice]


def handover(run: Run) -> Handover:
    """Return what the user would leave behind if they went away today."""
    today = run.as_of.date()
    recent_days = run.settings.thresholds.recent_days
    answers = ask_services(run, Window.of_days(recent_days, run.as_of).since, _SUBJECTS)
    window = Window.of_days(HISTORY_DAYS, run.as_of)
    activity = collect(run, window, answers, uncommitted=True)
    warn_of_missing_clones(run, activity)
    repositories = TeamRepositories(run, activity)
    histories = repositories.read(window, Window.of_days(ACTIVE_DAYS, run.as_of).start)
    planner = HandoverPlanner(activity, histories)
    sole_knowledge = planner.sole_knowledge(repositories.count_lines)
    in_flight, idle_branches = planner.open_work(recent_days)
    return Handover(
        date=today,
        name=activity.name,
        in_flight=in_flight,
        idle_branches=idle_branches,
        unpushed=unpushed_on_default(activity),
        uncommitted=[entry for entry in activity.uncommitted if entry.repo not in activity.personal],
        tickets=tickets_under_way(activity, in_flight),
        to_review=pulls_to_review(Findings(review_requests=activity.outside.review_requests), today),
        sole_knowledge=sole_knowledge,
        not_connected=_not_connected(activity),
        not_checked=activity.silent + activity.unchecked,
        sources=activity.sources,
        warnings=activity.warnings,
    )


def as_text(
    run: Run,
    report: Handover,
    list_all: Annotated[bool, Option("--all", help=f"List all that only you know, not the first {_SHOWN}.")] = False,
) -> str:
    """Return the handover as Markdown."""
    shown = len(report.sole_knowledge) if list_all else _SHOWN
    return run.templates.render("handover.md.j2", it=report, shown=shown, Link=Link)


def _not_connected(activity: Activity) -> list[Subject]:
    covered: set[Subject] = set()
    for name, service in SERVICES.items():
        if activity.sources.get(name, "off") != "off":
            covered |= service.subjects
    return [subject for subject in _SUBJECTS if subject not in covered]
