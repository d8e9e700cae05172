"""Edits of a note's text that leave every other line as it is. Texts have LF line ends, as in `NoteStore.edit`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from engineer_brain.core.errors import InputError
from engineer_brain.core.storage.files import split_lines
from engineer_brain.core.text.escaping import cell
from engineer_brain.core.text.front_matter import MarkdownDocument, field_key, format_document, parse_document
from engineer_brain.core.text.markdown import block_tokens
from engineer_brain.notes.facts import FactStatus, fact_tables
from engineer_brain.notes.links import name_key

_NEW_TABLE = "| Fact | Value | Date | Status | Source |\n|---|---|---|---|---|"
_BAR = re.compile(r"(?<!\\)\|")
_VALUE_THEN_COMMENT = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|(?<=[\s\[,])'[^']*+'|(?<![\s\[,])'|[^"'\n])*?([ \t]+#.*)""")


def set_field(text: str, key: str, value: object, file: object = "The note") -> str:
    """Replace a field where it stands, with its spelling and comments, or add it last. None removes it."""
    page = parse_document(text, file)
    for spelling in page.fields:
        if field_key(spelling) == field_key(key):
            return _replace_field(text, page, spelling, value)
    if value is None:
        return text
    if page.body_line == 1:
        return f"---\n{_field_line(key, value)}---\n{text}"
    lines = split_lines(text)
    lines.insert(page.body_line - 2, _field_line(key, value))
    return "".join(lines)


def _replace_field(text: str, page: MarkdownDocument, key: str, value: object) -> str:
    lines = split_lines(text)
    start = page.lines[key] - 1
    later_fields = [number for number in page.lines.values() if number > start + 1]
    end = min(later_fields, default=page.body_line - 1) - 1
    new_line = ""
    if value is not None:
        new_line = _field_line(key, value)
        if page.fields[key] == parse_document(f"---\n{new_line}---\n").fields[key]:
            return text
        if comment := _VALUE_THEN_COMMENT.match(lines[start]):
            new_line = f"{new_line[:-1]}{comment[1]}\n"
    comments_and_blanks = [line for line in lines[start + 1 : end] if line.strip()[:1] in ("#", "")]
    lines[start:end] = [new_line, *comments_and_blanks]
    return "".join(lines)


def _field_line(key: str, value: object) -> str:
    return split_lines(format_document({key: value}, ""))[1]


def set_fields(text: str, fields: Mapping[str, object], file: object = "The note") -> str:
    for key, value in fields.items():
        text = set_field(text, key, value, file)
    return text


def append_text(text: str, addition: str) -> str:
    """Return `text` with `addition` as a block of its own at the end. An open fence or comment is closed first."""
    if text and not text.endswith("\n"):
        text += "\n"
    body = _read_leniently(text).body
    if "```" in body or "~~~" in body or "<!--" in body:
        last_block = block_tokens(body + "\nend\n")[-1]
        if last_block.type == "fence":
            text += f"{last_block.markup}\n"
        elif last_block.type == "html_block" and last_block.content.lstrip().startswith("<!--"):
            text += "-->\n"
    if text and not text.endswith("\n\n"):
        text += "\n"
    return text + addition.strip("\n") + "\n"


def add_fact(
    text: str, name: str, value: str, *, day: date | None, status: FactStatus = "accepted", source: str | None = None
) -> str:
    """Return `text` with a new last row in the table with this fact, or in the last. It is made or widened to fit."""
    if not _fact_tables(text):
        text = append_text(text, _NEW_TABLE)
    tables = _fact_tables(text)
    holding = [table for table in tables if name_key(name) in table.names]
    table = (holding or tables)[-1]
    lines = split_lines(text)
    row = {"fact": name, "value": value, "date": str(day or ""), "status": status, "source": source or ""}
    for column, content in row.items():
        is_default = not content or (column == "status" and content == "accepted")
        if not is_default:
            table.ensure_column(column, lines)
    if not lines[table.end - 1].endswith("\n"):
        lines[table.end - 1] += "\n"
    cells = " | ".join(cell(row.get(column, "")) for column in table.columns)
    lines.insert(table.end, f"{_margin(lines[table.start + 1])}| {cells} |\n")
    return "".join(lines)


def set_fact_status(text: str, line: int, status: FactStatus) -> str:
    """Return `text` with a new status for the fact on `line`, which is a `Fact.line` of this very text."""
    for table in _fact_tables(text):
        if table.start + 2 < line <= table.end:
            lines = split_lines(text)
            table.ensure_column("status", lines)
            lines[line - 1] = _with_cell(lines[line - 1], table.columns.index("status"), status)
            return "".join(lines)
    raise InputError(f"Line {line} of the note is no longer a fact.", "Run the command again.")


@dataclass
class _FactTable:
    start: int
    """The index of the header's line."""
    end: int
    """The index of the line after the last row."""
    columns: list[str]
    names: set[str]

    def ensure_column(self, column: str, lines: list[str]) -> None:
        """Add the column to `lines` if the table lacks it. Rows may be shorter than the header, so only that grows."""
        if column in self.columns:
            return
        widest = max(_cell_count(row) for row in lines[self.start : self.end])
        unnamed = [""] * (widest - len(self.columns))  # for any cells that have no heading
        for name in [*unnamed, column]:
            lines[self.start] = _with_cell(lines[self.start], len(self.columns), name.title())
            lines[self.start + 1] = _with_cell(lines[self.start + 1], len(self.columns), "---")
            self.columns.append(name)


def _read_leniently(text: str) -> MarkdownDocument:
    """Return the parsed text. With broken front matter, all of it is the body."""
    try:
        return parse_document(text)
    except InputError:
        return MarkdownDocument({}, text, {})


def _fact_tables(text: str) -> list[_FactTable]:
    page = _read_leniently(text)
    tables = fact_tables(page.body, page.body_line - 1)
    return [_FactTable(table.start, table.end, table.columns, table.names) for table in tables]


def _margin(line: str) -> str:
    """Return the indent and quote marks that a line starts with."""
    return line[: len(line) - len(line.lstrip(" \t>"))]


def _cell_count(row: str) -> int:
    return len(_BAR.split(row.strip(" \t\n>").strip("|")))


def _with_cell(line: str, column: int, content: str) -> str:
    """Return a table's row with `content` in a column, counted from 0. A row that is too short gains cells."""
    margin = _margin(line)
    row = line.rstrip()
    cells = _BAR.split(row[len(margin) :])
    # A bar at either end of the row gives an empty piece, which is no cell.
    index = column if cells[0] else column + 1
    end = len(cells) if cells[-1] else len(cells) - 1
    if index < end:
        cells[index] = f" {content} ".ljust(len(cells[index]))
    else:
        cells[end:] = ["  "] * (index - end) + [f" {content} ", ""]
    return margin + "|".join(cells) + line[len(row) :]
