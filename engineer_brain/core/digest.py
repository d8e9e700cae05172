"""BRAIN.md condensed for an assistant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DigestLine:
    section: str
    """The heading it goes under. Lines of one section are adjacent."""
    text: str
    """One line of plain text from the user's file and history, not yet made safe for any assistant."""
    rank: int
    """0 is the most useful. To fit a limit, drop the highest first."""


@dataclass(frozen=True)
class Digest:
    name: str
    updated: str
    """The date on BRAIN.md's `Last updated` line, or nothing."""
    lines: tuple[DigestLine, ...]
