"""Finds the repositories in a workspace, without starting git."""

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.settings.schema import Settings, matches_any_pattern
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.workspace import FOLDER, TEAM_FOLDER

MAX_DEPTH = 8
DEPTH_INSIDE_A_REPOSITORY = 2
_DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "bower_components", "vendor", "site-packages", "venv", "__pycache__", "Pods", "Carthage", "_deps"}
)
_BUILD_FOLDERS = frozenset({"build", "_build", "deps", "dist", "target"})  # only inside a repository
_TOOL_FOLDERS = {FOLDER, TEAM_FOLDER} | frozenset(
    {".git", ".jj", ".cache", ".cargo", ".nvm", ".oh-my-zsh", ".pyenv", ".rbenv", ".asdf", ".terraform", ".venv"}
)


@dataclass(frozen=True)
class Checkout:
    """A folder with a repository's files in it: the main one, or a linked worktree."""

    name: str
    path: Path


@dataclass
class RepoLocation:
    """One repository, with its worktrees in the workspace."""

    name: str
    path: Path
    git_dir: Path
    checkouts: list[Checkout] = field(default_factory=list)
    """Empty for a bare repository, such as the one that jj hides in `.jj/`."""
    jj_root: Path | None = None
    """The folder that holds `.jj/`, if jj manages the repository."""


def find_repositories(root: Path, settings: Settings) -> tuple[list[RepoLocation], list[Notice]]:
    """Return the repositories under `root` by name, and a warning for each folder that could not be searched.

    Of two ways to one folder, the one without a link gives the name.
    """
    search = _FolderSearch(root, settings)
    search.run()
    locations = sorted(search.found.values(), key=lambda location: location.name)
    if settings.include:
        locations = [location for location in locations if matches_any_pattern(location.name, settings.include)]
    return locations, search.warnings


