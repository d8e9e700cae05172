"""Who else has worked on a file or folder."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Activity
from engineer_brain.insight.expertise.evidence import routine_reason_of_subject
from engineer_brain.insight.expertise.levels import recent_days_worked
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.identity import Person
from engineer_brain.sources.git.owners import PathCommit

_MOST_COLLEAGUES = 5
_HALF_LIFE_DAYS = 365


@dataclass(frozen=True)
class Colleague:
    name: str
    commits: int
    last_commit: date


def rank_colleagues(commits: Iterable[PathCommit], activity: Activity) -> list[Colleague]:
    """Return the people to ask, most and latest work first. The user, bots and routine commits are left out."""
    user = _names_and_addresses_of_user(activity)
    name_by_email: dict[str, str] = {}
    times_by_name: dict[str, list[int]] = defaultdict(list)
    for commit in commits:
        if commit.email in user or commit.name.casefold() in user or is_program(Person(commit.name, commit.email)):
            continue
        name = name_by_email.setdefault(commit.email, commit.name)
        if not routine_reason_of_subject(commit.subject):
            times_by_name[name].append(commit.authored)

    def order(name: str) -> tuple[float, str]:
        return -recent_days_worked(times_by_name[name], activity.window.end, _HALF_LIFE_DAYS), name

    colleagues = []
    for name in sorted(times_by_name, key=order)[:_MOST_COLLEAGUES]:
        times = times_by_name[name]
        colleagues.append(Colleague(name, len(times), local_day(max(times))))
    return colleagues


def _names_and_addresses_of_user(activity: Activity) -> set[str]:
    found = {author.casefold() for author in activity.authors}
    for commit in activity.commits:
        found.add(commit.email.casefold())
        found.add(commit.name.casefold())
    return found
