"""Reads a workspace's repositories in parallel. One that fails costs a warning, never the rest."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import InputError
from engineer_brain.core.progress import Progress
from engineer_brain.core.records.activity import Activity, Commit, Tag, Uncommitted
from engineer_brain.core.settings.schema import Settings, matches_any_pattern
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import plural
from engineer_brain.sources.git import runner
from engineer_brain.sources.git.aliases import adoption_notice, alias_warning, likely_aliases, reviewer_warnings
from engineer_brain.sources.git.clone import Clone, open_clones
from engineer_brain.sources.git.config import NAME_YOURSELF
from engineer_brain.sources.git.deduplicate import count_once, group_clones
from engineer_brain.sources.git.discovery import RepoLocation, find_repositories
from engineer_brain.sources.git.failures import failure_warning, no_repositories_warning, scan_warnings
from engineer_brain.sources.git.identity import Likeness, Person, UserIdentity, configured_people, display_name
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.records import RepoScan, ScanRequest
from engineer_brain.sources.git.reviews import each_change_once
from engineer_brain.sources.git.runner import GitError
from engineer_brain.sources.git.status import read_uncommitted
from engineer_brain.sources.secret_warnings import secrets_in_git

Result = TypeVar("Result")


def scan_workspace(root: Path, request: ScanRequest, named: UserIdentity, index: Index, progress: Progress) -> Activity:
    """Return the user's activity in the repositories under `root`.

    `named` is who the command line named. If it is nobody, git's configuration and the settings say who the user is.
    """
    with closing(index):
        return _WorkspaceScan(root, request, index, progress).run(named)


class _WorkspaceScan:
    def __init__(self, root: Path, request: ScanRequest, index: Index, progress: Progress) -> None:
        self._root = root
        self._request = request
        self._index = index
        self._progress = progress
        locations, self._warnings = find_repositories(root, request.settings)
        index.forget_others({location.name for location in locations})
        if request.only is not None:
            locations = [location for location in locations if location.name in request.only]
        self._global_config, self._clones = open_clones(root, locations, request.settings)
        self._personal = personal_folders(locations, request.settings)
        self._shares_done: dict[str, float] = {}

    def run(self, named: UserIdentity) -> Activity:
        settings = self._request.settings
        configured = self._configured_people()
        identity = named or UserIdentity.of([*(person.email for person in configured), *settings.authors])
        if not identity:
            raise self._unknown_user_error()
        activity = Activity(self._request.window, personal=self._personal)
        is_up_to_now = activity.window.end >= time.time() - 60
        if not named:
            identity = replace(identity, likeness=Likeness.of(configured))
        scans = self._scan_all(identity)
        activity.adopted = _ties(scans.values(), UserIdentity.of(settings.not_me))
        if activity.adopted:
            identity = identity.including(activity.adopted)
            self._clones = [clone for clone in self._clones if clone.name in scans]
            self._index.close()  # so that what was just read is found there
            scans = self._scan_all(identity)
        activity.authors = identity.shown
        read = [clone for clone in self._clones if clone.name in scans]
        for clone in read:
            self._warnings += scan_warnings(scans[clone.name], is_up_to_now=is_up_to_now)
        if self._request.uncommitted:
            for entries in self._in_parallel(read, self._read_uncommitted).values():
                activity.uncommitted += entries
        for project in group_clones(list(scans.values())):
            self._add_project(activity, project, one_person=identity.pattern is None)
        self._count_lines(activity, scans)
        activity.repos = dict(sorted(activity.repos.items()))
        for commits in (activity.commits, activity.co_authored, activity.absorbed, activity.backports, activity.merged):
            commits.sort(key=lambda commit: (commit.authored, commit.landed_at is None))
            commits.reverse()
        activity.reviewed.sort(key=lambda change: change.landed_at or 0, reverse=True)
        self._add_status(activity, any_read=bool(scans))
        self._name_user(activity, identity, configured, list(scans.values()))
        for address, count in activity.likely_aliases.items():
            activity.warnings.append(alias_warning(address, count, is_named=bool(named)))
        namesakes = Counter[str]()
        for scan in scans.values():
            namesakes |= Counter(scan.namesake_reviews)  # not a sum, since a second clone has the same commits
        told_of = UserIdentity.of([*settings.not_me, *activity.likely_aliases])
        activity.warnings += reviewer_warnings(namesakes, told_of, is_named=bool(named))
        activity.warnings += secrets_in_git(activity)
        return activity

    def _configured_people(self) -> list[Person]:
        """Return the people in git's configuration. A repository whose own cannot be read is left out from here on."""
        unread = [clone for clone in self._clones if clone.known_config is None]
        self._in_parallel(unread, lambda clone: clone.config)
        self._clones = [clone for clone in self._clones if clone.known_config is not None]
        return configured_people([self._global_config, *(clone.config for clone in self._clones)])

    def _scan_all(self, identity: UserIdentity) -> dict[str, RepoScan]:
        """Return the scan of each repository that can be read, by name."""
        scans = {}
        changed = []
        for clone in self._clones:  # without threads, which only wait for one another where no git runs
            if scan := clone.stored_scan(self._index, self._request, identity):
                scans[clone.name] = scan
                self._report(clone, 1)
            else:
                changed.append(clone)

        def read(clone: Clone) -> RepoScan:
            scan = clone.read(self._index, self._request, identity, lambda share: self._report(clone, share))
            self._report(clone, 1)
            return scan

        scans |= self._in_parallel(changed, read)
        return {clone.name: scans[clone.name] for clone in self._clones if clone.name in scans}

    def _report(self, clone: Clone, share: float) -> None:
        self._shares_done[clone.name] = max(share, self._shares_done.get(clone.name, 0))
        self._progress(clone.name, sum(self._shares_done.copy().values()) / len(self._clones))

    def _in_parallel(
        self, clones: list[Clone], task: Callable[[Clone], Result], outcome: str = "was not checked"
    ) -> dict[str, Result]:
        """Return the task's result for each repository by name, in order. A failure becomes a warning instead."""
        results: dict[str, Result] = {}
        with ThreadPoolExecutor(min(16, 2 * (os.cpu_count() or 1))) as pool:
            try:
                futures = [pool.submit(task, clone) for clone in clones]
                for clone, future in zip(clones, futures, strict=True):
                    try:
                        results[clone.name] = future.result()
                    except (GitError, OSError) as error:
                        self._warnings.append(failure_warning(clone.name, clone.location.path, outcome, error))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                runner.stop_all()
                raise
        return results

    def _read_uncommitted(self, clone: Clone) -> list[Uncommitted]:
        entries = []
        for checkout in clone.location.checkouts:
            try:
                if entry := read_uncommitted(clone.git.at(checkout.path), checkout):
                    entries.append(entry)
            except GitError as error:
                outcome = "was not checked for uncommitted work"
                self._warnings.append(failure_warning(checkout.name, checkout.path, outcome, error))
        return entries

    def _add_project(self, activity: Activity, clones: list[RepoScan], *, one_person: bool) -> None:
        """Add the work of one project's clones to `activity`, each piece once and by the user's part in it."""
        start = self._request.window.start
        work = count_once(clones, self._clones[0].git, one_person=one_person)
        commits = [commit for commit in work.commits if commit.is_current(start)]
        merges: dict[str, Commit] = {}
        tags: dict[tuple[str, str], Tag] = {}
        reviewed = each_change_once(change for scan in clones for change in scan.reviewed)
        reviewed = [change for change in reviewed if (change.landed_at or 0) >= start]
        for scan in reversed(clones):
            merges |= {merge.hash: merge for merge in scan.merged}
            tags |= {(tag.name, tag.commit): tag for tag in scan.tags}
        activity.tags += tags.values()
        activity.merged += merges.values()
        activity.reviewed += reviewed
        activity.absorbed += [commit for commit in work.absorbed if commit.role == "author"]
        activity.backports += [commit for commit in work.backports if commit.is_current(start)]
        for commit in commits:
            _file_by_role(activity, commit)
        with_work = {clones[0].repo.name}
        with_work.update(commit.repo for commit in (*commits, *work.absorbed, *work.backports, *merges.values()))
        with_work.update(change.repo for change in reviewed)
        with_work.update(tag.repo for tag in tags.values())
        for scan in clones:
            branches = [branch for branch, hashes in scan.branches.items() if not hashes <= work.settled]
            activity.branches += branches
            if branches or scan.repo.name in with_work:
                activity.repos[scan.repo.name] = scan.repo
                activity.area_shares |= scan.area_shares

    def _count_lines(self, activity: Activity, scans: dict[str, RepoScan]) -> None:
        """Count lines where the request asks for them. It is the dearest step, so copies are left out first."""
        if not self._request.lines_since:
            return
        start = Window(self._request.lines_since, activity.window.until).start
        wanted: dict[str, list[Commit]] = defaultdict(list)
        directed = [commit for commit in activity.co_authored if commit.agent]
        for commit in activity.commits + directed:
            if commit.paths and max(commit.authored, commit.landed_at or 0) >= start:
                wanted[commit.repo].append(commit)

        def count(clone: Clone) -> None:
            label = f"Counting lines in {clone.name}"
            clone.count_lines(
                self._index, scans[clone.name], wanted[clone.name], lambda done: self._progress(label, done)
            )

        clones = [clone for clone in self._clones if clone.name in wanted]
        self._in_parallel(clones, count, "was not checked for line counts")

    def _add_status(self, activity: Activity, *, any_read: bool) -> None:
        """Add the warnings, and say whether git was read in full."""
        activity.warnings = sorted(self._warnings, key=lambda notice: notice.message)
        unchecked = {notice.repo for notice in self._warnings if notice.repo and notice.code == "repo_unchecked"}
        activity.unchecked = sorted(unchecked)
        if not any_read and not unchecked:
            activity.warnings.append(no_repositories_warning(self._root))
        if not any_read:
            activity.sources["git"] = "failed"
        elif unchecked:
            activity.sources["git"] = "partial"
        else:
            activity.sources["git"] = "ok"

    def _name_user(
        self, activity: Activity, identity: UserIdentity, configured: list[Person], scans: list[RepoScan]
    ) -> None:
        """Set the user's name and signatures, and the authors who may be the user too."""
        mine = _total(scan.mine for scan in scans)
        known = [person for person in configured if identity.matches(person)]
        activity.name = one_line(display_name(known, mine))
        activity.signatures = {one_line(str(person)): count for person, count in mine.most_common()}
        activity.warnings += [adoption_notice(*tie) for tie in activity.adopted.items()]
        if identity.pattern is None:
            usual = [person for person, count in mine.items() if count >= min(3, mine.total() / 10)]
            others = _total(scan.others for scan in scans)
            activity.likely_aliases = likely_aliases(
                [*known, *usual], others, UserIdentity.of(self._request.settings.not_me)
            )

    def _unknown_user_error(self) -> InputError:
        message = "git has no user.email, so engineer-brain cannot tell which commits are yours."
        top_authors = _total(self._in_parallel(self._clones, _recent_authors).values()).most_common(5)
        if top_authors:
            message += " The top authors of late are:"
        for person, count in top_authors:
            message += f"\n  {one_line(str(person))}: {plural(count, 'commit')}"
        return InputError(message, NAME_YOURSELF)


