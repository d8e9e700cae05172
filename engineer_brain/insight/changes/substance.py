"""Tells a day's substance from its tweaks and its housekeeping."""

import re
from enum import IntEnum

from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.clear_titles import is_follow_up
from engineer_brain.insight.changes.footprint import role_of
from engineer_brain.insight.commits.chores import chore_of

_CHORES = ("dependencies", "typos", "generated")
_SUPPORTING_TYPES = ("docs", "test", "ci", "style", "chore")
_LARGE_COMMITS = 3
_LARGE_FILES = 10
_FOLLOW_UP_FILES = 3
_CREDITS_FILE = re.compile(r"(?:^|/)(?:thanks|authors|contributors)(?:\.(?:md|rst|txt))?$", re.IGNORECASE)
_NOTES_SCOPE = re.compile(r"change-?log|release[-_ ]?notes", re.IGNORECASE)
_TIDY_UP = re.compile(r"(?:tidy|clean)-?up:", re.IGNORECASE)
_DEPENDENCY_BOT = re.compile(r"(?:dependabot|renovate)\b", re.IGNORECASE)


class Tier(IntEnum):
    """How soon a change is named in a standup. Within a tier, its weight decides."""

    SUBSTANCE = 0
    TWEAK = 1
    """A small change to docs, tests, CI or the like."""
    HOUSEKEEPING = 2


def tier_of(change: Change) -> Tier:
    if change.kind == "release":
        return Tier.SUBSTANCE
    if housekeeping_of(change):
        return Tier.HOUSEKEEPING
    if is_tidy_up(change):
        return Tier.TWEAK
    if change.type not in _SUPPORTING_TYPES or change.breaking:
        return Tier.SUBSTANCE
    adds_a_page = change.type == "docs" and any(commit.new_paths for commit in change.commits)
    if adds_a_page or len(change.commits) >= _LARGE_COMMITS or len(change.paths) >= _LARGE_FILES:
        return Tier.SUBSTANCE
    return Tier.TWEAK


def is_tidy_up(change: Change) -> bool:
    """Return whether its author labelled the change a tidy-up or a cleanup."""
    return change.lead is not None and _TIDY_UP.match(change.lead.subject) is not None


def housekeeping_of(change: Change) -> str | None:
    """Return the chore that a landed change is, whoever wrote it: a kind, "release_notes", "follow_up" or "other"."""
    if change.kind in _CHORES:
        return change.kind
    if change.landed_at is None or change.kind == "release":
        return None
    if is_tidy_up(change) and len(change.title.split()) == 1:  # such as "tidy-up: miscellaneous"
        return "other"
    if change.lead and _DEPENDENCY_BOT.match(change.lead.name):
        return "dependencies"
    paths = change.paths
    if _NOTES_SCOPE.fullmatch(change.scope or "") and change.type not in ("feat", "fix"):
        return "release_notes"
    if paths and all(role_of(path) == "changelog" or _CREDITS_FILE.search(path) for path in paths):
        return "release_notes"
    if change.type == "feat":
        return None
    if 0 < len(paths) <= _FOLLOW_UP_FILES and is_follow_up(change.title):
        return "follow_up"
    return chore_of(change.title, list(paths))


def substance_first(change: Change) -> tuple[Tier, float]:
    """Return the key that sorts changes as a standup names them."""
    return tier_of(change), -change.weight
