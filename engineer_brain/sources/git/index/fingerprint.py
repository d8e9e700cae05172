"""Tells, without starting git, whether anything has changed that git's answers about a repository depend on."""

import hashlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from engineer_brain.core.version import __version__
from engineer_brain.sources.git.config import Config
from engineer_brain.sources.git.discovery import RepoLocation

_REF_FOLDERS = ("refs/heads", "refs/remotes", "refs/tags", "refs/replace")
_HEAD_FILES = ("HEAD", "reftable/tables.list")
_GRAFT_FILES = ("shallow", "info/grafts")
_DIFF_SETTINGS = ("diff.", "submodule.", "core.usereplacerefs", "core.bigfilethreshold", "core.attributesfile")
_CODE_FOLDERS = (
    "sources/git",
    "sources/git/index",
    "core/records",
    "core/text",
    "insight/commits",
    "insight/changelogs",
    "insight/changes",
    "insight/ranking",
    "insight/expertise",
)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def repo_state(location: RepoLocation, config: Config) -> str:
    """Return a digest that changes with a repository's refs, worktrees, mailmap, depth and configuration.

    Small files count by their content, so that two commits within one tick of the clock differ.
    """
    git_dir = os.fspath(location.git_dir)
    files = [f"{git_dir}/{name}" for name in _HEAD_FILES + _GRAFT_FILES]
    for folder in _REF_FOLDERS:
        files += _files_under(f"{git_dir}/{folder}")
    for worktree in _listing(f"{git_dir}/worktrees"):
        files += [f"{worktree.path}/{name}" for name in _HEAD_FILES]
    files += [f"{location.path}/.mailmap", f"{location.path}/.gitmodules"]
    if mailmap := config.get("mailmap.file"):
        files.append(_configured_file(location, mailmap))
    contents = [(file, _content(file)) for file in sorted(files)]
    stamps = [_stamp(f"{git_dir}/{name}") for name in ("packed-refs", "objects", "objects/pack")]
    return digest_of(_code_version(), location, config, contents, stamps, _jj_operations(location))


def facts_version(location: RepoLocation, config: Config, replacements: Iterable[str] = ()) -> str:
    """Return a digest of all that can change a commit's parents or paths while its hash stays the same."""
    files = [f"{location.git_dir}/{name}" for name in _GRAFT_FILES] + [f"{location.path}/.gitmodules"]
    settings = [(key, value) for key, value in config.items() if key.startswith(_DIFF_SETTINGS)]
    return digest_of(_code_version(), [_content(file) for file in files], settings, sorted(replacements))


def attributes_version(location: RepoLocation, config: Config, paths: Iterable[str]) -> str:
    """Return a digest of the attributes that apply to `paths`. They say which files have no lines to count."""
    folders = {""}
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    config_home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    users_own = config.get("core.attributesfile") or f"{config_home}/git/attributes"
    files = [_configured_file(location, users_own), f"{location.git_dir}/info/attributes"]
    files += [f"{location.path}/{folder}/.gitattributes" for folder in sorted(folders)]
    contents = {file: _content(file) for file in files}
    return digest_of([(file, content) for file, content in contents.items() if content])


@cache
def _code_version() -> str:
    """Return a digest of the code that made what is kept, so that no other version's conclusions are used."""
    package = Path(__file__).parents[3]
    stamps = []
    for folder in _CODE_FOLDERS:
        for entry in _listing(f"{package}/{folder}"):
            if entry.name.endswith((".py", ".toml")):
                stamps.append((entry.path, _stamp(entry.path)))
    return digest_of(__version__, sys.version, sorted(stamps))


def _jj_operations(location: RepoLocation) -> list[str]:
    """Return the names of jj's latest operations, which every command of jj that changes anything renews."""
    if not location.jj_root:
        return []
    repo = location.jj_root / ".jj/repo"
    if main_repo := _content(str(repo)):
        repo = repo.parent / os.fsdecode(main_repo).strip()
    return sorted(entry.name for entry in _listing(f"{repo}/op_heads/heads"))


def _configured_file(location: RepoLocation, setting: str) -> str:
    return os.path.join(location.path, os.path.expanduser(setting))  # noqa: PTH111, PTH118 - these never raise


def _listing(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _files_under(folder: str) -> list[str]:
    files = []
    for entry in _listing(folder):
        if entry.is_dir(follow_symlinks=False):
            files += _files_under(entry.path)
        else:
            files.append(entry.path)
    return files


def _stamp(path: str) -> tuple[int, int, int] | None:
    """Return what changes when a file is replaced or a folder's entries change, or None if it is not there."""
    try:
        found = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def _content(path: str) -> bytes | None:
    """Return a file's bytes, up to 16 MB, or None if it cannot be read."""
    try:
        file = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))  # a pipe in its place must not block
    except (OSError, ValueError):
        return None
    try:
        return os.read(file, min(os.fstat(file).st_size, 16 << 20))
    except OSError:
        return None
    finally:
        os.close(file)
