"""The steps that `weekly`, `quarterly` and `annual` share."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from engineer_brain.brain.annotations import read_annotations
from engineer_brain.brain.goals import read_goals
from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.records.activity import Activity
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.changes.landed import landed_changes
from engineer_brain.insight.periods import Period
from engineer_brain.insight.ranking.annotations import annotate
from engineer_brain.notes.highlights import NotedHighlight
from engineer_brain.operations.changelogs import read_changelogs
from engineer_brain.operations.collect import ask_services, collect
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.run import Run
from engineer_brain.reports.review.about import TopicFilter, narrow_activity, read_topic
from engineer_brain.reports.review.captured import apply_captures, read_review_notes
from engineer_brain.reports.review.record import Review
from engineer_brain.reports.review.writer import ReviewWriter

About = Annotated[
    str | None, Option("--about", metavar="TOPIC", help="Only work on this word, ticket, path or repository.")
]

_ANY_AGE_DAYS = 100_000


def read_days(run: Run, since: str | None, until: str | None) -> tuple[date | None, date | None]:
    """Return the days that `--since` and `--until` name."""
    first_day = None if since is None else parse_moment(since, "--since", run.as_of).date()
    last_day = None if until is None else parse_moment(until, "--until", run.as_of).date()
    return first_day, last_day


def review_of(run: Run, period: Period, previous: Period, about: str | None) -> Review:
    """Return the review of a quarter, a year or a range, for which the whole history is read."""
    about = read_topic(about)
    activity = whole_history(run, previous.since)
    topic = TopicFilter(about, activity.repos) if about else None
    return write_review(run, narrowed(run, activity, topic, period, previous), period, previous, topic)


def whole_history(run: Run, since: date, *, count_lines: bool = True) -> Activity:
    """Return all of the user's activity, with the services' records and line counts from `since` on."""
    answers = ask_services(run, since, ("pull_requests", "reviews", "releases", "tickets"))
    # Growth needs all that came before the period, and the tag that shipped a change may come after it.
    lines_since = since if count_lines else None
    return collect(run, Window.all_time(run.as_of), answers, lines_since=lines_since, fill=Evidence(run).fill)


def narrowed(run: Run, activity: Activity, topic: TopicFilter | None, *periods: Period) -> Activity:
    """Return the activity with only the topic's changes in these periods and in flight. The user's titles count too."""
    if not topic:
        return activity
    annotations, _ = read_annotations(run.workspace)
    windows = [period.window(run.as_of) for period in periods]
    kept: list[Change] = []
    others: list[Change] = []
    for window in windows:
        changes = landed_changes(activity, window, run.settings.fiscal_year_start)
        if window is windows[0]:
            changes += changes_in_flight(activity, _ANY_AGE_DAYS)
        reworded, _ = apply_captures(changes, read_review_notes(run.workspace, window), window)
        for change, retitled in zip(changes, annotate(reworded, annotations), strict=True):
            is_about = topic.in_change(change) or (retitled is not change and topic.in_change(retitled))
            (kept if is_about else others).append(change)
    return narrow_activity(activity, topic, kept, others, windows)


def write_review(run: Run, activity: Activity, period: Period, previous: Period, topic: TopicFilter | None) -> Review:
    """Return the review of an activity that is already narrowed to `topic`, if there is one."""
    goals = [goal.text for goal in read_goals(run.workspace) if not goal.done]
    writer = ReviewWriter(activity, run.templates, run.settings, period, read_changelogs(run, activity))
    review = writer.write(previous, goals, run.workspace)
    if not topic:
        return review

    def on_topic(notes: list[NotedHighlight]) -> list[NotedHighlight]:
        return [note for note in notes if topic.in_text(note.text)]

    return replace(
        review,
        about=topic.topic,
        growth=[],  # what is new to the user cannot be told from a part of their work
        goals=[goal for goal in goals if topic.in_text(goal)],
        wins=on_topic(review.wins),
        learnings=on_topic(review.learnings),
        captured=on_topic(review.captured),
    )
