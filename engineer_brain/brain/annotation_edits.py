"""Edits `highlights.toml`. The user's comments, order and encoding stay, and each version goes into the history."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Table

from engineer_brain.brain.annotations import parse_entries
from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import TextFile, read_bytes, replace_bytes
from engineer_brain.core.text.escaping import with_lf
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import excerpt
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.ranking.annotations import Annotation, normal_key

Fields = Mapping[str, str | bool | None]
"""The new values of an entry's fields. None takes a field out, and a field that is not named stays."""

_HEADER = """\
# Your say on your work, for every report. `engineer-brain highlight` writes here, and so can you.
# An entry starts with ["repo#12"], ["PAY-7"], ["a commit's hash"] or ["theme: Name"].
# It can have title = "...", impact = "...", pin = true and drop = true.
"""


class Edit(NamedTuple):
    key: str
    """The entry's key, as the file spells it."""
    annotation: Annotation
    """What the entry says now."""
    changed: bool
    undo: str | None
    """The version that holds what the file said before."""


def edit_entry(workspace: Workspace, keys: Sequence[str], title: str, fields: Fields, *, dry_run: bool) -> Edit:
    """Set `fields` in the entry for one thing, which any of `keys` names. A new entry has `title` as a comment.

    The caller holds the workspace's lock. Raises `RefusedError` if the file has a fault that reports warn of.
    """
    path = workspace.highlights
    before = read_bytes(path)
    file = TextFile.decode(before or b"", path)
    old = with_lf(file.text)
    entries = parse_entries(old, str(path))
    if entries.warnings:
        fault = entries.warnings[0]
        raise RefusedError(f"{fault.message} Nothing was saved.", fault.fix)

    spellings = {normal_key(key): key for key in entries.by_key}
    existing = [spellings[normal_key(key)] for key in keys if normal_key(key) in spellings]
    key = existing[0] if existing else keys[0]
    if not existing and all(value is None for value in fields.values()):
        return Edit(key, Annotation(), changed=False, undo=None)
    text = old if existing else _with_new_entry(old or _HEADER, key, title)
    new = _with_fields(text, list(dict.fromkeys([key, *existing])), fields)
    annotation = parse_entries(new, str(path)).by_key.get(key, Annotation())
    if new == old or dry_run:
        return Edit(key, annotation, changed=new != old, undo=None)

    history = HistoryStore(workspace)
    undo = None if before is None else history.keep_edits(path, before)
    after = file.rewritten(new)
    replace_bytes(path, before, after)
    history.record_written(path, after, f"highlight {excerpt(key)}")
    return Edit(key, annotation, changed=True, undo=undo)


def _with_new_entry(text: str, key: str, title: str) -> str:
    """Return the text with an empty entry at its end. A number or a hash says little, so the title stands beside it."""
    header = f"[{tomlkit.string(key).as_string()}]"
    if title.casefold() not in key.casefold() and not find_secrets(title):
        header += f"  # {excerpt(title)}"
    return f"{text.rstrip()}\n\n{header}\n"


def _with_fields(text: str, keys: list[str], fields: Fields) -> str:
    """Return the text with `fields` set under the first key, and taken from under the others."""
    document: Any = tomlkit.parse(text)
    for key in keys:
        entry = document[key]
        if (
            not isinstance(entry, Table) or entry.is_super_table()
        ):  # tomlkit cannot be trusted with scattered dotted keys
            message = f"The entry '{excerpt(key)}' has no line of its own to start it. Nothing was saved."
            raise RefusedError(message, f'Write ["{excerpt(key)}"], and its fields on the lines below.')
        for name, value in fields.items():
            if value is None or key != keys[0]:
                entry.pop(name, None)
            elif entry.get(name) != value:
                _set_field(entry, name, value)
    return _without_empty_entries(tomlkit.dumps(document), [key for key in keys if not document[key]])


def _set_field(entry: Table, name: str, value: str | bool) -> None:
    """Set a field. A new one goes above the comments at the entry's end, which are about the next entry."""
    body = entry.value.body
    trailing = []
    while body and body[-1][0] is None:
        trailing.append(body.pop())
    entry[name] = value
    body.extend(reversed(trailing))


def _without_empty_entries(text: str, keys: list[str]) -> str:
    """Return the text without the first lines of these entries. tomlkit would take the comments that follow too."""
    if not keys:
        return text
    lines: list[str] = []
    for line in text.split("\n"):
        if line.lstrip().startswith("[") and _opens_one_of(line, keys):
            if lines and not lines[-1]:
                lines.pop()
        else:
            lines.append(line)
    return "\n".join(lines)


def _opens_one_of(line: str, keys: list[str]) -> bool:
    try:
        return any(key in keys for key in tomlkit.parse(line))
    except ValueError:  # a line inside a long text
        return False
