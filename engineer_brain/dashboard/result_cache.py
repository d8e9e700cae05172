"""What the views show. Each result is worked out once, in the background, and kept until it is refreshed."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from engineer_brain.core.background import run_in_background
from engineer_brain.core.clock import local_day
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.warnings import collect_warnings, with_warnings
from engineer_brain.operations.run import Run
from engineer_brain.operations.sync import sync
from engineer_brain.reports.standup.record import Standup
from engineer_brain.sources.git.runner import stop_all

if TYPE_CHECKING:
    from engineer_brain.insight.periods import Unit
    from engineer_brain.operations.claims import ExpertiseClaims
    from engineer_brain.operations.survey import Overview, Survey
    from engineer_brain.reports.review.record import Review

Result = TypeVar("Result")

_HISTORY_KEYS = ("survey", "claims")
"""The results that depend on the git history alone."""
_STANDUP_HEAD_START = 2.0
"""Seconds for which the long scan leaves the processors to the standup."""


class ResultCache:
    """The results of the operations. Each method waits for its own. A failure is not kept, so asking tries again.

    Operations other than the standup are imported when they are needed, since the first view waits for every import.
    """

    def __init__(self, begin: Callable[[], Run]) -> None:
        self.begin = begin
        """Returns a run at the present moment, with the present settings."""
        self._lock = threading.RLock()
        self._results: dict[str, Future[Any]] = {}
        self._closed = False
        self.refresh()

    def close(self) -> None:
        """End the scans that are under way, at their next step. Python would wait for their threads before it exits."""
        self._closed = True
        stop_all()

    def refresh(self) -> None:
        """Drop every result, and start on the standup."""
        run = self.begin()
        with self._lock:
            self.run = run
            self._read_at = time.time()
            self._results = {}
            self.moment = run.as_of
            """The moment of the last refresh."""
            self._start_standup()

    def refresh_on_a_new_day(self) -> None:
        """Refresh if midnight has passed since the last reading, whose "today" is then wrong."""
        with self._lock:
            if local_day(int(time.time())) != local_day(int(self._read_at)):
                self.refresh()

    def notes_changed(self) -> None:
        """Drop the results that depend on captures, notes, highlights and goals. Those of the history are kept."""
        run = self.begin()
        with self._lock:
            self.run = run
            self._results = {key: result for key, result in self._results.items() if key in _HISTORY_KEYS}

    @property
    def age(self) -> float:
        """Seconds since the last refresh."""
        return time.time() - self._read_at

    def standup(self) -> Standup:
        return self._start_standup().result()

    def survey(self) -> "Survey":
        def work(run: Run) -> "Survey":
            wait([self._start_standup()], _STANDUP_HEAD_START)
            from engineer_brain.operations.survey import survey

            return survey(run)

        return self._cached("survey", work).result()

    def overview(self) -> "Overview":
        def work(_: Run) -> "Overview":
            survey = self.survey()
            from engineer_brain.operations.survey import overview

            summary = overview(survey)
            coverage = with_warnings(summary.coverage, survey.run.templates.warnings)
            return replace(summary, coverage=coverage)

        return self._cached("overview", work).result()

    def claims(self) -> "tuple[Survey, ExpertiseClaims]":
        def work(_: Run) -> "tuple[Survey, ExpertiseClaims]":
            survey = self.survey()
            from engineer_brain.operations.claims import list_claims

            return survey, list_claims(survey)

        return self._cached("claims", work).result()

    def review(self, unit: "Unit", name: str) -> "Review":
        from engineer_brain.operations.annual import annual
        from engineer_brain.operations.quarterly import quarterly
        from engineer_brain.operations.weekly import weekly

        operations: dict[Unit, Callable[[Run, str], Review]] = {"week": weekly, "quarter": quarterly, "year": annual}
        return self._cached(f"review {name}", lambda run: _collecting(lambda: operations[unit](run, name))).result()

    def _stop_if_closed(self, label: str, done: float) -> None:
        if self._closed:
            raise RefusedError("The dashboard has stopped.", "Start it again.")

    def _start_standup(self) -> Future[Standup]:
        return self._cached("standup", lambda run: _collecting(lambda: sync(run)))

    def _cached(self, key: str, work: Callable[[Run], Result]) -> Future[Result]:
        """Return the future of the result under `key`, and start `work` for it unless it is there or under way."""
        with self._lock:
            future = self._results.get(key)
            if future is None or (future.done() and future.exception()):
                run = replace(self.run, progress=self._stop_if_closed)
                future = run_in_background(lambda: work(run))
                self._results[key] = future
            return future


def _collecting(operation: Callable[[], Result]) -> Result:
    """Return the operation's result, with a warning for each override that failed in it."""
    with collect_warnings():
        return with_warnings(operation())
