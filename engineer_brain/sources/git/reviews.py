"""The changes of other people that git records the user as a reviewer of."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace

from engineer_brain.core.clock import DAY, Window
from engineer_brain.core.records.activity import Commit, Merge
from engineer_brain.core.text.commit_messages import read_merge, split_number
from engineer_brain.sources.git.contributions import add_titles, brought_by_others, is_contribution
from engineer_brain.sources.git.conventions import Conventions
from engineer_brain.sources.git.graph import CommitPositions
from engineer_brain.sources.git.log import CommitLog
from engineer_brain.sources.git.records import RepoScan
from engineer_brain.sources.git.reviewer import ReviewCredits

_CLOSES = re.compile(r"^Closes:? (?:#|https://github\.com/\S+/pull/)(\d{1,9})\b", re.IGNORECASE | re.MULTILINE)


class ReviewReader:
    """Turns the commits that name the user as a reviewer into the changes that they reviewed.

    Each is a `Commit` without a body, whose `subject` is the change's title, whose `merge` holds its number, and whose
    `name` is that of whoever wrote the work.
    """

    def __init__(
        self,
        log: CommitLog,
        positions: CommitPositions,
        conventions: Conventions,
        place: Callable[[Commit, bytes], None],
        is_long_lived: Callable[[str], bool],
        credits: ReviewCredits,
        window: Window,
    ) -> None:
        self._log = log
        self._positions = positions
        self._conventions = conventions
        self._place = place
        self._is_long_lived = is_long_lived
        self._credits = credits
        self._start = window.start
        self._end = window.end

    def release_line_times(self) -> list[int]:
        """Return when each reviewed commit was written that landed within the window, beside the default branch."""
        times = []
        for hash in self._credits.labels:
            if self._landed_in_window(hash) and self._positions.by_hash[hash].branch:
                times.append(self._log.nodes[hash].authored)
        return times

    def add_to(self, scan: RepoScan) -> None:
        """Add the changes that the user reviewed, and count those that name them with an unknown address."""
        is_on_github = (scan.repo.web_url or "").startswith("https://github.com/")
        scan.reviewed = self._read(scan.commits, is_on_github=is_on_github)
        for address, hashes in sorted(self._credits.namesakes.items()):
            if count := sum(map(self._landed_in_window, hashes)):
                scan.namesake_reviews[address] = count

    def _landed_in_window(self, hash: bytes) -> bool:
        landed_at = self._positions.landed_at(hash, self._end)
        return landed_at is not None and landed_at >= self._start

    def _read(self, user_commits: list[Commit], *, is_on_github: bool) -> list[Commit]:
        """Return the landed changes that credit the user and hold no work of theirs, copies included."""
        credits = self._credits.labels
        if not credits:
            return []
        own = [commit for commit in user_commits if commit.role == "author" or commit.agent]
        own_hashes = {commit.hash for commit in own}
        brought = brought_by_others(self._log, self._positions, own)
        changes: list[Commit] = []
        for hash, commit in sorted(self._log.read_again(sorted(credits)).items()):
            self._place(commit, hash)
            if not commit.landed or commit.hash in own_hashes:
                continue
            if len(commit.parents) > 1:
                changes += self._merged_changes(commit, credits[hash], brought)
            elif commit.role != "author":
                changes.append(self._lone_change(commit, is_on_github=is_on_github))
        # The change was reviewed where it first landed, perhaps long before the stretch that was read.
        changes = [change for change in changes if change.on_default or not self._conventions.is_backport(change)]
        add_titles(self._log, [change for change in changes if change.merge in brought], brought)
        for change in changes:
            if change.merge:
                change.subject = change.merge.title or change.subject
                # By the change's own commit: a history that is merged in whole years later brings no new reviews.
                change.landed_at = min(change.landed_at or 0, self._log.nodes[change.merge.hash.encode()].committed)
            change.body = ""
        return changes

    def _lone_change(self, commit: Commit, *, is_on_github: bool) -> Commit:
        """Return the change of a commit that is no merge: the pull request that brought it in, or else itself."""
        self._conventions.retitle_squash(commit)
        commit.change_id = self._conventions.change_id(commit)
        title, number = split_number(commit.subject)
        if not number and commit.merge and self._is_one_change(commit.merge):
            return commit
        number = number or read_merge(commit.hash, "", commit.body).number
        if not number and is_on_github and (closed := _CLOSES.findall(commit.body)):
            number = int(closed[-1])  # how a maintainer who pushes a pull request by hand closes it
        commit.merge = Merge(commit.hash, title, number, None)
        return commit

    def _is_one_change(self, merge: Merge) -> bool:
        """Return whether a merge brought in one piece of work, and not a whole line of them."""
        subject = self._log.parse(self._log.merges[merge.hash.encode()]).subject
        return is_contribution(merge, subject, self._is_long_lived)

    def _merged_changes(
        self, commit: Commit, labels: set[bytes], brought: dict[Merge, list[bytes]]
    ) -> Iterator[Commit]:
        """Yield what a merge brought in. In a batch, each pull request's line names its own reviewers."""
        numbers = {int(label.partition(b":")[0]) for label in labels if label[:1].isdigit()}
        for parent in commit.parents[1:]:
            position = self._positions.by_hash.get(parent.encode())
            merge = position.merge if position else None
            if not merge or merge not in brought or (numbers and merge.number not in numbers):
                continue
            author = self._log.nodes[brought[merge][-1]].author
            yield replace(commit, name=author.name, email=author.email, merge=merge, role="other")


def each_change_once(changes: Iterable[Commit]) -> list[Commit]:
    """Return one commit for each reviewed change: that on the default branch, and then the first to land."""

    def best_first(change: Commit) -> tuple[bool, int, bool, int]:
        return not change.on_default, change.landed_at or 0, len(change.parents) < 2, change.authored

    unique = []
    seen: set[Hashable] = set()
    on_default: set[Hashable] = set()
    for change in sorted(changes, key=best_first):
        merge = change.merge or Merge(change.hash, None, None, None)
        keys: set[Hashable] = {merge.hash, (change.email, change.authored, change.subject)}
        if merge.number:  # with the day, since a history that was merged in has numbers of its own
            keys = {(merge.number, (change.landed_at or 0) // DAY), (merge.number, change.subject)}
        if change.change_id:
            keys.add(change.change_id)
        # A backport has a time of its own, and often keeps only one of these.
        names = {(change.email, change.subject), merge.number} - {None}
        if seen.isdisjoint(keys) and (change.on_default or on_default.isdisjoint(names)):
            unique.append(change)
        seen |= keys
        if change.on_default:
            on_default |= names
    return unique
