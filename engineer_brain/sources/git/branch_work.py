"""What one branch would bring to its repository's main lines, and which files the repository has."""

from functools import cached_property
from typing import NamedTuple

from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.git.clone import Clone
from engineer_brain.sources.git.discovery import Checkout
from engineer_brain.sources.git.identity import Person
from engineer_brain.sources.git.refs import Refs
from engineer_brain.sources.git.status import read_uncommitted


class BranchWork(NamedTuple):
    """The part of a branch that has not landed."""

    branch: str | None
    """None is a detached HEAD."""
    paths: list[str]
    authors: list[Person]


class BranchReader:
    """Reads the branches of one clone. Its methods raise `GitError` if git fails."""

    def __init__(self, clone: Clone, settings: Settings) -> None:
        self.clone = clone
        self._settings = settings

    @cached_property
    def _refs(self) -> Refs:
        return self.clone.read_refs(self._settings)

    @property
    def branch_names(self) -> set[str]:
        return {ref.name for ref in self._refs.all if ref.kind in ("local", "remote")}

    def named(self, name: str) -> BranchWork | None:
        """Return the work on a branch, or None if there is no such branch. A local one comes before a remote's."""
        if name not in self.branch_names:  # `origin/retry` names only that remote's copy
            remote, _, name = name.partition("/")
            if name not in self.branch_names or f"remote.{remote}.url" not in self.clone.config:
                return None
            tip = self.clone.git.ask("rev-parse", "--verify", f"refs/remotes/{remote}/{name}")
            return self._work_at(tip.decode().strip(), name) if tip else None
        copies = [ref for ref in self._refs.all if ref.name == name and ref.kind != "tag"]
        best = max(copies, key=lambda ref: (ref.kind == "local", ref.time))
        return self._work_at(best.commit.decode(), name)

    def checked_out(self, checkout: Checkout) -> BranchWork:
        """Return the work on a checkout's current branch, with its uncommitted files."""
        git = self.clone.git.at(checkout.path)
        branch = (git.ask("branch", "--show-current") or b"").decode(errors="replace").strip() or None
        work = BranchWork(branch, [], [])
        if tip := git.ask("rev-parse", "--verify", "HEAD"):  # a new repository has none
            work = self._work_at(tip.decode().strip(), branch)
        paths = set(work.paths)
        if uncommitted := read_uncommitted(git, checkout):
            paths.update(line[3:] for line in uncommitted.files)
        return work._replace(paths=sorted(paths))

    @cached_property
    def files(self) -> set[str]:
        """The paths that HEAD holds, whether or not they are checked out."""
        return self.clone.files_at("HEAD")

    def _work_at(self, tip: str, branch: str | None) -> BranchWork:
        git = self.clone.git
        bases = []
        for ref in self._refs.default + self._refs.shared:
            if ref.kind == "remote" or ref.name != branch:  # on the default branch, what is not pushed is the work
                bases.append(ref.commit.decode())
        base = git.ask("merge-base", tip, *bases) if bases else None
        if not base:
            return BranchWork(branch, [], [])
        listed = git.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", base.decode().strip(), tip)
        options = ("--no-commit-header", "--encoding=UTF-8", "--no-merges", "--format=%aN <%aE>")
        signatures = git.run("rev-list", *options, tip, "--not", *bases, "--").decode(errors="replace")
        authors = sorted(set(map(Person.parse, signatures.splitlines())))
        return BranchWork(branch, listed.decode(errors="replace").split("\0")[:-1], authors)
