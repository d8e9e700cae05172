"""Finds the piece of work that the user means by a number, an address, a hash or a ticket."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Activity, Commit, Merge
from engineer_brain.core.text.folding import fold
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.changes.landed import landed_changes
from engineer_brain.insight.periods import Quarter
from engineer_brain.insight.ranking.annotations import (
    HASH_KEY,
    THEME_PREFIX,
    TICKET_KEY,
    Annotations,
    all_hashes,
    normal_key,
    pull_key,
    pull_numbers,
    theme_key,
)

_ADDRESS = re.compile(
    r"https?://\S*?(?P<repo>[^/\s]+)(?:/-)?/(?:pulls?|pull-requests|merge_requests|issues)/(?P<number>[0-9]{1,9})\b\S*"
)
_NUMBER = re.compile(r"(?:(?P<repo>[^#!]+?) ?[#!]|[#!]?)(?P<number>[0-9]{1,9})")
_OTHER_ADDRESS = re.compile(r"https?://\S+/(?:browse|issue|commits?)/(?P<name>[\w-]+)\S*")
_ANY_AGE_DAYS = 100_000


class Target(NamedTuple):
    """A change, ticket or theme that `highlight` can annotate."""

    kind: Literal["change", "ticket", "theme"]
    key: str
    """What a new annotation of it is stored under."""
    title: str
    day: date | None = None
    """When a change last moved."""
    change: Change | None = None

    @classmethod
    def of_change(cls, change: Change) -> "Target":
        """Return the target for a change. Its number outlives a rebase or a squash, so that comes before a hash."""
        key = pull_key(change.repo, change.number) if change.number else (change.lead or change.commits[0]).hash
        return cls("change", key, change.title, local_day(change.last_touched), change)

    @classmethod
    def of_theme(cls, name: str) -> "Target":
        return cls("theme", theme_key(name), name)

    @classmethod
    def stored_in(cls, annotations: Annotations, key: str) -> "Target | None":
        """Return the target of an entry with this key, so that the user can `--forget` work that is gone."""
        normal = normal_key(key)
        if not normal or normal not in annotations:
            return None
        if normal.startswith(THEME_PREFIX):
            return cls("theme", key, key)
        is_change = "#" in normal or HASH_KEY.fullmatch(normal)
        return cls("change" if is_change else "ticket", key, key)

    @property
    def short_key(self) -> str:
        """Its key, or of a hash the start."""
        return self.key[:10] if HASH_KEY.fullmatch(self.key) else self.key


def distinct(targets: Iterable[Target]) -> list[Target]:
    """Return the first target of each key."""
    by_key: dict[str, Target] = {}
    for target in targets:
        by_key.setdefault(target.key.casefold(), target)
    return list(by_key.values())


def bare_title(title: str) -> str:
    """Return a title's words without case, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(title)))


def find_by_reference(reference: str, activity: Activity, fiscal_start: int) -> list[Target] | None:
    """Return what a number, address, hash or ticket names, or None if `reference` may be a title."""
    text = reference.casefold()
    if address := _OTHER_ADDRESS.fullmatch(text):
        text = address["name"]
    number = _ADDRESS.fullmatch(text) or _NUMBER.fullmatch(text)
    is_hash = HASH_KEY.fullmatch(text)
    if not (number or is_hash or TICKET_KEY.fullmatch(text)):
        return [] if text.startswith(("http://", "https://")) else None
    changes = _changes_near(text, int(number["number"]) if number else None, activity, fiscal_start)
    found: list[Change] = []
    if number:
        found += _with_number(int(number["number"]), number["repo"], changes, activity)
    if is_hash:
        found += [change for change in changes if any(hash.startswith(text) for hash in all_hashes(change))]
    if found:
        return distinct(Target.of_change(change) for change in found)
    if ticket := _find_ticket(text, changes, activity):
        return [ticket]
    return None if " " in text else []


def _changes_near(text: str, number: int | None, activity: Activity, fiscal_start: int) -> list[Change]:
    """Return the changes in flight, and those of the quarters in which a commit may fit, the latest first.

    Grouping a whole history of twenty years would take a minute.
    """
    mention = re.compile(rf"[#!]{number}\b" if number else rf"{re.escape(text)}\b", re.IGNORECASE)

    def may_fit(commit: Commit) -> bool:
        merge = commit.merge or Merge("", None, None, None)
        if commit.hash.startswith(text) or merge.hash.startswith(text) or (number and merge.number == number):
            return True
        return bool(mention.search(f"{commit.subject} {commit.body} {commit.branch} {merge.title} {merge.branch}"))

    def quarter_of(commit: Commit) -> Quarter | None:
        return Quarter.holding(local_day(commit.landed_at), fiscal_start) if commit.landed_at else None

    quarters = {quarter_of(commit) for commit in (*activity.commits, *activity.co_authored) if may_fit(commit)}
    near = replace(
        activity,
        commits=[commit for commit in activity.commits if quarter_of(commit) in quarters],
        co_authored=[commit for commit in activity.co_authored if quarter_of(commit) in quarters],
        backports=[],
        merged=[],
    )
    changes = changes_in_flight(near, _ANY_AGE_DAYS) + landed_changes(near, activity.window, fiscal_start)
    work = [change for change in changes if change.kind != "release"]
    return sorted(work, key=lambda change: -change.last_touched)


def _with_number(number: int, repo: str | None, changes: list[Change], activity: Activity) -> list[Change]:
    """Return the changes with this pull request or, if there are none, those that cite it as an issue."""
    if repo:
        repos = {change.repo for change in changes}
        meant = {name for name in repos if name.casefold() == repo}
        meant = meant or {name for name in repos if repo.rpartition("/")[2] in _short_names(name, activity)}
        changes = [change for change in changes if change.repo in meant]
    own = [change for change in changes if number in pull_numbers(change)]
    return own or [change for change in changes if f"#{number}" in change.tickets]


def _short_names(repo: str, activity: Activity) -> set[str]:
    """Return the name of a repository's folder, and its name on the code host."""
    names = [repo]
    if repo in activity.repos:
        names.append(activity.repos[repo].web_url or repo)
    return {name.casefold().rpartition("/")[2] for name in names}


def _find_ticket(text: str, changes: list[Change], activity: Activity) -> Target | None:
    """Return the ticket or epic with this key, if a tracker or a change names it."""
    for ticket in activity.outside.tickets.values():
        for known in (ticket, ticket.parent):
            if known and known.key.casefold() == text:
                return Target("ticket", known.key, known.title)
    for change in changes:
        for key in change.tickets:
            if key.casefold() == text and not key.startswith("#"):
                return Target("ticket", key, change.title)
    return None
