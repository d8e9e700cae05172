"""The days that a search is limited to."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from engineer_brain.core.clock import DAY

_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Period:
    """From one day to another, both included. None leaves that end open."""

    since: date | None = None
    until: date | None = None
    name: str = ""
    """A word such as "December". A text that holds it is about the period, whenever it was written."""

    def bounds(self, *, local: bool) -> tuple[int, int]:
        """Return its first and last second: in the local time zone, or else as `day_moment` counts."""
        first = 1  # 0 is the moment of what has no date
        last = 2**62
        if self.since:
            first = _local_moment(self.since, time.min) if local else day_moment(self.since)
        if self.until:
            last = _local_moment(self.until, time.max) if local else day_moment(self.until)
        return first, last


def day_moment(day: date | None) -> int:
    """Return the moment of a document that has a date but no time: the start of that day in UTC. No date gives 0."""
    return (day - _EPOCH).days * DAY if day else 0


def day_of(moment: int) -> date:
    """Return the day whose `day_moment` this is."""
    return _EPOCH + timedelta(seconds=moment)


def _local_moment(day: date, clock: time) -> int:
    return int(datetime.combine(day, clock).timestamp())
