"""What everyone landed in a repository: their commits, paths and reviewers."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from engineer_brain.core.clock import Window
from engineer_brain.core.records.activity import Commit
from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.clone import Clone
from engineer_brain.sources.git.conventions import TrailerKind, conventions_for
from engineer_brain.sources.git.diffs import add_lines, add_paths
from engineer_brain.sources.git.graph import MAIN_LINE, CommitPositions, ancestors
from engineer_brain.sources.git.identity import Likeness, Person, Signatures, UserIdentity
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.index.fingerprint import attributes_version, facts_version
from engineer_brain.sources.git.log import CommitLog
from engineer_brain.sources.git.refs import Ref
from engineer_brain.sources.git.trailers import credited_by, trailers_in

MOST_COMMITS = 5000
"""How many of a repository's latest commits are read."""
_REVIEWERS: tuple[TrailerKind, ...] = ("reviewer", "reviewer_login")
_COMMITTERS = ("rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H %cn <%ce>", "--no-walk", "--stdin")


@dataclass
class TeamHistory:
    """Everyone's commits that landed in one repository within a window."""

    repo: str
    commits: list[Commit] = field(default_factory=list)
    """The last to land first, merges aside. `role` is the user's part in each.

    A program's commit with a person as its co-author has that person's name and address.
    """
    reviewers: dict[str, list[Person]] = field(default_factory=dict)
    """By a commit's hash, the people other than the user whom its trailers name as reviewers."""
    reviewed_by_user: set[str] = field(default_factory=set)
    mergers: dict[str, Person] = field(default_factory=dict)
    """By a commit's hash, who made the merge that brought it in, or else committed it. See `add_mergers`."""
    user: list[Person] = field(default_factory=list)
    """The user's signatures."""
    files: set[str] = field(default_factory=set)
    """The paths that exist at the end of the window."""
    held_by_branch: dict[str, set[str]] = field(default_factory=dict)
    """For each branch that was asked about, the hashes of the commits that it already holds."""
    cut_at: int | None = None
    """If there were more than `MOST_COMMITS`, when the oldest that was read landed."""
    fetched: int | None = None
    """When the clone last heard from a remote, as far as can be told. None if it has no remote."""


