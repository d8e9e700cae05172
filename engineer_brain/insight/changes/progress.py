"""Decides what is said of the work on a ticket: what it is called, where it is, and how far it has come.

`changes.j2` calls these functions, and only words it.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from engineer_brain.core.records.findings import Ticket
from engineer_brain.core.templates import template_function
from engineer_brain.core.text.escaping import one_line
from engineer_brain.insight.changes.change import Backport, Change
from engineer_brain.insight.changes.facts import mentions, shared_tag, spans_repos

ProgressKind = Literal["merged", "opened", "landed", "shipped", "backported", "unmerged", "closed", "in_progress"]


class WorkItem(Protocol):
    """A task or a blocker: a ticket with its changes, or either alone."""

    @property
    def ticket(self) -> Ticket | None: ...

    @property
    def changes(self) -> tuple[Change, ...]: ...


def changes_of(items: Iterable[WorkItem]) -> list[Change]:
    """Return the changes of all the items, in their order."""
    changes: list[Change] = []
    for item in items:
        changes += item.changes
    return changes


@template_function
def shortest_names(items: Sequence[WorkItem]) -> list[str]:
    """Return a name for each item: its ticket, pull request, branch or title, after the repository if they differ."""
    name_repos = spans_repos(changes_of(items))
    names = []
    for item in items:
        if item.ticket:
            name = item.ticket.key
        else:
            change = item.changes[0]
            name = change.reference or change.branch or change.title
            if name_repos:
                name = f"{change.repo} {name}"
        if name := one_line(name):
            names.append(name)
    return names


class ChangeLocation(NamedTuple):
    """Where a change can be found."""

    name: str
    """Its pull request or else its branch. Empty if it has neither, or only a branch that repeats its ticket's key."""
    repo: str | None
    """Its repository, where the line is about several."""
    draft: bool = False


def locate(change: Change, *, name_repo: bool) -> ChangeLocation:
    """Return where the change can be found."""
    branch = change.branch or ""
    if change.ticket and mentions(branch, change.ticket.key):
        branch = ""
    name = change.reference or branch
    return ChangeLocation(name, change.repo if name_repo else None, change.state == "draft")


class ProgressStep(NamedTuple):
    """One thing that happened to a ticket."""

    kind: ProgressKind
    locations: Sequence[ChangeLocation] = ()
    commits: int = 0
    tag: str | None = None
    backports: Sequence[Backport] = ()


@template_function
def ticket_progress(changes: Sequence[Change]) -> list[ProgressStep]:
    """Return what happened to the ticket of these changes: pull requests first, unfinished work last."""
    name_repos = spans_repos(changes)
    landed = []
    opened = []
    unfinished = []
    backports: list[Backport] = []
    for change in changes:
        if change.landed_at:
            landed.append(change)
            backports += change.backports
        elif change.opened and change.state != "closed":
            opened.append(change)
        else:
            unfinished.append(change)

    steps = []
    if merged := [change for change in landed if change.number]:
        steps.append(ProgressStep("merged", _locations_by_number(merged, name_repos)))
    if opened:
        steps.append(ProgressStep("opened", _locations_by_number(opened, name_repos)))
    if commits := _count_direct_commits(landed):
        steps.append(ProgressStep("landed", commits=commits))
    if tag := shared_tag(landed):
        steps.append(ProgressStep("shipped", tag=tag))
    if backports:
        steps.append(ProgressStep("backported", backports=backports))
    for change in unfinished:
        steps.append(_unfinished_step(change, name_repos))
    return steps


def _locations_by_number(changes: list[Change], name_repos: bool) -> list[ChangeLocation]:
    ordered = sorted(changes, key=lambda change: change.number or 0)
    return [locate(change, name_repo=name_repos) for change in ordered]


def _count_direct_commits(landed: list[Change]) -> int:
    """Return how many commits landed without a pull request. Their backports are not counted again."""
    total = 0
    for change in landed:
        if change.number:
            continue
        if change.backports:
            total += sum(commit.on_default for commit in change.commits)
        else:
            total += len(change.commits)
    return total


def _unfinished_step(change: Change, name_repos: bool) -> ProgressStep:
    """Return the step for commits that have not landed. That they are on a draft is no news."""
    location = locate(change, name_repo=name_repos)._replace(draft=False)
    kind: ProgressKind
    if change.state == "closed":
        kind = "closed"
    elif location.name:
        kind = "unmerged"
    else:
        kind = "in_progress"
    return ProgressStep(kind, [location], len(change.commits))
