"""The paths and line counts of commits. File contents never leave git."""

import sys
from collections.abc import Callable, Iterator

from engineer_brain.core.activity import Commit
from engineer_brain.sources.git.runner import Git, GitError

_DIFF_TREE = ("diff-tree", "--stdin", "-r", "-z", "--root", "--always")
_GIVE_UP_AFTER = 25  # commits with missing objects; a partial clone lacks them for all


def add_paths(git: Git, commits: list[Commit], *, blobs: bool, step: Callable[[float], None]) -> None:
    """A commit whose trees are missing keeps `paths` None."""
    for commit, fields in _diffs(git, commits, ("--raw", "--no-renames"), 2000, step):
        commit.paths = tuple(sys.intern(path.decode(errors="replace")) for path in fields[1::2])
        if blobs:
            changes = zip(fields[::2], fields[1::2], strict=True)
            commit.blobs = tuple(hash((path, status.split()[3])) for status, path in changes)


def add_lines(git: Git, commits: list[Commit], step: Callable[[float], None]) -> None:
    """A moved file counts only the lines that changed. A commit whose contents are missing keeps `lines` None."""
    for commit, fields in _diffs(git, commits, ("--numstat", "--find-renames"), 100, step):
        counts: dict[str, tuple[int, int]] = {}
        rest = iter(fields)
        for entry in rest:
            added, deleted, path = entry.split(b"\t", 2)
            if not path:
                _, path = next(rest), next(rest)
            counts[path.decode(errors="replace")] = (int(added), int(deleted)) if added.isdigit() else (0, 0)
        commit.lines = tuple(counts.get(path, (0, 0)) for path in commit.paths or ())


def _diffs(
    git: Git, commits: list[Commit], options: tuple[str, ...], batch: int, step: Callable[[float], None]
) -> Iterator[tuple[Commit, list[bytes]]]:
    """Each commit with its fields of output. git stops at a missing object, so we go on from the commit after it."""
    done = failures = 0
    while done < len(commits) and failures < _GIVE_UP_AFTER:
        asked = commits[done : done + batch]
        hashes = [commit.hash.encode() for commit in asked]
        try:
            parts = _split(git.run(*_DIFF_TREE, *options, stdin=b"\n".join(hashes) + b"\n"), hashes)
            done += len(asked)
        except GitError as error:
            if error.timed_out:
                raise
            parts = _split(error.output, hashes)[:-1]  # the last may be cut short
            if not parts and len(asked) > 1:  # the first may be whole, and the second the one at fault
                yield from _diffs(git, asked[:1], options, 1, lambda _: None)
            failures += not parts
            done += len(parts) or 1
        yield from zip(asked, parts, strict=False)
        step(done / len(commits))


def _split(output: bytes, hashes: list[bytes]) -> list[list[bytes]]:
    parts: list[list[bytes]] = []
    expected = iter(hashes)
    upcoming = next(expected, None)
    for field in output.split(b"\0")[:-1]:
        if field == upcoming:
            parts.append([])
            upcoming = next(expected, None)
        elif parts:
            parts[-1].append(field)
    return parts
