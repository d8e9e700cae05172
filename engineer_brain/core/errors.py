"""The failures a user can mend, each with its cause, its fix and its exit code."""

from dataclasses import dataclass
from typing import Literal

NoticeCode = Literal["repo_unchecked", "no_action_needed", "likely_alias", "alias_adopted", "secret_masked"]
_NO_FIX = "None needed: "


class BrainError(Exception):
    """The base of every expected failure."""

    exit_code = 2

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(f"{message} {fix}")
        self.message = message
        self.fix = fix


class InputError(BrainError):
    """The call, a setting or a file that was read is wrong."""


class RefusedError(BrainError):
    """A write or request was refused, and nothing was lost."""

    exit_code = 3


class BugError(BrainError):
    """A bug of ours. Its fix names the log."""

    exit_code = 10


def how_to_install(extra: str) -> str:
    """Return the fix for an extra that is not installed."""
    return f'In your clone of engineer-brain, run `python3 install.py --with {extra}`, or `pip install ".[{extra}]"`.'


@dataclass(frozen=True)
class Notice:
    """A warning: something the command went on without."""

    source: str
    message: str
    fix: str
    code: NoticeCode | None = None
    """What kind of warning it is, for the kinds that programs act on."""
    repo: str | None = None
    """The repository that it is about, if it is about one."""
    address: str | None = None
    """The author's address that it is about, if it is about one."""

    @classmethod
    def harmless(cls, source: str, message: str, reason: str) -> "Notice":
        """Return a notice that needs no fix. `reason` says why not."""
        return cls(source, message, _NO_FIX + reason, "no_action_needed")

    @classmethod
    def of(cls, source: str, error: BrainError) -> "Notice":
        """Return the warning for an error that the command went on from."""
        return cls(source, error.message, error.fix)

    @property
    def reassurance(self) -> str | None:
        """Why there is nothing to do, or None if the notice needs a fix."""
        if self.code != "no_action_needed":
            return None
        return self.fix.removeprefix(_NO_FIX)
