"""The views under Notes. Each request sees the notes as they are now, and finds one by name, never by a given path."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import get_args

from markupsafe import Markup

from engineer_brain.core.errors import BrainError
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.workspace import FOLDER
from engineer_brain.dashboard import diffs
from engineer_brain.dashboard.graph import MOST_NODES, draw
from engineer_brain.dashboard.note_changes import NoteChanges, line_key
from engineer_brain.dashboard.note_html import NotePage
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.views import Views
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.graph import Graph
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.inbox.triage import InboxLine
from engineer_brain.notes.note import NoteKind
from engineer_brain.operations.notes import review
from engineer_brain.operations.notes.browse import list_notes, show_note
from engineer_brain.operations.notes.edit import open_note
from engineer_brain.operations.notes.graph import note_graph
from engineer_brain.operations.notes.inbox import show_inbox
from engineer_brain.operations.notes.recall import LARGEST_LIMIT, recall
from engineer_brain.operations.run import Run

# How long each list is at first. "Show more" doubles it.
_LISTED = 200
_FOUND = 20
_INBOX_LINES = 50
_KINDS = {"line_kinds": get_args(CaptureKind), "note_kinds": get_args(NoteKind)}

Query = Mapping[str, str]


class NoteViews:
    def __init__(self, results: ResultCache, views: Views) -> None:
        self.changes = NoteChanges(results, views)
        self._results = results
        self._views = views
        self._shown_graph: dict[str | None, Graph] = {}
        """The last graph, by its centre, so that searching it need not read every note again."""
        self._search_lock = threading.Lock()
        """The first search builds the index, which those typed meanwhile should wait for."""

    def browse(self, query: Query) -> str:
        """Return the list of notes, beside one note or else the inbox. The page fetches a search's results."""
        run = self._results.begin()
        name = query.get("note", "")
        notebook = Notebook.read(run.workspace)
        if name:
            main = self._note(run, notebook, name, editing="edit" in query)
        else:
            lines = sorted(show_inbox(run).lines, key=_inbox_order, reverse=True)
            limit = _number(query, "lines", _INBOX_LINES)
            main = self._views.render("inbox", lines=lines, limit=limit, line_key=line_key, **_KINDS)
        search = query.get("q", "")
        results = None if search.strip() else self.results(query, notebook)
        limit = _number(query, "limit", 0)
        return self._in_frame("notes", run, query=search, name=name, limit=limit, main=main, results=results)

    def results(self, query: Query, notebook: Notebook | None = None) -> Markup:
        """Return what the search finds or, without one, the notes of a tag or all notes."""
        run = self._results.begin()
        name = query.get("note", "")
        search = query.get("q", "")
        if not search.strip():
            tag = query.get("tag")
            limit = _number(query, "limit", _LISTED)
            notes = list_notes(run.workspace, tag=tag, limit=limit, as_of=run.as_of.isoformat(), notebook=notebook)
            return self._views.render("note-list", it=notes, name=name, tag=tag)
        limit = min(_number(query, "limit", _FOUND), LARGEST_LIMIT)
        with self._search_lock:
            found = recall(run, search, min(limit + 1, LARGEST_LIMIT))
        folder = f"{FOLDER}/notes/"
        return self._views.render(
            "results", it=found, name=name, query=search, limit=limit, most=LARGEST_LIMIT, folder=folder, inbox=INBOX
        )

    def graph(self, query: Query) -> str:
        """Return the graph or, for a search in the one that is shown, only its drawing."""
        run = self._results.begin()
        center = query.get("note")
        is_search = "drawing" in query
        graph = self._shown_graph.get(center) if is_search else None
        if not graph:
            graph = note_graph(run.workspace, center)
            self._shown_graph = {center: graph}
        search = query.get("q", "")
        drawing = draw(graph, search, _number(query, "start", 0))
        values = {"it": graph, "drawing": drawing, "query": search, "most": MOST_NODES}
        if is_search:
            return self._views.render("graph-drawing", **values)
        return self._in_frame("graph", run, **values)

    def proposals(self, query: Query) -> str:
        """Return the proposals. The one that `reword` names has its text in a field."""
        run = self._results.begin()
        wordings = {}
        if name := query.get("reword"):
            with suppress(BrainError):  # it was decided meanwhile, or a draft has changed
                proposal, text = review.wording_of(run, name)
                wordings[proposal.id] = text
        return self._in_frame("proposals", run, diffs=diffs, wordings=wordings, wordless=review.WORDLESS)

    def _note(self, run: Run, notebook: Notebook, name: str, *, editing: bool) -> Markup:
        shown = show_note(run.workspace, name, as_of=run.as_of.isoformat(), notebook=notebook)
        if not shown.note:
            return self._views.render("note", shown=shown)
        if editing:
            return self._views.render("note-editor", note=shown.note, opened=open_note(run, shown.note.path))
        note = next(note for note in notebook.notes if replace_surrogates(note.path) == shown.note.path)
        page = NotePage(notebook, run.workspace.notes, note)
        changed_facts = [fact for fact in shown.note.facts if fact.rows[1:] or fact.status != "accepted"]
        return self._views.render("note", shown=shown, page=page, changed_facts=changed_facts)

    def _in_frame(self, template: str, run: Run, **values: object) -> str:
        """Return a view under the tabs of Notes, which count the proposals."""
        return self._views.render(template, tab=template, queue=review.list_proposals(run), **values)


def _inbox_order(line: InboxLine) -> tuple[bool, date, int]:
    """Return a key that is highest for open plans and blockers, however old, and then for the newest."""
    return line.state == "open", line.date or date.min, line.number


def _number(query: Query, name: str, least: int) -> int:
    text = query.get(name, "")
    if text.isdecimal() and len(text) < 10:
        return max(int(text), least)
    return least
