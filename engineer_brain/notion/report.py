"""What a sync did, or would do, and what it left for the user."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from engineer_brain.core.errors import Notice
from engineer_brain.notion.schema import DatabaseName

WithheldReason = Literal["private", "secret", "personal", "profile", "kind"]


@dataclass(frozen=True)
class RowChange:
    database: DatabaseName
    title: str
    action: Literal[
        "created", "updated", "closed", "trashed", "corrected", "captured", "ticked", "approved", "rejected", "stale"
    ]
    detail: str = ""
    """The new value, for a change that came from Notion."""
    undo: str | None = None
    """The version that holds what the file said before, for `restore`."""


@dataclass(frozen=True)
class Waiting:
    database: DatabaseName
    title: str
    reason: Literal["undecided", "unattended", "not_counted", "others_change", "deleted", "orphaned"]
    detail: str = ""


@dataclass(frozen=True)
class Conflict:
    database: DatabaseName
    title: str
    property: str | None
    """The property's name, or None for the page's body."""
    here: str = ""
    there: str = ""


@dataclass(frozen=True)
class Withheld:
    name: str
    """The file of a note or a task, or a proposal's id."""
    reason: WithheldReason


@dataclass(frozen=True)
class StatusSnapshot:
    database: DatabaseName
    title: str
    status: str
    since: date
    """The day on which a sync first saw it."""
    file: str | None = None


@dataclass(frozen=True)
class SyncReport:
    dry_run: bool
    owner: str | None
    """The name of the one person whose decisions count."""
    received: list[RowChange] = field(default_factory=list)
    sent: list[RowChange] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    statuses: list[StatusSnapshot] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
