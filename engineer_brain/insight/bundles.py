"""Fits any number of changes into a few lines, losing none."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from engineer_brain.insight.change import Change

_Key = tuple[str | None, str | None]  # a repository and a label
_HOUSEKEEPING = ("dependencies", "typos", "generated")
_TOPIC_TYPES = {"docs": "docs", "test": "tests", "ci": "CI"}


@dataclass(frozen=True, eq=False)
class Bundle:
    """The changes of one line, weightiest first."""

    kind: str
    """A kind of change, or why several share the line: ticket, topic, housekeeping, rest or elsewhere."""
    changes: tuple[Change, ...]
    label: str | None = None

    @property
    def repo(self) -> str | None:
        return self.repos[0] if len(self.repos) == 1 else None

    @property
    def repos(self) -> list[str]:
        return list(dict.fromkeys(change.repo for change in self.changes))

    @property
    def weight(self) -> float:
        return sum(change.weight / (place + 1) ** 2 for place, change in enumerate(self.changes))


def topic_of(change: Change) -> str | None:
    return _TOPIC_TYPES.get(change.type or "") or change.scope or change.area


def bundle(changes: list[Change], limit: int) -> list[Bundle]:
    """At most `limit` lines, weightiest first. Changes share a line by topic only when they must."""
    lines = _grouped(changes)
    lines = _merged(lines, limit, "housekeeping", _housekeeping_key)
    lines = _merged(lines, limit, "topic", _topic_key)
    for line in sorted(lines, key=lambda line: line.weight):
        if len(lines) > limit and line in lines and line.kind != "release":
            beside = [other for other in lines if other.repo == line.repo and other is not line]
            others = [other for other in beside if other.kind != "release"]
            if partner := min(others, key=lambda other: (other.kind != "rest", other.weight), default=None):
                lines = [*(other for other in lines if other not in (line, partner)), _joined("rest", [line, partner])]
    leaders = {line.repo for line in lines if line.kind not in ("rest", "release")}
    lines.sort(key=lambda line: (line.kind == "rest" and line.repo in leaders, -line.weight))
    return lines if len(lines) <= limit else [*lines[: limit - 1], _joined("elsewhere", lines[limit - 1 :])]


def _grouped(changes: list[Change]) -> list[Bundle]:
    """Each kind but the user's own work takes one line in a repository, and so does each ticket."""
    groups: dict[tuple[str, str, Hashable], list[Change]] = defaultdict(list)
    for change in sorted(changes, key=lambda change: -change.weight):
        ticket = next((ticket for ticket in change.tickets if ticket[0] != "#"), None)
        groups[change.repo, change.kind, (ticket or change) if change.kind == "work" else None].append(change)
    return [
        Bundle("ticket", tuple(group), key) if isinstance(key, str) and len(group) > 1 else Bundle(kind, tuple(group))
        for (_, kind, key), group in groups.items()
    ]


def _housekeeping_key(line: Bundle) -> _Key | None:
    return (line.repo, None) if line.kind in _HOUSEKEEPING else None


def _topic_key(line: Bundle) -> _Key | None:
    topic = topic_of(line.changes[0]) if line.kind == "work" else None
    return (line.repo, topic) if topic else None


def _merged(lines: list[Bundle], limit: int, kind: str, key: Callable[[Bundle], _Key | None]) -> list[Bundle]:
    """Join lines of the same key: the lightest first, and no more than needed."""
    groups: dict[_Key, list[Bundle]] = defaultdict(list)
    for line in lines:
        if found := key(line):
            groups[found].append(line)
    for (_, label), group in sorted(groups.items(), key=lambda item: max(line.weight for line in item[1])):
        if len(lines) > limit and len(group) > 1:
            lines = [*(line for line in lines if line not in group), _joined(kind, group, label)]
    return lines


def _joined(kind: str, lines: list[Bundle], label: str | None = None) -> Bundle:
    changes = (change for line in lines for change in line.changes)
    return Bundle(kind, tuple(sorted(changes, key=lambda change: -change.weight)), label)
