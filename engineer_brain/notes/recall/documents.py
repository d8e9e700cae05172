"""Notes, the inbox, BRAIN.md and commits, as documents to search."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import groupby

from engineer_brain.brain.outline import Heading, Outline, OutlineEntry
from engineer_brain.core.records.activity import Commit
from engineer_brain.core.text.escaping import one_line, replace_surrogates
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.facts import Fact
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.destinations import LOG
from engineer_brain.notes.inbox.lines import CapturedLine, read_lines
from engineer_brain.notes.links import name_key
from engineer_brain.notes.names import NAMED_KINDS, names_of
from engineer_brain.notes.note import Note
from engineer_brain.notes.privacy import is_hidden
from engineer_brain.notes.subjects import statement_of
from engineer_brain.notes.timeline import Timeline, timelines
from engineer_brain.search.analysis import STOP_WORDS, terms, written_words
from engineer_brain.search.document import Document
from engineer_brain.search.index import Collection
from engineer_brain.search.period import day_moment, day_of

VERSION = "7"
"""The version of the index. Raise it when the same file or commit would give another document."""
WRITINGS = Collection("writings")
COMMITS = Collection("commits", timed=True)
COLLECTIONS = (WRITINGS, COMMITS)
PROFILE = "profile"
COMMIT = "commit"
NAME = "name "
LINK = "link "
ABOUT = "about "
"""How a label starts that holds one of a note's names, a name that it links to, or a word of a decision."""
PRIVATE = "private"
"""The label of the documents of a note that is private, or has a private line."""

_SUPERSEDED_WEIGHT = 0.5
_OTHER_ORIGIN_WEIGHT = 0.95  # of equal matches, the user's own comes first
_MOST_SUBJECT_TERMS = 16
_DAY_IN_NAME = re.compile(r"(?<!\d)(\d{4})[-_](\d\d)[-_](\d\d)(?!\d)")
_TITLE_LINE = re.compile(r"\A(\s*+)(?:#[ \t\xa0](.*)|(.++)(\n)=+[ \t]*$)", re.MULTILINE)
_TABLE_RULE = re.compile(r"[-|:> \t]+")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TRAILER = re.compile(r"^(?:[\w-]+-by|change-id): .*\n?", re.IGNORECASE | re.MULTILINE)
_LONGEST_MESSAGE = 10_000
_MOST_PATHS = 20
KIND_HINTS = {
    "blocker": "blocker blocked",
    "decision": "decision decided",
    "learning": "learning lesson",
    "plan": "plan",
}
"""Words by which a question asks for a kind: "what did we decide?"."""


def documents_of(note: Note, origin: str = "") -> list[Document]:
    """Return the documents of a note: one, or one a line for the inbox and a log, or none if it is retired.

    `origin` names the mount that holds it. Links and reversals stay within one origin.
    """
    if note.status == "retired" or is_hidden(note):
        return []
    is_by_line = note.path == INBOX or (note.kind == LOG and note.status == "active")
    documents = list(_line_documents(note)) if is_by_line else [_note_document(note, origin)]
    if note.private or note.has_private_lines:
        documents = [replace(document, labels=[*document.labels, PRIVATE]) for document in documents]
    return [with_origin(document, origin) for document in documents]


def with_origin(document: Document, origin: str, within: str = "") -> Document:
    """Return the document with its origin and, if it is a dated decision, with what it takes to find a reversal.

    A decision is compared only with those of its origin, and `within` the same part of that, such as an initiative.
    """
    if origin:
        weight = document.weight * _OTHER_ORIGIN_WEIGHT
        document = replace(document, weight=weight, details={**document.details, "origin": origin})
    made = document.created or document.moment
    if document.kind != "decision" or not made or document.details.get("status") not in ("active", "draft"):
        return document
    statement = statement_of(document.title, document.text)
    details = {**document.details, "decision": [statement, day_of(made).isoformat()]}
    return replace(document, labels=document.labels + _subject_labels(f"{origin}/{within}", statement), details=details)


def _subject_labels(scope: str, statement: str) -> list[str]:
    """Return the labels that decisions of one scope share if they share words."""
    words = [word for word in written_words(statement) if word.lower() not in STOP_WORDS]
    return [f"{ABOUT}{scope}/{term}" for term in dict.fromkeys(terms(" ".join(words)))][:_MOST_SUBJECT_TERMS]


def _note_document(note: Note, origin: str) -> Document:
    """Return a note as a document. The text keeps the body's lines, to cite a match by line."""
    lines = _body_without_title(note).split("\n")
    hints = [*written_words(note.path.rpartition(".")[0]), note.source or "", KIND_HINTS.get(note.kind, "")]
    hints += written_words(note.entity or "")
    facts = []
    for timeline in timelines(note.facts):
        for row in timeline.rows:
            status = _effective_status(row, timeline)
            index = row.line - note.body_line
            hints += _reword_row(lines, index, row, status)
            day = _iso_day(row.date)
            facts.append({"name": timeline.name, "value": row.value, "status": status, "date": day, "index": index})
    title_words = set(written_words(note.title.casefold()))
    changed = note.updated or note.created or _day_in_name(note.path)
    card = {"card": names_of(note), "card names": [note.title, *note.aliases]} if note.kind in NAMED_KINDS else {}
    return Document(
        title=note.title,
        text="\n".join(lines),
        kind=note.kind,
        names=" ".join([*note.aliases, *note.tags]),
        hints=" ".join(hint for hint in hints if hint.casefold() not in title_words),
        moment=day_moment(changed),
        created=day_moment(note.created),
        expires=day_moment(note.until) if note.is_live else 0,
        labels=_link_labels(note, origin),
        weight=1 if note.is_live else _SUPERSEDED_WEIGHT,
        details={
            "file": f"notes/{note.path}",
            "line": note.body_line,
            "status": note.status,
            "date": _iso_day(changed),
            "source": note.source,
            "superseded_by": note.superseded_by,
            "facts": facts,
            **card,
        },
    )


