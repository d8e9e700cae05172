"""When a job runs: a time of day on some days of the week, by the local clock."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from engineer_brain.core.errors import InputError
from engineer_brain.core.settings.schema import WEEKDAYS
from engineer_brain.core.text.wording import excerpt

_DAY_SETS = {"daily": "mon-sun", "weekdays": "mon-fri"}


@dataclass(frozen=True)
class Timetable:
    at: time
    days: tuple[int, ...]
    """As `date.weekday` numbers them: Monday is 0."""

    def __post_init__(self) -> None:
        if not self.days or not set(self.days) <= set(range(7)):
            raise ValueError(self.days)

    @property
    def day_names(self) -> list[str]:
        """The days in full, such as "Monday"."""
        return [WEEKDAYS[day].capitalize() for day in self.days]

    def last_due(self, now: datetime) -> datetime:
        """Return the latest of its times that is not after `now`."""
        due = datetime.combine(now.date(), self.at)
        while due > now or due.weekday() not in self.days:
            due -= timedelta(days=1)
        return due


def parse_time(text: str) -> time:
    """Return the time that `--at` names, such as 9:30, 16:00 or 4pm."""
    for shape in ("%H:%M", "%I:%M%p", "%I%p"):
        try:
            return datetime.strptime(text.replace(" ", ""), shape).time()
        except ValueError:
            continue
    raise InputError(f"--at cannot be '{excerpt(text, 40)}'.", "Give a time such as 09:30 or 16:00.")


def parse_days(text: str) -> tuple[int, ...]:
    """Return the days that `--days` names, such as "mon,thu" or "sun-thu"."""
    days = set()
    for part in re.split(r"\s*,\s*|\s+", text.strip().lower()):
        first_name, dash, last_name = _DAY_SETS.get(part, part).partition("-")
        first = _day_number(first_name, text)
        last = _day_number(last_name, text) if dash else first
        for step in range((last - first) % 7 + 1):
            days.add((first + step) % 7)
    return tuple(sorted(days))


def _day_number(name: str, given: str) -> int:
    for number, weekday in enumerate(WEEKDAYS):
        if len(name) >= 2 and weekday.startswith(name):
            return number
    raise InputError(f"--days cannot be '{excerpt(given, 40)}'.", "Give days such as fri, mon,thu or mon-fri.")
