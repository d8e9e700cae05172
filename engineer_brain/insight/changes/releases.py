"""The releases that the user made: they wrote the release commit or the tag, or published it on the code host."""

import re
from dataclasses import replace
from typing import NamedTuple

from engineer_brain.core.clock import DAY, Window
from engineer_brain.core.records.activity import Activity, Tag
from engineer_brain.core.records.service_activity import unix_seconds
from engineer_brain.core.text.commit_messages import read_version, split_number
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.links import web_address

_WEIGHT = 1000.0  # a release leads any report
_TAGGED_WITHIN = 2 * DAY
_PREFIX = re.compile(r"^(?:chore|build|ci)(?:\((release)?.*?\))?: ")
_SUBJECT = re.compile(
    r"(?:(release[ds]?|publish|cut|tag)|(?:bump|bumped|start|set|update)(?: the)? version|prepare(?: for)?|version)?"
    r":? ?(?:version |to |release )*((?:[\w@/-]+[@ -])??v?\d+(?:\.\d+)+[\w.+-]*)(?: release)?(?: \[[\w ]+\])?",
    re.IGNORECASE,
)


_Releases = dict[tuple[str, str], Change]
"""Releases, by repository and name."""


class VersionMention(NamedTuple):
    """A version that a commit's subject is about."""

    version: str
    is_release: bool
    """Whether the subject calls it a release. A mere change of version is one only if its tag follows."""


def released_version(subject: str) -> VersionMention | None:
    """Return the version that a subject is about, if it is about nothing else."""
    if "." not in subject:
        return None
    text = split_number(subject)[0][:200]
    found = _SUBJECT.fullmatch(_PREFIX.sub(r"\1 ", text).strip(" ."))
    if not found:
        return None
    verb, version = found.groups()
    if not verb and " " in version:  # without a verb, a word before the number need not be a package
        return None
    return VersionMention(version, is_release=bool(verb))


def with_releases(changes: list[Change], activity: Activity, window: Window) -> list[Change]:
    """Return `changes`, with release commits turned into releases, and the user's other releases of `window` added."""
    tags = [tag for tag in activity.tags if tag.repo not in activity.personal]
    releases: _Releases = {}
    others = []
    for change in changes:
        if not _add_release_commit(releases, change, tags, activity):
            others.append(change)
    for tag in tags:
        if tag.mine and tag.created in window and (tag.repo, tag.name) not in releases:
            links = _tag_links(activity, tag)
            releases[tag.repo, tag.name] = _release(tag.repo, tag.name, tag.created, links)
    _add_published(releases, activity, window)
    return [*releases.values(), *others]


def _add_release_commit(releases: _Releases, change: Change, tags: list[Tag], activity: Activity) -> bool:
    """Add the change's commits to the release that they make, and return whether they make one."""
    if change.kind != "generated":
        return False
    mention = released_version(change.commits[-1].subject if change.commits else change.title)
    if not mention:
        return False
    tag = _tag_of(change, mention, tags)
    if tag:
        release = _release(change.repo, tag.name, change.landed_at or 0, _tag_links(activity, tag))
    elif mention.is_release:
        release = _release(change.repo, mention.version, change.landed_at or 0)
    else:
        return False
    key = (release.repo, release.title)
    release = releases.get(key, release)
    releases[key] = replace(release, commits=release.commits + change.commits)
    return True


def _add_published(releases: _Releases, activity: Activity, window: Window) -> None:
    """Add the releases of the code hosts. One that git shows too is one release, even where the clone lacks its tag."""
    for repo, published in activity.outside.releases:
        key = _key_of(releases, repo, published.tag)
        links = (Link(published.tag, published.url),)
        published_at = unix_seconds(published.published)
        if key in releases:
            releases[key] = replace(releases[key], title=published.tag, links=links)
        elif published_at in window:
            releases[key] = _release(repo, published.tag, published_at, links)


def _key_of(releases: _Releases, repo: str, tag: str) -> tuple[str, str]:
    """Return the key of the release that has this tag or else its version, or a new key if there is none."""
    version = read_version(tag)
    if version and (repo, tag) not in releases:
        for key, release in releases.items():
            if release.repo == repo and read_version(release.title) == version:
                return key
    return repo, tag


def _tag_of(change: Change, mention: VersionMention, tags: list[Tag]) -> Tag | None:
    """Return the tag of the mentioned version: one on the change's own commits, else the one named most like it.

    A mere change of version has a tag only if that was made within days.
    """
    version = read_version(mention.version.replace(" ", "@"))
    if not version:
        return None
    candidates = []
    for tag in tags:
        if tag.repo != change.repo or not tag.name.endswith(version.number):
            continue
        tagged = read_version(tag.name)
        is_timely = abs(tag.created - (change.landed_at or 0)) <= _TAGGED_WITHIN
        if tagged and tagged.number == version.number and (mention.is_release or is_timely):
            candidates.append(tag)
    hashes = {commit.hash for commit in change.commits}
    return min(
        candidates, key=lambda tag: (tag.commit not in hashes, tag.name != mention.version, len(tag.name)), default=None
    )


def _tag_links(activity: Activity, tag: Tag) -> tuple[Link, ...]:
    url = web_address(activity.repos[tag.repo].web_url, "tag", tag.name)
    return (Link(tag.name, url),) if url else ()


def _release(repo: str, name: str, moment: int, links: tuple[Link, ...] = ()) -> Change:
    return Change(repo, "release", name, (), "chore", links=links, started=moment, landed_at=moment, weight=_WEIGHT)
