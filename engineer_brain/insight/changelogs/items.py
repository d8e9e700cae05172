"""Splits a changelog into its items, each with the headings above it.

One pass over the lines serves Markdown, reStructuredText and plain text, since real changelogs mix their habits.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FENCE = re.compile(r"```+(?!.*`)|~~~+(?=\w)")
_HASH_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r"([=~^*+#\"'-])\1{2,}")
_BULLET = re.compile(r"(?:[-*+•o]|\d{1,3}[.)])\s+")
_DEFINITION = re.compile(r"\.\. |\[[^\]]+\](?::| =) ")
"""A directive or a link's target, which is no part of the text."""
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+(?:[-.]?(?:a|b|rc|alpha|beta|pre|dev|post)\.?\d*)?")
_UNRELEASED = re.compile(r"\bunreleased\b", re.IGNORECASE)
_VERSION_LABEL = re.compile(r"(?:[A-Za-z][\w-]* ){0,3}v?\d+\.\d")
_MAX_HEADING_LENGTH = 300
_MAX_LABEL_LENGTH = 70
_RELEASE_LABEL_LEVEL = 98
_LABEL_LEVEL = 99


@dataclass
class Item:
    """A list item or a paragraph of prose, as it is written."""

    paragraphs: list[str]
    release: str
    """The heading of its release, or nothing."""
    headings: tuple[str, ...]
    """The headings between its release's and itself, the outermost first."""
    children: list["Item"] = field(default_factory=list)
    """The items that are nested right under it."""


class _Heading(NamedTuple):
    level: int
    text: str
    is_release: bool


def split_items(text: str) -> list[Item]:
    """Return the items of a changelog in their order, the nested ones too."""
    if "-->" in text:
        closed, _, rest = text.rpartition("-->")
        text = _HTML_COMMENT.sub("", f"{closed}-->") + rest
    splitter = _Splitter()
    for block in _blocks(text):
        splitter.add(block)
    return splitter.items


def version_in(heading: str) -> str | None:
    """Return the version number that a heading names."""
    found = _VERSION.search(heading)
    return found[0] if found else None


@dataclass
class _Block:
    """The lines of one paragraph, list item or heading."""

    indent: int
    lines: list[str]
    is_bullet: bool = False
    underline: str | None = None


def _blocks(text: str) -> list[_Block]:
    """Return the blocks of a text, without its fenced code and its definitions."""
    blocks: list[_Block] = []
    current: _Block | None = None
    fence = None
    for raw_line in text.expandtabs(4).split("\n"):
        line = raw_line.strip()
        indent = len(raw_line) - len(raw_line.lstrip())
        if fence:
            if line.startswith(fence):
                fence = None
        elif _UNDERLINE.fullmatch(line):
            if current and len(current.lines) == 1 and not current.is_bullet:
                current.underline = line[0]
            current = None
        elif opening := _FENCE.match(line):
            fence, current = opening[0], None
        elif not line or _DEFINITION.match(line):
            current = None
        elif indent == 0 and _HASH_HEADING.match(line):
            blocks.append(_Block(indent, [line]))
            current = None
        elif bullet := _BULLET.match(line):
            current = _Block(indent, [line[bullet.end() :]], is_bullet=True)
            blocks.append(current)
        elif current:
            current.lines.append(line)
        else:
            current = _Block(indent, [line])
            blocks.append(current)
    return blocks


class _Splitter:
    """Turns blocks into items, and keeps track of the headings and list items that are open."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._headings: list[_Heading] = []
        self._underlines: list[str] = []  # reStructuredText ranks them by their first use
        self._open: list[tuple[int, Item]] = []  # list items with their indents, the outermost first
        self._first_in_section = 0

    def add(self, block: _Block) -> None:
        text = " ".join(block.lines)
        while self._open and self._open[-1][0] >= block.indent:
            self._open.pop()
        if block.is_bullet:
            item = self._add_item(text)
            if self._open:
                self._open[-1][1].children.append(item)
            self._open.append((block.indent, item))
        elif self._open:
            self._open[-1][1].paragraphs.append(text)
        elif block.underline:
            if block.underline not in self._underlines:
                self._underlines.append(block.underline)
            self._add_heading(self._underlines.index(block.underline) + 1, text)
        elif block.indent == 0 and (heading := _HASH_HEADING.match(text)):
            self._add_heading(len(heading[1]), heading[2].rstrip("# "))
        elif level := _label_level(block):
            self._add_heading(level, text.strip("*_: "))
        elif text.startswith("By ") and len(self.items) > self._first_in_section:
            self.items[self._first_in_section].paragraphs.append(text)  # it signs a whole section of prose
        else:
            self._headings = [heading for heading in self._headings if heading.level != _LABEL_LEVEL]
            self._add_item(text)

    def _add_heading(self, level: int, text: str) -> None:
        text = text[:_MAX_HEADING_LENGTH]
        self._headings = [heading for heading in self._headings if heading.level < level]
        # Below a release, a heading such as "Python 3.14" is a topic. One that starts with a number is a patch.
        is_release = bool(version_in(text) or _UNRELEASED.search(text))
        if self._release().is_release and not re.match(r"\[?v?\d", text):
            is_release = False
        self._headings.append(_Heading(level, text, is_release))
        self._first_in_section = len(self.items)

    def _add_item(self, text: str) -> Item:
        release = self._release()
        below = tuple(heading.text for heading in self._headings if heading.level > release.level)
        item = Item([text], release.text, below)
        self.items.append(item)
        return item

    def _release(self) -> _Heading:
        """Return the innermost heading of a release, or a blank one above all others."""
        for heading in reversed(self._headings):
            if heading.is_release:
                return heading
        return _Heading(0, "", is_release=False)


def _label_level(block: _Block) -> int | None:
    """Return the level of a short line that serves as a heading, such as "Bug fixes:" or "Version 1.2", or None."""
    line = block.lines[0]
    if block.indent or len(block.lines) > 1 or len(line) > _MAX_LABEL_LENGTH or line.endswith(".") or "#" in line:
        return None
    if _VERSION_LABEL.match(line):
        return _RELEASE_LABEL_LEVEL
    if line.endswith(":") or re.fullmatch(r"\*\*[^*]+\*\*", line):
        return _LABEL_LEVEL
    return None