class _FolderSearch:
    """A breadth-first walk of the workspace, which follows links last."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.settings = root, settings
        self.found: dict[str, RepoLocation] = {}
        self.warnings: list[Notice] = []
        self.repo_folders: tuple[str, ...] = ()
        self.seen: set[str] = set()
        # Each entry is a real path, its name from the workspace, and the levels left to look into.
        self.folders = deque([(str(root), "", MAX_DEPTH)])
        self.links: deque[tuple[str, str, int]] = deque()

    def run(self) -> None:
        for name in self.settings.include:  # a folder that is named outright is read wherever it lies
            folder = self.root / name
            if os.path.isdir(folder):  # noqa: PTH112 - unlike Path.is_dir, never raises
                self.links.append((os.path.realpath(folder), Path(name).as_posix(), MAX_DEPTH))
        while self.folders or self.links:
            path, name, depth = (self.folders or self.links).popleft()
            is_excluded = self.settings.exclude and matches_any_pattern(name, self.settings.exclude)
            if path not in self.seen and not is_excluded:
                self.seen.add(path)
                self._visit(path, name, depth)

    def _visit(self, path: str, name: str, depth: int) -> None:
        if depth <= 0 and not _may_be_repository(path):
            return
        try:
            with os.scandir(path) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            message = f"The folder {name or path} was not searched: {error.strerror}."
            self.warnings.append(Notice("git", message, "Check its permissions, or list it under `exclude`."))
            return
        skipped = _DEPENDENCY_FOLDERS | _TOOL_FOLDERS
        if ".git" in entries or ".jj" in entries:
            if ".git" in entries:
                self._add(Path(path), name, bare=False)
            if ".jj" in entries:
                self._add_jj(Path(path), name)
            skipped |= _BUILD_FOLDERS
            self.repo_folders += (f"{path}{os.sep}",)
            if name:  # a workspace that is itself a repository is searched in full
                depth = DEPTH_INSIDE_A_REPOSITORY
            if ".gitmodules" in entries:
                self._queue_submodules(path, name)
        elif {"HEAD", "objects", "refs"} <= entries.keys():
            self._add(Path(path), name, bare=True)
            return
        elif "pyvenv.cfg" in entries:
            return
        elif not self._is_inside_a_repository(path):
            self._warn_of_dead_links(entries.values(), name)
        for child in sorted(entries.keys() - skipped):
            self._queue(entries[child], f"{name}/{child}" if name else child, depth - 1)

    def _is_inside_a_repository(self, path: str) -> bool:
        return f"{path}{os.sep}".startswith(self.repo_folders)

    def _warn_of_dead_links(self, entries: Iterable[os.DirEntry[str]], folder: str) -> None:
        """Warn of each link that leads out of the workspace to nothing, as one to an unplugged disk does."""
        for entry in entries:
            if not entry.is_symlink() or entry.name.startswith(".") or os.path.exists(entry.path):  # noqa: PTH110
                continue
            name = one_line(f"{folder}/{entry.name}".lstrip("/"))
            is_settled = matches_any_pattern(name, self.settings.retired_repos + self.settings.gone_repos)
            leads_out = not Path(os.path.realpath(entry.path)).is_relative_to(self.root)
            if leads_out and self.settings.scans(name) and not is_settled:
                message = f"{name} was not checked: it is a link to something that is not there."
                fix = "Connect its disk, remove the link, or list it under `exclude`."
                self.warnings.append(Notice("git", message, fix, "repo_unchecked", name))

    def _queue(self, entry: os.DirEntry[str], name: str, depth: int) -> None:
        try:
            if not entry.is_dir():
                return
        except OSError:  # a loop of links
            return
        if entry.name == ".worktrees":
            depth = min(depth, 1)
        elif entry.name.startswith("."):
            depth = min(depth, 0)
        if not entry.is_symlink():
            self.folders.append((entry.path, name, depth))
        elif not self.root.is_relative_to(target := os.path.realpath(entry.path)):
            self.links.append((target, name, depth))

    def _queue_submodules(self, path: str, name: str) -> None:
        for line in _read(Path(path, ".gitmodules")).splitlines():
            key, _, value = line.partition("=")
            inner = value.strip().strip('"')
            if key.strip() == "path" and ".." not in Path(inner).parts and not Path(inner).anchor:
                self.folders.append((os.path.realpath(Path(path, inner)), f"{name}/{inner}".lstrip("/"), 0))

    def _add(self, path: Path, name: str, *, bare: bool) -> None:
        name = self._display_name(name)
        git_dir, is_linked = (path, False) if bare else _git_dir(path)
        location = self.found.setdefault(os.path.realpath(git_dir), RepoLocation(name, path, git_dir))
        if bare:
            return
        if not is_linked:
            location.name, location.path = name, path
        location.checkouts.append(Checkout(name, path))

    def _add_jj(self, root: Path, name: str) -> None:
        """Add the git store of a jj workspace. If it is the folder's own `.git`, it has been found already."""
        main_repo = _read(root / ".jj/repo")  # in a second workspace it is a file, which names the first one's
        store = root / ".jj" / (main_repo.strip() or "repo") / "store"
        target = _read(store / "git_target").strip()
        if not target:
            return
        git_dir = Path(os.path.realpath(store / target))
        location = self.found.setdefault(str(git_dir), RepoLocation(self._display_name(name), git_dir, git_dir))
        if not main_repo and not location.checkouts:
            location.name = self._display_name(name)
        if not main_repo or not location.jj_root:
            location.jj_root = root

    def _display_name(self, name: str) -> str:
        return one_line(name or self.root.name or str(self.root))


def _may_be_repository(path: str) -> bool:
    return os.path.lexists(f"{path}/.git") or path.endswith(".git") or os.path.lexists(f"{path}/.jj")


def _git_dir(checkout: Path) -> tuple[Path, bool]:
    """Return the folder that a repository's worktrees share, and whether this checkout is a linked worktree."""
    pointer = _read(checkout / ".git")
    if not pointer.startswith("gitdir:"):
        return checkout / ".git", False
    own = checkout / pointer.removeprefix("gitdir:").strip()
    common = _read(own / "commondir").strip()
    if common:
        return own / common, True
    return own, False


def _read(path: Path) -> str:
    """Return the text of one of git's small files, or nothing. What is wrong with it, git will report."""
    try:
        return os.fsdecode(path.read_bytes()).replace("\0", "") if path.is_file() else ""
    except (OSError, UnicodeError):
        return ""
