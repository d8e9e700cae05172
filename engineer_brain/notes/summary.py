"""Shorter forms of a note: one line of plain text, or its prose alone."""

import re

from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.markdown import BLOCK_MARKS, plain_text, unescaped
from engineer_brain.notes.facts import COLUMNS, fact_tables
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.naming import title_from
from engineer_brain.notes.note import Note

_NOT_PROSE = re.compile(
    r"^(```|~~~).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)|^(?:#+\s|\||[\w-]+:: )[^\n]*|^[^\n]++\n(?:=+|-{3,})$",
    re.MULTILINE | re.DOTALL,
)
_FIRST_PARAGRAPH_WITHIN = 4000  # characters


def without_markup(text: str) -> str:
    """Return `text` on one line, without the marks of links and emphasis."""
    line = without_wiki_links(BLOCK_MARKS.sub("", one_line(text)))
    if "](" in line or "**" in line:
        return plain_text(line)
    return line


def first_paragraph(note: Note) -> str:
    """Return the note's first paragraph, or the first item of a list, as plain text."""
    prose = _NOT_PROSE.sub("", note.body[:_FIRST_PARAGRAPH_WITHIN]).strip()
    paragraph = re.split(r"\n\s*\n|\n(?=[-*+] )", prose, maxsplit=1)[0]
    return without_markup(unescaped(paragraph))


def note_summary(note: Note) -> str:
    """Return the title and the first paragraph, or only the paragraph if the title was taken from it."""
    paragraph = first_paragraph(note)
    if not paragraph:
        return note.title
    opens_with_title = paragraph.casefold().startswith(note.title.rstrip("…").casefold())
    if opens_with_title or title_from(paragraph) == note.title:
        return paragraph
    return f"{note.title}: {paragraph}"


def body_without_facts(note: Note) -> str:
    """Return the note's body without its title and its tables of facts. One with a column of the user's stays."""
    lines = note.body.split("\n")
    table_lines: set[int] = set()
    for table in fact_tables(note.body, 0):
        if table.rows and set(table.columns) <= set(COLUMNS):
            table_lines.update((table.start, table.start + 1, *table.rows))
    kept = []
    for index, line in enumerate(lines):
        is_gap_below_table = index - 1 in table_lines and not line.strip()
        if index not in table_lines and not is_gap_below_table:
            kept.append(line)
    return "\n".join(kept).strip("\n").removeprefix(f"# {note.title}\n").strip("\n")
