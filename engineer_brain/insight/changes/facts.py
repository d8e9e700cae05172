"""Decides what is said of a change, or of a list of changes. `changes.j2` calls these functions, and only words it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Generic, Literal, NamedTuple, TypeVar, get_args

from engineer_brain.core.records.service_activity import pull_reference
from engineer_brain.core.templates import template_function
from engineer_brain.core.text.wording import shorten
from engineer_brain.insight.changes.change import Backport, Change, ChangeState
from engineer_brain.insight.changes.substance import Tier, housekeeping_of, is_tidy_up, tier_of

T = TypeVar("T")

TitleLabel = Literal["fix", "docs", "tests", "performance", "refactor", "tidy_up", "ci", "build", "revert"]
TitleForm = Literal["label", "label_and_scope", "scope_last", "scope_first", "as_written", "sentence"]
CountedSort = Literal[
    "feat", "fix", "docs", "test", "dependencies", "typos", "backport", "generated", "co_authored", "release", "merged"
]

_LABELS: dict[str | None, TitleLabel] = {
    "fix": "fix",
    "docs": "docs",
    "test": "tests",
    "perf": "performance",
    "refactor": "refactor",
    "ci": "ci",
    "build": "build",
    "revert": "revert",
}
_COUNTED_SORTS: tuple[CountedSort, ...] = get_args(CountedSort)
_SHORT_TITLE = 50  # characters, up to which a scope can follow the title
_CITED_TICKETS = 2
_NAMED_IN_A_LINE = 3
_LINE_WIDTH = 170  # characters of all the titles that share a line


class Shortlist(NamedTuple, Generic[T]):
    """A list, cut into the part that is named and the part that is only counted."""

    shown: Sequence[T]
    rest: Sequence[T]


def shortlist(things: Sequence[T], limit: int) -> Shortlist[T]:
    """Return the first `limit` things, and the rest."""
    return Shortlist(things[:limit], things[limit:])


def fitting_titles(titles: Sequence[str], width: int = _LINE_WIDTH) -> int:
    """Return how many of the first titles can share a line and leave it short. The first always can."""
    count = min(len(titles), _NAMED_IN_A_LINE)
    while count > 1 and len("".join(titles[:count])) > width:
        count -= 1
    return count


@template_function
def shortlist_changes(changes: Sequence[Change], down_to: Tier = Tier.TWEAK) -> Shortlist[Change]:
    """Return the changes that a shared line names, and the rest. A lower tier is named only if that is all."""
    notable = [change for change in changes if tier_of(change) <= down_to] or changes
    shown = notable[: fitting_titles([change.title for change in notable])]
    return Shortlist(shown, [change for change in changes if change not in shown])


def mentions(text: str, ticket: str) -> bool:
    """Return whether a title or a branch's name holds the ticket's key or number."""
    if ticket.lower() not in text.lower():  # which spares compiling a pattern for each ticket
        return False
    return re.search(rf"(?<![a-z0-9]){re.escape(ticket)}(?![a-z0-9])", text, re.IGNORECASE) is not None


def distinct_names(names: Iterable[str]) -> list[str]:
    """Return the names without repeats, whatever their case. The first spelling stays."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.lower(), name)
    return list(spellings.values())


def spans_repos(changes: Iterable[Change]) -> bool:
    """Return whether the changes are in several repositories, so that a number alone would not name one."""
    return len(distinct_names(change.repo for change in changes)) > 1


class TitleParts(NamedTuple):
    """A change's title, and what goes with it."""

    form: TitleForm
    text: str
    label: TitleLabel | None
    scope: str | None


@template_function
def title_parts(change: Change, width: int, topic: str | None) -> TitleParts:
    """Return the title cut to `width`, with the label and the scope that neither it nor `topic` says already."""
    text = shorten(change.title, width)
    label = _label(change, text, topic)
    scope = change.scope
    if not scope or scope == topic or scope.lower() in change.title.lower():
        scope = None

    form: TitleForm
    if label:
        form = "label_and_scope" if scope else "label"
    elif scope and not change.declared:
        form = "scope_first"
    elif scope and len(text) <= _SHORT_TITLE and "," not in scope and " " not in scope:
        form = "scope_last"
    elif text.split(" ")[0] in change.repo.split("/"):  # a repository's name keeps its case
        form = "as_written"
    else:
        form = "sentence"
    return TitleParts(form, text, label, scope)


def _label(change: Change, text: str, topic: str | None) -> TitleLabel | None:
    """Return the label for the type that the author declared, unless it is the topic or `text` starts much the same."""
    label = _LABELS.get(change.type)
    if not label or not change.declared:
        return None
    if label == "refactor" and is_tidy_up(change):
        label = "tidy_up"
    if label == (topic or "").lower() or text.lower().startswith(label[:3]):
        return None
    return label


