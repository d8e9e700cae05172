"""Locates the parts of a Markdown file by line, so that callers can splice without reformatting."""

import re
from functools import cache
from typing import TYPE_CHECKING

from engineer_brain.core.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")


def block_tokens(text: str) -> "list[Token]":
    """Block-level tokens. Their `map` counts lines as `files.split_lines` does."""
    return _parser().parse(text)


def plain_text(source: str) -> str:
    """Inline Markdown as it reads: no emphasis, link targets, escapes or comments. Code spans keep their ticks."""
    pieces = []
    for token in _inline_parser().parseInline(source)[0].children or []:
        if token.type == "code_inline":
            pieces.append(f"`{token.content}`")
        elif token.type in ("softbreak", "hardbreak") or _LINE_BREAK.fullmatch(token.content):
            pieces.append(" ")
        elif not (token.type == "html_inline" and token.content.startswith("<!--")):
            pieces.append(token.content)
    return one_line("".join(pieces))


def fenced_lines(text: str) -> set[int]:
    """Indexes of the lines that belong to code fences."""
    if "```" not in text and "~~~" not in text:
        return set()
    return {line for token in block_tokens(text) if token.type == "fence" and token.map for line in range(*token.map)}
