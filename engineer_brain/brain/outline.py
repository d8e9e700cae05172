"""Reads BRAIN.md into headings and entries, however it was formatted."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.front_matter import without_front_matter
from engineer_brain.core.text.markdown import block_tokens, plain_text
from engineer_brain.core.text.markers import find_blocks

if TYPE_CHECKING:
    from markdown_it.token import Token

IDENTITY = "Identity"
CAREER = "Career History"
SKILLS = "Full Skills Inventory"
REPOS = "Active Repositories"
EXPERTISE = "Expertise Map"
WORK = "Work Patterns"
SPRINT = "Current Sprint Context"
GROWTH = "Growth Areas & Feedback Loop"
SECTIONS = (IDENTITY, CAREER, SKILLS, REPOS, EXPERTISE, WORK, SPRINT, GROWTH)

_CHECKBOX = re.compile(r"\\?\[([ xX]?)\\?\]\s+")
_LABEL = re.compile(r"([^:]{1,40}):(?:\s+|$)")
_ASIDE = re.compile(r"\s*(\(|:|\s[—–-]\s).*")
_CODE_OR_PROMPT = re.compile(
    r"(`[^`]*`|\[\[[^\[\]]+\]\])|(?<![\w\]])\[(?![\w#-]*\d[\w-]*\])(?:[^\[\]]|\[[^\[\]]*\])*\](?!\[)"
)


def heading_key(title: str) -> str:
    """Return what headings are compared by: their words, less case, numbering and any aside in brackets."""
    words = re.findall(r"[^\W\d_]+", _ASIDE.sub("", title).casefold())
    return " ".join(word for word in words if word != "and")


def without_prompts(text: str) -> str:
    """Return `text` without its `[bracketed prompts]`, or "" if they were all it said.

    `[PAY-12]`, `a[i]` and `[[a link]]` are text.
    """
    rest = _CODE_OR_PROMPT.sub(lambda found: found[1] or "", text)
    if rest == text:
        return text
    rest = " ".join(re.sub(r"\(\W*\)", "", rest).split()).strip(" —–-,;")
    value = rest
    if label := _LABEL.match(rest):
        value = rest[label.end() :]
    if len(re.findall(r"\w+", value)) <= 1:
        return ""
    return rest


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    line: int


@dataclass(frozen=True)
class OutlineEntry:
    """A list item, a paragraph or a table row, as plain text without unfilled prompts."""

    kind: Literal["item", "paragraph", "row"]
    text: str
    """The text, which for a row is its first cell."""
    line: int
    headings: tuple[str, ...]
    """The keys of the headings above it, outermost first."""
    block: str | None
    """The marked block that holds it; None for the user's own text."""
    checked: bool | None = None
    """Whether an item's checkbox is ticked. None where it has none."""
    cells: dict[str, str] = field(default_factory=dict)
    """A row's cells, by the key of their column's heading."""

    def is_under(self, *titles: str) -> bool:
        """Return whether each of these headings stands above the entry."""
        return all(heading_key(title) in self.headings for title in titles)

    @property
    def proficiency(self) -> str:
        """The level that a row of skills gives, or "" where it names none."""
        return self.cells.get("proficiency") or self.cells.get("level", "")

    @property
    def labelled(self) -> tuple[str, str]:
        """The two halves of `Label: value`. The label is empty where there is none."""
        label = _LABEL.match(self.text)
        if not label:
            return "", self.text
        return label[1].strip(), self.text[label.end() :]


