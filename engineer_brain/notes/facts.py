"""A note's facts: the rows of our table, with the columns Fact and Value, and perhaps Date, Status and Source."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

from engineer_brain.brain.dates import read_day
from engineer_brain.core.text.markdown import block_tokens, plain_text
from engineer_brain.notes.links import name_key

FactStatus = Literal["accepted", "provisional", "contested", "superseded"]

COLUMNS = ("fact", "value", "date", "status", "source")

_HEADER = re.compile(r"fact[*_]*\s*\||\|\s*[*_]*fact", re.IGNORECASE)


@dataclass(frozen=True)
class Fact:
    """One step of a timeline. The rows that share a name are its history."""

    name: str
    value: str
    status: FactStatus
    date: date | None
    source: str | None
    line: int
    unclear_date: str = field(default="", metadata={"exclude": True})
    """The Date cell, where it holds something that is not one clear date."""

    @property
    def value_with_status(self) -> str:
        """The value, followed by the status in brackets unless it is accepted."""
        if self.status == "accepted":
            return self.value
        return f"{self.value} ({self.status})"


@dataclass
class FactTable:
    start: int
    """The number of the header's line."""
    end: int
    """The number of the line after the last row."""
    part: int
    """Which note it came from, counted from 0, where others were merged into this one."""
    columns: list[str] = field(default_factory=list)
    rows: dict[int, dict[str, str]] = field(default_factory=dict)
    """For each line that names a fact, its cells by column."""

    @property
    def names(self) -> set[str]:
        return {name_key(row["fact"]) for row in self.rows.values()}

    @property
    def has_our_marks(self) -> bool:
        """Whether it holds a status of ours, or a dated row below undated ones, as adding a fact leaves it."""
        rows = list(self.rows.values())
        if any(row.get("status", "").casefold() in get_args(FactStatus) for row in rows):
            return True
        return bool(rows and rows[-1].get("date") and not rows[0].get("date"))


def read_facts(body: str, first_line: int) -> list[Fact]:
    """Return the facts in the order written. `first_line` is the line of the file on which `body` starts."""
    facts = []
    for table in fact_tables(body, first_line):
        facts += [_fact(row, line) for line, row in table.rows.items()]
    return facts


def fact_tables(body: str, first_line: int) -> list[FactTable]:
    """Return the tables that hold the note's facts.

    One without our marks counts too, unless another table repeats a name of its own. Then they describe different
    things, such as staging and production, and neither row replaces the other.
    """
    if "|" not in body or not _HEADER.search(body):
        return []
    tables = [table for table in _tables(body, first_line) if {"fact", "value"} <= set(table.columns)]
    uses: Counter[tuple[int, str]] = Counter()
    for table in tables:
        uses.update((table.part, name) for name in table.names)
    found = []
    for table in tables:
        shares_a_name = any(uses[table.part, name] != 1 for name in table.names)
        if table.has_our_marks or not shares_a_name:
            found.append(table)
    return found


def _tables(body: str, first_line: int) -> list[FactTable]:
    tables: list[FactTable] = []
    cells: list[str] = []
    line = 0
    part = 0
    for token in block_tokens(body):
        if token.type == "table_open" and token.map:
            tables.append(FactTable(first_line + token.map[0], first_line + token.map[1], part))
        elif token.type == "tr_open" and token.map:
            cells = []
            line = first_line + token.map[0]
        elif token.type == "inline":
            cells.append(token.content)
        elif token.type == "heading_close" and token.tag == "h2" and cells[-1].startswith("From "):
            part += 1
        elif token.type == "tr_close" and not tables[-1].columns:
            tables[-1].columns = [plain_text(cell).casefold() for cell in cells]
        elif token.type == "tr_close":
            row = dict(zip(tables[-1].columns, map(plain_text, cells), strict=False))
            if row.get("fact"):
                tables[-1].rows[line] = row
    return tables


def _fact(row: dict[str, str], line: int) -> Fact:
    date_cell = row.get("date", "")
    day = read_day(date_cell)
    unclear_date = "" if day else date_cell.strip("—–-?")
    status = _status(row.get("status", ""))
    return Fact(row["fact"], row["value"], status, day, row.get("source") or None, line, unclear_date)


def _status(cell: str) -> FactStatus:
    """Return the status in a cell. A row with none is accepted, and one with an unknown word is provisional."""
    if not cell:
        return "accepted"
    known: tuple[FactStatus, ...] = get_args(FactStatus)
    for status in known:
        if status == cell.casefold():
            return status
    return "provisional"
