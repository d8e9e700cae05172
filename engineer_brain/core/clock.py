"""Moments and windows, in the local time zone."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from engineer_brain.core.errors import InputError

DAY = 86_400
_FIRST_DAY = date(1970, 1, 3)  # local midnights before it cannot be converted on Windows


@dataclass(frozen=True)
class Window:
    """From the local midnight that starts `since` to the moment `until`, both included."""

    since: date
    until: datetime

    @classmethod
    def of_days(cls, days: int, until: datetime) -> "Window":
        return cls(until.date() - timedelta(days=min(days, (until.date() - _FIRST_DAY).days)), until)

    @classmethod
    def all_time(cls, until: datetime) -> "Window":
        return cls(_FIRST_DAY, until)

    @property
    def start(self) -> int:
        return 0 if self.since <= _FIRST_DAY else int(datetime.combine(self.since, time.min).timestamp())

    @property
    def end(self) -> int:
        return int(self.until.timestamp())

    def __contains__(self, moment: int) -> bool:
        return self.start <= moment <= self.end


def local_day(moment: int) -> date:
    return date.fromtimestamp(max(moment, DAY))


def end_of(day: date) -> datetime:
    return datetime.combine(day, time(23, 59, 59)).astimezone()


def parse_moment(value: str | date | None, option: str = "--as-of") -> datetime:
    """Now, the end of a local date, or a date and time."""
    if value is None:
        return datetime.now().astimezone()
    text = value.strip() if isinstance(value, str) else value.isoformat()
    try:
        is_date = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text)
        moment = end_of(date.fromisoformat(text)) if is_date else datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError):
        moment = None
    if moment is None or not is_plausible(moment):
        raise InputError(f"{option} cannot be '{text}'.", "Give a date such as 2026-03-11, or 2026-03-11T09:30.")
    return moment


def is_plausible(day: date) -> bool:
    """Whether every system can work with it as a local date."""
    return 1971 <= day.year < 3000
