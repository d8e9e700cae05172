"""Checks what `remember` was given, and writes it as a new note's text or into an existing note's."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line, replace_surrogates, with_lf, without_escape_sequences
from engineer_brain.core.text.front_matter import format_document, parse_document
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt, unknown_choice_error
from engineer_brain.notes.editing import append_text, set_field
from engineer_brain.notes.links import name_key
from engineer_brain.notes.naming import FOLDERS, title_from
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.timeline import accept_fact

DEFAULT_KIND = "learning"

_PARAGRAPH_BREAK = re.compile(
    r"""
      \n\s*\n                           # an empty line
    | (?<=\n)(?=\#+[ ])                 # the start of a heading
    """,
    re.VERBOSE,
)
_HEADING_LINE = re.compile(r"^#+ .*\n", re.MULTILINE)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufeff]")  # control characters but tab and LF, and the BOM


@dataclass(frozen=True)
class NoteRequest:
    """What `remember` was given."""

    text: str
    kind: str = DEFAULT_KIND
    title: str | None = None
    id: str | None = None
    source: str | None = None
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    until: date | None = None
    entity: str | None = None
    private: bool = False

    @property
    def heading(self) -> str:
        """The title of a new note."""
        if self.title:
            return self.title
        if self.text:
            return title_from(self.text)
        return self.id or ""


def make_note_request(
    text: str,
    *,
    kind: str = DEFAULT_KIND,
    title: str | None = None,
    id: str | None = None,
    source: str | None = None,
    aliases: Sequence[str] = (),
    tags: Sequence[str] = (),
    facts: Sequence[str] = (),
    until: date | None = None,
    entity: str | None = None,
    private: bool = False,
) -> NoteRequest:
    """Return what was typed as a request, checked and tidied. Each fact is `NAME=VALUE`."""
    text = replace_surrogates(_UNPRINTABLE.sub("", without_escape_sequences(with_lf(text)))).rstrip()
    is_one_line = "\n" not in text.strip()
    text = text.strip() if is_one_line else text.lstrip("\n")
    refuse_secrets(text, "The text")
    options = {"title": [title], "id": [id], "source": [source], "alias": aliases, "tag": tags, "fact": facts}
    for name, values in options.items():
        for value in values:
            refuse_secrets(one_line(value or ""), f"The {name}")
    if kind not in FOLDERS:
        raise unknown_choice_error("kind", kind, FOLDERS)
    request = NoteRequest(
        text=text,
        kind=kind,
        title=_optional_line(title),
        id=_optional_line(id),
        source=_optional_line(source),
        aliases=_distinct_names(aliases),
        tags=_distinct_names(_split_tags(tags)),
        facts=tuple(_parse_fact(fact) for fact in facts),
        until=until,
        entity=_optional_line(entity),
        private=private,
    )
    names_a_note = request.title or request.id
    has_details = request.facts or request.aliases or request.tags or until
    if not text and not (names_a_note and has_details):
        fix = "Give the text, or - to read it from stdin. A fact, alias or tag alone needs the title of its note."
        raise InputError("There is nothing to remember.", fix)
    return request


def has_paragraphs(body: str, text: str) -> bool:
    """Return whether `text` is one or more whole paragraphs of `body`, whatever their case and spacing."""
    wanted = _normalised(text)
    if not wanted:
        return False
    whole = _normalised(body)
    if wanted not in whole:
        return False
    starts = _paragraph_starts(body)
    for start in starts:
        ends_with_a_paragraph = start + len(wanted) + 1 in starts
        if ends_with_a_paragraph and whole.startswith(wanted, start):
            return True
    return False


def _paragraph_starts(body: str) -> set[int]:
    """Return the offset of each paragraph and heading in `_normalised(body)`, and where a further one would start."""
    spaced = _HEADING_LINE.sub("\\g<0>\n", body)  # an empty line after each heading
    starts = {0}
    position = 0
    for block in _PARAGRAPH_BREAK.split(spaced):
        if paragraph := _normalised(block):
            position += len(paragraph) + 1  # one space parts it from the next
            starts.add(position)
    return starts


def new_note_text(request: NoteRequest, today: date, *, draft: bool = False) -> str:
    """Return the whole file of a new note: its front matter, the request's text and its facts."""
    opens_with_title = request.text.split("\n")[0] == f"# {request.heading}"
    fields = {
        "title": None if opens_with_title else request.heading,
        "id": request.id,
        "kind": request.kind,
        "status": "draft" if draft else None,
        "drafted_by": "assistant" if draft else None,
        "private": request.private,
        "entity": request.entity,
        "aliases": request.aliases,
        "tags": request.tags,
        "source": request.source,
        "created": today,
        "until": request.until,
    }
    given_fields = {key: value for key, value in fields.items() if value}
    body = f"\n{request.text}\n" if request.text else ""
    return _with_facts(format_document(given_fields, body), request, today)


def extend_note(path: str, text: str, request: NoteRequest, today: date) -> str:
    """Return the note's text with whatever of `request` it lacks. Nothing that it says is taken out."""
    note = parse_note(path, text)
    file = f"notes/{path}"
    extended = text
    if request.text and not has_paragraphs(note.body, request.text):
        extended = append_text(extended, with_attribution(request.text, today, request.source))
    extended = _with_facts(extended, request, today)
    for key, known, given in (("aliases", note.aliases, request.aliases), ("tags", note.tags, request.tags)):
        known_keys = {name_key(name) for name in known}
        if missing := [name for name in given if name_key(name) not in known_keys]:
            extended = set_field(extended, key, [*_list_as_written(text, file, key, known), *missing], file)
    if request.until:
        extended = set_field(extended, "until", request.until, file)
    has_front_matter = note.body_line > 1
    if extended != text and has_front_matter:
        return set_field(extended, "updated", today, file)
    return extended


def with_attribution(text: str, *credits: object) -> str:
    """Return `text`, followed by a line such as "— 2026-03-11, PAY-12"."""
    line = ", ".join(str(credit) for credit in credits if credit)
    if not line:
        return text
    return append_text(text, f"— {line}").rstrip("\n")


def _list_as_written(text: str, file: str, key: str, parsed: Sequence[str]) -> Sequence[object]:
    """Return the items of a front matter list as the file spells them, or `parsed` if the field is not a list."""
    for name, value in parse_document(text, file).fields.items():
        if name.casefold() == key:
            return value if isinstance(value, list) else parsed
    return parsed


def _with_facts(text: str, request: NoteRequest, today: date) -> str:
    """Return the note's text with the request's facts set. Of two with the same name, the last counts."""
    last_by_name = {name_key(name): (name, value) for name, value in request.facts}
    for name, value in last_by_name.values():
        text = accept_fact(text, name, value, day=today, source=request.source)
    return text


def _normalised(text: str) -> str:
    """Return the form in which texts are compared: in lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _optional_line(text: str | None) -> str | None:
    return one_line(text or "") or None


def _split_tags(typed: Sequence[str]) -> list[str]:
    """Return the tags in values such as "#db, slow queries", without `#` and with hyphens for spaces."""
    tags = []
    for value in typed:
        for tag in value.split(","):
            tags.append("-".join(tag.strip().lstrip("#").split()))
    return tags


def _distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names that are not empty, each once. Of two spellings of one name, the last is kept."""
    by_key = {}
    for typed in names:
        if name := one_line(typed):
            by_key[name_key(name)] = name
    return tuple(by_key.values())


def _parse_fact(typed: str) -> tuple[str, str]:
    typed_name, _, typed_value = typed.partition("=")
    name = one_line(typed_name)
    value = one_line(typed_value)
    if not name or not value:
        raise InputError(f"'{excerpt(typed, 60)}' is not a fact.", "Write it as NAME=VALUE: owner=Payments.")
    return name, value