class Outline:
    """The headings and entries of a profile, in the order of its lines."""

    def __init__(self, text: str) -> None:
        self.headings: list[Heading] = []
        """The headings outside our blocks."""
        self.entries: list[OutlineEntry] = []
        self._block_by_line = _block_by_line(text)
        self.own_lines = [line for place, line in enumerate(text.split("\n")) if place not in self._block_by_line]
        """The lines outside our blocks, as they were written."""
        self._read(block_tokens(without_front_matter(text)))

    def under(self, *titles: str) -> list[OutlineEntry]:
        """Return the entries that stand under all of these headings."""
        return [entry for entry in self.entries if entry.is_under(*titles)]

    def in_block(self, name: str) -> list[OutlineEntry]:
        return [entry for entry in self.entries if entry.block == name]

    @property
    def name(self) -> str:
        """The name of the profile's owner, from the Identity section or else the title. Empty if neither gives it."""
        for entry in self.under(IDENTITY):
            label, value = entry.labelled
            if heading_key(label) == "name" and value:
                return value
        title = find_title(self.headings)
        if title and (named := re.fullmatch(r"(.+?)\s+[—–-]+\s+engineering \w+", title.text, re.IGNORECASE)):
            return without_prompts(named[1])
        return ""

    def _read(self, tokens: "list[Token]") -> None:
        above: list[Heading] = []
        columns: list[str] = []
        for index, token in enumerate(tokens):
            if not token.map or token.type not in ("heading_open", "paragraph_open", "tr_open"):
                continue
            line = token.map[0]
            block = self._block_by_line.get(line)
            # A heading inside one of our blocks ends with that block.
            above = [heading for heading in above if self._block_by_line.get(heading.line) in (None, block)]
            parent = tokens[index - 1].type
            if token.type == "paragraph_open":
                self._add_text(tokens[index + 1].content, parent == "list_item_open", line, above)
            elif token.type == "tr_open" and parent == "thead_open":
                columns = [heading_key(cell) for cell in _cells(tokens, index)]
            elif token.type == "tr_open":
                self._add_row(_cells(tokens, index), columns, line, above)
            elif token.level == 0:  # a heading, and not one in a list or a quotation
                heading = Heading(int(token.tag[1]), plain_text(tokens[index + 1].content), line)
                while above and above[-1].level >= heading.level:
                    above.pop()
                above.append(heading)
                if block is None:
                    self.headings.append(heading)

    def _add_text(self, source: str, is_item: bool, line: int, above: list[Heading]) -> None:
        checked = None
        if is_item and (checkbox := _CHECKBOX.match(source)):
            checked = bool(checkbox[1].strip())
            source = source[checkbox.end() :]
        block = self._block_by_line.get(line)
        text = plain_text(source)
        if not block:
            text = without_prompts(text)
        if text:
            kind: Literal["item", "paragraph"] = "item" if is_item else "paragraph"
            self.entries.append(OutlineEntry(kind, text, line, _heading_keys(above), block, checked))

    def _add_row(self, values: list[str], columns: list[str], line: int, above: list[Heading]) -> None:
        block = self._block_by_line.get(line)
        if not block:
            values = [without_prompts(value) for value in values]
        if any(values):
            cells = dict(zip(columns, values, strict=False))
            self.entries.append(OutlineEntry("row", values[0], line, _heading_keys(above), block, cells=cells))


def find_title(headings: list[Heading]) -> Heading | None:
    """Return the first heading of level 1, if there is one."""
    for heading in headings:
        if heading.level == 1:
            return heading
    return None


def _block_by_line(text: str) -> dict[int, str]:
    """Return the name of the block that holds each line, for the lines inside our blocks."""
    try:
        blocks = find_blocks(text, "BRAIN.md")
    except RefusedError:  # broken markers stop a write, but the text can still be read
        return {}
    names = {}
    for block in blocks.values():
        for line in range(block.start, block.end):
            names[line] = block.name
    return names


def _heading_keys(headings: list[Heading]) -> tuple[str, ...]:
    return tuple(heading_key(heading.text) for heading in headings)


def _cells(tokens: "list[Token]", row_start: int) -> list[str]:
    """Return the plain text of each cell of the row that opens at this token."""
    cells = []
    index = row_start + 1
    while tokens[index].type != "tr_close":
        cells.append(plain_text(tokens[index + 1].content))
        index += 3  # a cell is three tokens: open, content and close
    return cells
