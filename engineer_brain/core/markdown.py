"""Locates the parts of a Markdown file by line, so that callers can splice without reformatting."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def block_tokens(text: str) -> "list[Token]":
    """Block-level tokens. Their `map` counts lines as `files.split_lines` does."""
    return _parser().parse(text)


def fenced_lines(text: str) -> set[int]:
    """Indexes of the lines that belong to code fences."""
    if "```" not in text and "~~~" not in text:
        return set()
    return {line for token in block_tokens(text) if token.type == "fence" and token.map for line in range(*token.map)}