class TeamHistoryReader:
    """Reads a repository's main lines: its default branch, here and on remotes, and trunks such as `develop`."""

    def __init__(self, clone: Clone, settings: Settings, identity: UserIdentity, index: Index) -> None:
        self._clone = clone
        self._index = index
        self._conventions = conventions_for(settings)
        self._refs = clone.read_refs(settings)
        self._signatures = Signatures(clone.git, identity, has_mailmap=True)
        self._log = CommitLog(clone.git, clone.name, self._signatures)
        self._facts_version = facts_version(clone.location, clone.config, self._refs.replacements)
        default = self._refs.default or [ref for ref in self._refs.all if ref.current]  # CI leaves a detached HEAD
        # A release line, which has a number in its name, only repeats what the trunks hold.
        self._trunks = default + [ref for ref in self._refs.shared if not re.search(r"\d", ref.name)]

    def read(self, window: Window, branches: Collection[str] = ()) -> TeamHistory:
        """Return what landed in `window`, and how much of it each of `branches` holds."""
        history = TeamHistory(self._clone.name, fetched=self._last_fetch())
        if not self._trunks:
            return history
        branch_tips = self._tips_of(branches)
        tips = {ref.commit for ref in self._trunks} | set(branch_tips.values())
        for _ in self._log.read_since(window.start, tips, self._trunks[0].commit):
            pass
        self._log.credits.look_up()
        self._log.credit_co_authors()
        self._add_commits(history, window)
        history.user = [self._signatures.people[signature] for signature in sorted(self._signatures.users)]
        self._add_reviewers(history)
        history.files = self._files_at(window.end)
        for name, tip in branch_tips.items():
            history.held_by_branch[name] = {hash.decode() for hash in ancestors(self._log.nodes, tip, ())}
        return history

    def add_mergers(self, history: TeamHistory) -> None:
        """Set the `mergers` of a history that `read` returned."""
        if not history.commits:
            return
        stdin = "".join(f"{commit.hash}\n" for commit in history.commits).encode()
        output = self._clone.git.run(*_COMMITTERS, stdin=stdin)
        committers = {}
        for line in output.split(b"\n")[:-1]:
            hash, _, signature = line.partition(b" ")
            committers[hash.decode()] = self._signatures.people[signature]
        for commit in history.commits:
            merger = committers[commit.hash]
            if commit.merge:
                merger = self._log.nodes[commit.merge.hash.encode()].author
            if not is_program(merger):  # a host commits a squash under its own name
                history.mergers[commit.hash] = merger

    def count_lines(self, history: TeamHistory, commits: list[Commit]) -> None:
        """Set the `lines` of some of a history's commits. It costs ten times what their paths did."""
        version = ""
        if self._index.is_used:
            version = self._facts_version + attributes_version(self._clone.location, self._clone.config, history.files)
        stored = StoredFacts(self._index, history.repo, "team lines", version)
        is_partial = any(key.endswith((".promisor", ".partialclone")) for key in self._clone.config)
        if is_partial and commits:  # it may lack all older contents, and git would be started anew for each commit
            oldest = min(commits, key=lambda commit: commit.committed)
            add_lines(self._clone.git, [oldest], StoredFacts(Index(), history.repo, "", ""), _no_progress)
            if oldest.lines is None:
                return
        add_lines(self._clone.git, commits, stored, _no_progress)

    def _tips_of(self, branches: Collection[str]) -> dict[str, bytes]:
        """Return the commit of each branch. A local branch comes before a remote's copy."""
        tips: dict[str, bytes] = {}
        for ref in sorted(self._refs.branches, key=lambda ref: ref.kind == "remote"):
            if ref.name in branches:
                tips.setdefault(ref.name, ref.commit)
        return tips

    def _add_commits(self, history: TeamHistory, window: Window) -> None:
        log = self._log
        positions = CommitPositions(
            log.nodes, lambda hash: self._conventions.merges_in(log.parse(log.merges[hash])), self._refs.is_long_lived
        )
        for ref in self._trunks:
            positions.claim(ref.commit, MAIN_LINE)
        landed = self._landed_in(window, positions)
        hashes = sorted(landed, key=lambda hash: -landed[hash])
        if len(hashes) > MOST_COMMITS:
            del hashes[MOST_COMMITS:]
            history.cut_at = landed[hashes[-1]]

        commits = log.read_again(hashes)
        once: dict[tuple[str, int, str], Commit] = {}  # a commit that was picked onto a second trunk is one
        for hash in hashes:
            commit = log.commits.get(hash) or commits[hash]  # the first knows whether the user is a co-author
            if not self._conventions.is_from_tool(commit):
                commit.landed_at = landed[hash]
                commit.merge = positions.by_hash[hash].merge
                self._conventions.retitle_squash(commit)
                self._credit_director(commit)
                once.setdefault((commit.email, commit.authored, commit.subject), commit)
        history.commits = list(once.values())
        stored = StoredFacts(self._index, self._clone.name, "team paths", self._facts_version)
        add_paths(self._clone.git, history.commits, stored, _no_progress)

    def _landed_in(self, window: Window, positions: CommitPositions) -> dict[bytes, int]:
        """Return when each commit landed in `window`, merges aside."""
        is_shallow = (self._clone.location.git_dir / "shallow").is_file()
        start, end = window.start, window.end
        landed = {}
        for hash in positions.by_hash:
            parents = self._log.nodes[hash].parents
            if len(parents) > 1 or (is_shallow and not parents):  # at a shallow clone's end, every file looks added
                continue
            moment = positions.landed_at(hash, end)
            if moment is not None and moment >= start:
                landed[hash] = moment
        return landed

    def _credit_director(self, commit: Commit) -> None:
        """Put the first person among a commit's co-authors in the place of the program that wrote it."""
        if not is_program(Person.author_of(commit)):
            return
        if people := self._named_in(commit, ("co_author",)):
            commit.name, commit.email = people[0]

    def _add_reviewers(self, history: TeamHistory) -> None:
        log = self._log
        likeness = Likeness.of(history.user)
        for commit in history.commits:
            reviewers = self._named_in(commit, _REVIEWERS)
            if commit.merge:
                reviewers += self._named_in(log.parse(log.merges[commit.merge.hash.encode()]), _REVIEWERS)
            for person in dict.fromkeys(reviewers):
                if person in history.user or likeness.fits(person) or likeness.has_login(person.name):
                    history.reviewed_by_user.add(commit.hash)
                else:
                    history.reviewers.setdefault(commit.hash, []).append(person)

    def _named_in(self, commit: Commit, kinds: tuple[TrailerKind, ...]) -> list[Person]:
        """Return the people in a commit's trailers of these kinds, after the mailmap. Programs are left out."""
        people = []
        for _, trailer in trailers_in(f"\n{commit.subject}\n{commit.body}".encode()):
            if trailer.kind not in kinds:
                continue
            credited = credited_by(trailer)
            for signature in credited.signatures:
                people.append(self._signatures.people.get(signature) or Person.parse(signature.decode()))
            people += [Person(name, "") for name in credited.names + credited.logins]
        return [person for person in people if not is_program(person)]

    def _files_at(self, moment: int) -> set[str]:
        """Return the paths that any trunk held at `moment`."""
        files: set[str] = set()
        for commit in {self._tip_at(ref, moment) for ref in self._trunks}:
            if commit:
                files |= self._clone.files_at(commit.decode())
        return files

    def _tip_at(self, ref: Ref, moment: int) -> bytes | None:
        commit = ref.commit
        while (node := self._log.nodes.get(commit)) and node.committed > moment:
            if not node.parents:
                return None
            commit = node.parents[0]
        return commit

    def _last_fetch(self) -> int | None:
        """Return the time of the last fetch. A clone that has made none is as old as its newest remote commit."""
        if not self._refs.remote:
            return None
        moments = [ref.time for ref in self._refs.remote]
        with suppress(OSError):
            record = (self._clone.location.git_dir / "FETCH_HEAD").stat()
            if record.st_size:  # a fetch that fails leaves it empty
                moments.append(int(record.st_mtime))
        return max(moments)


def _no_progress(done: float) -> None:
    """Take a report of progress, and show nothing."""
