"""`notes show` and `notes list`."""

import datetime
from dataclasses import dataclass, field
from typing import Annotated

from engineer_brain.brain.dates import read_day
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import one_line, replace_surrogates
from engineer_brain.core.text.wording import unknown_choice_error
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.drafts import is_assistants_draft
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.mentions import Mention, mentions_of
from engineer_brain.notes.naming import FOLDERS, near_matches
from engineer_brain.notes.note import PLAIN, Note, NoteStatus
from engineer_brain.notes.placement import notebook_on
from engineer_brain.notes.proposals.record import NOTES
from engineer_brain.notes.proposals.waiting import WaitingChange, waiting_changes
from engineer_brain.notes.sentences import notes_meant
from engineer_brain.notes.similar import later_decision
from engineer_brain.notes.summary import body_without_facts
from engineer_brain.notes.tags import has_tag
from engineer_brain.notes.timeline import Timeline, timelines
from engineer_brain.operations.parameters import AS_OF, Argument, Option
from engineer_brain.operations.run import Run

AsOf = Annotated[str | None, AS_OF.marker]


@dataclass(frozen=True)
class ListedNote:
    path: str
    """The path from the notes folder."""
    id: str
    title: str
    kind: str
    status: NoteStatus
    date: datetime.date | None
    """When it was last updated or else created, by its front matter."""
    tags: list[str]

    @classmethod
    def of(cls, note: Note) -> "ListedNote":
        day = note.updated or note.created
        return cls(
            replace_surrogates(note.path), one_line(note.id), note.title, note.kind, note.status, day, list(note.tags)
        )


@dataclass(frozen=True)
class NoteCard(ListedNote):
    """A whole note, with its facts and the notes that it is linked with."""

    aliases: list[str]
    source: str | None
    created: datetime.date | None
    until: datetime.date | None
    superseded_by: str | None
    reversed_by: ListedNote | None
    """The latest decision that seems to reverse this one, though the user has not said so."""
    in_review: bool
    """Whether it is an assistant's draft, which waits in `review`."""
    pending: list[WaitingChange]
    body: str
    prose: str = field(metadata={"exclude": True})
    """The body without its facts. It is left out of the JSON."""
    facts: list[Timeline]
    links: list[ListedNote]
    backlinks: list[ListedNote]
    mentions: list[Mention]
    """For a person or a project: what other notes say where they name it, with or without brackets."""


@dataclass(frozen=True)
class NoteDetail:
    name: str
    note: NoteCard | None
    near: list[ListedNote]
    """The other notes of that name or, where there is no such note, those with a name like it."""
    warnings: list[Notice]


@dataclass(frozen=True)
class NoteList:
    folder: str
    notes: list[ListedNote]
    """The notes that match, newest first."""
    total: int
    retired: int
    """How many more match, but were left out because they are retired."""
    warnings: list[Notice]


def show_note(
    workspace: Workspace,
    name: Annotated[str, Argument("NAME", help="A note's title, alias, id or path, or the text that was remembered.")],
    *,
    as_of: AsOf = None,
    with_retired: bool = True,
    notebook: Notebook | None = None,
) -> NoteDetail:
    """Return the note that `name` means or, if there is none, the near matches."""
    now = parse_moment(as_of)
    notebook = _visible_on(notebook or Notebook.read(workspace), now.date(), with_retired)
    found = sorted(notes_meant(notebook, name).notes, key=lambda note: note.status in ("expired", "retired"))
    if not found:
        near = near_matches(notebook.without_retired().notes, name)
        return NoteDetail(one_line(name), None, listed_notes(near), notebook.warnings)
    warnings = list(notebook.warnings)
    pending = waiting_changes(workspace, now, warnings).get(NOTES + found[0].path, [])
    return NoteDetail(one_line(name), _card(workspace, notebook, found[0], pending), listed_notes(found[1:]), warnings)


def list_notes(
    workspace: Workspace,
    *,
    kind: Annotated[
        str | None,
        Option(
            "--kind",
            metavar="KIND",
            help="Only notes of this kind.",
            tool_help="Such as decision, preference, project or person.",
        ),
    ] = None,
    tag: Annotated[str | None, Option("--tag", metavar="WORD", help="Only notes with this tag.")] = None,
    status: Annotated[
        NoteStatus | None, Option("--status", help="Only these. By default, all but the retired.")
    ] = None,
    limit: Annotated[int | None, Option("--limit", metavar="N", min=1, default=50, help="How many to list.")] = None,
    as_of: AsOf = None,
    with_retired: bool = True,
    notebook: Notebook | None = None,
) -> NoteList:
    """Return the notes that pass the filters. Retired ones are listed only when `status` asks for them."""
    notebook = _visible_on(notebook or Notebook.read(workspace), parse_moment(as_of).date(), with_retired)
    kinds = sorted({*FOLDERS, PLAIN, *(note.kind for note in notebook.notes)})
    if kind and kind.casefold() not in kinds:
        raise unknown_choice_error("kind", kind, kinds)
    listed = []
    retired = 0
    for note in _newest_first(notebook):
        if not _passes(note, kind, tag, status):
            continue
        if note.status == "retired" and not status:
            retired += 1
        else:
            listed.append(ListedNote.of(note))
    return NoteList(str(workspace.notes), listed[:limit], len(listed), retired, notebook.warnings)


def list_as_text(run: Run, notes: NoteList, kind: str | None, tag: str | None, status: NoteStatus | None) -> str:
    return run.templates.render("notes/list.txt.j2", it=notes, filtered=bool(kind or tag or status))


def listed_notes(notes: list[Note]) -> list[ListedNote]:
    return [ListedNote.of(note) for note in notes]


def _newest_first(notebook: Notebook) -> list[Note]:
    """Return the notes by their own date or, for the undated, the one in their file's name or its last save."""
    saved = {path: modified_ns / 10**9 for path, _, modified_ns, _ in notebook.listing.notes}

    def moment(note: Note) -> datetime.datetime:
        day = note.updated or note.created or read_day(note.path.rpartition("/")[2][:10])
        if day:
            return datetime.datetime.combine(day, datetime.time.min)
        return datetime.datetime.fromtimestamp(saved.get(note.path, 0)).astimezone().replace(tzinfo=None)

    return sorted(notebook.notes, key=moment, reverse=True)


def _passes(note: Note, kind: str | None, tag: str | None, status: NoteStatus | None) -> bool:
    if kind and note.kind != kind.casefold():
        return False
    if status and note.status != status:
        return False
    return not tag or has_tag(note, tag)


def _visible_on(notebook: Notebook, day: datetime.date, with_retired: bool) -> Notebook:
    notebook = notebook_on(notebook, day)
    if with_retired:
        return notebook
    return notebook.without_retired()


def _card(workspace: Workspace, notebook: Notebook, note: Note, pending: list[WaitingChange]) -> NoteCard:
    later = later_decision(notebook.notes, note)
    resolver = LinkResolver(notebook)
    return NoteCard(
        **vars(ListedNote.of(note)),
        aliases=list(note.aliases),
        source=note.source,
        created=note.created,
        until=note.until,
        superseded_by=note.superseded_by,
        reversed_by=ListedNote.of(later) if later else None,
        in_review=is_assistants_draft(workspace, note),
        pending=pending,
        body=note.body,
        prose=body_without_facts(note),
        facts=timelines(note.facts),
        links=listed_notes(resolver.linked_notes(note)),
        backlinks=listed_notes(resolver.backlinks(note)),
        mentions=mentions_of(note, notebook),
    )
