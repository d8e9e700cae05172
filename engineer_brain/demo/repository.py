"""Writes a sample history as a git repository."""

import os
import random
from collections import Counter
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pygit2
from pygit2.enums import FileMode, ObjectType, ResetMode

from engineer_brain.demo.history import ME, PEOPLE, SampleHistory, SampleWork

_FILLER = b"Sample data from `engineer-brain demo`, not real code.\n"


def workday_before(today: date, count: int) -> date:
    """Return the day that is `count` workdays back. 1 is the last workday before today."""
    last_week = [today - timedelta(days=back) for back in range(1, 8)]
    last_workdays = [day for day in last_week if day.weekday() < 5]
    weeks, rest = divmod(count - 1, 5)
    return last_workdays[rest] - timedelta(weeks=weeks)


def build_repository(path: Path, history: SampleHistory, today: date) -> None:
    """Create the repository at `path`. The same history, day and time zone give the same commits."""
    _RepositoryBuilder(path, history, today).build()


class _RepositoryBuilder:
    def __init__(self, path: Path, history: SampleHistory, today: date) -> None:
        self._path = path
        self._history = history
        self._today = today
        self._repo = pygit2.init_repository(str(path), initial_head="main")
        self._random = random.Random(history.name)
        self._work_per_day = Counter(work.day for work in history.work)
        self._day = history.first_day
        self._moment = self._morning(history.first_day)
        self._pull_request = 0

    def build(self) -> None:
        readme = f"# {self._history.name}\n\n{self._history.about}.\n\n".encode() + _FILLER
        tree = self._repo.TreeBuilder()
        tree.insert("README.md", self._repo.create_blob(readme), FileMode.BLOB)
        main = self._commit("robin", f"Start {self._history.name}", tree.write(), [])
        for work in self._history.work:
            self._advance_to(work.day)
            if work.merged:
                main = self._merge(work, main)
            else:
                self._repo.references.create(f"refs/heads/{work.branch_name}", self._commit_each(work, main))
            if work.tag:
                self._repo.create_tag(
                    work.tag, main, ObjectType.COMMIT, self._signature(work.by), f"Release {work.tag}\n"
                )
        self._repo.references.create("refs/heads/main", main)
        self._check_out()
        self._repo.free()

    def _merge(self, work: SampleWork, main: pygit2.Oid) -> pygit2.Oid:
        """Bring the work onto main in the history's style, and return the new tip."""
        self._pull_request += self._random.randint(1, 3)
        if self._history.merges == "direct":
            return self._commit_each(work, main)
        if self._history.merges == "squash":
            files = []
            for _, *touched in work.commits:
                files += touched
            subject = f"{work.title} (#{self._pull_request})"
            return self._commit(
                work.by, self._message(subject, work), self._edited_tree(main, files, work.size), [main]
            )
        tip = self._commit_each(work, main)
        message = f"Merge pull request #{self._pull_request} from example/{work.branch_name}\n\n{work.title}"
        reviewer = "kim" if work.by == ME else "robin"
        return self._commit(reviewer, message, self._repo[tip].peel(pygit2.Tree).id, [main, tip])

    def _commit_each(self, work: SampleWork, tip: pygit2.Oid) -> pygit2.Oid:
        """Put the work's commits on top of `tip`, and return the last."""
        for subject, *files in work.commits:
            tip = self._commit(work.by, self._message(subject, work), self._edited_tree(tip, files, work.size), [tip])
        return tip

    def _message(self, subject: str, work: SampleWork) -> str:
        trailers = []
        if work.ticket:
            trailers.append(f"Refs: {self._history.ticket_key}-{work.ticket}")
        if work.co_author:
            name, address = PEOPLE[work.co_author]
            trailers.append(f"Co-authored-by: {name} <{address}>")
        description = work.description if subject.startswith(work.title) else ""
        return "\n\n".join(filter(None, [subject, description, "\n".join(trailers)]))

    def _edited_tree(self, parent: pygit2.Oid, files: list[str], size: int) -> pygit2.Oid:
        """Return the parent's tree, with lines added to each of `files`."""
        tree = self._repo[parent].peel(pygit2.Tree)
        index = pygit2.Index()
        index.read_tree(tree)
        for file in files:
            before = tree[file].peel(pygit2.Blob).data if file in tree else b""
            blob = self._repo.create_blob(before + _FILLER * size * self._random.randint(4, 70))
            index.add(pygit2.IndexEntry(file, blob, FileMode.BLOB))
        return index.write_tree(self._repo)

    def _commit(self, person: str, message: str, tree: pygit2.Oid, parents: list[pygit2.Oid]) -> pygit2.Oid:
        self._moment += timedelta(minutes=self._random.randint(8, 25))
        signature = self._signature(person)
        return self._repo.create_commit(None, signature, signature, f"{message}\n", tree, parents)

    def _signature(self, person: str) -> pygit2.Signature:
        offset = self._moment.utcoffset() or timedelta()
        return pygit2.Signature(*PEOPLE[person], int(self._moment.timestamp()), offset // timedelta(minutes=1))

    def _morning(self, day: int) -> datetime:
        return datetime.combine(workday_before(self._today, day), time(9)).astimezone()

    def _advance_to(self, day: int) -> None:
        """Move the clock to the next piece of work on `day`. A day's work is spread over office hours."""
        if day != self._day:
            self._day = day
            self._moment = self._morning(day)
        self._moment += timedelta(minutes=self._random.randint(10, 480 // self._work_per_day[day]))

    def _check_out(self) -> None:
        """Check out the first branch that has uncommitted work and edit its files, or else check out main."""
        for work in self._history.work:
            if work.uncommitted:
                self._repo.set_head(f"refs/heads/{work.branch_name}")
                self._repo.reset(self._repo.head.target, ResetMode.HARD)
                self._edit_files(work.uncommitted)
                return
        self._repo.reset(self._repo.head.target, ResetMode.HARD)

    def _edit_files(self, names: list[str]) -> None:
        timestamp = self._moment.timestamp()
        for name in names:
            with (self._path / name).open("ab") as file:
                file.write(_FILLER * 12)
            os.utime(self._path / name, (timestamp, timestamp))
