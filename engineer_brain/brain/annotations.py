"""Reads `highlights.toml`, which holds the user's say on changes, tickets and themes.

    ["api#12"]
    title = "Partial refunds"
    impact = "Refund tickets fell by a third."

A plain `sync` calls this, so whatever only a file that exists needs is imported late.
"""

import re
import tomllib
from typing import Any, NamedTuple

from engineer_brain.core.errors import BrainError, Notice, RefusedError
from engineer_brain.core.settings.toml_advice import toml_fix
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.ranking.annotations import THEME_PREFIX, Annotation, Annotations, normal_key

LONGEST = {"title": 200, "impact": 1000}
"""In characters."""

_SOURCE = "highlights"
_SWITCHES = ("pin", "drop")
_KEY_FIX = 'Start each entry with a line such as ["api#12"], ["PAY-7"], ["3f2a9c1"] or ["theme: Refunds"].'
_UNQUOTED_HEADER = re.compile(r"\s*\[[^\"'\]]*[#!: /]")


class Entries(NamedTuple):
    """The file's entries by their keys as written, and a warning for each thing that was left out."""

    by_key: dict[str, Annotation]
    warnings: list[Notice]


def read_annotations(workspace: Workspace) -> tuple[Annotations, list[Notice]]:
    """Return the user's say. Never raises: what cannot be read is left out, with a warning."""
    entries = _read_entries(workspace)
    return Annotations(entries.by_key), entries.warnings


def own_titles(workspace: Workspace) -> list[str]:
    """Return the titles that the user has given to their work."""
    return [entry.title for entry in _read_entries(workspace).by_key.values() if entry.title]


def _read_entries(workspace: Workspace) -> Entries:
    try:
        return parse_entries(read_text(workspace.highlights) or "", str(workspace.highlights))
    except BrainError as error:
        return Entries({}, [Notice(_SOURCE, f"{error.message} Your titles and impacts are missing.", error.fix)])


def parse_entries(text: str, name: str) -> Entries:
    """Return the entries in the text of the file `name`. Raises `RefusedError` if it is not TOML."""
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{name} is not valid TOML: {error}.", _syntax_fix(text, str(error))) from error

    entries = Entries({}, [])

    def warn(path: tuple[str, ...], problem: str, fix: str) -> None:
        line = _line_of(path, text)
        place = f"{name}, line {line}" if line else name
        entries.warnings.append(Notice(_SOURCE, f"{place}: {problem}, and was left out.", fix))

    seen = set()
    for key, table in tables.items():
        normal = normal_key(key)
        if not normal or not isinstance(table, dict):
            warn((key,), f"'{excerpt(key)}' names no pull request, commit, ticket or theme", _KEY_FIX)
            continue
        if normal in seen:
            warn((key,), f"'{excerpt(key)}' is there a second time", "Join the two entries.")
            continue
        seen.add(normal)
        fields = {}
        for field, value in table.items():
            if fault := _fault_in(field, value):
                warn((key, field), *fault)
            else:
                fields[field] = value
        entries.by_key[key] = _annotation(normal, fields)
    return entries


def _annotation(key: str, fields: dict[str, Any]) -> Annotation:
    """Return what an entry says. An impact is written to be read, so it makes the work a highlight."""
    title = one_line(fields.get("title", "")) or None
    impact = one_line(fields.get("impact", "")) or None
    dropped = fields.get("drop", False)
    pinned = fields.get("pin", False) or (impact is not None and not key.startswith(THEME_PREFIX))
    return Annotation(title, impact, dropped, pinned and not dropped)


def _fault_in(field: str, value: object) -> tuple[str, str] | None:
    """Return what is wrong with one line of an entry and how to mend it, or None if nothing is."""
    from engineer_brain.core.text.secret_scan import find_secrets

    if field in _SWITCHES:
        if isinstance(value, bool):
            return None
        return f"`{field}` is neither true nor false", f"Write `{field} = true`, without quotes."
    if field not in LONGEST:
        suggestion = did_you_mean(field, [*LONGEST, *_SWITCHES])
        return f"'{excerpt(field)}' is unknown", f"{suggestion}An entry can have title, impact, pin and drop."
    if not isinstance(value, str):
        return f"`{field}` is not text", "Put it in quotes."
    if len(one_line(value)) > LONGEST[field]:
        return f"`{field}` has over {LONGEST[field]:,} characters", "Shorten it."
    if secrets := find_secrets(value):
        return f"`{field}` holds what looks like {secrets[0].kind}", "Take the secret out."
    return None


def _syntax_fix(text: str, problem: str) -> str:
    place = re.search(r"line (\d+)", problem)
    if place and _UNQUOTED_HEADER.match(text.split("\n")[int(place[1]) - 1]):
        return 'Put the name in quotes: ["api#12"].'
    return toml_fix(text, problem)


def _line_of(path: tuple[str, ...], text: str) -> int | None:
    """Return the number of the line that has an entry's key or, after that, one of its fields. tomllib keeps none."""
    position = 0
    for name in path:
        found = re.compile(rf"""(?m)^[ \t\["']*{re.escape(name)}["' \t]*[\]=]""").search(text, position)
        if not found:
            break
        position = found.end()
    if not position:
        return None
    return text.count("\n", 0, position) + 1
