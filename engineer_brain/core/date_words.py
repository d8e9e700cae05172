"""Reads dates in English words, such as "last monday", "3 weeks ago" and "1 March"."""

import re
from datetime import datetime, time

COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNT = rf"(?:\d{{1,4}}|an?|{'|'.join(COUNTS)})"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY_OF_MONTH = r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_DAYS = (
    r"today|tomorrow|(?:day before )?yesterday",
    rf"(?:last |next )?{_WEEKDAY}",
    r"(?:last|next) (?:week|month|year)",
    rf"{_COUNT} (?:day|week|month|year)s? ago",
    rf"in {_COUNT} (?:day|week|month|year)s?",
    rf"(?:{_DAY_OF_MONTH} {_MONTH}|{_MONTH} {_DAY_OF_MONTH})(?:,? \d{{4}})?",
)
_TIME_OF_DAY = r"(?:[01]?\d|2[0-3]):[0-5]\d|(?:0?[1-9]|1[0-2])(?::[0-5]\d)? ?[ap]m"
# dateparser finds a date in almost anything: "12" is in December, "32 March" in 1932, and "03/04" in March even for
# someone who means April. So it is only given phrases that have one meaning.
_PHRASE = rf"(?:{'|'.join(_DAYS)})(?P<time>(?: at)? (?:{_TIME_OF_DAY}))?|(?P<clock>now|{_COUNT} (?:hour|minute)s? ago)"


def read_date_words(text: str, now: datetime, *, ahead: bool = False) -> datetime | None:
    """Return the local moment that `text` names, counted from `now`, or None. A day without a time stands for its end.

    A weekday, or a date without a year, is the last such day. With `ahead`, it is the next.
    """
    words = " ".join(text.lower().split())
    phrase = re.fullmatch(_PHRASE, words, re.ASCII)
    if not phrase:
        return None
    import dateparser

    has_time = phrase["time"] or phrase["clock"]
    base = now.replace(tzinfo=None)
    if not has_time:  # or today's own date would be over, and the next one a year away
        base = datetime.combine(base, time.min)
    settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future" if ahead else "past", "TIMEZONE": "UTC"}
    moment: datetime | None = dateparser.parse(words, languages=["en"], settings=settings)
    if moment is None:
        return None
    if not has_time:
        moment = datetime.combine(moment, time(23, 59, 59))
    return moment.astimezone()
