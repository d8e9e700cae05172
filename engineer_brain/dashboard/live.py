"""The served dashboard: which operation answers each part of the page."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.text.wording import excerpt
from engineer_brain.dashboard.page import Mode, whole_page
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.views import KINDS, Views

if TYPE_CHECKING:
    from engineer_brain.dashboard.live_review import LiveReview
    from engineer_brain.dashboard.note_views import NoteViews

FRESH_SECONDS = 300
"""Loading the page later than this after the last reading starts a new one."""
_COMMITS_SHOWN = 20

Query = Mapping[str, str]


def malformed_request() -> InputError:
    return InputError("That request is not one that the page makes.", "Reload the page.")


class LiveDashboard:
    """Answers the server's requests with HTML. What only some views need is imported by those views."""

    def __init__(self, results: ResultCache, *, sample: bool, mode: Mode = "live", home: str = "overview") -> None:
        self._mode = mode
        self._home = home  # the view that a hosted page opens on
        self._results = results
        self._views = Views(live=True, sample=sample)

    @cached_property
    def notes(self) -> "NoteViews":
        from engineer_brain.dashboard.note_views import NoteViews

        return NoteViews(self._results, self._views)

    @cached_property
    def reviews(self) -> "LiveReview":
        from engineer_brain.dashboard.live_review import LiveReview

        return LiveReview(self._results, self._views)

    def page(self) -> str:
        """Return the page itself, which holds no data, and read anew if the last reading is old."""
        if self._results.age > FRESH_SECONDS:
            with suppress(BrainError):  # the last reading stays, with its time, and Refresh tells what is wrong
                self._results.refresh()
        sample = self._views.sample
        return whole_page(self._mode, home=self._home, live=True, sample=sample, anonymous=False, first="", parts={})

    def part(self, name: str, query: Query) -> str:
        """Return the part of the page that is called `name`."""
        results = self._results
        results.refresh_on_a_new_day()
        views = self._views
        parts: dict[str, Callable[[], str]] = {
            "overview": lambda: views.overview(results.run.as_of.date()),
            "standup": lambda: views.standup(results.standup(), results.run.templates),
            "history": lambda: views.history(results.overview()),
            "stamp": lambda: views.render("stamp", folder=results.run.workspace.root.name, moment=results.moment),
            "expertise": lambda: self._expertise(query.get("kind", KINDS[0])),
            "evidence": lambda: self._evidence(
                query.get("kind", ""), query.get("name", ""), all_commits="all" in query
            ),
            "review": lambda: self.reviews.show(query),
            "notes": lambda: self.notes.browse(query),
            "results": lambda: self.notes.results(query),
            "graph": lambda: self.notes.graph(query),
            "proposals": lambda: self.notes.proposals(query),
        }
        if name not in parts:
            raise InputError(f"There is no view '{excerpt(name, 40)}'.", "Choose one from the menu.")
        return parts[name]()

    def refresh(self) -> str:
        self._results.refresh()
        return ""

    def failure(self, message: str, fix: str) -> str:
        return self._views.render("failure", message=message, fix=fix)

    def _expertise(self, kind: str) -> str:
        if kind not in KINDS:
            raise InputError(f"There is no kind '{excerpt(kind, 40)}'.", "Choose Expertise from the menu.")
        _, claims = self._results.claims()
        return self._views.expertise(claims, kind)

    def _evidence(self, kind: str, name: str, *, all_commits: bool) -> str:
        from engineer_brain.operations.claims import cite_claim, explain_claim

        survey, claims = self._results.claims()
        claim = claims.claim_about(kind, name)
        commits = cite_claim(survey, claim, None if all_commits else _COMMITS_SHOWN)
        answer = explain_claim(survey, claim)
        return self._views.evidence(claims, claim, commits, answer.set_aside, answer)
