"""`notes index`: index.md for people, and llms.txt and llms-full.txt for assistants, and the briefs."""

from dataclasses import dataclass, field

from engineer_brain.core.errors import Notice
from engineer_brain.notes.briefs import DECISION_LOG, newest_first, project_briefs, update_brief
from engineer_brain.notes.folder import GENERATED, kept_briefs
from engineer_brain.notes.index import IndexedNote, IndexFileState, notes_by_kind, update_index_file
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class IndexFile:
    name: str
    state: IndexFileState
    """`yours` is a file of that name that we did not write, and never touch."""


@dataclass(frozen=True)
class NoteIndexResult:
    folder: str
    notes: int
    files: list[IndexFile]
    drift: bool
    """Whether a file is missing or outdated."""
    warnings: list[Notice]
    briefs: list[IndexFile] = field(default_factory=list)


def index_notes(run: Run, *, check: bool = False) -> NoteIndexResult:
    """Write the indexes of the notes; with `check`, only compare them. The same notes give the same bytes."""
    folder = run.workspace.notes
    warnings: list[Notice] = []
    if not folder.is_dir():
        return NoteIndexResult(str(folder), 0, [], False, warnings)
    files = []
    briefs = []
    with run.workspace.lock(dry_run=check):
        groups = notes_by_kind(run.workspace, warnings)
        for name in GENERATED:
            text = run.templates.render(f"notes/{name}.j2", groups=groups)
            files.append(IndexFile(name, update_index_file(run.workspace, folder / name, text, warnings, check=check)))
        for name, text in _briefs(run, groups).items():
            briefs.append(IndexFile(name, update_brief(run.workspace, name, text, warnings, check=check)))
    count = sum(len(notes) for notes in groups.values())
    drift = any(file.state in ("missing", "outdated") for file in files + briefs)
    return NoteIndexResult(str(folder), count, files, drift, warnings, briefs)


def _briefs(run: Run, groups: dict[str, list[IndexedNote]]) -> dict[str, str]:
    """Return the text of each brief, by its path. One whose project or decisions are gone has none."""
    texts = dict.fromkeys(kept_briefs(run.workspace), "")
    for name, brief in project_briefs(groups).items():
        texts[name] = run.templates.render("notes/brief.md.j2", brief=brief)
    if "decision" in groups:
        decisions = newest_first(groups["decision"])
        texts[DECISION_LOG] = run.templates.render("notes/decision-log.md.j2", decisions=decisions)
    return dict(sorted(texts.items()))
