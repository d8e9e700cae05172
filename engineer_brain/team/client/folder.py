"""`.team-brain/` in a workspace. Nothing in it can name a server, and git sees none of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import DamagedError
from engineer_brain.core.workspace import FOLDER, TEAM_FOLDER, Workspace, find_workspace
from engineer_brain.sources.git.runner import Git, GitError
from engineer_brain.team.client.storage import encode_record, load_record, lock_folder
from engineer_brain.team.wire import initiative_key


@dataclass(frozen=True)
class TeamState:
    """Which of the user's memberships this workspace is for, and the initiatives of which it keeps copies."""

    team_id: str = ""
    member_id: int = 0
    followed: list[str] = field(default_factory=list)


class TeamFolder:
    """The paths, the state and the lock of one workspace's `.team-brain/`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.path = workspace.root / TEAM_FOLDER

    @classmethod
    def find(cls, given: str | os.PathLike[str] | None) -> "TeamFolder":
        """Return the folder of the workspace that engineer-brain would use, or of a nearer one with `.team-brain/`."""
        workspace = find_workspace(given)
        if given is None and not os.environ.get("ENGINEER_BRAIN_WORKSPACE"):
            for root in (Path.cwd(), *Path.cwd().parents):
                if os.path.isdir(root / FOLDER) or os.path.isdir(root / TEAM_FOLDER):  # noqa: PTH112 - never raises
                    return cls(Workspace(root))
        return cls(workspace)

    def cache_path(self, key: str) -> Path:
        return self.path / "cache" / f"{initiative_key(key)}.json"

    def cached_keys(self) -> set[str]:
        """Return the keys of the initiatives that have a file in the cache, followed or not."""
        keys = set()
        for file in self.path.glob("cache/*.json"):
            with suppress(InputError):  # not a file of ours
                keys.add(initiative_key(file.stem))
        return keys

    def page_path(self, key: str, suffix: str = "") -> Path:
        return self.path / "initiatives" / f"{initiative_key(key)}{suffix}.md"

    def read_state(self) -> TeamState:
        """Return the saved state, or an empty one if it is missing, damaged or tracked by git.

        A file that came with a clone must not choose the team that the user's memories go to.
        """
        file = self.path / "state.json"
        try:
            state = load_record(TeamState, file)
        except DamagedError:
            return TeamState()
        if state is None or self.is_tracked(file):
            return TeamState()
        return state

    def save_state(self, state: TeamState) -> None:
        """Write the state, if it has changed. The caller holds the lock."""
        if state != self.read_state():
            write_bytes(self.require_untracked(self.path / "state.json"), encode_record(state))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the folder's write lock. A new folder gets a `.gitignore` that hides all of it."""
        self.require_untracked(self.path / "lock")
        with lock_folder(self.path):
            if not os.path.lexists(self.path / ".gitignore"):
                write_bytes(self.path / ".gitignore", b"*\n")
            yield

    def require_untracked(self, path: Path) -> Path:
        """Return `path`, unless writing to it would put the team's memories in a commit, or follow a clone's link."""
        if self.is_tracked(path):
            message = f"git tracks {self.workspace.name_of(path)} or a link above it, so it was not written."
            raise RefusedError(message, f"Untrack it with `git rm -r --cached {TEAM_FOLDER}`.")
        return path

    def is_tracked(self, path: Path) -> bool:
        """Return whether git tracks `path`, or a link that stands for a folder above it."""
        name = Path(self.workspace.name_of(path).lower())
        return any(candidate.as_posix() in self._tracked_names for candidate in (name, *name.parents))

    @cached_property
    def _tracked_names(self) -> set[str]:
        """The paths that git tracks in the folder, in lower case and relative to the workspace."""
        root = self.workspace.root
        if not os.path.lexists(self.path):
            return set()
        if not any(os.path.lexists(folder / ".git") for folder in (root, *root.parents)):
            return set()
        try:
            names = Git(root).run("ls-files", "-z", "--", f":(literal,icase){TEAM_FOLDER}")
        except GitError as error:
            if "not a git repository" in str(error):
                return set()
            message = f"git cannot say whether {self.path} is tracked: {error}."
            raise RefusedError(message, f"Mend what `git status` reports in {root}.") from error
        return set(os.fsdecode(names).lower().split("\0"))
