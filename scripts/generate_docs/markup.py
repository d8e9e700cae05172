"""Markdown that GitHub and MkDocs show alike."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def prose(text: str) -> str:
    """A help text or comment, with its options as code and nothing that reads as a tag."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"(?<![\w-])--[a-z-]+", r"`\g<0>`", part).replace("<", "&lt;") for part in parts[::2]]
    return "`".join(parts)


def codes(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)