def personal_folders(locations: list[RepoLocation], settings: Settings) -> set[str]:
    """Return the names of the personal repositories and their worktrees, whether or not they can be read."""
    names = set()
    for location in locations:
        if matches_any_pattern(location.name, settings.personal_repos):
            names |= {location.name, *(checkout.name for checkout in location.checkouts)}
    return names


def _ties(scans: Iterable[RepoScan], not_me: UserIdentity) -> dict[str, str]:
    """Return the addresses that any repository ties to the user, but for those that the user has disowned."""
    ties: dict[str, str] = {}
    for scan in scans:
        disowned = {person.email.casefold() for person in scan.others if not_me.matches(person)}
        ties |= {address: reason for address, reason in scan.ties.items() if address not in disowned}
    return ties


def _file_by_role(activity: Activity, commit: Commit) -> None:
    """Put a commit in the list for the user's part in it. One that they only committed is work that they carried."""
    if commit.role == "author":
        activity.commits.append(commit)
    elif commit.role == "co_author":
        activity.co_authored.append(commit)
    elif commit.landed and not commit.merge:
        carried = activity.merged if commit.on_default else activity.backports
        carried.append(commit)


def _recent_authors(clone: Clone) -> Counter[Person]:
    options = ("--no-commit-header", "--encoding=UTF-8", "--no-merges", "--max-count=1000")
    output = clone.git.ask("rev-list", *options, "--format=%aN <%aE>", "HEAD", "--") or b""
    return Counter(map(Person.parse, output.decode(errors="replace").splitlines()))


def _total(counters: Iterable[Counter[Person]]) -> Counter[Person]:
    total: Counter[Person] = Counter()
    for counter in counters:
        total.update(counter)
    return total
