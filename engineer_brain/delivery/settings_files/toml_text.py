"""Edits of TOML. A new entry is a table at the end of the file, unless an inline table has to hold it."""

from collections.abc import Callable
from typing import Any

from engineer_brain.delivery.settings_files.shared import Keys, newline_of, no_table, same
from engineer_brain.delivery.settings_files.toml_layout import Statement, members, parse, statements


def get(text: str, path: Keys) -> object | None:
    text = text.removeprefix("\ufeff")
    value: object = parse(text)
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            culprit = next(each for each in _siblings(text, path[:depth])[1] if each.is_under(path[:depth]))
            raise no_table(text, culprit.start, path[:depth])
        if key not in value:
            return None
        value = value[key]
    return value


def put(text: str, path: Keys, value: dict[str, Any]) -> str:
    if same(get(text, path), value):
        return text
    return _on_whole_lines(text, lambda lines: _put(lines, path, value))


def take(text: str, path: Keys, prune: int) -> str:
    if get(text, path) is None:
        return text
    text = _on_whole_lines(text, lambda lines: _without(lines, path))
    for depth in range(len(path) - 1, max(len(path) - 1 - prune, 0), -1):
        if get(text, path[:depth]) == {}:
            return take(text, path[:depth], prune - (len(path) - depth))
    return text


def _on_whole_lines(text: str, edit: Callable[[str], str]) -> str:
    """Edit without the byte order mark and with a final line end, then put both as they were."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    text = text.removeprefix(mark)
    if not text or text.endswith("\n"):
        edited = edit(text)
    else:
        edited = edit(text + newline_of(text)).removesuffix("\n").removesuffix("\r")
    parse(edited)  # a splice must never leave a file that its owner cannot read
    return mark + edited


def _siblings(text: str, path: Keys) -> tuple[Statement | None, list[Statement]]:
    """The innermost inline table above `path` and its members, or else the file's statements."""
    holder, found = None, statements(text)
    while inner := next((each for each in found if _encloses(text, each, path)), None):
        holder, found = inner, members(text, inner)
    return holder, found


def _encloses(text: str, statement: Statement, path: Keys) -> bool:
    above = statement.path == path[:-1][: len(statement.path)]
    return above and not statement.is_header and text[statement.value_start] == "{"


def _put(text: str, path: Keys, value: dict[str, Any]) -> str:
    newline = newline_of(text)
    table = f"[{_key(*path)}]{newline}" + "".join(f"{_key(key)} = {_value(value[key])}{newline}" for key in value)
    old = [each for each in statements(text) if each.is_under(path)]
    if old and old[0].is_header:
        # What follows the header is ours up to the next one, so a new table can stand in its place.
        return text[: old[0].start] + table + _cut(text, old[1:])[old[0].end :]
    text = _without(text, path)
    holder, siblings = _siblings(text, path)
    if holder is None:
        return text + newline + table if text else table
    member = f"{_key(*path[len(holder.path) :])} = {_value(value)}"
    at = siblings[-1].end if siblings else holder.value_start + 1
    return text[:at] + (", " if siblings else "") + member + text[at:]


def _without(text: str, path: Keys) -> str:
    holder, siblings = _siblings(text, path)
    gone = [each for each in siblings if each.is_under(path)]
    if holder is None or not gone:
        return _cut(text, gone)
    index = siblings.index(gone[0])
    start = siblings[index - 1].end if index else gone[0].start
    end = siblings[1].start if index == 0 and len(siblings) > 1 else gone[0].end
    return _without(text[:start] + text[end:], path)


def _cut(text: str, gone: list[Statement]) -> str:
    """A header takes one empty line above it along. Comments on lines of their own stay."""
    for statement in reversed(gone):
        head = text[: statement.start]
        if statement.is_header and (head in ("\n", "\r\n") or head.endswith(("\n\n", "\n\r\n"))):
            head = head[:-1].removesuffix("\r")
        text = head + text[statement.end :]
    return text


def _key(*keys: str) -> str:
    return ".".join(key if key.isascii() and key.replace("-", "_").isidentifier() else _value(key) for key in keys)


def _value(value: object) -> str:
    """On one line, and in ASCII, which suits a file of any encoding."""
    import tomlkit

    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str):
        return f'"{"".join(map(_character, value))}"'
    return tomlkit.item(value).as_string()


def _character(char: str) -> str:
    """tomlkit would write an escape character as `\\e`, which TOML 1.0 readers reject."""
    if char in '"\\':
        return "\\" + char
    if " " <= char <= "~":
        return char
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"
