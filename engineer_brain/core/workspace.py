"""Which folder is the workspace, and where our files stand in it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.storage.files import write_bytes, write_error
from engineer_brain.core.storage.locks import write_lock
from engineer_brain.core.storage.moves import WorkspacePlaces, recorded_place
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.warnings import warn

FOLDER = ".engineer-brain"
TEAM_FOLDER = ".team-brain"
_IF_MOVED = "If it has moved, run any engineer-brain command in its new place."


@dataclass(frozen=True)
class Workspace:
    """The folder that holds the user's repositories, with the paths of our files in it."""

    root: Path
    in_place_of: Path | None = field(default=None, compare=False)
    """The user's workspace, if that is missing and this is merely the current folder. Nothing is written here then."""

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)  # noqa: PTH112 - unlike Path.is_dir, never raises

    @property
    def folder(self) -> Path:
        return self.root / FOLDER

    @property
    def brain(self) -> Path:
        return self.folder / "BRAIN.md"

    @property
    def config(self) -> Path:
        return self.folder / "config.toml"

    @property
    def highlights(self) -> Path:
        return self.folder / "highlights.toml"

    @property
    def state(self) -> Path:
        return self.folder / "state.json"

    @property
    def history(self) -> Path:
        return self.folder / "history.git"

    @property
    def templates(self) -> Path:
        return self.folder / "templates"

    @property
    def evidence(self) -> Path:
        return self.folder / "evidence.json"

    @property
    def notes(self) -> Path:
        return self.folder / "notes"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def team_page(self) -> Path:
        return self.root / TEAM_FOLDER / "TEAM.md"

    def name_of(self, path: Path) -> str:
        """Return `path` relative to the workspace where possible, so that a record of it survives a move."""
        if path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return path.as_posix()

    def create(self) -> None:
        """Make our folder if it is not there, and say so: a workspace in the wrong place hides what goes into it."""
        if self.exists:
            return
        if self.in_place_of:
            raise _missing_error(self.in_place_of)
        try:
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise write_error(self.folder, error) from error
        print(f"note: Started a new workspace in {one_line(str(self.root))}.", file=sys.stderr)

    @contextmanager
    def lock(self, *, dry_run: bool = False) -> Iterator[None]:
        """Create our folder, hidden from git, and hold its one write lock. Not re-entrant. A dry run does neither."""
        if dry_run:
            yield
            return
        self.create()
        with write_lock(self.folder, "engineer-brain"):
            if not (self.folder / ".gitignore").exists():
                write_bytes(self.folder / ".gitignore", b"*\n")
            yield


def user_config_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("engineer-brain", appauthor=False)


def user_cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("engineer-brain", appauthor=False)


def remember_workspace(workspace: Workspace) -> None:
    """Make this the workspace of commands that are run outside any."""
    _places().remember(workspace.folder)


def former_roots(workspace: Workspace) -> list[Path]:
    """Return the places from which the workspace has moved, the latest first."""
    return _places().moved_from(workspace.root)


def find_workspace(given: str | os.PathLike[str] | None = None) -> Workspace:
    """Return the workspace that a command is about, and follow it if it has moved.

    It is the first of: the folder given, ENGINEER_BRAIN_WORKSPACE, the nearest one upward, the one last installed, and
    the current folder.
    """
    if given is not None:
        return _named_workspace(given, "Give the folder that holds your repositories.")
    if variable := os.environ.get("ENGINEER_BRAIN_WORKSPACE"):
        return _named_workspace(variable, "Correct or unset ENGINEER_BRAIN_WORKSPACE.")
    try:
        here = Path.cwd()
    except FileNotFoundError as error:
        raise InputError("The current folder no longer exists.", "Change to your workspace.") from error
    if nearest := _nearest_workspace(here):
        return nearest
    remembered = _places().remembered()
    if remembered is None or remembered == here:  # whoever deleted our folder and stands in its place is starting anew
        return Workspace(here)
    if Workspace(remembered).exists:
        return Workspace(remembered)
    return _in_place_of_missing(here, remembered)


def _nearest_workspace(start: Path) -> Workspace | None:
    for root in (start, *start.parents):
        if Workspace(root).exists:
            return _followed(Workspace(root))
    return None


def _named_workspace(given: str | os.PathLike[str], fix: str) -> Workspace:
    """Return the workspace at a path. Hooks and MCP entries still name the old place of one that has moved."""
    root = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111 - keeps an unknown ~user as it is
    if os.path.isdir(root):  # noqa: PTH112
        return _followed(Workspace(root))
    if os.path.lexists(root):
        raise InputError(f"The workspace {root} is not a folder.", fix)
    with suppress(OSError):
        _nearest_workspace(Path.cwd())  # an assistant that starts in the new place may be the first to see it
    new_root = _places().moved_to(root)
    if new_root and Workspace(new_root).exists:
        return Workspace(new_root)
    raise InputError(f"The workspace {root} does not exist.", f"{fix} {_IF_MOVED}")


def _followed(workspace: Workspace) -> Workspace:
    """Return the workspace, having recorded its move if it has left another place. A copy has left none."""
    with suppress(RefusedError):  # the command can do without
        old_root = recorded_place(workspace.folder)
        if old_root is None and os.path.lexists(workspace.state):  # 0.1.0 installed it
            old_root = _places().remembered()
        if old_root and not Workspace(old_root).exists:
            _places().follow(workspace.folder, old_root)
    return workspace


def _in_place_of_missing(here: Path, missing: Path) -> Workspace:
    """Return the current folder, for reading only, if it has repositories. Otherwise raise `InputError`."""
    error = _missing_error(missing)
    if not os.path.lexists(here / ".git") and not any(here.glob("*/.git")):
        raise error
    warn(Notice("workspace", f"{error.message} {here} is read in its place.", error.fix))
    return Workspace(here, in_place_of=missing)


def _missing_error(root: Path) -> InputError:
    fix = f"{_IF_MOVED} To start a new one, run `engineer-brain install ASSISTANT FOLDER`."
    return InputError(f"Your workspace is no longer at {root}.", fix)


def _places() -> WorkspacePlaces:
    return WorkspacePlaces(user_config_folder())
