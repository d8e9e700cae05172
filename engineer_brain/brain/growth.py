"""The levels that changed since the last update, and the Learning Log that keeps them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from engineer_brain.core.storage.state import read_section, save_state
from engineer_brain.core.text.markdown import block_tokens, comparison_key, plain_text
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.expertise.levels import standing
from engineer_brain.insight.profile import Expertise, Profile

_STATE_KEY = "levels"
_RULES = {"rules": "2"}
"""Stored with the levels. A level that other rules gave says nothing about what the user has done since."""


@dataclass(frozen=True)
class LevelChange:
    """A skill, area or repository whose level changed: to or from strong, growing, exposure, dormant or unused."""

    kind: str
    name: str
    before: str | None
    """The level at the last update, or None for a topic that is new."""
    after: str
    commits: int


@dataclass(frozen=True)
class LogEntry:
    """A line of the Learning Log: first work on a topic, or its rise to Strong."""

    day: date
    step: Literal["first", "strong"]
    kind: str
    name: str


def level_changes_since_last_update(
    workspace: Workspace, profile: Profile, former_names: dict[str, str]
) -> list[LevelChange]:
    """Return each topic whose level differs from the stored one. On the first update there are none.

    `former_names` has the old name of each renamed repository, under which its levels were stored.
    """
    stored = read_section(workspace, _STATE_KEY)
    if not stored:
        return []
    has_same_rules = _RULES.items() <= stored.items()
    changes = []
    for entry in profile.expertise:
        if entry.kind != "repo" and not has_same_rules:
            continue
        before = stored.get(_state_key(entry), stored.get(_former_key(entry, former_names)))
        if not isinstance(before, str):
            before = None
        after = _stored_level(entry)
        if before != after:
            changes.append(LevelChange(entry.kind, entry.name, before, after, entry.commits))
    return changes


def proven_before(workspace: Workspace, repos: list[str]) -> list[str]:
    """Return those of the repositories in which an earlier update found work of the user's."""
    if not repos:
        return []
    stored = read_section(workspace, _STATE_KEY)
    return [name for name in repos if stored.get(f"repo:{name}", "unused") != "unused"]


def remember_levels(workspace: Workspace, profile: Profile) -> None:
    """Store the profile's levels for the next update.

    Levels not seen this time are kept, so that a repository that failed once does not come back as new.
    """
    current = {_state_key(entry): _stored_level(entry) for entry in profile.expertise}
    save_state(workspace, _STATE_KEY, read_section(workspace, _STATE_KEY) | current | _RULES)


def log_entries(changes: list[LevelChange], profile: Profile) -> list[LogEntry]:
    """Return the steps up, oldest first: first commits on their own day, and a rise to Strong on the day it is seen."""
    first_days = {_state_key(entry): entry.first_used for entry in profile.expertise}
    entries = []
    for change in changes:
        first_used = first_days[_state_key(change)]
        if change.before in (None, "unused") and first_used and change.kind != "area":
            entries.append(LogEntry(first_used, "first", change.kind, change.name))
        if change.before in ("unused", "exposure", "growing") and change.after == "strong":
            entries.append(LogEntry(profile.today, "strong", change.kind, change.name))
    return sorted(entries, key=lambda entry: entry.day)


def extend_log(body: str, lines: list[str]) -> str:
    """Return the log's body with those of the lines that it lacks. What it holds stays, whoever wrote it."""
    logged = set()
    bullet = "-"
    for token in block_tokens(body):
        if token.type == "inline":
            logged.add(_comparison_key(token.content))
        elif token.type == "bullet_list_open":
            bullet = token.markup  # another bullet would start a new list
    added = "".join(f"{bullet} {line}\n" for line in lines if _comparison_key(line) not in logged)
    if not added:
        return body
    return f"{body.rstrip()}\n{added}\n"


def _comparison_key(line: str) -> str:
    """Return a line of the log without its date and formatting.

    A level can fall and rise again with `--as-of` or a repository that failed. It is still logged once.
    """
    undated = plain_text(line).split(": ", 1)[-1]
    return comparison_key(undated).replace("_", "")


def _state_key(topic: Expertise | LevelChange) -> str:
    return f"{topic.kind}:{topic.name}"


def _former_key(entry: Expertise, former_names: dict[str, str]) -> str:
    """Return the key that a repository, or an area in it, had before the repository was renamed."""
    for name, former in former_names.items():
        if entry.kind != "skill" and f"{entry.name}/".startswith(f"{name}/"):
            return f"{entry.kind}:{former}{entry.name.removeprefix(name)}"
    return _state_key(entry)


def _stored_level(entry: Expertise) -> str:
    """Return the entry's standing, or "unused" for a repository without work of the user's."""
    return standing(entry) if entry.first_used else "unused"
