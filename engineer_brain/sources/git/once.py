"""Counts each piece of work once, across second clones, rebases, cherry-picks and squash merges."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from engineer_brain.core.activity import Commit
from engineer_brain.core.messages import split_number
from engineer_brain.sources.git.repository import Reading


@dataclass
class Work:
    """What one project's clones hold between them."""

    commits: list[Commit] = field(default_factory=list)
    absorbed: list[Commit] = field(default_factory=list)
    backports: list[Commit] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)
    """Hashes whose work has landed under another hash, or in another clone."""


def projects(readings: list[Reading]) -> list[list[Reading]]:
    """The readings, grouped by shared history or remote. In each group, the one that names the work comes first."""
    groups: dict[int, tuple[set[str], list[Reading]]] = {}
    group_of: dict[str, int] = {}
    for number, reading in enumerate(readings):
        anchors, members = set(reading.anchors), [reading]
        for earlier in sorted({group_of[anchor] for anchor in anchors if anchor in group_of}):
            its_anchors, its_members = groups.pop(earlier)
            anchors |= its_anchors
            members += its_members
        groups[number] = anchors, members
        group_of |= dict.fromkeys(anchors, number)
    return [sorted(members, key=_precedence) for _, members in groups.values()]


def _precedence(reading: Reading) -> tuple[bool, int, int, str]:
    name = reading.repo.name
    return reading.repo.personal, name.count("/"), len(name), name


def count_once(clones: list[Reading], *, one_person: bool) -> Work:
    work = Work()
    copies: dict[Hashable, list[Commit]] = defaultdict(list)
    for reading in clones:
        for key, commit in _keyed(reading.commits, one_person):
            copies[key].append(commit)
    rank = {reading.repo.name: index for index, reading in enumerate(clones)}
    for same in copies.values():
        if len(same) > 1:
            same.sort(key=lambda c: (not c.on_default, not c.landed, c.landed_at or -c.committed, rank[c.repo]))
            _set_aside(same[0], same[1:], work)
        work.commits.append(same[0])
    absorbed = _absorbed(clones, one_person)
    work.settled |= absorbed
    work.absorbed = [commit for commit in work.commits if commit.hash in absorbed and not commit.landed]
    work.commits = [commit for commit in work.commits if commit.hash not in absorbed or commit.landed]
    return work


def _keyed(commits: list[Commit], one_person: bool) -> Iterator[tuple[Hashable, Commit]]:
    """Copies share person, author time and subject. A script's commits in a row differ by their position."""
    keys = {c.hash: (_who(c, one_person), c.authored, split_number(c.subject)[0]) for c in commits}
    parents = {commit.hash: commit.parents[0] for commit in commits if commit.parents}
    positions: dict[str, int] = {}
    for commit in reversed(commits):
        position, hash = 0, commit.hash
        while keys.get(parent := parents.get(hash, "")) == keys[commit.hash]:
            position, hash = position + 1, parent
            if hash in positions:
                position += positions[hash]
                break
        positions[commit.hash] = position
        yield (keys[commit.hash], position), commit


def _who(commit: Commit, one_person: bool) -> str:
    return "" if one_person and commit.role == "author" else commit.email.casefold()


def _set_aside(kept: Commit, copies: list[Commit], work: Work) -> None:
    if kept.landed:
        work.settled.update(copy.hash for copy in copies if not copy.landed)
    carried = {copy.hash: copy for copy in reversed(copies) if copy.hash != kept.hash and copy.committed_by_user}
    work.backports += [copy for copy in carried.values() if kept.on_default and copy.landed and not copy.on_default]


def _absorbed(clones: list[Reading], one_person: bool) -> set[str]:
    """The commits on branches that a later squash merge, crediting the same person, has replaced."""
    parents = {hash: found for reading in clones for hash, found in reading.unlanded.items()}
    if not parents:
        return set()
    commits = {c.hash: c for reading in clones for c in reading.commits if c.role != "committer" and c.hash in parents}
    squashes = _Squashes([c for reading in clones for c in reading.commits if c.landed and c.role != "committer"])
    absorbed: set[str] = set()

    def absorb(tip: str, squash: Commit, *, whole_branch: bool) -> None:
        """A cherry-pick takes one commit, so those before it go too only if the squash touches all their paths."""
        touched, seen, pending = set(squash.paths or ()), {tip}, [tip]
        while pending:
            hash = pending.pop()
            if (commit := commits.get(hash)) and commit.authored <= squash.committed:
                is_covered = whole_branch or hash == tip or (commit.paths and touched.issuperset(commit.paths))
                if is_covered and _credits(squash, commit, one_person):
                    absorbed.add(hash)
            fresh = [parent for parent in parents[hash] if parent in parents and parent not in seen]
            seen.update(fresh)
            pending += fresh

    trees = {hash: tree for reading in clones for hash, tree in reading.tip_trees.items() if hash in parents}
    for hash, tree in (trees | {hash: commit.tree for hash, commit in commits.items()}).items():
        squash = squashes.by_tree.get(tree)
        if squash and hash not in absorbed and squash.hash not in (hash, *parents[hash]):
            absorb(hash, squash, whole_branch=True)
    for commit in commits.values():
        if commit.hash not in absorbed:
            later = (
                s for s in squashes.like(commit) if s.committed >= commit.authored and s.hash not in commit.parents
            )
            if squash := next((s for s in later if _credits(s, commit, one_person)), None):
                absorb(commit.hash, squash, whole_branch=False)
    return absorbed


def _credits(squash: Commit, commit: Commit, one_person: bool) -> bool:
    return one_person or commit.email.casefold() in f"{squash.email} {squash.body}".casefold()


class _Squashes:
    """Landed commits, by each of the ways in which a squash merge betrays what it replaced."""

    def __init__(self, landed: list[Commit]) -> None:
        self.by_tree = {commit.tree: commit for commit in landed}
        self._by_subject: dict[str, list[Commit]] = defaultdict(list)
        self._by_blob: dict[int, list[Commit]] = defaultdict(list)
        for commit in landed:
            bullets = [line[2:].strip() for line in commit.body.split("\n") if line.startswith("* ")]
            for subject in (commit.subject, *bullets):
                self._by_subject[split_number(subject)[0]].append(commit)
            for blob in commit.blobs:
                self._by_blob[blob].append(commit)

    def like(self, commit: Commit) -> Iterator[Commit]:
        """Those that name it, or that leave the same content at all of its paths."""
        yield from self._by_subject.get(split_number(commit.subject)[0], ())
        for squash in self._by_blob.get(commit.blobs[0], ()) if commit.blobs else ():
            if set(squash.blobs).issuperset(commit.blobs):
                yield squash
