"""What the user is told when a repository cannot be read in full: the cause, and the fix."""

import re
from datetime import datetime
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import one_line, shell_word
from engineer_brain.core.text.wording import plural
from engineer_brain.sources.git.records import RepoScan
from engineer_brain.sources.git.runner import GitError, StartError

START_FIX = "Check that git runs, and the limits that `ulimit -n` and `ulimit -u` show."
_UNKNOWN_FEATURE = re.compile(
    r"unknown repository extensions? found:\s*(\S+)|Expected git repo version|do not understand"
)
_NO_LFS = re.compile(r"git-lfs.*(?:not found|not recognized|No such file)|'lfs' is not a git command")


def failure_warning(repo: str, path: Path, outcome: str, error: Exception) -> Notice:
    """Return the warning for a failure of git. `outcome` follows the repository's name: "was not checked"."""
    cause = one_line(str(error))
    folder = shell_word(path)
    stderr = error.stderr if isinstance(error, GitError) else ""
    if isinstance(error, GitError) and error.timed_out:
        fix = "Raise `git_timeout` in .engineer-brain/config.toml, or list the repository under `exclude`."
    elif isinstance(error, StartError):
        fix = START_FIX
    elif "dubious ownership" in cause:
        cause = "it belongs to another user"
        fix = f"If you trust it, run: git config --global --add safe.directory {folder}"
    elif cause.startswith("usage:"):
        cause = "this git is too old"
        fix = "Install git 2.39 or later."
    elif feature := _UNKNOWN_FEATURE.search(stderr):
        cause = f"it uses {one_line(feature[1] or 'a format')}, which this git is too old to read"
        fix = "Install a newer git. The reftable format (refstorage) needs 2.45 or later."
    elif _NO_LFS.search(stderr):
        cause = "it uses Git LFS, and git-lfs is not installed"
        fix = "Install git-lfs, or put it on your PATH."
    else:
        fix = f"See what `git -C {folder} status` and `git fsck` say, clone it again, or list it under `exclude`."
    return Notice("git", f"{repo} {outcome}: {cause}.", fix, "repo_unchecked", repo)


def no_repositories_warning(root: Path) -> Notice:
    fix = "Give the folder that holds your clones, or check `include` and `exclude` in config.toml."
    return Notice("git", f"There are no git repositories under {root}.", fix)


def scan_warnings(scan: RepoScan, *, is_up_to_now: bool) -> list[Notice]:
    """Return the warnings for what a scan had to leave out."""
    name = scan.repo.name
    warnings = []
    if scan.cut_short:
        message = f"{name} is a shallow clone, so its older commits are not counted."
        fix = f"Run: git -C {shell_word(scan.repo.path)} fetch --unshallow"
        warnings.append(Notice("git", message, fix, "repo_unchecked", name))
    if scan.unknown_paths:
        message = f"{name} lacks the objects to list the files of {plural(scan.unknown_paths, 'commit')}."
        warnings.append(Notice("git", message, "They are counted. For their files, use a full clone.", repo=name))
    if scan.jj_failure:
        message = (
            f"{name} was read without jj, so work that git has no branch for is missing: {one_line(scan.jj_failure)}."
        )
        fix = (
            "Put jj on your PATH and see that `jj log` runs there, or give the work a bookmark and run `jj git export`."
        )
        warnings.append(Notice("git", message, fix, "repo_unchecked", name))
    if scan.next_commit and is_up_to_now:
        moment, hash = scan.next_commit
        dated = f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
        message = f"Commit {hash[:7]} in {name} is dated {dated}, so it is not counted yet."
        fix = "Check the clock of the machine that made it. To count it now, give a later --as-of."
        warnings.append(Notice("git", message, fix, repo=name))
    return warnings
