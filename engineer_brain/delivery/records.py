"""What a delivery did."""

from dataclasses import dataclass, field
from typing import Literal

from engineer_brain.core.errors import Notice


@dataclass(frozen=True)
class FileChange:
    path: str
    """From the workspace, or whole for a file outside it."""
    action: Literal["created", "updated", "removed"]
    diff: str = ""
    """A unified diff, in a dry run."""


@dataclass(frozen=True)
class Delivery:
    files: list[FileChange] = field(default_factory=list)
    """Only the files that changed."""
    warnings: list[Notice] = field(default_factory=list)
