"""`why TOPIC`: the rule, the counts and the commits behind a level."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.records.activity import Activity, Commit, SourceStatus
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import did_you_mean
from engineer_brain.insight.expertise.colleagues import Colleague, rank_colleagues
from engineer_brain.insight.expertise.evidence import Topic, gather_evidence, gather_reviews
from engineer_brain.insight.expertise.explanation import (
    LevelRule,
    TopicAnswer,
    answer_for_path,
    answer_for_topic,
    places_of_area,
)
from engineer_brain.insight.expertise.topics import RepoPath, find_topics
from engineer_brain.operations.collect import collect
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run
from engineer_brain.operations.service_history import PULLS, ServiceHistory
from engineer_brain.sources.git.owners import commits_to_paths
from engineer_brain.sources.git.runner import Git, GitError

_COMMITS_SHOWN = 10


@dataclass(frozen=True)
class Explanation:
    topic: str
    rule: LevelRule
    answers: list[TopicAnswer]
    """One answer for each thing that the word names."""
    not_checked: list[str]
    sources: dict[str, SourceStatus]
    warnings: list[Notice]
    evidence_from: dict[str, date]
    """The repositories for which stored evidence stands in, each with the day of that evidence."""
    unknown: list[str]
    """Those of `not_checked` of which nothing is known. With any, a level is only the least that holds."""


def why(
    run: Run,
    topic: Annotated[
        str,
        Argument(
            "TOPIC",
            help="A skill, an area, a repository or a path.",
            tool_help="A skill, an area, a repository, or a path in the workspace.",
        ),
    ],
    *,
    start: Path = Path(),
) -> Explanation:
    """Explain the level of a skill, area, repository or path. A relative path is tried from `start` first."""
    word = topic.strip().replace("\\", "/")
    if not word:
        raise InputError("why needs a topic.", "Name a skill, a repository or a path: `engineer-brain why Python`.")
    activity = collect(run, Window.all_time(run.as_of), ServiceHistory(run, PULLS).answers, fill=Evidence(run).fill)
    evidence = gather_evidence(activity)
    reviews = gather_reviews(activity)
    topics = list(evidence | reviews)
    answers = []
    for found in find_topics(word, topics, activity, start):
        if isinstance(found, RepoPath):
            answers.append(_explain_path(run, activity, found))
        else:
            answers.append(explain_topic(run, activity, found, evidence.get(found, []), reviews.get(found, [])))
    if not answers:
        raise _not_found_error(run, activity, topic, did_you_mean(word, (known.name for known in topics)))
    rule = LevelRule.of(run.settings.thresholds)
    return Explanation(
        topic, rule, answers, activity.unchecked, activity.sources, activity.warnings, activity.stored, activity.unknown
    )


def _not_found_error(run: Run, activity: Activity, topic: str, hint: str) -> InputError:
    not_checked = activity.silent + activity.unchecked
    if not not_checked:
        message = f"'{one_line(topic)}' is no skill, area, repository or path in {run.workspace.root}."
        return InputError(message, f"{hint}`engineer-brain reflect` lists your expertise.")
    message = f"'{one_line(topic)}' was not found in what could be read. Not checked: {', '.join(not_checked)}."
    return InputError(message, f"{hint}`engineer-brain doctor` says how to mend that.")


def as_text(
    run: Run,
    explanation: Explanation,
    all_commits: Annotated[bool, Option("--all", help=f"List every commit, not the latest {_COMMITS_SHOWN}.")] = False,
) -> str:
    return run.templates.render("why.txt.j2", it=explanation, shown=None if all_commits else _COMMITS_SHOWN)


def explain_topic(
    run: Run, activity: Activity, topic: Topic, commits: list[Commit], reviews: list[Commit]
) -> TopicAnswer:
    """Return the answer for a topic, given its commits and reviews. For an area, git is asked who else knows it."""
    answer = answer_for_topic(topic, commits, reviews, activity, run.settings)
    if topic.kind != "area":
        return answer
    work = commits or reviews
    repo = work[0].repo
    return replace(answer, others=_find_colleagues(run, activity, repo, places_of_area(topic, work)))


def _explain_path(run: Run, activity: Activity, location: RepoPath) -> TopicAnswer:
    answer = answer_for_path(location, activity, run.settings)
    return replace(answer, others=_find_colleagues(run, activity, location.repo, [location.path]))


def _find_colleagues(run: Run, activity: Activity, repo: str, paths: list[str]) -> list[Colleague] | None:
    """Return who else has changed these paths, under any name. If git fails, warn in `activity` and return None."""
    if repo in activity.stored:
        return None
    moved = [commit for commit in activity.commits if commit.moved_paths]
    former = {old for path in paths for old in RepoPath(repo, path).former_paths(moved)}
    try:
        git = Git(run.workspace.root, run.settings.git_timeout).at(activity.repos[repo].path)
        commits = commits_to_paths(git, sorted({*paths, *former}), activity.window.end)
    except GitError as error:
        fix = "Check that `git log` works there, or raise git_timeout in config.toml."
        activity.warnings.append(Notice("git", f"{repo}: could not tell who else knows this ({error}).", fix))
        return None
    return rank_colleagues(commits, activity)
