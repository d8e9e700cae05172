"""The titles, impacts, pins and drops that the user gave with `highlight`, and which work each is about."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from engineer_brain.core.text.commit_messages import split_number
from engineer_brain.insight.changes.change import Change

SHORT_HASH = 7
"""The fewest characters of a hash that name a commit."""
THEME_PREFIX = "theme:"

_PULL_KEY = re.compile(r"(?P<repo>.+?) ?[#!](?P<number>[1-9][0-9]{0,8})")
HASH_KEY = re.compile(rf"[0-9a-f]{{{SHORT_HASH},64}}")
TICKET_KEY = re.compile(r"[a-z][a-z0-9_]*-[0-9]+")


@dataclass(frozen=True)
class Annotation:
    """What the user said of one change, ticket or theme."""

    title: str | None = None
    impact: str | None = None
    dropped: bool = False
    """Whether it is kept out of the highlights. It still counts."""
    pinned: bool = False
    """Whether it is a highlight whatever its rank."""


def merge_annotations(annotations: list[Annotation]) -> Annotation:
    """Return one annotation with the first title and the first impact. It is dropped, or pinned, if any of them is."""
    return Annotation(
        title=next((each.title for each in annotations if each.title), None),
        impact=next((each.impact for each in annotations if each.impact), None),
        dropped=any(each.dropped for each in annotations),
        pinned=any(each.pinned for each in annotations),
    )


def pull_key(repo: str, number: int) -> str:
    return f"{repo}#{number}"


def theme_key(name: str) -> str:
    return f"{THEME_PREFIX} {name}"


def without_repos(heading: str) -> str:
    """Return a theme's heading without the "(api and web)" that it has only in a review of several repositories."""
    return re.sub(r" \([^()]*\)$", "", heading)


def normal_key(key: str) -> str | None:
    """Return the one spelling of a key, or None if it names no pull request, commit, ticket or theme."""
    text = " ".join(key.casefold().split())
    if text.startswith(THEME_PREFIX):
        name = text.removeprefix(THEME_PREFIX).strip()
        return theme_key(name) if name else None
    if pull := _PULL_KEY.fullmatch(text):
        return pull_key(pull["repo"], int(pull["number"]))
    if HASH_KEY.fullmatch(text) or TICKET_KEY.fullmatch(text):
        return text
    return None


def pull_numbers(change: Change) -> list[int]:
    """Return the number of the change's pull request, then those that its commits landed with."""
    numbers = [change.number]
    for commit in change.commits:
        if commit.merge:
            numbers.append(commit.merge.number)
        if commit.landed:
            numbers.append(split_number(commit.subject)[1])
    return [number for number in dict.fromkeys(numbers) if number]


def all_hashes(change: Change) -> list[str]:
    """Return the hashes of the change's commits, and of the merges that brought them in."""
    hashes = []
    for commit in change.commits:
        hashes.append(commit.hash)
        if commit.merge and HASH_KEY.fullmatch(commit.merge.hash):
            hashes.append(commit.merge.hash)
    return list(dict.fromkeys(hashes))


class Annotations:
    """All that the user has said. A key is `repo#12`, a commit's hash or its start, a ticket, or `theme: NAME`."""

    def __init__(self, by_key: Mapping[str, Annotation] | None = None) -> None:
        self._by_key: dict[str, Annotation] = {}
        self._hashes_by_start: dict[str, list[str]] = {}
        for written, annotation in (by_key or {}).items():
            key = normal_key(written) or written
            self._by_key[key] = annotation
            if HASH_KEY.fullmatch(key):
                self._hashes_by_start.setdefault(key[:SHORT_HASH], []).append(key)

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def __contains__(self, key: str) -> bool:
        return normal_key(key) in self._by_key

    def keys_of(self, change: Change) -> list[str]:
        """Return the keys under which something is said of the change: by pull request first, then by commit."""
        if not self._by_key:
            return []
        keys = [pull_key(change.repo.casefold(), number) for number in pull_numbers(change)]
        for hash in all_hashes(change):
            for start in self._hashes_by_start.get(hash[:SHORT_HASH], ()):
                if hash.startswith(start):
                    keys.append(start)
        return [key for key in keys if key in self._by_key]

    def of_change(self, change: Change) -> Annotation | None:
        """Return what is said of the change's pull request or of any of its commits. The first title or impact wins."""
        said = [self._by_key[key] for key in self.keys_of(change)]
        if not said:
            return None
        merged = merge_annotations(said)
        return replace(merged, pinned=merged.pinned and not merged.dropped)

    def of_ticket(self, key: str) -> Annotation | None:
        return self._by_key.get(key.casefold())

    def of_theme(self, name: str) -> Annotation | None:
        """Return what is said of the theme with this heading, with or without the repositories at its end."""
        exact = self._by_key.get(normal_key(theme_key(name)) or "")
        return exact or self._by_key.get(normal_key(theme_key(without_repos(name))) or "")

    def theme_titles(self) -> dict[str, str]:
        """Return the user's titles for themes, by the themes' own names."""
        titles = {}
        for key, annotation in self._by_key.items():
            if key.startswith(THEME_PREFIX) and annotation.title:
                titles[key.removeprefix(THEME_PREFIX).strip()] = annotation.title
        return titles


def retitled(change: Change, title: str) -> Change:
    """Return the change under the user's own title, to which no report adds a type or a scope."""
    return replace(change, title=title, declared=False, scope=None, as_written=change.as_written or change)


def annotate(changes: Iterable[Change], annotations: Annotations) -> list[Change]:
    """Return the changes with the user's titles in place. A release keeps its version for a title."""
    annotated = []
    for change in changes:
        annotation = annotations.of_change(change)
        if annotation and annotation.title and change.kind != "release":
            change = retitled(change, annotation.title)
        annotated.append(change)
    return annotated
