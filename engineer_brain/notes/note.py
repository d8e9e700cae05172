"""One note. Any Markdown or text file is one; front matter only adds to it."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, get_args

from engineer_brain.brain.dates import read_day
from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.front_matter import FrontMatterError, MarkdownDocument, field_key, parse_document
from engineer_brain.core.text.markdown import fenced_lines, fix_block_markers, unescaped
from engineer_brain.core.text.wording import did_you_mean
from engineer_brain.notes.facts import Fact, read_facts
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.links import NoteLink, name_key, read_links, read_property_links
from engineer_brain.notes.vaults.logseq import page_name, page_properties

NoteKind = Literal[
    "learning", "decision", "project", "person", "win", "preference", "question", "meeting", "organisation"
]
NoteStatus = Literal["active", "draft", "superseded", "retired", "expired"]
PLAIN = "note"
"""The kind of a note that names none."""

_TITLE_WITHIN = 2000  # characters
_TITLE = re.compile(r"\s*+(?:#[ \t]+(.+?)(?<![ \t])(?:[ \t]+#+)?|(.++)\n=+)[ \t]*(?:\n|\Z)")
_PRIVATE_TAG = re.compile(r"(?<![^\s,])#private(?![\w-])|^(?:private:: *true|visibility:: *private)", re.IGNORECASE)
_PRIVATE_FIELD = re.compile(r"^[ \t]*private[ \t]*:(?![ \t]*(?:false|no)\b)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class NoteProblem:
    """A line of a note's front matter that could not be understood."""

    line: int
    message: str
    fix: str


@dataclass(frozen=True)
class Note:
    path: str
    """The path from the notes folder, with forward slashes."""
    id: str
    title: str
    body: str
    body_line: int = 1
    """The line of the file on which the body starts, from 1."""
    kind: str = PLAIN
    """One of `NoteKind`, or any word of the user's."""
    status: NoteStatus = "active"
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    source: str | None = None
    created: date | None = None
    updated: date | None = None
    superseded_by: str | None = None
    until: date | None = None
    """The last day on which it holds. `as_of` applies it."""
    drafted_by: str | None = None
    """Set on a draft that an assistant wrote, until the user decides on it."""
    entity: str | None = None
    """The name of the person, project or organisation that it is about."""
    private: bool = False
    """Whether it is kept from assistants, models, reports and Notion. `notes.privacy` has the rest of the rule."""
    has_private_lines: bool = False
    """Whether some of its lines are private. Those from whom they are hidden get the note without them."""
    problems: tuple[NoteProblem, ...] = ()
    """What could not be understood. The rest of the note still holds."""
    front_matter: str = ""
    """All that stands before the body."""

    @cached_property
    def facts(self) -> list[Fact]:
        return read_facts(self.body, self.body_line)

    @cached_property
    def links(self) -> list[NoteLink]:
        return read_property_links(self.front_matter, self.path) + read_links(self.body, self.body_line, self.path)

    @property
    def warnings(self) -> list[Notice]:
        """Its `problems`, each naming the file and the line."""
        warnings = []
        for problem in self.problems:
            warnings.append(Notice("notes", f"notes/{self.path}, line {problem.line}: {problem.message}", problem.fix))
        return warnings

    @property
    def is_live(self) -> bool:
        """Whether it is not retired, superseded or expired."""
        return self.status in ("active", "draft")

    def as_of(self, day: date) -> "Note":
        """Return the note with the status that it has on `day`."""
        status = status_on(day, self.status, self.until)
        return self if status == self.status else replace(self, status=status)

    @property
    def successor(self) -> str:
        """The name that `superseded_by` gives, which may be written as a link."""
        return (self.superseded_by or "").strip("[]")

    @property
    def names(self) -> set[str]:
        """The keys by which a link or a command finds it."""
        stem = PurePosixPath(self.path).stem
        return set(map(name_key, {self.path, stem, page_name(stem), self.id, self.title, *self.aliases}))


def status_on(day: date, status: NoteStatus, until: date | None) -> NoteStatus:
    """Return a note's status on `day`: as written, but `expired` for a live note from the day after `until`."""
    if until and day > until and status in ("active", "draft"):
        return "expired"
    return status


