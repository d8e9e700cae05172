"""Resolves the REF of `highlight` against the user's history and their recent reviews."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from engineer_brain.brain.annotations import read_annotations
from engineer_brain.core.clock import Window
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import excerpt, listing
from engineer_brain.insight import periods
from engineer_brain.insight.ranking.annotations import THEME_PREFIX, Annotations, pull_key, without_repos
from engineer_brain.insight.ranking.references import Target, bare_title, distinct, find_by_reference
from engineer_brain.operations.periodic import whole_history, write_review
from engineer_brain.operations.run import Run
from engineer_brain.reports.review.record import Review, ReviewGroup, ReviewItem

_LONGEST_REFERENCE = 500
_SERVICE_DAYS = 2 * 366
_CANDIDATES = 5

_Titles = list[tuple[str, Target]]
"""Things, each with a title that a report gives it."""


def find_target(run: Run, reference: str) -> Target:
    """Return the one thing that `reference` names. Raises `InputError`, with candidates, if there is no such one.

    The services' last answers serve, so that it waits for none.
    """
    reference = one_line(reference)
    if not bare_title(reference) or len(reference) > _LONGEST_REFERENCE:
        fix = "Give a pull request's number or address, a hash, a ticket, or a title from a review."
        raise InputError(f"'{excerpt(reference, 40)}' can name no piece of work.", fix)
    run = replace(run, offline=True)
    annotations, _ = read_annotations(run.workspace)
    activity = whole_history(run, Window.of_days(_SERVICE_DAYS, run.as_of).since, count_lines=False)

    similar: list[Target] = []
    fix = "Give a number, a hash or a ticket as a report shows it. A release or personal work is never a highlight."
    found = find_by_reference(reference, activity, run.settings.fiscal_year_start)
    if found is None:
        fix = "Give a title as a review of this year or the last shows it. For an older one, add --as-of."
        found, similar = _find_by_title(run, reference, annotations)
        if len(found) == 1 and found[0].kind == "change":  # a review's record does not hold the change itself
            found = find_by_reference(found[0].key, activity, run.settings.fiscal_year_start) or found
    if not found and (stored := Target.stored_in(annotations, reference)):
        return stored
    if len(found) == 1:
        return found[0]
    quoted = excerpt(reference, 60)
    if found:
        raise InputError(f"'{quoted}' fits {len(found)} things.", f"Give one of them: {_candidates(found)}.")
    if similar:
        fix = f"Did you mean {_candidates(similar)}?"
    unread = activity.unchecked_in_team
    caveat = f" {listing(unread)} could not be read in full." if unread else ""
    raise InputError(f"None of your work is known as '{quoted}'.{caveat}", fix)


def _find_by_title(run: Run, reference: str, annotations: Annotations) -> tuple[list[Target], list[Target]]:
    """Return the things with this title and, if there are none, those with a title like it."""
    wants_theme = reference.casefold().startswith(THEME_PREFIX)
    wanted = bare_title(reference[len(THEME_PREFIX) :] if wants_theme else reference)
    seen: _Titles = []
    for titles in _titles(run, annotations):
        bare = [(bare_title(title), target) for title, target in titles if target.kind == "theme" or not wants_theme]
        if found := distinct(target for title, target in bare if title == wanted):
            return found, []
        seen += bare
    similar = distinct(target for title, target in seen if f" {wanted} " in f" {title} ")
    if not similar:
        by_title = dict(reversed(seen))
        similar = distinct(by_title[title] for title in get_close_matches(wanted, by_title, _CANDIDATES, 0.7))
    return [], similar


def _titles(run: Run, annotations: Annotations) -> Iterator[_Titles]:
    """Yield the titles that the user gave to themes, then each recent review's headings, and then its changes'."""
    yield [(title, Target.of_theme(name)) for name, title in annotations.theme_titles().items()]
    for review in _recent_reviews(run):
        yield _headings(review)
        items = list(review.in_flight)
        for theme in review.themes:
            items += theme.all_items
        titles = []
        for item in items:
            titles += [(item.title, _change_behind(item)), (without_repos(item.text), _change_behind(item))]
        yield titles


def _recent_reviews(run: Run) -> Iterator[Review]:
    """Yield the reviews of the last 90 days, of the last and the running quarter, and likewise of years."""
    today = run.as_of.date()
    start = run.settings.fiscal_year_start
    quarters = [periods.periods_of_dates(None, None, run.as_of)]
    quarters += [periods.periods_of_quarter(name, today, start) for name in ("last", "this")]
    years = [periods.periods_of_year(name, today, start) for name in ("this", "last")]
    for pairs in (quarters, years):
        activity = whole_history(run, min(period.since for period, _ in pairs))
        for period, _ in pairs:
            nothing = replace(period, until=period.since)  # the numbers of the period before are not needed
            yield write_review(run, activity, period, nothing, None)


def _headings(review: Review) -> _Titles:
    """Return the titles of a review's highlights and themes. A theme is known without the repositories after it."""
    titles = []
    names = [without_repos(theme.title) for theme in review.themes]
    for number, (theme, name) in enumerate(zip(review.themes, names, strict=True)):
        target = _work_behind(theme) or Target.of_theme(name if names.count(name) == 1 else theme.title)
        titles += [(theme.title, target), (name, target)]
        if theme.highlighted:
            titles.append((review.highlights[number].title, target))
    return titles


def _work_behind(theme: ReviewGroup) -> Target | None:
    """Return the ticket or the change that a theme is named after, or None if it gathers unrelated work."""
    if theme.kind == "ticket" and theme.label:
        return Target("ticket", theme.label, theme.title)
    if theme.kind != "project":
        return None
    items = theme.all_items
    return _change_behind(next((item for item in items if item.title == theme.label), items[0]))


def _change_behind(item: ReviewItem) -> Target:
    key = pull_key(item.repo, item.number) if item.number else item.commits[0]
    return Target("change", key, item.title, item.date)


def _candidates(targets: list[Target]) -> str:
    """Return the first few targets as a list, each by a name that `highlight` takes."""
    described = []
    for target in targets[:_CANDIDATES]:
        if target.day:
            described.append(f"{target.short_key} ({excerpt(target.title, 60)}, {target.day})")
        else:
            described.append(f"'{excerpt(target.key)}'")
    if len(targets) > _CANDIDATES:
        described.append(f"{len(targets) - _CANDIDATES} more")
    return "; ".join(described)
