"""How Logseq names a page: by its file, and by the `key:: value` lines that open it."""

import re
from datetime import date
from urllib.parse import unquote

_PROPERTY_LINES = re.compile(r"\s*+(?:- )?((?:[ \t]*+[\w-]++::.*+\n?)++)")
_PROPERTY = re.compile(r"^[ \t]*+(title|alias|tags):: (.+)", re.MULTILINE | re.IGNORECASE)
_ITEM = re.compile(r"#?\[\[([^\[\]]++)\]\]|([^,\s][^,]*+)")
_JOURNAL = re.compile(r"(\d{4})_(\d\d)_(\d\d)")
_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}


def page_properties(body: str) -> dict[str, object]:
    """Return the `title`, `alias` and `tags` among the properties that open a page."""
    opening = _PROPERTY_LINES.match(body)
    if not opening:
        return {}
    properties: dict[str, object] = {}
    for key, value in _PROPERTY.findall(opening[1]):
        if key.lower() == "title":
            properties["title"] = value
        else:
            properties[key.lower()] = [linked or plain for linked, plain in _ITEM.findall(value)]
    return properties


def page_name(stem: str) -> str:
    """Return the name that links use for a file: `Payments/Refunds` for `Payments___Refunds`, or a journal's day."""
    if journal := _JOURNAL.fullmatch(stem):
        try:
            day = date(*map(int, journal.groups()))
        except ValueError:
            return stem
        return f"{day:%b} {day.day}{_ORDINAL_ENDINGS.get(day.day, 'th')}, {day.year}"
    return unquote(stem.replace("___", "/"))
