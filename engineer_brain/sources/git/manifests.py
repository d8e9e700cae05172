"""Reads a repository's dependency manifests from git's objects. No other file is read, and never the work tree."""

import re

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.dependencies import Manifest
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import listing
from engineer_brain.sources.git.blobs import Blob, Limits, list_blobs, read_blobs, select_blobs
from engineer_brain.sources.git.clone import Clone
from engineer_brain.sources.git.manifest_formats import (
    DamagedManifestError,
    format_of,
    parse_manifest,
    with_aliases_resolved,
)

LIMITS = Limits(files=500, file_bytes=500_000, total_bytes=5_000_000)

_FOREIGN_FOLDER = re.compile(
    r"(?:^|/)(?:\.[^/]*|_?vendor(?:ed)?|node_modules|third[-_]?party|3rdparty|site-packages|docs?"
    r"|_*tests?_*|testdata|_*fixtures?_*|e2e)/",
    re.IGNORECASE,
)


def read_manifests(clone: Clone, settings: Settings) -> tuple[list[Manifest], list[Notice]]:
    """Return the manifests on the default branch, and a warning for each reason that some were left out.

    Raises `GitError` if the repository cannot be read at all.
    """
    tip = clone.read_refs(settings).default_or_current
    if not tip:
        return [], []
    blobs = sorted(filter(_is_own_manifest, list_blobs(clone.git, tip)), key=lambda blob: blob.path.count("/"))
    selection = select_blobs(clone.git, blobs, LIMITS)

    manifests = []
    damaged = []
    for path, text in read_blobs(clone.git, selection.readable):
        try:
            manifests.append(parse_manifest(path, text))
        except DamagedManifestError as error:
            damaged.append(f"{path}: {error}")

    large = f"a manifest is read up to {LIMITS.file_bytes // 1000} kB"
    many = f"a repository's manifests are read up to {LIMITS.files} files and {LIMITS.total_bytes // 1_000_000} MB"
    by_hand = "If BRAIN.md lacks a technology for that, rate it there yourself."
    warnings = []
    for left_out, reason, fix in (
        (damaged, "they are damaged", "Mend them on the default branch."),
        (_paths(selection.missing), "the clone lacks their contents, and nothing is fetched", "Use a full clone."),
        (_paths(selection.too_large), large, by_hand),
        (_paths(selection.too_many), many, by_hand),
    ):
        if left_out:
            message = f"Manifests of {clone.name} were left out ({listing(map(one_line, left_out))}): {reason}."
            warnings.append(Notice("manifests", message, fix, repo=clone.name))
    return with_aliases_resolved(manifests), warnings


def _is_own_manifest(blob: Blob) -> bool:
    """Return whether a file is a manifest of the project itself, and not of its tests, docs or copied code."""
    return format_of(blob.path) is not None and not _FOREIGN_FOLDER.search(blob.path)


def _paths(blobs: list[Blob]) -> list[str]:
    return [blob.path for blob in blobs]
