"""Notes as HTML, and the three things that the page can write: a capture, an approval and a rejection."""

import threading
from functools import cache

from markupsafe import Markup

from engineer_brain.core.errors import Notice
from engineer_brain.core.workspace import FOLDER
from engineer_brain.dashboard import diffs
from engineer_brain.dashboard.graph import draw
from engineer_brain.dashboard.page import route
from engineer_brain.dashboard.prose import Resolve, as_html
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.views import Views
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.operations.notes import capture, review
from engineer_brain.operations.notes.browse import list_notes, show_note
from engineer_brain.operations.notes.graph import note_graph
from engineer_brain.operations.notes.inbox import show_inbox
from engineer_brain.operations.notes.recall import recall
from engineer_brain.operations.run import Run

_MOST_LISTED = 200
_MOST_FOUND = 20


class NoteViews:
    """The views under Notes.

    Notes are read afresh for each request, and found by name among those of the notes folder, never by path.
    """

    def __init__(self, results: ResultCache, views: Views) -> None:
        self._results = results
        self._views = views
        self._search_lock = threading.Lock()
        """The first search builds the index, which those typed meanwhile should wait for."""

    def browse(self, name: str, query: str) -> str:
        """Return the list of notes, beside the note `name` or else the inbox. The page fetches a query's results."""
        run = self._results.begin()
        shown = None
        inbox = None
        body = None
        if name:
            shown = show_note(run.workspace, name)
        else:
            inbox = show_inbox(run)
        if shown and shown.note:
            name = shown.note.path
            body = as_html(shown.note.prose, top=3, resolve=_link_resolver(run, name))
        results = None if query.strip() else self.results(name, query)
        return self._in_frame(
            "notes", run, query=query, name=name, shown=shown, body=body, inbox=inbox, results=results
        )

    def results(self, name: str, query: str) -> Markup:
        """Return what `query` finds, or all notes if it is blank. `name` is the note that is open."""
        run = self._results.begin()
        if not query.strip():
            return self._views.render("note-list", it=list_notes(run.workspace, limit=_MOST_LISTED), name=name)
        with self._search_lock:
            found = recall(run, query, _MOST_FOUND)
        return self._views.render("results", it=found, name=name, query=query, folder=f"{FOLDER}/notes/", inbox=INBOX)

    def graph(self, name: str | None) -> str:
        run = self._results.begin()
        graph = note_graph(run.workspace, name)
        return self._in_frame("graph", run, it=graph, drawing=draw(graph))

    def proposals(self) -> str:
        return self._in_frame("proposals", self._results.begin(), diffs=diffs)

    def capture(self, text: str, kind: CaptureKind | None) -> str:
        run = self._results.begin()
        captured = capture.capture(run, text, kind)
        self._results.notes_changed()
        return self._outcome(run, capture.render(run, captured), captured.warnings, done=True)

    def approve(self, proposal: str) -> str:
        run = self._results.begin()
        return self._decision_outcome(run, review.approve(run, proposal))

    def reject(self, proposal: str, reason: str) -> str:
        run = self._results.begin()
        return self._decision_outcome(run, review.reject(run, proposal, reason=reason))

    def _decision_outcome(self, run: Run, decision: review.Decision) -> str:
        self._results.notes_changed()
        text = run.templates.render("review/decision.txt.j2", it=decision)
        return self._outcome(run, text, decision.warnings, done=decision.action != "stale")

    def _outcome(self, run: Run, text: str, warnings: list[Notice], *, done: bool) -> str:
        return self._views.render("outcome", text=text, warnings=[*warnings, *run.templates.warnings], done=done)

    def _in_frame(self, template: str, run: Run, **values: object) -> str:
        """Return a view under the tabs of Notes, which count the proposals."""
        return self._views.render(template, tab=template, queue=review.list_proposals(run), **values)


def _link_resolver(run: Run, path: str) -> Resolve:
    """Return what finds the addresses of the links in the note at `path`. They lead where they do in `notes graph`."""
    resolver = cache(lambda: LinkResolver(Notebook.read(run.workspace)))

    def resolve(written: str) -> str | None:
        note = resolver().follow_written(written, path)
        return f"#/{route('notes', note=note.path)}" if note else None

    return resolve
