"""The day of a meeting, where its source or its file's name gives one clear date."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import PurePath

from engineer_brain.core.clock import is_supported_date
from engineer_brain.notes.inbox.dates import find_timestamp

_ZOOM_START = re.compile(r"GMT(\d{8}-\d{6})")
_DAY_IN_NAME = re.compile(r"(?<![^\W_])(20\d\d)([-_.]?)(\d\d)\2(\d\d)(?![^\W_])")
_NOISE_IN_NAME = re.compile(r"(?i)\b(?:transcript|recording|otter ai|cc|vtt)\b")


def meeting_day(written: str, file_name: str) -> date | None:
    """Return the day that the source states or, if it states none, that its file is named for."""
    if written:
        timestamp = find_timestamp(written)
        return timestamp.day if timestamp else None
    day = None
    with suppress(ValueError):
        if start := _ZOOM_START.search(file_name):
            day = datetime.strptime(start[1], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).astimezone().date()
        elif found := _DAY_IN_NAME.search(file_name):
            day = date(int(found[1]), int(found[3]), int(found[4]))
    return day if day and is_supported_date(day) else None


def title_from_file_name(file_name: str) -> str:
    """Return a file's name without its date, and without words such as "transcript"."""
    stem = _DAY_IN_NAME.sub("", _ZOOM_START.sub("", PurePath(file_name).stem))
    words = " ".join(_NOISE_IN_NAME.sub("", re.sub(r"[-_.]", " ", stem)).split())
    return words[:1].upper() + words[1:]
