"""What the checks share: the evidence, each piece gathered once, and the commands that they recommend."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.progress import Progress
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.settings.reader import load_settings
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.text.escaping import shell_word
from engineer_brain.core.workspace import find_workspace
from engineer_brain.delivery.ledger import Install, read_ledger
from engineer_brain.operations.collect import ask_services, collect
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.run import Run
from engineer_brain.reports.health import HealthFinding
from engineer_brain.sources.git.config import MEND_CONFIG, read_global_config
from engineer_brain.sources.git.runner import Git, GitError

OLDEST_GIT = (2, 39)
_NO_AUTHOR = "(?!)"  # a pattern that matches nothing


class CheckResult(NamedTuple):
    summary: str
    findings: Sequence[HealthFinding] = ()


class NotCheckedError(Exception):
    """A check lacks something that it needs. The message says what."""


@contextmanager
def not_checked_on_error(reason: str) -> Iterator[None]:
    """Turn a `BrainError` into `NotCheckedError`. Use it where another check reports that fault, so it shows once."""
    try:
        yield
    except BrainError as error:
        raise NotCheckedError(reason) from error


class _HistoryScan(NamedTuple):
    activity: Activity
    identity_error: InputError | None = None


class DoctorContext:
    """The evidence for the checks. Each costly piece is gathered once, when a check first asks for it."""

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None,
        authors: Sequence[str] | None,
        as_of: str | date | None,
        progress: Progress,
        offline: bool = False,
    ) -> None:
        self.workspace = find_workspace(workspace)
        self.settings_error: BrainError | None = None
        try:
            settings = load_settings(self.workspace.config)
        except BrainError as error:
            settings = Settings()
            self.settings_error = error
        if isinstance(authors, str):
            authors = [authors]
        self.run = Run(self.workspace, settings, parse_moment(as_of), tuple(authors or ()), progress, offline)
        # The services answer while git is read, and a call waits for them. A day is enough to show that each works.
        self.services = cache(ask_services(self.run, self.run.as_of.date(), remember=False))
        self._as_of = as_of

    @cached_property
    def git_version(self) -> str:
        """The version of git. Raises `InputError` unless git is there, is new enough and reads its configuration."""
        git = Git(Path(self.workspace.root.anchor))
        fix = "Install git {}.{} or later.".format(*OLDEST_GIT)
        try:
            found = re.search(r"(\d+)\.(\d+)(\.\d+)?", git.run("version").decode(errors="replace"))
            if not found:
                raise InputError("git does not say which version it is.", fix)
            if (int(found[1]), int(found[2])) < OLDEST_GIT:
                raise InputError(f"git {found[0]} is too old.", fix)
            read_global_config(git)
        except GitError as error:
            raise InputError(f"git does not work: {error}.", MEND_CONFIG) from error
        return found[0]

    @cached_property
    def _scan(self) -> _HistoryScan:
        if self.settings_error:  # with the defaults, we would read repositories that the user has excluded
            raise NotCheckedError("config.toml cannot be used")
        with not_checked_on_error("git cannot be used"):
            _ = self.git_version
            window = Window.all_time(self.run.as_of)
            fill = None
            with suppress(BrainError):  # `check_records` reports it
                fill = Evidence(self.run).fill
            try:
                return _HistoryScan(collect(self.run, window, branches=False, index="read", fill=fill))
            except InputError as error:
                return _HistoryScan(
                    collect(self.run, window, branches=False, author_pattern=_NO_AUTHOR, index="read"), error
                )

    @property
    def activity(self) -> Activity:
        """The whole history. Where git has no identity, the repositories without any commits."""
        return self._scan.activity

    @property
    def identity_error(self) -> InputError | None:
        """Why the user's commits could not be told from others', or None."""
        return self._scan.identity_error

    @cached_property
    def brain_text(self) -> str:
        """The text of BRAIN.md. Raises `NotCheckedError` if there is none."""
        with not_checked_on_error("BRAIN.md cannot be read"):
            text = read_text(self.workspace.brain) or ""
        if not text.strip():
            raise NotCheckedError("there is no BRAIN.md")
        return text

    def installs(self) -> set[Install]:
        """Return what is installed. Raises `RefusedError` if state.json cannot be used."""
        return read_ledger(self.workspace).installs

    def command(self, *words: str, by_author: bool = True, dated: bool = True) -> str:
        """Return one of our commands, with the options that make it see what this run sees."""
        options = []
        if by_author:
            for author in self.run.authors:
                options += ["--author", author]
        if self._as_of and dated:
            options += ["--as-of", str(self._as_of)]
        if not self._is_default_workspace():
            options += ["--workspace", str(self.workspace.root)]
        return " ".join(map(shell_word, ["engineer-brain", *words, *options]))

    def _is_default_workspace(self) -> bool:
        with suppress(BrainError):
            return find_workspace() == self.workspace
        return False


def set_aside_command(path: Path) -> str:
    """Return the shell command that renames `path` to a name that is free."""
    new_path = path.with_name(f"{path.name}.broken")
    number = 0
    while os.path.lexists(new_path):
        number += 1
        new_path = path.with_name(f"{path.name}.broken{number}")
    return f"mv {shell_word(path)} {shell_word(new_path)}"
