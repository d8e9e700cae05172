"""Who has changed a file or folder."""

from collections.abc import Iterable
from typing import NamedTuple

from engineer_brain.core.text.masking import mask_each
from engineer_brain.sources.git.runner import Git

_REV_LIST = ("rev-list", "--no-commit-header", "--no-merges", "--encoding=UTF-8", "--format=%at%x00%aN%x00%aE%x00%s")


class PathCommit(NamedTuple):
    """A commit to a path, by anyone."""

    authored: int
    name: str
    email: str
    """After the mailmap, case-folded."""
    subject: str


def commits_to_paths(git: Git, paths: Iterable[str], until: int) -> list[PathCommit]:
    """Return everyone's commits to these paths in the history of HEAD, merges aside. A rename is not followed."""
    pathspecs = "".join(f":(literal){path}\n" for path in paths if "\n" not in path)
    if not pathspecs:
        return []
    output = git.run(*_REV_LIST, "--stdin", stdin=f"HEAD\n--\n{pathspecs}".encode(errors="surrogateescape"))
    commits = []
    for line in mask_each(output.split(b"\n")):
        fields = line.decode(errors="replace").split("\0", 3)
        if len(fields) == 4 and fields[0].isdigit() and int(fields[0]) <= until:
            authored, name, email, subject = fields
            commits.append(PathCommit(int(authored), name, email.casefold(), subject))
    return commits