def parse_note(path: str, text: str) -> Note:
    """Return the note that `text`, with LF line ends, holds. Never raises: broken front matter counts as body."""
    problems: list[NoteProblem] = []
    is_private_though_broken = False
    try:
        page = parse_document(text, f"notes/{path}")
    except FrontMatterError as error:
        page = MarkdownDocument({}, text, {})
        problems.append(NoteProblem(error.line, error.problem, error.fix))
        is_private_though_broken = bool(_PRIVATE_FIELD.search(text))
    fields = _FrontMatter(page, problems)
    stem = PurePosixPath(path).stem
    kind = (fields.text("kind") or PLAIN).casefold()
    tags = tuple(tag.lstrip("#") for tag in fields.words("tags"))
    is_tagged_private = any(tag.casefold().partition("/")[0] == "private" for tag in tags)
    if path != INBOX and kind != "log":  # in those, a tag is about its own line
        is_tagged_private = is_tagged_private or has_private_tag(page.body)
    # In a vault, `until` and `entity` may mean something else. Only a note of one of our kinds is held to ours.
    lenient = fields if kind in get_args(NoteKind) else _FrontMatter(page, [])
    return Note(
        path=path,
        id=fields.text("id") or stem,
        title=fields.text("title") or _title_without_field(page.body, stem),
        body=page.body,
        body_line=page.body_line,
        kind=kind,
        status=fields.status(),
        aliases=fields.words("aliases") + fields.words("alias"),
        tags=tags,
        source=fields.text("source"),
        created=fields.day("created") or fields.day("date"),
        updated=fields.day("updated"),
        superseded_by=fields.text("superseded_by"),
        until=lenient.day("until"),
        drafted_by=fields.text("drafted_by"),
        entity=(lenient.text("entity") or "").strip("[]") or None,
        private=fields.says_private() or is_tagged_private or is_private_though_broken,
        problems=tuple(problems),
        front_matter=text[: len(text) - len(page.body)],
    )


def has_private_tag(text: str) -> bool:
    """Return whether the text has `#private`, or Logseq's property for it, outside a code block."""
    if "private" not in text.lower():
        return False
    tagged = {number for number, line in enumerate(text.split("\n")) if _PRIVATE_TAG.search(line)}
    return bool(tagged and tagged - fenced_lines(text))


def _title_without_field(body: str, stem: str) -> str:
    """Return the heading that opens the body or, failing that, the file's name."""
    if heading := _TITLE.match(fix_block_markers(body[:_TITLE_WITHIN])):
        return one_line(unescaped(heading[1] or heading[2]))
    return one_line(stem)


class _FrontMatter:
    """Reads the front matter's values, however their keys are spelled. What is malformed is added to `problems`."""

    def __init__(self, page: MarkdownDocument, problems: list[NoteProblem]) -> None:
        self._page = page
        self._problems = problems
        self._fields = page_properties(page.body) | page.fields
        self._spellings = {field_key(key): key for key in self._fields}

    def text(self, key: str) -> str | None:
        """Return a value as text. Of a list, which Obsidian makes of any property, the first item counts."""
        value = self._value(key)
        while isinstance(value, list):
            value = value[0] if value else None
        if value is None:
            return None
        if isinstance(value, dict):
            self._report(key, "should be one piece of text", "Put it in double quotes.")
            return None
        return one_line(str(value)) or None

    def words(self, key: str) -> tuple[str, ...]:
        """Return the items of a list, or of a text with commas."""
        items = self._value(key)
        if not isinstance(items, list):
            items = (self.text(key) or "").split(",")
        words = []
        for item in items:
            if item is not None and (word := one_line(str(item))):
                words.append(word)
        return tuple(words)

    def says_private(self) -> bool:
        """Return whether `visibility` is private, or `private` has any value but a plain no."""
        if "private" in str(self._value("visibility")).casefold():
            return True
        return str(self._value("private")).casefold() not in ("none", "", "[]", "false", "no", "off", "0")

    def day(self, key: str) -> date | None:
        text = self.text(key)
        if not text:
            return None
        day = read_day(text.strip("[]"))
        if not day:
            self._report(key, "is not one clear date", "Write it as 2026-03-11.")
        return day

    def status(self) -> NoteStatus:
        word = (self.text("status") or "active").strip("[]").casefold()
        known: tuple[NoteStatus, ...] = get_args(NoteStatus)
        for status in known:
            if status == word:
                return status
        if guess := did_you_mean(word, known):  # other words, such as "accepted", are the user's own
            self._report("status", f"is '{word}', so the note counts as active", guess.strip())
        return "active"

    def _value(self, key: str) -> object:
        return self._fields.get(self._spellings.get(key, key))

    def _report(self, key: str, problem: str, fix: str) -> None:
        line = self._page.lines[self._spellings[key]]
        self._problems.append(NoteProblem(line, f"'{key}' {problem}.", fix))
