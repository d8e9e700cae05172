"""Decides which existing note `remember` adds to, and which parts of the request that note cannot take."""

from dataclasses import dataclass, replace
from datetime import date

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.links import name_key
from engineer_brain.notes.naming import choose_note, matching_notes, same_entity
from engineer_brain.notes.note import Note
from engineer_brain.notes.request import DEFAULT_KIND, NoteRequest, has_paragraphs
from engineer_brain.notes.timeline import Timeline, timeline_of


@dataclass(frozen=True)
class FactChange:
    """A fact that `remember` set. `before` is None if the note did not have it."""

    name: str
    before: str | None
    after: str


def note_to_extend(notebook: Notebook, request: NoteRequest, today: date) -> Note | None:
    """Return the note to add the request to, or None if it needs a new one.

    An expired note takes nothing but a new last day. A last day never ends more than the text that it came with.
    """
    if request.until and not (request.text or request.facts):
        note = existing_note_for(notebook, request)
        if not note:
            raise InputError(f"There is no note '{request.heading}' to give a last day.", "Give its text too.")
        return note
    note = existing_note_for(notebook_on(notebook, today), request)
    if note and request.until and not note.until and not has_paragraphs(request.text, note.body):
        if not (request.id or request.title):
            return None
        fix = "Leave out the title, so that this gets a note of its own. To end the whole note, leave out the text."
        raise InputError(f"`until` would also end all else that notes/{note.path} says.", fix)
    return note


def notebook_on(notebook: Notebook, day: date) -> Notebook:
    """Return the notebook with the status that each note has on `day`."""
    if not any(note.until for note in notebook.notes):
        return notebook
    return Notebook([note.as_of(day) for note in notebook.notes], notebook.warnings, notebook.listing)


def existing_note_for(notebook: Notebook, request: NoteRequest) -> Note | None:
    """Return the live note that the request's id or title names or, failing that, one that already has its text."""
    if request.private:  # no other note may come to hold it
        return None
    name = request.id or request.title
    if not name:
        return _note_with_text(notebook, request)
    named = _live_versions(notebook, matching_notes(notebook, name))
    if named:
        best_matches = [note for note in named if note.kind == request.kind or note.path == name]
        if best_matches and not request.id:
            return choose_note(best_matches, name)
        return choose_note(named, name)
    # The same sentence may be true of two people or projects, so a new name gets its own note.
    names_new_subject = request.id or request.facts or request.kind in ("person", "project", "organisation", "meeting")
    if names_new_subject:
        return None
    return _note_with_text(notebook, request)


def _note_with_text(notebook: Notebook, request: NoteRequest) -> Note | None:
    """Return the shortest live note that has the text as whole paragraphs. A draft is the last choice."""
    notes = [note for note in notebook.notes if note.is_live and has_paragraphs(note.body, request.text)]
    if request.entity:  # the same sentence may be true of another
        notes = [note for note in notes if same_entity(note.entity or note.path, request.entity)]
    return min(notes, key=lambda note: (note.status == "draft", len(note.body)), default=None)


def _live_versions(notebook: Notebook, notes: list[Note]) -> list[Note]:
    """Return `notes` with each superseded one replaced by its latest successor, and without the retired ones."""
    seen: set[str] = set()
    live = []
    for note in notes:
        while note.status == "superseded" and note.path not in seen:
            seen.add(note.path)
            if successors := matching_notes(notebook, note.successor):
                note = successors[0]
        if note.is_live and note.path not in seen:
            seen.add(note.path)
            live.append(note)
    return live


def drop_conflicts(notebook: Notebook, request: NoteRequest, note: Note | None) -> tuple[NoteRequest, list[Notice]]:
    """Return the request without the aliases that other notes have, and a warning for each part that is not applied.

    `note` is the note that it is added to, or None for a new one. An existing note keeps its kind and its title.
    """
    warnings = []
    aliases = []
    for alias in request.aliases:
        owners = [owner for owner in notebook.named(alias) if owner.status != "retired"]
        if owners and note not in owners:
            message = f"'{alias}' already names notes/{owners[0].path}, so it was not made an alias."
            warnings.append(Notice("notes", message, "Choose another, or take it out of that note."))
        else:
            aliases.append(alias)
    if note and request.kind not in (DEFAULT_KIND, note.kind):
        message = f"notes/{note.path} keeps its kind, which is {note.kind}, not {request.kind}."
        warnings.append(Notice("notes", message, "To change that, edit `kind` in the file."))
    if note and request.title and _is_new_title(notebook, note, request.title):
        message = f"notes/{note.path} keeps its title, '{note.title}'."
        warnings.append(Notice("notes", message, "To change that, edit the file."))
    return replace(request, aliases=tuple(aliases)), warnings


def _is_new_title(notebook: Notebook, note: Note, title: str) -> bool:
    """Return whether `title` is a name of neither `note` nor any other note."""
    return name_key(title) not in note.names and not matching_notes(notebook, title)


def fact_changes(before: Note | None, after: Note, request: NoteRequest) -> list[FactChange]:
    """Return those of the request's facts that changed the note."""
    old_facts = before.facts if before else []
    changes = []
    for name, value in request.facts:
        old = timeline_of(old_facts, name)
        new = timeline_of(after.facts, name)
        if old is None:
            changes.append(FactChange(name, None, value))
        elif new is None or _statuses(old) != _statuses(new):
            changes.append(FactChange(old.name, old.value, value))
    return changes


def _statuses(timeline: Timeline) -> list[str]:
    return [row.status for row in timeline.rows]
