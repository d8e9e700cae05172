"""The five patterns worth a word."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Goal:
    text: str
    done: bool
    first_seen: date | None
    """The day on which `update` first saw it."""
