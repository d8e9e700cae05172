"""`reviewers`: whom to ask for a review of a branch or some paths, and why."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import SourceStatus
from engineer_brain.insight.colleagues.knowledge import ACTIVE_DAYS, HISTORY_DAYS, KnowledgeMap
from engineer_brain.insight.colleagues.people import USER
from engineer_brain.insight.colleagues.reviewers import ReviewerRanking, Suggestion
from engineer_brain.operations.collect import collect
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.review_targets import TargetFinder, in_enclosing_repository
from engineer_brain.operations.run import Run
from engineer_brain.operations.team_histories import TeamRepositories
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.team_history import TeamHistory


@dataclass(frozen=True)
class Reviewers:
    date: date
    repo: str
    branch: str | None
    """None where paths were given, or HEAD is detached."""
    other_authors: list[str]
    """Who else wrote the branch. They are not suggested."""
    is_own: bool
    """Whether it is the user's work, wholly or in part."""
    suggestions: list[Suggestion]
    """The best first."""
    paths: list[str]
    unknown_paths: list[str]
    """Those that nobody else who is active has worked on, such as new files."""
    folders: list[str]
    """The nearest folders around the paths in which someone active has worked."""
    active_days: int
    """The days that `lately` covers. Nobody without work in them is suggested."""
    has_trailers: bool
    """Whether a tenth or more of the repository's commits name reviewers. If not, counts of reviews say little."""
    not_checked: list[str]
    sources: dict[str, SourceStatus]
    warnings: list[Notice]


def reviewers(
    run: Run,
    targets: Annotated[
        list[str] | None,
        Argument(
            "BRANCH|PATH",
            help="A branch, or files and folders. By default, the current branch with its uncommitted files.",
            tool_help="One branch, or paths from the top of `repo` or of the workspace. By default, what is checked "
            "out in `repo`, with its uncommitted files.",
        ),
    ] = None,
    repo: Annotated[
        str | None,
        Option(
            "--repo",
            metavar="NAME",
            help="Run as if at the top of this repository.",
            tool_help="The repository or worktree that you work in: its name in the workspace, or its absolute path.",
        ),
    ] = None,
    limit: Annotated[int, Option("--limit", metavar="N", min=1, max=20, help="How many people to suggest.")] = 3,
    *,
    start: Path | None = None,
) -> Reviewers:
    """Return the people to ask for a review. Paths are read from `start`, by default the current folder."""
    if start is None:
        run = in_enclosing_repository(run)
    target = TargetFinder(run, start or Path(), repo).find(targets or [])
    recent = Window.of_days(ACTIVE_DAYS, run.as_of)
    activity = collect(run, recent, branches=False, only=[target.repo])  # for who the user is
    histories = TeamRepositories(run, activity, [target.repo]).read(
        Window.of_days(HISTORY_DAYS, run.as_of), recent.start
    )
    history = histories.get(target.repo, TeamHistory(target.repo))
    knowledge = KnowledgeMap(history, recent.end)
    authors = {knowledge.people.add(person) for person in target.authors if not is_program(person)} or {USER}
    ranking = ReviewerRanking(knowledge, target.paths, authors)
    return Reviewers(
        date=run.as_of.date(),
        repo=target.repo,
        branch=target.branch,
        other_authors=sorted(map(knowledge.people.name, authors - {USER})),
        is_own=USER in authors,
        suggestions=ranking.suggestions(limit),
        paths=target.paths,
        unknown_paths=ranking.unknown,
        folders=[folder for folder, _ in ranking.folders.most_common()],
        active_days=ACTIVE_DAYS,
        has_trailers=10 * len(history.reviewers.keys() | history.reviewed_by_user) >= max(len(history.commits), 1),
        not_checked=activity.unchecked,
        sources=activity.sources,
        warnings=activity.warnings,
    )
