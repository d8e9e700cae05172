"""The brief of each project and the decision log: what they list, and keeping them between our markers."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePosixPath

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import TextFile, read_bytes, remove_file, replace_bytes
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.markdown import comparison_key
from engineer_brain.core.text.markers import find_blocks, replace_bodies, wrap_block
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import BRIEF_BLOCK, BRIEFS, Notebook
from engineer_brain.notes.index import IndexedNote, IndexFileState
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.meetings.actions import ActionItem, action_items
from engineer_brain.notes.meetings.note import without_doubts
from engineer_brain.notes.meetings.people import KnownNames
from engineer_brain.notes.naming import stem_for
from engineer_brain.notes.note import Note
from engineer_brain.notes.timeline import Timeline, timelines

DECISION_LOG = f"{BRIEFS}decision-log.md"

_LISTED_KINDS = ("decision", "question", "meeting")


@dataclass
class Brief:
    project: IndexedNote
    facts: list[Timeline]
    related: dict[str, list[IndexedNote]]
    """The live notes that link to the project or name it, by kind, the newest first."""
    tasks: list[ActionItem] = field(default_factory=list)
    """The open action items that name it, or come from a meeting whose title does."""


def newest_first(notes: list[IndexedNote]) -> list[IndexedNote]:
    return sorted(notes, key=lambda each: each.note.created or date.min, reverse=True)


def project_briefs(groups: dict[str, list[IndexedNote]]) -> dict[str, Brief]:
    """Return the brief of each live project, by its path from the notes folder."""
    briefs = {}
    for each in groups.get("project", []):
        if each.note.is_live:
            facts = [timeline for timeline in timelines(each.note.facts) if timeline.value]
            briefs[each.note.path] = Brief(each, facts, defaultdict(list))
    if not briefs:
        return {}
    known = KnownNames(brief.project.note for brief in briefs.values())
    resolver = LinkResolver(Notebook([each.note for notes in groups.values() for each in notes]))
    for kind in _LISTED_KINDS:
        for each in newest_first(groups.get(kind, [])):
            if each.note.is_live:
                _add_to_briefs(briefs, each, known, resolver)
    by_file: dict[str, Brief] = {}
    for path, brief in sorted(briefs.items()):
        name = f"{stem_for(PurePosixPath(path).stem)}-brief"
        while f"{BRIEFS}{name}.md" in by_file:  # projects in two folders may share a file name
            name += "-2"
        by_file[f"{BRIEFS}{name}.md"] = brief
    return by_file


def subjects_of(note: Note, known: KnownNames, resolver: LinkResolver) -> list[Note]:
    """Return the notes that a note links to, and the known ones that it names."""
    linked = [target for link in note.links for target in resolver.follow(link, note)]
    return linked + known.named_in([note.title, without_doubts(note.body)])


def _add_to_briefs(briefs: dict[str, Brief], each: IndexedNote, known: KnownNames, resolver: LinkResolver) -> None:
    note = each.note
    for path in briefs.keys() & {project.path for project in subjects_of(note, known, resolver)}:
        briefs[path].related[note.kind].append(each)
    for item in action_items(note):
        for project in [] if item.done else known.named_in([item.text, note.title]):
            briefs[project.path].tasks.append(item)


def update_brief(workspace: Workspace, path: str, text: str, warnings: list[Notice], *, check: bool) -> IndexFileState:
    """Put `text` between the file's markers, and return the file's state. With `check`, write nothing.

    Without text the block is emptied, and a file that holds nothing else is removed.
    """
    file = workspace.notes / path
    try:
        before = read_bytes(file)
        after = _with_block(before, replace_surrogates(text), f"notes/{path}")
    except RefusedError as error:
        warnings.append(Notice.of("notes", error))
        return "yours"
    if after == before:
        return "current"
    if check:
        return "missing" if before is None else "outdated"
    _write(workspace, file, before, after)
    return "written"


def _with_block(before: bytes | None, text: str, name: str) -> bytes | None:
    if before is None:
        return wrap_block(BRIEF_BLOCK, text).encode()
    page = TextFile.decode(before, name)
    block = find_blocks(page.text, name).get(BRIEF_BLOCK)
    if not block:
        raise RefusedError(f"{name} is a file of your own, and was left alone.", "Rename it, to have it generated.")
    new_text = replace_bodies(page.text, {BRIEF_BLOCK: text}, page.newline, name)
    if not text and new_text.split() == wrap_block(BRIEF_BLOCK, "").split():
        return None
    is_only_reformatted = comparison_key(block.body) == comparison_key(text)
    return before if is_only_reformatted else page.encode(new_text)


def _write(workspace: Workspace, file: Path, before: bytes | None, after: bytes | None) -> None:
    if before is not None:
        HistoryStore(workspace).keep_edits(file, before)
    if after is None:
        remove_file(file)
    else:
        replace_bytes(file, before, after)
