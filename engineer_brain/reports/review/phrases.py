"""Decides what the lines of a review say. `quarterly-phrases.j2` calls these functions, and only words it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from engineer_brain.core.templates import Templates, template_function
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.facts import cited_references, citing_only, count_by_sort, distinct_names
from engineer_brain.insight.expertise.milestones import Milestone
from engineer_brain.insight.ranking.related import read_series
from engineer_brain.insight.ranking.themes import Theme, ThemeKind
from engineer_brain.reports.review.numbers import is_own_work

HeadingForm = Literal[ThemeKind, "tracked_ticket", "ticket_in_title", "series"]
"""The theme's kind, or a special case of `ticket` or `project`."""

_NAMED_SORTS = 3


def word_phrase(templates: Templates, macro: str, *args: object) -> str:
    """Return the line that one of the template's macros words."""
    return templates.phrase("quarterly-phrases.j2", macro, *args)


def word_detail(templates: Templates, lead: Change, title: str) -> str:
    """Return what follows the title of a piece of work: its lead's references and release."""
    return templates.phrase("quarterly-highlights.j2", "detail", lead, title)


class HeadingParts(NamedTuple):
    """What a theme's heading is made of."""

    form: HeadingForm
    label: str
    title: str
    """The title of its ticket, where a tracker knows that, or else of its weightiest change."""
    repos: list[str]
    """The repositories to name after it."""


@template_function
def heading_parts(theme: Theme, name_repos: bool) -> HeadingParts:
    """Return the parts of a theme's heading. One that is named after its repository does not repeat it."""
    label = theme.label or ""
    title = theme.changes[0].title
    repos = theme.repos if name_repos and theme.kind not in ("repo", "rest") else []
    if theme.accomplishment and theme.accomplishment.ticket:
        title = theme.accomplishment.ticket.title
        return HeadingParts("ticket_in_title" if title == label else "tracked_ticket", label, title, repos)
    series = read_series(theme.changes[0]) if theme.accomplishment and len(theme.changes) > 1 else None
    if series and theme.kind == "project":
        return HeadingParts("series", series.name, series.title, repos)
    if series:
        title = f"{series.name} {series.title}".strip()
    if theme.kind == "ticket" and label in title:
        return HeadingParts("ticket_in_title", label, title, repos)
    return HeadingParts(theme.kind, label, title, repos)


@template_function
def commits_of_lone_change(changes: Sequence[Change]) -> int | None:
    """Return the number of commits, where a group is one change that took several."""
    if len(changes) == 1 and len(changes[0].commits) > 1:
        return len(changes[0].commits)
    return None


@template_function
def of_main_sorts(changes: Sequence[Change]) -> list[Change]:
    """Return those of the changes whose sorts are frequent enough to be named."""
    sorts = dict(count_by_sort(changes, _NAMED_SORTS).sorts)
    return [change for change in changes if change.sort in sorts]


@template_function
def mix_of(changes: Sequence[Change]) -> Literal["unsorted", "uniform", "mixed"]:
    """Return whether no change is of a sort that is named, all are of one, or neither."""
    named = of_main_sorts(changes)
    if not named:
        return "unsorted"
    return "uniform" if len({change.sort for change in changes}) == 1 else "mixed"


@template_function
def remainder_form(
    counted: Sequence[Change], named: Sequence[Change]
) -> Literal["all", "number", "unsorted", "uniform", "mixed"]:
    """Return how the `counted` changes follow the `named`: as the whole group, as a number, or by their mix."""
    if not named:
        return "all"
    mix = mix_of(counted)
    sorts = Counter(change.sort for change in counted)
    is_nearly_uniform = mix == "mixed" and max(sorts.values()) >= 0.9 * len(counted)
    if not is_own_work(counted[0]) or is_nearly_uniform:
        return "number"
    return mix


class EntryParts(NamedTuple):
    """What is told of one change. What is not told is None or False."""

    form: Literal["release", "titled"]
    topic: str | None
    """What the title need not repeat."""
    cited: Change
    """The change, with only the references that its title does not give."""
    breaking: bool = False
    tag: str | None = None
    branch: str | None = None
    commits: int | None = None
    in_flight: bool = False


@template_function
def entry_parts(change: Change, topic: str | None, title: str | None = None) -> EntryParts:
    """Return what is told of a change under the heading `topic`, after its own title or else `title`."""
    if change.kind == "release":
        return EntryParts("release", topic, change)
    # Here, a reference that opens a bracket in the title is given by the title too.
    names = cited_references(replace(change, title=re.sub("[(:]", " ", title or change.title)), topic)
    cited = citing_only(change, names)
    if (change.scope or "").lower() == (topic or "").lower():
        topic = change.scope
    if change.landed_at is None:
        return EntryParts(
            "titled", topic, cited, branch=change.branch, commits=len(change.commits) or None, in_flight=True
        )
    if change.tag:
        return EntryParts("titled", topic, cited, change.breaking, tag=change.tag)
    return EntryParts("titled", topic, cited, change.breaking, branch=change.branch)


@template_function
def release_lines(backports: Sequence[Change]) -> list[str]:
    """Return the branches that the backports went to, in alphabetical order."""
    return sorted(distinct_names(change.branch for change in backports if change.branch), key=str.lower)


@template_function
def growth_form(milestone: Milestone) -> Literal["new_skill", "new_place", "deeper"]:
    """Return what sort of growth it is. A place is a repository or an area."""
    if milestone.step != "first":
        return "deeper"
    return "new_skill" if milestone.topic.kind == "skill" else "new_place"
