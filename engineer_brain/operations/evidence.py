"""Keeps what each repository proved, and lets it stand in while the repository cannot be read."""

import json
import os
import time
from dataclasses import replace
from datetime import date

from engineer_brain.brain.repo_work import RepoWork, work_by_repo
from engineer_brain.brain.stored_evidence import StoredRepo, read_evidence, save_evidence
from engineer_brain.core.clock import local_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity, Commit, Repo
from engineer_brain.core.settings.schema import matches_any_pattern
from engineer_brain.core.storage.versioned import DamagedError
from engineer_brain.operations.missing_clones import is_awaited
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.failures import no_repositories_warning
from engineer_brain.sources.git.identity import Person, UserIdentity

_GONE = "is no longer in the workspace"


class Evidence:
    """The stored evidence of one run. Give `fill` to `collect`, for the whole history; `update` then calls `save`."""

    def __init__(self, run: Run, *, remember: bool = False) -> None:
        self.former_names: dict[str, str] = {}
        """The name that each renamed repository had at the last update. `fill` finds them."""
        self._run = run
        self._remember = remember
        self._damage: Notice | None = None
        self._to_save: list[StoredRepo] | None = None
        try:
            self._stored = read_evidence(run.workspace)
        except DamagedError as error:
            self._stored = []
            self._damage = Notice.of("evidence", error)

    def fill(self, activity: Activity) -> None:
        """Add to git's answer the stored work that no repository shows now, with a warning for each.

        Of an excluded repository nothing is kept, unless its evidence is the last copy. That loses its message bodies.
        """
        if self._damage:
            activity.warnings.append(self._damage)
        live = work_by_repo(activity)
        missing = [stored for stored in self._stored if not _is_read_again(stored, live, activity)]
        renewed = []
        if is_saved := self._remember and self._may_overwrite(activity):
            renewed = self._renew(live, activity)
        kept = []
        excluded = []
        for stored in sorted(missing, key=lambda stored: -stored.read_at):
            if self._is_gone(stored.name):
                continue
            if not self._run.settings.scans(stored.name):
                excluded.append(stored)
            elif self._stand_in(stored, activity):
                kept.append(stored)
        if is_saved:
            renewed += [stored for stored in kept if stored not in renewed]
            renewed += [self._without_bodies(stored) for stored in excluded if not self._can_be_read_again(stored)]
            self._to_save = sorted(renewed, key=lambda stored: (stored.name, stored.read_at, stored.digest))
        self._settle_status(activity)

    def warn_of_missing(self, activity: Activity) -> None:
        """Mark the team repositories that are gone as not checked, in a scan of a few days. Their work is not added."""
        present = work_by_repo(activity)
        for stored in self._stored:
            name = stored.name
            if name in present or name in activity.unchecked or not is_awaited(name, self._run.settings):
                continue
            if _name_now(self._unpack(stored, activity.window.end), present) in present:
                continue
            fix = f"Bring the clone back or, if you renamed it, run `engineer-brain update`. {_choice(name)}"
            activity.warnings.append(Notice("git", f"{name} {_GONE}.", fix, "repo_unchecked", name))
            activity.unchecked = sorted([*activity.unchecked, name])
            if activity.repos:
                activity.sources["git"] = "partial"

    def save(self) -> None:
        """Store what `fill` saw, unless nothing changed. The caller holds the workspace's lock."""
        if self._to_save is not None and (self._damage or self._to_save != self._stored):
            save_evidence(self._run.workspace, self._to_save, replaces_damaged=bool(self._damage))

    def _may_overwrite(self, activity: Activity) -> bool:
        """Return whether the run sees all that is stored: it is neither of an earlier moment nor of another author."""
        if any(stored.read_at > activity.window.end for stored in self._stored):
            return False
        named = set(UserIdentity.of(self._run.authors).words)
        if not named:
            return True
        if self._stored:
            return all(set(stored.authors) == named for stored in self._stored)
        is_first_run = not self._run.workspace.config.exists()  # which makes its authors the user's
        return is_first_run or named <= set(UserIdentity.of(self._run.settings.authors).words)

    def _renew(self, live: dict[str, RepoWork], activity: Activity) -> list[StoredRepo]:
        """Return the evidence of the repositories that were read. Work that has not changed keeps its date."""
        unchanged = {(stored.name, stored.digest): stored for stored in self._stored}
        read_at = min(activity.window.end, int(time.time()))
        authors = sorted(set(activity.authors) - activity.adopted.keys())
        renewed = []
        for name, work in live.items():
            if work.is_empty:
                continue
            if stored := unchanged.get((name, work.digest())):
                renewed.append(replace(stored, authors=authors))
            else:
                renewed.append(StoredRepo.of(work, read_at, authors))
        return renewed

    def _stand_in(self, stored: StoredRepo, activity: Activity) -> bool:
        """Add the stored work that the activity lacks, and return whether the evidence is still needed."""
        day = local_day(stored.read_at)
        is_unreadable = stored.name in activity.unknown
        if is_unreadable:  # even if a second clone shows all its work
            activity.stored[stored.name] = day
        work = self._unpack(stored, activity.window.end)
        present = work_by_repo(activity)
        name = _name_now(work, present)
        if name != stored.name:
            self.former_names[name] = stored.name
        if name in present:
            _drop_what_is_shown(work, present[name])
        if work.is_empty or self._is_gone(name):
            return is_unreadable
        if name != stored.name:
            work.rename(name)
        work.add_to(activity)
        activity.stored.setdefault(name, day)
        if not self._is_retired(stored.name) and not self._is_retired(name):
            _warn(activity, name, day, is_present=name in present)
        return True

    def _can_be_read_again(self, stored: StoredRepo) -> bool:
        """Return whether the clone is still here, and no earlier one of its name has left evidence too."""
        namesakes = sum(other.name == stored.name for other in self._stored)
        return namesakes == 1 and os.path.lexists(self._run.workspace.root / stored.name / ".git")

    def _without_bodies(self, stored: StoredRepo) -> StoredRepo:
        if not stored.digest:
            return stored
        work = RepoWork.unpack(stored.work, self._repo_of(stored))
        work.drop_bodies()
        return replace(stored, digest="", work=work.pack())

    def _repo_of(self, stored: StoredRepo) -> Repo:
        is_personal = matches_any_pattern(stored.name, self._run.settings.personal_repos)
        return Repo(stored.name, is_personal, None, 0, self._run.workspace.root / stored.name)

    def _unpack(self, stored: StoredRepo, end: int) -> RepoWork:
        """Return the stored work as this run's settings, authors and moment see it."""
        work = RepoWork.unpack(stored.work, self._repo_of(stored))
        named = UserIdentity.of(self._run.authors)
        if named and not set(stored.authors) <= set(named.words):
            work.keep(lambda commit: commit.role == "author" and named.matches(_author(commit)))
        if not_me := UserIdentity.of(self._run.settings.not_me):
            work.keep(lambda commit: commit.role != "author" or not not_me.matches(_author(commit)))
        if end < stored.read_at:
            work.rewind(end)
        return work

    def _settle_status(self, activity: Activity) -> None:
        """Take back what the scan said of retired repositories, and count stored evidence as an answer."""
        retired = {name for name in activity.unchecked if self._is_retired(name)}
        activity.unchecked = sorted(set(activity.unchecked) - retired)
        activity.warnings = [notice for notice in activity.warnings if notice.repo not in retired]
        if activity.stored:
            nothing_found = no_repositories_warning(self._run.workspace.root)
            activity.warnings = [notice for notice in activity.warnings if notice != nothing_found]
        if activity.repos:
            activity.sources["git"] = "partial" if activity.unchecked else "ok"

    def _is_retired(self, name: str) -> bool:
        return matches_any_pattern(name, self._run.settings.retired_repos)

    def _is_gone(self, name: str) -> bool:
        return matches_any_pattern(name, self._run.settings.gone_repos) and not self._is_retired(name)