def _link_labels(note: Note, origin: str) -> list[str]:
    labels = [f"{NAME}{origin}/{name}" for name in sorted(note.names)]
    labels += [f"{LINK}{origin}/{name_key(link.name or link.path)}" for link in note.links]
    return [replace_surrogates(label) for label in dict.fromkeys(labels)]


def _day_in_name(path: str) -> date | None:
    """Return the date in a file's name, as a daily note has one."""
    if found := _DAY_IN_NAME.search(path.rpartition("/")[2]):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def _body_without_title(note: Note) -> str:
    """Return the body with blank lines in place of an opening heading that repeats the title."""
    heading = _TITLE_LINE.match(note.body)
    if heading and one_line(heading[2] or heading[3] or "").rstrip(" #") == note.title.rstrip(" #"):
        return _TITLE_LINE.sub(r"\1\4", note.body)
    return note.body


def _effective_status(row: Fact, timeline: Timeline) -> str:
    """Return a row's status. An accepted value is superseded by a later one, and in doubt while one contests it."""
    if row.status != "accepted":
        return row.status
    if row.value != timeline.value:
        return "superseded"
    return timeline.status


def _reword_row(lines: list[str], index: int, row: Fact, status: str) -> set[str]:
    """Rewrite a fact's row in `lines` as "name: value;". Return the words of the cells that are left out."""
    if index >= 2 and _TABLE_RULE.fullmatch(lines[index - 1]):
        lines[index - 2 : index] = ["", ""]
    reworded = f"{row.name}: {row.value};"
    if status != "accepted":
        reworded = f"[{status}] {reworded}"  # first, where no snippet cuts it off
    left_out = set(written_words(lines[index])) - {*written_words(reworded), row.status}
    lines[index] = reworded
    return left_out


def _line_documents(note: Note) -> Iterator[Document]:
    """Yield the documents of the inbox or a work log: one for each captured line, and one for any other prose."""
    rows = note.body.split("\n")
    for line in read_lines(note.body):
        rows[line.number - 1 : line.last_number] = [""] * (1 + line.last_number - line.number)
        if line.kind != "drop":
            yield _line_document(line, note)
    rest = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(rows))
    prose = re.sub(r"(?m)^#.*", "", rest)
    if prose.strip():
        title = "Inbox" if note.path == INBOX else note.title
        yield Document(title, prose, note.kind, details={"file": f"notes/{note.path}", "line": note.body_line})


def _line_document(line: CapturedLine, note: Note) -> Document:
    if line.unconfirmed:
        status = "draft"
    elif line.ticked:
        status = "closed"
    else:
        status = "active"
    return Document(
        title=shorten(line.text, 80),
        text=line.whole_text,
        kind=line.kind,
        hints="" if line.ticked else KIND_HINTS.get(line.kind, ""),
        moment=day_moment(line.day),
        details={
            "file": f"notes/{note.path}",
            "status": status,
            "date": _iso_day(line.day),
            "line": note.body_line + line.number - 1,
        },
    )


def brain_documents(text: str) -> Iterator[Document]:
    """Yield a document for each section of BRAIN.md that says anything. Unfilled prompts are no part of an outline."""
    outline = Outline(mask_secrets(text))
    entries = [entry for entry in outline.entries if entry.block != "updated"]
    for title, group in groupby(entries, lambda entry: _section_title(outline.headings, entry.line)):
        section = list(group)
        if all(entry.block and entry.kind == "paragraph" for entry in section):  # such as "Nothing measured"
            continue
        first = section[0].line
        lines = [""] * (section[-1].line - first + 1)
        generated_headings = []
        for entry in section:
            lines[entry.line - first] = _entry_text(entry)
            if entry.block and entry.headings:
                generated_headings.append(entry.headings[-1])
        hints = " ".join(dict.fromkeys(generated_headings))
        yield Document(title, "\n".join(lines), PROFILE, hints=hints, details={"file": "BRAIN.md", "line": first + 1})


def _section_title(headings: list[Heading], line: int) -> str:
    """Return the headings that a line stands under, the outermost first."""
    enclosing: list[Heading] = []
    for heading in headings:
        if heading.line >= line:
            continue
        while enclosing and enclosing[-1].level >= heading.level:
            enclosing.pop()
        enclosing.append(heading)
    return " › ".join(heading.text for heading in enclosing if heading.level > 1) or "BRAIN.md"


def _entry_text(entry: OutlineEntry) -> str:
    if entry.kind == "row":
        cells = ", ".join(cell for cell in entry.cells.values() if cell.strip("—"))
        return f"- {cells or entry.text}"
    if entry.kind != "item":
        return entry.text
    if entry.checked is None:
        return f"- {entry.text}"
    box = "[x]" if entry.checked else "[ ]"
    return f"- {box} {entry.text}"


def commit_document(commit: Commit) -> Document:
    short_hashes = (commit.hash[:length] for length in range(7, 13))
    return Document(
        title=one_line(commit.subject),
        text=_TRAILER.sub("", commit.body[:_LONGEST_MESSAGE]).strip(),
        kind=COMMIT,
        hints=" ".join([commit.repo, *(commit.paths or ())[:_MOST_PATHS], commit.hash, *short_hashes]),
        moment=commit.authored,
        details={"repo": commit.repo, "commit": commit.hash, "status": "landed" if commit.landed else "in_flight"},
    )


def _iso_day(day: date | None) -> str | None:
    return day.isoformat() if day else None
