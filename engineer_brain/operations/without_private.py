"""Keeps personal and hidden repositories out of what leaves the machine: an export, a prompt, or Notion."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, TypeVar

from engineer_brain.brain.stored_evidence import read_evidence
from engineer_brain.core.errors import BrainError
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.settings.schema import matches_any_pattern
from engineer_brain.insight.expertise.evidence import gather_evidence
from engineer_brain.operations.run import Run
from engineer_brain.operations.survey import Survey
from engineer_brain.sources.git.discovery import find_repositories
from engineer_brain.sources.git.scanner import personal_folders


class _InRepo(Protocol):
    @property
    def repo(self) -> str: ...


Record = TypeVar("Record", bound=_InRepo)


class PrivateRepos:
    """The personal and the hidden repositories, whether or not their clones are still here."""

    def __init__(self, run: Run) -> None:
        self._patterns = run.settings.personal_repos + run.settings.hide
        self._names = _plain_names(run.settings.personal_repos)  # a name in `hide` may be a skill's
        if not self._patterns:
            return
        locations, _ = find_repositories(run.workspace.root, run.settings)
        self._names |= personal_folders(locations, with_hidden_as_personal(run).settings)
        with suppress(BrainError):  # `update` and `doctor` report a file that cannot be read
            self._names |= {repo.name for repo in read_evidence(run.workspace) if self.includes(repo.name)}

    def __bool__(self) -> bool:
        return bool(self._names)

    def includes(self, repo: str) -> bool:
        return repo in self._names or matches_any_pattern(repo, self._patterns)

    def are_named_in(self, text: str) -> bool:
        return names_any(text, self._names)


def with_hidden_as_personal(run: Run) -> Run:
    """Return a run in which hidden repositories stay out of standups and reviews, as personal ones do."""
    settings = run.settings
    return replace(run, settings=replace(settings, personal_repos=settings.personal_repos + settings.hide))


def survey_without_personal(survey: Survey) -> Survey:
    """Return the survey as if there were no personal repositories: they prove no skill and add to no count."""
    activity = _without_personal(survey.activity, survey.run.settings.personal_repos)
    return replace(survey, activity=activity, evidence=gather_evidence(activity))


def names_any(text: str, repos: Collection[str]) -> bool:
    """Return whether a text, such as a goal, names one of these repositories."""
    names = (re.escape(repo.rpartition("/")[2]) for repo in repos)
    return any(re.search(rf"(?<![\w-]){name}(?![\w-])", text, re.IGNORECASE) for name in names)


def _plain_names(patterns: tuple[str, ...]) -> set[str]:
    """Return the names that patterns spell out in full, with no wildcard."""
    return {pattern.strip("/") for pattern in patterns if "*" not in pattern} - {""}


def _without_personal(activity: Activity, patterns: tuple[str, ...]) -> Activity:
    personal = set(activity.personal)
    for name in (*activity.repos, *activity.unchecked):  # stored evidence may stand in for a clone that is gone
        if matches_any_pattern(name, patterns):
            personal.add(name)

    def team(records: list[Record]) -> list[Record]:
        return [record for record in records if record.repo not in personal]

    return replace(
        activity,
        personal=personal,
        repos={name: repo for name, repo in activity.repos.items() if name not in personal},
        commits=team(activity.commits),
        co_authored=team(activity.co_authored),
        absorbed=team(activity.absorbed),
        backports=team(activity.backports),
        merged=team(activity.merged),
        reviewed=team(activity.reviewed),
        tags=team(activity.tags),
        branches=team(activity.branches),
        uncommitted=team(activity.uncommitted),
        unchecked=[name for name in activity.unchecked if name not in personal],
    )
