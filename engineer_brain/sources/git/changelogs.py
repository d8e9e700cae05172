"""Reads a repository's changelog files from git's objects. No other file is read, and never the work tree."""

import re
from typing import NamedTuple

from engineer_brain.core.errors import Notice
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.commit_messages import read_version
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import listing
from engineer_brain.sources.git.blobs import PLAIN_MODE, Blob, Limits, list_blobs, read_blobs, select_blobs
from engineer_brain.sources.git.clone import Clone
from engineer_brain.sources.git.refs import Ref
from engineer_brain.sources.git.runner import Git

MAX_FILES = 300
MAX_FILE_BYTES = 2_000_000
MAX_TOTAL_BYTES = 8_000_000
"""All three limits hold for each repository."""
MAX_RELEASES = 16
"""At how many releases a file is read that each release overwrites."""
_MAX_FOLDERS = 5

_NAMES = r"change[-_]?logs?|changes|history|news|release[-_]?notes|releases|whats[-_]?new"
_PROSE = r"\.(?:md|markdown|rst|txt)"
_NAMED_FILE = re.compile(rf"(?:{_NAMES})(?:[-_.]v?\d[\w.]*)?{_PROSE}", re.IGNORECASE)
_BARE_FILE = re.compile(r"CHANGELOG|Change[Ll]og|CHANGES|Changes|HISTORY|NEWS|RELEASE[-_]?NOTES")
_NAMED_FOLDER = re.compile(rf"{_NAMES}|changelog\.d|newsfragments", re.IGNORECASE)
_FILE_IN_FOLDER = re.compile(rf"(?=.*(?:\d|unreleased)).+{_PROSE}", re.IGNORECASE)
_FOREIGN_FOLDER = re.compile(
    r"\..*|vendor(?:ed)?|_vendor|node_modules|third[-_]?party|3rdparty|external|deps|pods|tests?|testdata|fixtures",
    re.IGNORECASE,
)
_OVERWRITTEN_FILE = re.compile(rf"release[-_]?notes(?:{_PROSE})?", re.IGNORECASE)


class ChangelogFile(NamedTuple):
    path: str
    text: str


def read_changelog_files(clone: Clone, settings: Settings, until: int) -> tuple[list[ChangelogFile], list[Notice]]:
    """Return the changelogs on the default branch, and a warning for those that were left out.

    Some projects start their RELEASE-NOTES afresh after each release, so that file is also read as it stood at the
    last releases up to the moment `until`. Raises `GitError` if the repository cannot be read at all.
    """
    refs = clone.read_refs(settings)
    tip = refs.default_or_current
    if not tip:
        return [], []
    blobs = sorted(_changelog_blobs(clone.git, tip), key=_reading_order)
    overwritten = [blob.path for blob in blobs if _OVERWRITTEN_FILE.fullmatch(blob.path)]
    if overwritten:
        for release in _last_releases(refs.tags, until):
            blobs += _changelog_blobs(clone.git, release, *overwritten)
    readable, warnings = _within_limits(clone, list(dict.fromkeys(blobs)))
    return [ChangelogFile(path, mask_secrets(text)) for path, text in read_blobs(clone.git, readable)], warnings


def _is_changelog(path: str, mode: str) -> bool:
    """Return whether a file is one of the project's own changelogs. A script is none."""
    *folders, name = path.split("/")
    if _BARE_FILE.fullmatch(name):
        is_named = mode == PLAIN_MODE
    elif _FILE_IN_FOLDER.fullmatch(name) and any(map(_NAMED_FOLDER.fullmatch, folders)):
        is_named = True
    else:
        is_named = bool(_NAMED_FILE.fullmatch(name))
    return is_named and len(folders) <= _MAX_FOLDERS and not any(map(_FOREIGN_FOLDER.fullmatch, folders))


def _changelog_blobs(git: Git, ref: Ref, *paths: str) -> list[Blob]:
    """Return the changelogs in a commit: all of them, or those at `paths`."""
    return [blob for blob in list_blobs(git, ref, *paths) if _is_changelog(blob.path, blob.mode)]


def _reading_order(blob: Blob) -> tuple[int, list[int]]:
    """Return a key that puts first what the limits should spare: the top folder, and then the highest version."""
    return blob.path.count("/"), [-int(number) for number in re.findall(r"\d{1,9}", blob.path)]


def _last_releases(tags: list[Ref], until: int) -> list[Ref]:
    """Return the last final releases up to `until` and the first one after it, newest first."""
    releases = []
    for tag in sorted(tags, key=lambda tag: tag.time):
        version = read_version(tag.name)
        if version and version.is_final:
            releases.append(tag)
            if tag.time > until:
                break
    return releases[::-1][:MAX_RELEASES]


def _within_limits(clone: Clone, blobs: list[Blob]) -> tuple[list[Blob], list[Notice]]:
    """Return the blobs that the clone has and the limits allow, and a warning for each reason that others are not."""
    selection = select_blobs(clone.git, blobs, Limits(MAX_FILES, MAX_FILE_BYTES, MAX_TOTAL_BYTES))
    warnings = []
    many = f"a repository's changelogs are read up to {MAX_FILES} files and {MAX_TOTAL_BYTES // 1_000_000} MB"
    large = f"a changelog is read up to {MAX_FILE_BYTES // 1_000_000} MB"
    for left_out, reason, fix in (
        (selection.missing, "the clone lacks their contents, and nothing is fetched", "Use a full clone."),
        (selection.too_large, large, "Move its old releases to a file of their own, such as changelogs/1.x.md."),
        (selection.too_many, many, "If a highlight lacks its impact for that, write it in yourself."),
    ):
        if left_out:
            paths = listing(dict.fromkeys(one_line(blob.path) for blob in left_out))
            message = f"Changelogs of {clone.name} were left out ({paths}): {reason}."
            warnings.append(Notice("changelogs", message, fix, repo=clone.name))
    return selection.readable, warnings
