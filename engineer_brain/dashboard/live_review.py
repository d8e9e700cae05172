"""The served Review: the periods to choose from, and the user's say on a highlight."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import get_args

from engineer_brain.core.errors import BrainError
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.reviews import ReviewViews
from engineer_brain.dashboard.views import Views
from engineer_brain.insight.periods import Period, Unit, periods_of_quarter, periods_of_week, periods_of_year
from engineer_brain.operations.highlight import highlight
from engineer_brain.reports.review.record import Review

_MOST_OFFERED = {"week": 53, "quarter": 120, "year": 30}


class LiveReview:
    """Answers the requests of the Review view."""

    def __init__(self, results: ResultCache, views: Views) -> None:
        self._results = results
        self._views = views

    def show(self, query: Mapping[str, str]) -> str:
        """Return the review of the `week`, `quarter` or `year` in the query. By default it is of this quarter."""
        unit: Unit = next((unit for unit in get_args(Unit) if unit in query), "quarter")
        period = None
        try:
            period, _ = self._periods(unit, query.get(unit, "this"))
            review = self._results.review(unit, str(period.name))
            if unit == "week":
                review = self._with_missing_clones(review)
        except BrainError as error:
            return self._under_list(unit, period).failure(period, error)
        return self._under_list(unit, period).whole(review, self._results.run.templates)

    def annotate(self, reference: str, title: str | None, impact: str | None) -> str:
        """Keep a highlight's new title or impact, and return the outcome. None leaves one as it is."""
        if title is None and impact is None:  # the operation would pin it
            return self._views.render("outcome", text="Nothing changed.", warnings=[], done=True)
        run = self._results.begin()
        result = highlight(run, reference, impact, title)
        self._results.notes_changed()
        text = run.templates.render("highlight.txt.j2", it=result)
        return self._views.render("outcome", text=text, warnings=result.warnings, done=True)

    def _with_missing_clones(self, week: Review) -> Review:
        """Mark as not checked the repositories whose week is only in the stored evidence, which `weekly` skips."""
        activity = self._results.survey().activity
        missing = set(week.not_checked)
        for commit in activity.team(activity.commits):
            if commit.repo in activity.stored and week.period.since <= commit.day <= week.period.until:
                missing.add(commit.repo)
        return replace(week, not_checked=sorted(missing))

    def _periods(self, unit: Unit, name: str) -> tuple[Period, Period]:
        """Return the period that is called `name`, and the one before."""
        run = self._results.run
        if unit == "week":
            return periods_of_week(name, run.as_of.date(), run.settings.workday_numbers)
        read = periods_of_year if unit == "year" else periods_of_quarter
        return read(name, run.as_of.date(), run.settings.fiscal_year_start)

    def _under_list(self, unit: Unit, shown: Period | None) -> ReviewViews:
        """Return the views under a list of `shown` and the periods from this one back to that of the first commit."""
        first_day = date.max
        with suppress(BrainError):  # the review's own failure tells of it
            first_day = min((commit.day for commit in self._results.survey().activity.commits), default=first_day)
        period, previous = self._periods(unit, "this")
        names = {str(period.name)}
        while period.since > first_day and len(names) < _MOST_OFFERED[unit]:
            period, previous = self._periods(unit, str(previous.name))
            names.add(str(period.name))
        if shown:
            names.add(str(shown.name))
        return ReviewViews(self._views, unit, sorted(names, reverse=True))
