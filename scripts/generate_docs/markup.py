"""Markdown that GitHub and MkDocs show alike."""

import re
from collections.abc import Iterable


def prose(text: str) -> str:
    """Return a help text or comment with its options as code and nothing that reads as a tag."""
    parts = text.split("`")
    for index in range(0, len(parts), 2):  # those outside code spans
        with_code = re.sub(r"(?<![\w-])--[a-z-]+", r"`\g<0>`", parts[index])
        parts[index] = with_code.replace("<", "&lt;")
    return "`".join(parts)


def codes(words: Iterable[str]) -> str:
    """Return the words as code spans, with commas between them."""
    return ", ".join(f"`{word}`" for word in words)


def definitions(rows: Iterable[tuple[str, str]]) -> str:
    """Return a list of names as code, each with its meaning."""
    return "".join(f"- `{name}`: {prose(meaning)}\n" for name, meaning in rows)
