"""The dashboard as one file that needs no server.

It holds no personal or hidden repository, no notes, no inbox and no warnings, which name paths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.storage.files import read_bytes, replace_bytes
from engineer_brain.dashboard.anonymous import Anonymizer
from engineer_brain.dashboard.page import route, whole_page
from engineer_brain.dashboard.reviews import ReviewViews
from engineer_brain.dashboard.views import KINDS, Views
from engineer_brain.insight.periods import periods_of_quarter
from engineer_brain.operations.claims import cite_claim, count_set_aside, list_claims
from engineer_brain.operations.run import Run
from engineer_brain.operations.survey import Coverage, overview, survey
from engineer_brain.operations.without_notes import review_without_notes, standup_without_notes
from engineer_brain.operations.without_private import names_any, survey_without_personal, with_hidden_as_personal

MARK = b'<meta name="generator" content="engineer-brain dashboard export">'
USUAL_QUARTERS = ("this", "last")
_COMMITS_SHOWN = 10


@dataclass(frozen=True)
class ExportResult:
    path: Path
    size: int
    warnings: list[Notice]


def export(run: Run, path: Path, quarters: Sequence[str], *, anonymous: bool, sample: bool) -> ExportResult:
    """Write the dashboard to `path`, with a review of each of `quarters`. Review opens on the first."""
    before = _earlier_export(path)
    run = with_hidden_as_personal(run)
    today = run.as_of.date()
    names = []
    for quarter in quarters or USUAL_QUARTERS:
        period, _ = periods_of_quarter(quarter, today, run.settings.fiscal_year_start)
        names.append(period.name or quarter)
    views = Views(live=False, sample=sample, anonymous=anonymous)
    parts, warnings = _history_parts(run, views)
    latest_first = sorted(set(names), reverse=True)
    for name in dict.fromkeys(names):
        parts[route("review", quarter=name)] = _review_part(run, views, name, latest_first)
    parts["review"] = parts[route("review", quarter=names[0])]
    first = parts.pop("overview")
    html = whole_page("export", live=False, sample=sample, anonymous=anonymous, today=today, first=first, parts=parts)
    page = html.encode()
    replace_bytes(path, before, page)
    return ExportResult(path, len(page), warnings)


def _earlier_export(path: Path) -> bytes | None:
    """Return the export that stands at `path`, if any. Raises if the name or the file is not one to write over."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} is not the name of a web page.", "Give a name that ends in .html.")
    data = read_bytes(path)
    if data and MARK not in data[:300]:
        raise RefusedError(f"{path} is not an export of the dashboard, so it was left alone.", "Give another name.")
    return data


def _history_parts(run: Run, views: Views) -> tuple[dict[str, Markup], list[Notice]]:
    """Return Overview, Expertise and the evidence, each under its route, and the warnings of the scan."""
    history = survey_without_personal(survey(run))
    summary = overview(history)
    goals = [goal for goal in summary.goals if not names_any(goal.text, history.activity.personal)]
    found = history.coverage
    stored = {name: day for name, day in found.stored.items() if name not in history.activity.personal}
    coverage = Coverage(found.failed, found.unchecked, [], stored)
    summary = replace(summary, goals=goals, coverage=coverage)
    claims = replace(list_claims(history), coverage=coverage)
    set_aside = [count_set_aside(history, claim) for claim in claims.claims]
    if views.anonymous:
        standup = None
        anonymizer = Anonymizer()
        summary = anonymizer.overview(summary)
        claims = anonymizer.claims(claims)
    else:
        standup = views.standup(standup_without_notes(run), run.templates)
    parts = {"overview": views.overview(summary.today, standup, views.history(summary))}
    default_kind, *other_kinds = KINDS
    parts[route("expertise")] = views.expertise(claims, default_kind)
    for kind in other_kinds:
        parts[route("expertise", kind=kind)] = views.expertise(claims, kind)
    for claim, routine in zip(claims.claims, set_aside, strict=True):
        commits = [] if views.anonymous else cite_claim(history, claim, _COMMITS_SHOWN)
        name = route("evidence", kind=claim.entry.kind, name=claim.entry.name)
        parts[name] = views.evidence(claims, claim, commits, routine)
    return parts, history.activity.warnings


def _review_part(run: Run, views: Views, quarter: str, quarters: list[str]) -> Markup:
    review = review_without_notes(run, quarter)
    reviews = ReviewViews(views, "quarter", quarters)
    if views.anonymous:
        return reviews.numbers_only(review, Anonymizer().numbers(review.numbers))
    return reviews.whole(review, run.templates)
