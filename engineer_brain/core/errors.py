"""The failures a user can mend, each with its cause, its fix and its exit code."""

from dataclasses import dataclass


class BrainError(Exception):
    """Base of every expected failure."""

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
    """Our own fault. Its fix names the log."""

    exit_code = 10


@dataclass(frozen=True)
class Notice:
    """A warning: something the command went on without."""

    source: str
    message: str
    fix: str

    @classmethod
    def of(cls, source: str, error: BrainError) -> "Notice":
        return cls(source, error.message, error.fix)

    @property
    def reassurance(self) -> str | None:
        """Why there is nothing to do, where the fix says so."""
        before, _, reason = self.fix.partition("None needed: ")
        return None if before else reason
