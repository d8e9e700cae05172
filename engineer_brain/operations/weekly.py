"""`weekly`: an update for a team's channel or a one-to-one."""

from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import InputError
from engineer_brain.core.records.activity import Activity
from engineer_brain.insight import periods
from engineer_brain.notes.inbox.journal import read_journal
from engineer_brain.operations.collect import ask_services, collect
from engineer_brain.operations.missing_clones import warn_of_missing_clones
from engineer_brain.operations.parameters import Argument, Option, PasteFormat
from engineer_brain.operations.periodic import About, narrowed, read_days, write_review
from engineer_brain.operations.run import Run
from engineer_brain.reports.review import weekly as weekly_report
from engineer_brain.reports.review.about import TopicFilter, read_topic
from engineer_brain.reports.review.weekly import Weekly
from engineer_brain.reports.standup.captures import Captures
from engineer_brain.reports.standup.record import Standup, StandupItem
from engineer_brain.reports.standup.writer import StandupWriter

_DAYS = 7


def weekly(
    run: Run,
    week: Annotated[
        str | None, Argument("WEEK", help="Such as this, last or 2026-W11. By default, the last 7 days.")
    ] = None,
    since: Annotated[str | None, Option("--since", metavar="DATE", help="The first day, in place of a week.")] = None,
    until: Annotated[str | None, Option("--until", metavar="DATE", help="The last day, in place of a week.")] = None,
    about: About = None,
) -> Weekly:
    """Return the update for `week`, such as "last", or for the dates. With neither, the last 7 days."""
    today = run.as_of.date()
    first_day, last_day = read_days(run, since, until)
    if week is None:
        period, previous = periods.periods_of_dates(first_day, last_day, run.as_of, _DAYS)
    elif first_day or last_day:
        raise InputError("A week and --since or --until cannot be given together.", "Give the week or the dates.")
    else:
        period, previous = periods.periods_of_week(week, today, run.settings.workday_numbers)
    about = read_topic(about)

    answers = ask_services(run, previous.since)
    activity = collect(run, Window(previous.since, run.as_of), answers, lines_since=previous.since)
    warn_of_missing_clones(run, activity)
    topic = TopicFilter(about, activity.repos) if about else None
    activity = narrowed(run, activity, topic, period, previous)
    # Growth is measured against the whole history, which is not read for a week.
    review = replace(write_review(run, activity, period, previous, topic), growth=[])
    if today - period.until > timedelta(days=_DAYS):
        return Weekly(**vars(review), planned=[], blockers=[])

    ahead = _todays_outlook(run, activity)
    review = replace(review, warnings=list(dict.fromkeys(review.warnings + ahead.warnings)))
    return Weekly(**vars(review), planned=_on_topic(ahead.planned, topic), blockers=_on_topic(ahead.blockers, topic))


def as_text(run: Run, update: Weekly, format: PasteFormat = "markdown") -> str | None:
    """Return the update, ready to paste, or None if JSON is wanted."""
    if format == "json":
        return None
    return weekly_report.as_text(update, run.templates, format)


def _todays_outlook(run: Run, activity: Activity) -> Standup:
    """Return a standup that tells of no work, for its plans and blockers."""
    today = run.as_of.date()
    captures = Captures(read_journal(run.workspace, today, today), run.templates, run.settings, run.as_of)
    writer = StandupWriter(activity, run.templates, run.settings, captures)
    return writer.write([], Window(today, run.as_of), run.workspace, away=False, since_given=True, offline=run.offline)


def _on_topic(items: list[StandupItem], topic: TopicFilter | None) -> list[StandupItem]:
    """Return the lines that are about the topic. Those that come from the narrowed activity are so already."""
    if not topic:
        return items
    kept = []
    for item in items:
        is_from_notes = item.kind == "events" or (item.captured and not item.facts)
        if not is_from_notes or topic.in_text(item.text):
            kept.append(item)
    return kept
