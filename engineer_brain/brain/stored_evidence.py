"""`evidence.json`: what each repository proved when it was last read. It outlives the clone."""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from engineer_brain.brain.repo_work import RepoWork
from engineer_brain.core.storage.files import read_bytes, require_size, write_bytes
from engineer_brain.core.storage.versioned import read_versioned_json
from engineer_brain.core.workspace import Workspace

FORMAT = 1
_DAMAGED_NAME = "evidence.json.damaged"
_LANDMARKS = 5


@dataclass(frozen=True)
class StoredRepo:
    """One repository's evidence. The other fields tell whether `work` is needed, without unpacking it."""

    name: str
    read_at: int
    """The moment up to which the history was read, when the work last changed."""
    authors: list[str]
    """The addresses and names that stood for the user."""
    landmarks: list[int]
    """When the user's oldest few landed commits were written, and the newest few.

    They tell it from another project of its name, and from a clone that was set back.
    """
    digest: str
    """Changes with the work. It is empty once the message bodies have been dropped."""
    work: str

    @classmethod
    def of(cls, work: RepoWork, read_at: int, authors: list[str]) -> "StoredRepo":
        landed = [commit for commit in work.parts["commits"] if commit.landed]
        pushed = [commit for commit in landed if commit.pushed]  # what is not yet pushed may well be rewritten
        oldest = sorted(commit.authored for commit in landed)[:_LANDMARKS]
        newest = sorted(commit.authored for commit in pushed or landed)[-_LANDMARKS:]
        return cls(work.repo.name, read_at, authors, sorted({*oldest, *newest}), work.digest(), work.pack())

    @property
    def oldest_landmarks(self) -> list[int]:
        return self.landmarks[:_LANDMARKS]

    @property
    def newest_landmarks(self) -> list[int]:
        return self.landmarks[-_LANDMARKS:]

    @property
    def checksum(self) -> int:
        facts = json.dumps([self.name, self.read_at, self.authors, self.landmarks, self.digest])
        return zlib.crc32(self.work.encode(), zlib.crc32(facts.encode()))


def read_evidence(workspace: Workspace) -> list[StoredRepo]:
    """Return what is stored. Raises `DamagedError`, or `RefusedError` if a newer release wrote the file."""
    fix = (
        f"Put back a copy from a backup. Or run `engineer-brain update`, which keeps it as {_DAMAGED_NAME} "
        "and starts anew from the repositories that are here."
    )
    return read_versioned_json(workspace.evidence, FORMAT, _repos_in, fix) or []


def save_evidence(workspace: Workspace, repos: list[StoredRepo], *, replaces_damaged: bool) -> None:
    """Store the evidence. The caller holds the workspace's lock."""
    path = workspace.evidence
    if replaces_damaged:
        write_bytes(path.with_name(_DAMAGED_NAME), read_bytes(path) or b"", mode=0o600)
    entries = [vars(repo) | {"checksum": repo.checksum} for repo in repos]
    data = json.dumps({"format": FORMAT, "repositories": entries}, indent=1).encode() + b"\n"
    require_size(path, len(data), "would be")
    write_bytes(path, data, mode=0o600)


def _repos_in(document: dict[str, Any]) -> list[StoredRepo]:
    repos = []
    for entry in document["repositories"]:
        checksum = entry.pop("checksum")
        repo = StoredRepo(**entry)
        if repo.checksum != checksum:
            raise ValueError(repo.name)
        repos.append(repo)
    return repos
