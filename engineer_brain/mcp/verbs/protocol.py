"""What all the verbs share: errors, timestamps and budgets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal

from pydantic import Field

from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import BrainError, InputError, RefusedError
from engineer_brain.mcp.budget import Document, encode

VERSION = 1
_CHARACTERS_PER_TOKEN = 4

ErrorCode = Literal["invalid_params", "provenance_required", "not_found", "scope_denied", "unavailable", "internal"]
Name = Annotated[str, Field(max_length=200, pattern=r"\S")]
BudgetTokens = Annotated[int | None, Field(ge=0, description="The most tokens that the items may take.")]


class VerbError(BrainError):
    """A failure with one of the protocol's codes. `details` are further keys of the reply."""

    def __init__(self, code: ErrorCode, message: str, fix: str, **details: Any) -> None:
        super().__init__(message, fix)
        self.code = code
        self.details = details


def error_json(error: BrainError) -> str:
    """Return any failure as the protocol's JSON."""
    reply = {"error": "internal", "message": error.message, "suggestion": error.fix, "protocol_version": VERSION}
    if isinstance(error, VerbError):
        reply |= {"error": error.code, **error.details}
    elif isinstance(error, InputError):
        reply["error"] = "invalid_params"
    elif isinstance(error, RefusedError):
        reply["error"] = "unavailable"
    return encode(reply)


def timestamp(moment: datetime) -> str:
    """Return a moment as the protocol writes it: in UTC, with milliseconds. Such texts sort by time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min).astimezone()


def parse_since(text: str, now: datetime) -> datetime:
    """Return the moment that `since` names. Unlike in our options, a date stands for its start, and 1970 is allowed."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone()
    except (ValueError, OverflowError, OSError):
        return parse_moment(text, "since", now)


@dataclass
class Budget:
    """Counts the items of one reply against `budget_tokens`. With no limit, all fit."""

    limit: int | None
    used: int = 0
    dropped: int = 0

    def take(self, items: Sequence[Document]) -> list[Document]:
        """Return the leading items that still fit."""
        kept = []
        for item in items:
            cost = math.ceil(len(encode(item)) / _CHARACTERS_PER_TOKEN)
            if self.limit is not None and self.used + cost > self.limit:
                break
            self.used += cost
            kept.append(item)
        self.dropped += len(items) - len(kept)
        return kept

    def report(self) -> Document:
        if self.limit is None:
            return {}
        return {"budget_tokens": self.limit, "budget_used": self.used, "dropped_count": self.dropped}