@template_function
def cited_references(change: Change, topic: str | None = None) -> list[str]:
    """Return its pull request and first tickets or else its best link, less those that its title or `topic` names."""
    names = list(change.tickets[:_CITED_TICKETS])
    if change.number and change.reference:
        names.insert(0, change.reference)
    if not names and change.links:
        names = [change.links[0].label]
    return [name for name in names if not mentions(change.title, name) and name != topic]


def citing_only(change: Change, names: Collection[str]) -> Change:
    """Return a copy of the change that has no references but `names`, which are among its `cited_references`.

    With it, the `references` macro words a part of them, be it ours or the user's own.
    """
    return replace(
        change,
        number=change.number if change.reference in names else None,
        tickets=tuple(ticket for ticket in change.tickets[:_CITED_TICKETS] if ticket in names),
        links=tuple(link for link in change.links if link.label in names),
    )


@template_function
def unstated_tickets(change: Change) -> list[str]:
    """Return those of its first tickets that stand neither in its title nor in its branch's name."""
    stated = f"{change.title} {change.branch or ''}"
    return [ticket for ticket in change.tickets[:_CITED_TICKETS] if not mentions(stated, ticket)]


template_function(pull_reference)


class StateParts(NamedTuple):
    """A change's state, and the details that are worth telling. The others are None."""

    state: ChangeState | None
    commits: int | None = None
    branch: str | None = None
    days: int | None = None


@template_function
def state_parts(change: Change, brief: bool = False) -> StateParts:
    """Return what is told of a change's state. In brief, that is no detail, and nothing at all once it has landed."""
    state = change.state
    if change.landed_at is not None:
        is_said = change.kind == "merged" and not change.tag and not change.branch  # by "Merged a contribution"
        if brief or is_said:
            return StateParts(None)
        return StateParts(state) if change.tag else StateParts(state, branch=change.branch)
    if brief:
        return StateParts(state)
    commits = _if_several(len(change.commits))
    if change.pull:
        return StateParts(state, commits)
    return StateParts(state, commits, change.branch, _if_several(change.days_in_flight))


def _if_several(number: int) -> int | None:
    return number if number > 1 else None


@template_function
def backport_extent(backports: Sequence[Backport]) -> Literal["none", "partial", "whole"]:
    """Return how much of a change its backports hold. One partial backport makes it partial."""
    if not backports:
        return "none"
    return "whole" if all(backport.whole for backport in backports) else "partial"


class SortCounts(NamedTuple):
    """How many changes there are of each sort."""

    sorts: list[tuple[CountedSort, int]]
    """The sorts that are named, the most frequent first."""
    others: int

    @property
    def mix(self) -> Literal["unsorted", "uniform", "mixed"]:
        """Whether no change is of a named sort, all are of one, or neither."""
        if not self.sorts:
            return "unsorted"
        return "uniform" if len(self.sorts) == 1 and not self.others else "mixed"


@template_function
def count_by_sort(changes: Sequence[Change], shown: int = 4) -> SortCounts:
    """Return the counts of the `shown` most frequent sorts, and of all other changes together."""
    counts = Counter[CountedSort]()
    for change in changes:
        if (sort := change.sort) in _COUNTED_SORTS:
            counts[sort] += 1
    sorts = counts.most_common(shown)
    return SortCounts(sorts, len(changes) - sum(count for _, count in sorts))


class SortInWords(NamedTuple):
    """A sort of change that a line speaks of without a number."""

    sort: str
    """A type, a kind, a sort of housekeeping, or "other"."""
    is_one: bool


@template_function
def sorts_in_words(changes: Sequence[Change], known: Collection[str], shown: int) -> list[SortInWords]:
    """Return up to `shown` of the `known` sorts, in the order of the changes, and then "other" for all the rest."""
    counts = Counter[str]()
    for change in changes:
        sort = housekeeping_of(change) or (change.type if change.agent else change.sort) or "other"
        has_room = sort in counts or len(counts.keys() - {"other"}) < shown
        counts[sort if sort in known and has_room else "other"] += 1
    return [SortInWords(sort, counts[sort] == 1) for sort in sorted(counts, key=lambda sort: sort == "other")]


def shared_tag(changes: Iterable[Change]) -> str | None:
    """Return the version that shipped all of the changes, if one did."""
    tags = distinct_names(change.tag or "" for change in changes)
    if len(tags) != 1:
        return None
    return tags[0] or None
