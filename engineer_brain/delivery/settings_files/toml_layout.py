"""Where the statements of a TOML text stand. tomlkit can reorder tables when it writes, so it only spells values."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from engineer_brain.delivery.settings_files.shared import Keys

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'"""
_TOKEN = re.compile(rf'''"""(?:[^\\]|\\[\s\S])*?"{{3,5}}|\'\'\'[\s\S]*?'{{3,5}}|{_QUOTED}|#.*|[\[\]{{}},\n]''')
_KEY = re.compile(rf"[ \t]*(\[*)((?:{_QUOTED}|[\w. \t-])++)(?:\]|=[ \t]*)")
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


@dataclass(frozen=True)
class Statement:
    """A header or an assignment with the rest of its line, or a member of an inline table without its comma."""

    path: Keys
    """From the top of the file."""
    start: int
    value_start: int
    end: int
    is_header: bool = False

    def is_under(self, path: Keys) -> bool:
        return self.path[: len(path)] == path


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = _PLACE.fullmatch(str(error))
        problem, line = place.groups() if place else (error, None)
        line = line or text.rstrip().count("\n") + 1
        raise ValueError(f"line {line}: this is not valid TOML ({problem})") from None
    except (RecursionError, ValueError):
        raise ValueError("line 1: the TOML nests too deeply or holds too long a number") from None


def statements(text: str) -> list[Statement]:
    """`text` is valid TOML."""
    found = []
    table: Keys = ()
    for start, end in _pieces(text, 0, "\n"):
        if key := _KEY.match(text, start, end):
            table = _keys(key[2]) if key[1] else table
            path = table if key[1] else table + _keys(key[2])
            found.append(Statement(path, start, key.end(), min(end + 1, len(text)), bool(key[1])))
    return found


def members(text: str, inline: Statement) -> list[Statement]:
    """Of the inline table that is this statement's value."""
    return [
        Statement(inline.path + _keys(key[2]), start, key.end(), start + len(text[start:end].rstrip()))
        for start, end in _pieces(text, inline.value_start + 1, ",")
        if (key := _KEY.match(text, start, end))
    ]


def _pieces(text: str, start: int, separator: str) -> Iterator[tuple[int, int]]:
    """The spans between separators that stand outside strings and brackets, up to the enclosing bracket."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth < 0 or (depth == 0 and token[0] == separator):
            yield start, token.start()
            start = token.end()
        if depth < 0:
            return
    yield start, len(text)


def _keys(dotted: str) -> Keys:
    keys: Keys = ()
    value = tomllib.loads(f"{dotted} = 0")
    while value:
        ((key, value),) = value.items()
        keys += (key,)
    return keys
