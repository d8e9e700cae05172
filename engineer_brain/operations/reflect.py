"""`reflect`: patterns, habits and what to do next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from engineer_brain.brain.goals import read_goals
from engineer_brain.core.clock import Window, end_of_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, SourceStatus
from engineer_brain.core.records.service_activity import service_titles
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import did_you_mean, plural
from engineer_brain.insight.changes.grouping import group_changes
from engineer_brain.insight.changes.landed import landed_changes
from engineer_brain.insight.expertise.levels import unproven_pins
from engineer_brain.insight.profile import Expertise, Pattern, Week
from engineer_brain.insight.profile_builder import PERIOD_DAYS, build_profile
from engineer_brain.insight.trends.advice import recommendations
from engineer_brain.insight.trends.assistant_usage import AssistantUsage, usage_of
from engineer_brain.insight.trends.blind_spots import blind_spots
from engineer_brain.insight.trends.going_well import going_well
from engineer_brain.insight.trends.habits import Focus, Habits, focus_of, habits_of
from engineer_brain.insight.trends.observation import Observation, PeriodWork, ReflectionFacts
from engineer_brain.insight.trends.patterns import Goal
from engineer_brain.insight.trends.shifts import shifts
from engineer_brain.insight.trends.velocity import weekly_reviews
from engineer_brain.operations.collect import collect
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.run import Run
from engineer_brain.operations.service_history import ServiceHistory
from engineer_brain.reports.review.numbers import of_kind, own_work


@dataclass(frozen=True)
class Remark:
    """An observation, put into words."""

    kind: str
    subject: str
    message: str
    """One line of plain text that holds the evidence."""


@dataclass(frozen=True)
class Reflection:
    name: str
    since: date
    until: date
    enough_data: bool
    """Whether there is enough work to judge. If not, there are no blind spots, and habits are only counts."""
    not_checked: list[str]
    """Repositories that could not be read, or not fully."""
    patterns: list[Pattern]
    going_well: list[Remark]
    shifts: list[Remark]
    """What differs from the period before."""
    habits: Habits
    focus: list[Focus]
    weeks: list[Week]
    reviews: int
    """Other people's pull requests reviewed, as far as code hosts and commit trailers show."""
    weekly_reviews: list[int]
    """The reviews in each of `weeks`."""
    trend: str | None
    blind_spots: list[Remark]
    recommendations: list[Remark]
    expertise: list[Expertise]
    sources: dict[str, SourceStatus]
    services: list[str]
    """The titles of the services that answered."""
    silent: list[str]
    """The titles of the services that are connected and gave no full answer."""
    assistant_usage: AssistantUsage | None
    warnings: list[Notice]


def reflect(run: Run) -> Reflection:
    """Look back on the last 90 days, against the 90 before and the whole history."""
    goals = read_goals(run.workspace)
    _, window_before = _windows(run.as_of)
    answers = ServiceHistory(run).answers
    fill = Evidence(run).fill
    activity = collect(run, Window.all_time(run.as_of), answers, lines_since=window_before.since, fill=fill)
    return reflection_of(run, activity, goals)


def reflection_of(run: Run, activity: Activity, goals: Sequence[Goal]) -> Reflection:
    """Return the reflection on `activity`, which covers the whole history."""
    window, window_before = _windows(run.as_of)
    profile = build_profile(activity, run.settings, goals, run.templates.phrase)
    now = _work_in(window, activity, run.settings)
    before = _work_in(window_before, activity, run.settings)
    facts = ReflectionFacts(activity, run.settings, profile, goals, now, before)
    found_blind_spots = list(blind_spots(facts))
    found_shifts = list(shifts(facts))
    usage, usage_warnings = _assistant_usage(run, activity, window)
    return Reflection(
        name=profile.name,
        since=window.since,
        until=profile.today,
        enough_data=facts.enough_data,
        not_checked=activity.unchecked,
        patterns=profile.patterns,
        going_well=_word_remarks(run, going_well(facts)),
        shifts=_word_remarks(run, found_shifts),
        habits=now.habits,
        focus=focus_of(now.work, run.settings),
        weeks=profile.weeks,
        reviews=profile.reviews,
        weekly_reviews=weekly_reviews(activity, profile.weeks),
        trend=profile.trend,
        blind_spots=_word_remarks(run, found_blind_spots),
        recommendations=_word_remarks(run, recommendations(facts, found_blind_spots, found_shifts)),
        expertise=profile.expertise,
        sources=activity.sources,
        services=service_titles(activity.sources, "ok", "partial"),
        silent=activity.silent,
        assistant_usage=usage,
        warnings=[*activity.warnings, *usage_warnings, *_pin_warnings(run.settings.pin, profile.expertise)],
    )


def _windows(until: datetime) -> tuple[Window, Window]:
    """Return the period to reflect on, and the one before it."""
    window = Window.of_days(PERIOD_DAYS, until)
    return window, Window.of_days(PERIOD_DAYS, end_of_day(window.since - timedelta(days=1)))


def _work_in(window: Window, activity: Activity, settings: Settings) -> PeriodWork:
    changes = group_changes(activity, window)
    landed = landed_changes(activity, window, settings.fiscal_year_start)
    return PeriodWork(
        window=window,
        habits=habits_of(activity, window, changes, settings),
        work=of_kind(changes, "work"),
        landed=own_work(landed),
        releases=len(of_kind(landed, "release")),
    )


def _word_remarks(run: Run, observations: Iterable[Observation]) -> list[Remark]:
    remarks = []
    for observation in observations:
        text = run.templates.phrase("reflect-remarks.j2", observation.kind, observation.subject, observation.figures)
        remarks.append(Remark(observation.kind, observation.subject, one_line(text)))
    return remarks


def _assistant_usage(run: Run, activity: Activity, window: Window) -> tuple[AssistantUsage | None, list[Notice]]:
    """Return the user's work with assistants, and any warnings. No transcript is opened until the user turns it on."""
    if not run.settings.assistant_usage:
        return None, []
    from engineer_brain.sources.usage import read_transcripts

    root = run.workspace.root
    repo_folders = [repo.path for repo in activity.repos.values()]
    transcripts = read_transcripts(window, list(dict.fromkeys([root, *repo_folders])))
    warnings = []
    for assistant, found in transcripts.items():
        if found.unread:
            # No file is named: its path may tell of a project elsewhere, and `reflect` may go to an assistant.
            files = plural(len(found.unread), "file")
            message = f"{files} of {assistant}'s could not be read in full, so its counts may be too low."
            fix = "Check that you may read its transcripts. If so, their format may have changed: please report it."
            warnings.append(Notice("assistant_usage", message, fix))
    return usage_of(transcripts, activity, window, root, run.settings), warnings


def _pin_warnings(pins: tuple[str, ...], expertise: list[Expertise]) -> list[Notice]:
    """Return a warning for each pin that no commit proves."""
    warnings = []
    for pin in unproven_pins(pins, expertise):
        hint = did_you_mean(pin, (entry.name for entry in expertise))
        fix = f"{hint}To list a skill that git can't see, add a row to the Full Skills Inventory in BRAIN.md."
        warnings.append(Notice("settings", f"pin names '{pin}', which none of your commits proves.", fix))
    return warnings
