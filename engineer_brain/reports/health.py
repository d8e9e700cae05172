"""The document that `doctor` prints, and how findings become a score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.records.activity import SourceStatus

Level = Literal["problem", "advice"]
Status = Literal["ok", "advice", "problem", "not_checked"]

_COMMAND_IN_A_FIX = re.compile(r"\b[Rr]un: (.+)$")


@dataclass(frozen=True)
class HealthFinding:
    """One thing that is wrong or could be better, and its fix."""

    level: Level
    """How serious it is. A problem makes a command fail, or its result wrong. Only problems fail `--strict`."""
    message: str
    fix: str
    command: str | None = None
    """What to type, where one command is the fix."""

    @classmethod
    def of(cls, cause: BrainError | Notice, level: Level = "problem", command: str | None = None) -> "HealthFinding":
        """Return the finding for an error or a warning, in the words that the other commands use for it."""
        if not command:
            found = _COMMAND_IN_A_FIX.search(cause.fix)
            command = found[1] if found else None
        return cls(level, cause.message, cause.fix, command)


@dataclass(frozen=True)
class HealthCheck:
    """The outcome of one of `doctor`'s checks."""

    name: str
    status: Status
    points: int
    max_points: int
    summary: str
    """What was seen or, of a part that was not checked, why not. It may be empty beside findings."""
    findings: list[HealthFinding]

    @classmethod
    def scored(cls, name: str, max_points: int, summary: str, findings: Sequence[HealthFinding]) -> "HealthCheck":
        """Return the check with its findings, problems first. Advice costs half of its points, and a problem all."""
        ordered = sorted(dict.fromkeys(findings), key=lambda finding: finding.level != "problem")
        status: Status = ordered[0].level if ordered else "ok"
        points = {"ok": max_points, "advice": max_points // 2, "problem": 0}[status]
        return cls(name, status, points, max_points, summary, ordered)


@dataclass(frozen=True)
class ServiceHealth:
    """Whether one service is connected, and answers."""

    name: str
    title: str
    status: SourceStatus
    fix: str | None
    """What would make it `ok`."""


@dataclass(frozen=True)
class OptionalFeature:
    """Something that stays off until the user asks for it."""

    name: str
    title: str
    how: str
    """The command or the setting that switches it on."""


@dataclass(frozen=True)
class HealthReport:
    workspace: str
    score: int
    """The share of the points that were earned, out of 100. A part that was not checked earns nothing."""
    problems: int
    parts: list[HealthCheck]
    services: list[ServiceHealth]
    features_off: list[OptionalFeature]
    warnings: list[Notice] = field(default_factory=list)

    @property
    def shared_service_fix(self) -> str | None:
        """The fix for all services, if all are off for one reason, as with `services = false`."""
        fixes = {service.fix for service in self.services}
        if len(fixes) == 1 and all(service.status == "off" for service in self.services):
            return fixes.pop()
        return None

    @classmethod
    def of(
        cls,
        workspace: str,
        parts: list[HealthCheck],
        services: list[ServiceHealth],
        features_off: list[OptionalFeature],
    ) -> "HealthReport":
        """Return the report of the checks, with their score and their number of problems."""
        score = 100 * sum(part.points for part in parts) // sum(part.max_points for part in parts)
        problems = 0
        for part in parts:
            problems += sum(finding.level == "problem" for finding in part.findings)
        return cls(workspace, score, problems, parts, services, features_off)
