"""What an anonymous export may hold: numbers, dates and words of our own.

Each record is built anew, field by field, and never copied. A field that one of them gains stays out until it is
named here.
"""

from collections import Counter

from engineer_brain.insight.expertise.claims import ExpertiseClaim, LevelStep
from engineer_brain.insight.expertise.skills import CATEGORY
from engineer_brain.insight.profile import Expertise, Pattern, RepoSummary, Schedule, Week
from engineer_brain.insight.trends.patterns import Goal
from engineer_brain.operations.claims import ExpertiseClaims
from engineer_brain.operations.survey import Coverage, Overview
from engineer_brain.reports.review.record import Figure

_TYPES = ("feat", "fix", "docs", "test", "refactor", "perf", "chore", "build", "ci", "style", "revert")
_NOUNS = {"repo": "Repository", "area": "Area", "skill": "Skill"}


class Anonymizer:
    """Replaces the names of repositories, areas and unknown skills with numbers, in the order that it meets them."""

    def __init__(self) -> None:
        self._aliases: dict[str, dict[str, str]] = {kind: {} for kind in _NOUNS}

    def overview(self, overview: Overview) -> Overview:
        types = Counter[str]()
        for name, count in overview.types.items():
            types[name if name in _TYPES else "other"] += count
        repos = [self._repo(repo) for repo in overview.repos]
        pattern_kinds = dict.fromkeys(pattern.kind for pattern in overview.patterns)
        goals = []
        for number, goal in enumerate(overview.goals, 1):
            goals.append(Goal(f"Goal {number}", goal.done, goal.first_seen))
        return Overview(
            today=overview.today,
            period_days=overview.period_days,
            days=overview.days,
            weeks=[Week(week.monday, week.commits) for week in overview.weeks],
            this_week=overview.this_week and Week(overview.this_week.monday, overview.this_week.commits),
            median=overview.median,
            trend=overview.trend,
            trend_checked=overview.trend_checked,
            types=dict(types.most_common()),
            schedule=_schedule(overview.schedule),
            schedule_before=_schedule(overview.schedule_before),
            active_days=overview.active_days,
            changes=overview.changes,
            code_changes=overview.code_changes,
            with_tests=overview.with_tests,
            repos=repos,
            repo_weeks={self._alias("repo", name): weeks for name, weeks in overview.repo_weeks.items()},
            patterns=[Pattern(kind, "", "") for kind in pattern_kinds],
            goals=goals,
            coverage=self._coverage(overview.coverage),
        )

    def claims(self, claims: ExpertiseClaims) -> ExpertiseClaims:
        anonymous = []
        for claim in claims.claims:
            steps = [LevelStep(step.standing, step.commits) for step in claim.steps]
            anonymous.append(ExpertiseClaim(self._entry(claim.entry), steps))
        coverage = self._coverage(claims.coverage)
        return ExpertiseClaims(claims.today, claims.checkpoints, anonymous, claims.rule, coverage)

    def numbers(self, figures: list[Figure]) -> list[Figure]:
        return [Figure(figure.name, figure.value, figure.previous, [], [], [], figure.partial) for figure in figures]

    def _repo(self, repo: RepoSummary) -> RepoSummary:
        return RepoSummary(
            name=self._alias("repo", repo.name),
            personal=repo.personal,
            level=repo.level,
            dormant=repo.dormant,
            commits=repo.commits,
            share_percent=repo.share_percent,
            role=repo.role,
            last_active=repo.last_active,
            focus=(),
            evidence_from=repo.evidence_from,
        )

    def _entry(self, entry: Expertise) -> Expertise:
        repo_names = {repo.rpartition("/")[2].casefold() for repo in entry.repos}  # a library's own is named after it
        is_known_skill = entry.kind == "skill" and entry.name in CATEGORY and entry.name.casefold() not in repo_names
        return Expertise(
            name=entry.name if is_known_skill else self._alias(entry.kind, entry.name),
            kind=entry.kind,
            level=entry.level,
            dormant=entry.dormant,
            commits=entry.commits,
            last_used=entry.last_used,
            first_used=entry.first_used,
            pull_requests=entry.pull_requests,
            repos=tuple(self._alias("repo", name) for name in entry.repos),
            category=CATEGORY[entry.name] if is_known_skill else None,
        )

    def _coverage(self, coverage: Coverage) -> Coverage:
        unchecked = []
        if coverage.unchecked:
            unchecked.append(f"{len(coverage.unchecked)} of the sources")
        stored = {self._alias("repo", name): day for name, day in coverage.stored.items()}
        return Coverage(coverage.failed, unchecked, [], stored)

    def _alias(self, kind: str, name: str) -> str:
        known = self._aliases[kind]
        return known.setdefault(name, f"{_NOUNS[kind]} {len(known) + 1}")


def _schedule(schedule: Schedule) -> Schedule:
    return Schedule(schedule.hours, schedule.weekdays, schedule.core_hours)
