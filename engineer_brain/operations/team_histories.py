"""Gathers everyone's commits in the repositories where the user works."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.core.text.wording import plural
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.clone import open_named_clones
from engineer_brain.sources.git.failures import failure_warning
from engineer_brain.sources.git.identity import Person, UserIdentity
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.runner import GitError
from engineer_brain.sources.git.team_history import MOST_COMMITS, TeamHistory, TeamHistoryReader


class TeamRepositories:
    """The repositories that hold commits of the user's, personal ones aside, or those that `names` lists.

    Whatever cannot be read in them is noted in the activity's `warnings`, `unchecked` and `sources`.
    """

    def __init__(self, run: Run, activity: Activity, names: Collection[str] = ()) -> None:
        self._run = run
        self._activity = activity
        names = names or {commit.repo for commit in activity.team(activity.commits + activity.co_authored)}
        clones = open_named_clones(run.workspace.root, names, run.settings)
        self._clones = {clone.name: clone for clone in clones}
        self._index = Index(run.workspace, "write")
        self._readers: dict[str, TeamHistoryReader] = {}

    def read(
        self, window: Window, needed_from: int, branches: Mapping[str, Collection[str]] | None = None
    ) -> dict[str, TeamHistory]:
        """Return each repository's history by its name. One that is cut short after `needed_from` gets a warning.

        `branches` names, by repository, the branches to compare with it.
        """
        branches = branches or {}
        identity = UserIdentity.of(self._activity.authors)
        histories = {}
        with closing(self._index):
            for done, (name, clone) in enumerate(self._clones.items()):
                self._run.progress(f"Reading others' commits in {name}", done / len(self._clones))
                with self._warning_on_failure(name, "was not checked for other people's commits"):
                    self._readers[name] = TeamHistoryReader(clone, self._run.settings, identity, self._index)
                    histories[name] = self._readers[name].read(window, branches.get(name, ()))
                    self._readers[name].add_mergers(histories[name])
        for name, history in histories.items():
            history.user.append(Person(self._activity.name, ""))  # they may have no commit there
            if unknown := sum(commit.paths is None for commit in history.commits):
                message = f"{name} lacks the objects to list the files of {plural(unknown, 'commit')}."
                self._warn(Notice("git", message, "Use a full clone.", "repo_unchecked", name))
            if history.cut_at and history.cut_at >= needed_from:
                message = f"{name} was only read back to {local_day(history.cut_at)}: {MOST_COMMITS:,} commits."
                fix = "For what came before, give that day as --as-of."
                self._warn(Notice("git", message, fix, "repo_unchecked", name))
        return histories

    def count_lines(self, history: TeamHistory, commits: list[Commit]) -> None:
        """Set the `lines` of some commits of a history that `read` returned."""
        name = history.repo
        self._run.progress(f"Counting lines in {name}", 1)
        with closing(self._index), self._warning_on_failure(name, "was not checked for line counts"):
            self._readers[name].count_lines(history, commits)
            if unknown := sum(commit.lines is None for commit in commits):
                message = f"{name} lacks the objects to count the lines of {plural(unknown, 'commit')}."
                self._warn(Notice("git", message, "Use a full clone.", "repo_unchecked", name))

    def _warn(self, warning: Notice) -> None:
        """Note that the repository which `warning` names was not read in full."""
        activity = self._activity
        activity.warnings.append(warning)
        activity.sources["git"] = "partial"
        if warning.repo and warning.repo not in activity.unchecked:
            activity.unchecked.append(warning.repo)

    @contextmanager
    def _warning_on_failure(self, repo: str, outcome: str) -> Iterator[None]:
        try:
            yield
        except (GitError, OSError) as error:
            self._warn(failure_warning(repo, self._clones[repo].location.path, outcome, error))
