"""Finds the days that a question is about, such as "last week" or "in December".

A month, a weekday or a year counts only after a word such as "in", so "May" can be a name and "march" a verb.
"""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta

from engineer_brain.core.clock import is_supported_date, parse_moment
from engineer_brain.core.date_words import COUNTS, read_date_words
from engineer_brain.core.errors import InputError
from engineer_brain.search.period import Period

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}

_MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_UNIT = "(?:day|week|month|quarter|year)"
_COUNT = rf"(?:\d{{1,3}}|an?|{'|'.join(COUNTS)})"
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_ALWAYS_A_TIME = (
    rf"today|yesterday|(?:the )?(?:last|past) {_COUNT} {_UNIT}s|(?:the (?:last|past)|past|this|last) {_UNIT}(?! of\b)"
    rf"|{_COUNT} {_UNIT}s? ago|last (?:{_WEEKDAY}|{_MONTH})|(?:{_DAY} )?{_MONTH} {_YEAR}|q[1-4] {_YEAR}"
)
_TIME = (
    rf"(?:{_ALWAYS_A_TIME}|{_YEAR}-\d\d(?:-\d\d)?|(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? {_YEAR})?"
    rf"|{_MONTH}|{_WEEKDAY}|q[1-4]|{_YEAR})"
)
_PHRASE = re.compile(
    rf"""(?<![\w./:-])(?:
        (?:between|from)\ (?P<first>{_TIME.replace(" ", "[ ]")})\ (?:and|to)\ (?P<last>{_TIME.replace(" ", "[ ]")})
      | (?P<preposition>in|during|on|since|before|after)\ (?P<time>{_TIME.replace(" ", "[ ]")})
      | (?P<alone>{_ALWAYS_A_TIME.replace(" ", "[ ]")})
    )(?![./-]?\w)(?P<possessive>['’]s)?""",
    re.IGNORECASE | re.VERBOSE,
)
_RELATIVE = re.compile(r"today|yesterday|this|last|past|ago", re.IGNORECASE)
_GIVEN_NAME = re.compile(r"jan|april|may|june|august", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:is|are|am|do|does|will|can|should|must|wh\w+['’]s)\b", re.IGNORECASE)
_PAST = re.compile(r"\b(?:did|was|were|has|have|had|last|past|ago|since|yesterday)\b", re.IGNORECASE)
_ASKS_FOR_ALL = re.compile(
    r"(?<![^\s,])(?:what['’]?s?|done|doing|work(?:ed|ing)?|happen(?:ed|ing)?|ship(?:ped)?|changed|new|got|get|up"
    r"|show|list|tell|summari[sz]e|everything|anything|all)(?![^\s?.!,])",
    re.IGNORECASE,
)
"""Words that name no topic in "what did I work on last week"."""


def period_in_question(question: str, now: datetime) -> tuple[str, Period | None]:
    """Return the question without its words of time, and the days that those mean. Quoted words are left alone."""
    text = " ".join(question.split())
    for phrase in _PHRASE.finditer(text):
        before, after = text[: phrase.start()], text[phrase.end() :]
        is_quoted = len(re.findall('["“”]', before)) % 2
        if is_quoted or _is_a_name(phrase, after):
            continue
        if period := _period_of_phrase(phrase, now):
            return _ASKS_FOR_ALL.sub("", f"{before} {after}"), period
    return question, None


def asks_about_the_present(question: str) -> bool:
    """Return whether a question is like "is staging frozen this week", whose answer may have been written earlier."""
    return bool(_PRESENT.search(question)) and not _PAST.search(question)


def period_of_options(since: str | None, until: str | None, now: datetime) -> Period | None:
    """Return the days that `--since` and `--until` give. "December" stands for its first day, or for its last."""
    if since is None and until is None:
        return None
    first = None if since is None else _option_days(since, "--since", now)[0]
    last = None if until is None else _option_days(until, "--until", now)[1]
    if first and last and first > last:
        raise InputError(f"--since {first} is after --until {last}.", "Swap them, or give the years too.")
    return Period(first, last)


def _option_days(text: str, option: str, now: datetime) -> tuple[date, date]:
    if re.fullmatch(_TIME, text, re.IGNORECASE) and (days := _days(text, now)):
        return days
    day = parse_moment(text, option, now).date()
    return day, day


def _is_a_name(phrase: re.Match[str], after: str) -> bool:
    """Return whether the month is more likely a person: "after May", "in June's team", "in April Chen"."""
    if not _GIVEN_NAME.fullmatch(phrase["time"] or ""):
        return False
    has_surname = re.match(r" [A-Z][a-z]", after)
    return bool(phrase["possessive"] or has_surname) or phrase["preposition"].lower() not in ("in", "during", "since")


def _period_of_phrase(phrase: re.Match[str], now: datetime) -> Period | None:
    if phrase["first"]:
        end = _days(phrase["last"], now)
        start = end and _days(phrase["first"], datetime.combine(min(end[1], now.date()), now.timetz()))
        return Period(start[0], end[1]) if start and end else None
    words = phrase["time"] or phrase["alone"]
    days = _days(words, now)
    if not days:
        return None
    preposition = (phrase["preposition"] or "").lower()
    name = "" if _RELATIVE.search(words) else words
    if preposition == "since":
        return Period(days[0], None, name)
    if preposition == "after":
        return Period(days[1] + timedelta(days=1), None, name)
    if preposition == "before":
        return Period(None, days[0] - timedelta(days=1), name)
    return Period(*days, name)


def _days(words: str, now: datetime) -> tuple[date, date] | None:
    """Return the first and the last day of what `_TIME` matched, or None if there is no such day."""
    words = words.lower()
    try:
        days = _counted_days(words, now.date()) or _named_days(words, now.date()) or _one_day(words, now)
    except (ValueError, OverflowError):
        return None
    return days if days and is_supported_date(days[0]) and days[0].year <= now.year + 1 else None


def _counted_days(words: str, today: date) -> tuple[date, date] | None:
    """Return the days of "last week" or "2 months ago", by the calendar, or of "the last 3 days", up to today."""
    if words in ("today", "yesterday"):
        return _whole("day", today, int(words == "yesterday"))
    if match := re.fullmatch(rf"(this|last) ({_UNIT})", words):
        return _whole(match[2], today, int(match[1] == "last"))
    if match := re.fullmatch(rf"(\w+) ({_UNIT})s? ago", words):
        return _whole(match[2], today, _number(match[1]))
    if match := re.fullmatch(rf"(?:the )?(?:last|past) (?:(\w+) )?({_UNIT})s?", words):
        return today - timedelta(days=_number(match[1] or "1") * _DAYS_IN[match[2]]), today
    return None


def _named_days(words: str, today: date) -> tuple[date, date] | None:
    """Return the days of a year, a quarter or a month. Without a year, it is the latest one that has begun."""
    if re.fullmatch(_YEAR, words):
        return _whole("year", date(int(words), 1, 1))
    if re.fullmatch(rf"{_YEAR}-\d\d", words):
        return _whole("month", date.fromisoformat(f"{words}-01"))
    match = re.fullmatch(rf"(?P<last>last )?(?:q(?P<quarter>\d)|(?P<month>{_MONTH}))(?: (?P<year>{_YEAR}))?", words)
    if not match:
        return None
    month = 3 * int(match["quarter"]) - 2 if match["quarter"] else _MONTHS.index(match["month"][:3]) + 1
    year = int(match["year"] or today.year)
    if not match["year"] and (month > today.month or (match["last"] and month == today.month)):
        year -= 1
    return _whole("quarter" if match["quarter"] else "month", date(year, month, 1))


def _one_day(words: str, now: datetime) -> tuple[date, date] | None:
    if re.fullmatch(r"[\d-]+", words):
        day = date.fromisoformat(words)
        return day, day
    moment = read_date_words(words, now)
    return (moment.date(), moment.date()) if moment else None


def _whole(unit: str, day: date, back: int = 0) -> tuple[date, date]:
    """Return the first and last day of the week, month or the like that holds `day`, or of the one so many before."""
    if unit not in _MONTHS_IN:
        into_unit = day.weekday() if unit == "week" else 0
        first = day - timedelta(days=into_unit + back * _DAYS_IN[unit])
        return first, first + timedelta(days=_DAYS_IN[unit] - 1)
    length = _MONTHS_IN[unit]
    year, months_before = divmod(((12 * day.year + day.month - 1) // length - back) * length, 12)
    last_month = months_before + length
    return date(year, months_before + 1, 1), date(year, last_month, monthrange(year, last_month)[1])


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    return COUNTS.index(word) + 1 if word in COUNTS else 1
