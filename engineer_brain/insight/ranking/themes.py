"""Sorts a period's accomplishments into themes: the highlights, the next largest pieces of work, and the long tail."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engineer_brain.insight.changes.change import Change, by_repo, repos_of, weightiest_first
from engineer_brain.insight.changes.footprint import FileRole, Footprint
from engineer_brain.insight.expertise.evidence import routine_reason_of_subject
from engineer_brain.insight.ranking.accomplishments import Accomplishment

ThemeKind = Literal["ticket", "project", "security", "performance", "repo", "rest", "docs", "upkeep"]
"""A `ticket` or `project` is one accomplishment. `repo` is all of a repository, and `rest` what is left of one."""
ImpactQuestion = Literal["risk", "speed", "users", "faults", "possibilities"]

_MORE_PROJECTS = 6
_NOTABLE_WEIGHT = 2
_LEAST_WEIGHT_NAMED = 0.75
_NAMED: dict[ThemeKind, int] = {"repo": 5, "rest": 3, "docs": 2, "upkeep": 2}
_NAMED_OF_OTHER_KINDS = 4
_UPKEEP_TYPES = ("test", "ci", "build", "chore", "style")


@dataclass(frozen=True)
class Theme:
    """The changes that share a heading in a review, the leading one first."""

    kind: ThemeKind
    label: str | None
    changes: list[Change]
    accomplishment: Accomplishment | None = None
    """The one piece of work that it is, if it is one."""
    is_highlight: bool = False

    @property
    def repos(self) -> list[str]:
        return repos_of(self.changes)

    @property
    def named(self) -> list[Change]:
        """The changes that are named, each title once. The others are counted."""
        by_title: dict[str, Change] = {}
        for change in self.changes:
            if self._is_worth_naming(change):
                by_title.setdefault(change.title.casefold(), change)
        limit = _NAMED.get(self.kind, _NAMED_OF_OTHER_KINDS)
        if len(self.changes) == limit + 1:  # "And 1 more" takes the room that would name it
            limit += 1
        return list(by_title.values())[:limit]

    def _is_worth_naming(self, change: Change) -> bool:
        """Return whether a change may be named. Of a piece of work's follow-ups, only those of substance are."""
        if not self.accomplishment:
            return not _is_routine(change) and change.weight >= _LEAST_WEIGHT_NAMED
        if change is self.accomplishment.lead:
            return True
        return change.weight >= _NOTABLE_WEIGHT and not _is_routine(change) and not _is_supporting(change)

    @property
    def impact_question(self) -> ImpactQuestion | None:
        """What to ask the author about a highlight's effect, where they have not said it. Other themes get none."""
        if not self.is_highlight:
            return None
        lead = self.changes[0]
        if _is_security_fix(lead):
            return "risk"
        questions: dict[str | None, ImpactQuestion] = {"perf": "speed", "feat": "users", "fix": "faults"}
        return questions.get(lead.type, "possibilities")


def themes_of(accomplishments: list[Accomplishment], highlights: list[Accomplishment]) -> list[Theme]:
    """Return themes that hold each change once: highlights, the next largest pieces of work, then what is left."""
    themes = [_theme_of(each, is_highlight=True) for each in highlights]
    left: list[Change] = []
    for each in accomplishments:
        if each in highlights:
            continue
        has_room = len(themes) < len(highlights) + _MORE_PROJECTS
        is_group = len(each.changes) > 1
        if (has_room and _is_notable(each)) or (is_group and each.annotation.title):
            themes.append(_theme_of(each, is_highlight=False))
        else:
            left += each.changes
    return themes + _themes_of_tail(weightiest_first(left), {repo for theme in themes for repo in theme.repos})


def _is_notable(accomplishment: Accomplishment) -> bool:
    """Return whether a piece of work deserves a line of its own. Docs and upkeep need more weight for that."""
    if _is_supporting(accomplishment.lead):
        return accomplishment.weight >= 2 * _NOTABLE_WEIGHT
    if len(accomplishment.changes) > 1:
        return accomplishment.weight >= _NOTABLE_WEIGHT / 2
    return accomplishment.weight >= _NOTABLE_WEIGHT


def _theme_of(accomplishment: Accomplishment, *, is_highlight: bool) -> Theme:
    key = accomplishment.lead.ticket_key
    citations = Counter(change.ticket_key for change in accomplishment.changes)
    if accomplishment.ticket:
        return Theme("ticket", accomplishment.ticket.key, accomplishment.changes, accomplishment, is_highlight)
    if key and citations[key] > 1:
        return Theme("ticket", key, accomplishment.changes, accomplishment, is_highlight)
    return Theme("project", accomplishment.lead.title, accomplishment.changes, accomplishment, is_highlight)


def _themes_of_tail(changes: list[Change], repos_with_themes: set[str]) -> list[Theme]:
    """Return a theme for security and performance, one for the rest of each repository, then docs and upkeep."""
    fixed: dict[ThemeKind, Theme] = {}
    for kind, belongs, least in _FIXED_THEMES:
        members = [change for change in changes if belongs(change)]
        if len(members) >= least:
            fixed[kind] = Theme(kind, None, members)
            taken = set(members)
            changes = [change for change in changes if change not in taken]
    themes = [fixed[kind] for kind in ("security", "performance") if kind in fixed]
    for repo, own in by_repo(changes).items():
        themes.append(Theme("rest" if repo in repos_with_themes else "repo", repo, own))
    return themes + [fixed[kind] for kind in ("docs", "upkeep") if kind in fixed]


def _is_routine(change: Change) -> bool:
    if not change.is_own_or_directed:
        return True
    return change.type in ("revert", "style") or bool(routine_reason_of_subject(change.title))


def _roles(change: Change) -> set[FileRole]:
    return {role for role, paths in Footprint(change.commits).files.items() if paths} - {"changelog"}


def _is_upkeep(change: Change) -> bool:
    """Return whether it is a chore, tests or tooling. A type that was only inferred is checked against the files."""
    if not change.is_own_or_directed or change.type == "style":
        return True
    if change.declared:
        return change.type in _UPKEEP_TYPES
    roles = _roles(change)
    if "product" in roles or change.type == "docs":
        return False
    return change.type in _UPKEEP_TYPES or bool(roles & {"test", "tooling"})


def _is_docs(change: Change) -> bool:
    return change.type == "docs" or (not change.declared and bool(change.paths) and _roles(change) <= {"docs"})


def _is_supporting(change: Change) -> bool:
    return _is_upkeep(change) or _is_docs(change)


def _is_security_fix(change: Change) -> bool:
    return change.type != "feat" and change.has("security")


def _is_performance(change: Change) -> bool:
    return change.type == "perf"


_FIXED_THEMES: tuple[tuple[ThemeKind, Callable[[Change], bool], int], ...] = (
    ("upkeep", _is_upkeep, 1),
    ("docs", _is_docs, 1),
    ("security", _is_security_fix, 2),
    ("performance", _is_performance, 3),
)
"""The themes that any project can have, in the order in which they take changes, with the fewest that each needs."""
