"""Dates as people type them."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+", re.IGNORECASE)
_EARLY, _LATE = date(2000, 1, 1), date(2100, 1, 1)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_RANGE = r"(?:\s?[–-]\s?\d{1,2}(?:st|nd|rd|th)?(?![\d:]))?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?:(?:,?\s+|[-/])(?P<year>\d{4}|(?<=[-/])\d\d))?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<day>\d{1,2})\.\s?(?P<month>\d{1,2})\.\s?(?P<year>\d{4}|\d\d)",
    rf"{_DAY}{_RANGE}\.?[-/\s]*(?:of\s)?{_MONTH}{_YEAR}",
    rf"{_MONTH}\s*{_DAY}{_RANGE}{_YEAR}",
    r"(?P<day>\d{1,2})(?P<either>[-/])(?P<month>\d{1,2})(?:[-/](?P<year>\d{4}|\d\d))?",
)


def read_date(text: str, today: date) -> set[date]:
    """The days that the start of `text` can mean: none if it is no date, and two for the likes of 03/04/2026."""
    return _leading_date(text.strip(), today)[0]


def split_day(text: str) -> tuple[date | None, str]:
    """The date that `text` starts with, as `read_day` reads it and as it is written. Nothing where there is none."""
    days, length = _leading_date(text, _EARLY)
    return (read_day(text[:length]), text[:length]) if days else (None, "")


def read_day(text: str) -> date | None:
    """The one day that `text` means, whenever it is read: with its year, and not open to two readings."""
    days = read_date(text, _EARLY) & read_date(text, _LATE)
    return days.pop() if len(days) == 1 else None


def _leading_date(text: str, today: date) -> tuple[set[date], int]:
    weekday = _WEEKDAY.match(text)
    for spelling in _SPELLINGS:
        found = re.compile(spelling + r"(?!\d)", re.IGNORECASE).match(text, weekday.end() if weekday else 0)
        if found and (month := _month_number(found["month"].casefold())):
            day = int(found["day"])
            readings = [(month, day), (day, month)] if "either" in found.groupdict() else [(month, day)]
            return {meant for reading in readings if (meant := _in_year(found["year"], *reading, today))}, found.end()
    return set(), 0


def _month_number(month: str) -> int | None:
    if month.isdigit():
        return int(month)
    return next((number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(month)), None)


def _in_year(year: str | None, month: int, day: int, today: date) -> date | None:
    """Without a year, the occurrence nearest to today."""
    years = [int(year) + (2000 if len(year) == 2 else 0)] if year else [today.year - 1, today.year, today.year + 1]
    days = []
    for candidate in years:
        with suppress(ValueError):
            days.append(date(candidate, month, day))
    return min(days, key=lambda meant: abs(meant - today), default=None)