def _is_read_again(stored: StoredRepo, live: dict[str, RepoWork], activity: Activity) -> bool:
    """Return whether the same project was read in full under the same name, so that its evidence is out of date."""
    if stored.name not in live or stored.name in activity.unchecked:
        return False
    if not stored.landmarks or not set(stored.authors) <= set(activity.authors):
        return True
    moments = {commit.authored for commit in live[stored.name].parts["commits"]}
    oldest, newest = stored.oldest_landmarks, stored.newest_landmarks
    is_earlier_run = activity.window.end < stored.read_at
    return not moments.isdisjoint(oldest) and (is_earlier_run or not moments.isdisjoint(newest))


def _name_now(work: RepoWork, present: dict[str, RepoWork]) -> str:
    """Return the name of the repository that shares the work's commits or remote, or else the name that it had."""
    hashes = {commit.hash for commit in work.all_commits()}
    for name, other in present.items():
        if any(commit.hash in hashes for commit in other.all_commits()):
            return name
    for name, other in present.items():
        if work.repo.web_url and other.repo.web_url == work.repo.web_url:
            return name
    return work.repo.name


def _drop_what_is_shown(work: RepoWork, clone: RepoWork) -> None:
    """Drop the commits that a clone has too, rebased or not. It also has the last word on unlanded work."""
    hashes = {commit.hash for commit in clone.all_commits()}
    copies = {(commit.authored, commit.subject) for commit in clone.all_commits()}
    known = {commit.hash for commit in work.all_commits()}
    later = sum(commit.hash not in known for commit in clone.parts["commits"])
    work.repo = work.repo._replace(commits_read=work.repo.commits_read + later)
    work.keep(lambda commit: commit.hash not in hashes and (commit.authored, commit.subject) not in copies)
    work.keep(lambda commit: commit.landed)


def _warn(activity: Activity, name: str, day: date, *, is_present: bool) -> None:
    """Say that a repository's stored evidence was used, in the scan's own warning if there is one."""
    used = f"Its evidence from {day} is used."
    choice = _choice(name)
    for place, notice in enumerate(activity.warnings):
        if notice.repo == name and notice.code == "repo_unchecked":
            if choice not in notice.fix:  # a fix may end in a command, so nothing goes after it
                message = f"{notice.message} {used}"
                activity.warnings[place] = replace(notice, message=message, fix=f"{choice} Otherwise: {notice.fix}")
            return
    problem = "lacks work that an earlier clone held" if is_present else _GONE
    fix = f"Bring the clone back. {choice}"
    activity.warnings.append(Notice("git", f"{name} {problem}. {used}", fix, "repo_unchecked", name))
    activity.unchecked.append(name)


def _choice(name: str) -> str:
    entry = json.dumps([name], ensure_ascii=False)
    return (
        f"If it will not return, set `retired_repos = {entry}` in .engineer-brain/config.toml to keep its evidence, "
        f"or `gone_repos = {entry}` to forget it."
    )


def _author(commit: Commit) -> Person:
    return Person(commit.name, commit.email)
