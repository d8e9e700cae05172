"""What the page writes under Notes. Each method runs the command's own operation, and returns its outcome as HTML."""

from dataclasses import replace

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.views import Views
from engineer_brain.notes.inbox.journal import read_inbox
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.note import NoteKind
from engineer_brain.notes.proposals.record import fingerprint
from engineer_brain.operations.notes import capture, inbox, review
from engineer_brain.operations.notes.edit import save_note
from engineer_brain.operations.run import Run


def line_key(line: CapturedLine) -> str:
    """Return what the page names an inbox line by: its content, since its number shifts when the file changes."""
    return fingerprint(repr(replace(line, number=0)))


class NoteChanges:
    def __init__(self, results: ResultCache, views: Views) -> None:
        self._results = results
        self._views = views

    def capture(self, text: str, kind: CaptureKind | None) -> str:
        run = self._results.begin()
        captured = capture.capture(run, text, kind)
        return self._outcome(run, capture.render(run, captured), captured.warnings)

    def file_line(self, key: str, to: str | None, kind: NoteKind | None) -> str:
        run = self._results.begin()
        return self._inbox_outcome(run, inbox.file_lines(run, [_find_line(run, key)], to=to, kind=kind))

    def mark_line(self, key: str, action: inbox.Action, kind: CaptureKind | None) -> str:
        run = self._results.begin()
        return self._inbox_outcome(run, inbox.mark_lines(run, action, [_find_line(run, key)], kind=kind))

    def save(self, path: str, text: str, seen: str) -> str:
        run = self._results.begin()
        written, warnings = save_note(run, path, text, seen=seen)
        if not written.changed:
            return self._outcome(run, "Nothing had changed.", warnings)
        return self._outcome(run, f"Saved notes/{path}\nTo undo it: `engineer-brain restore {written.undo}`", warnings)

    def approve(self, proposal: str, text: str | None) -> str:
        run = self._results.begin()
        decision = review.approve(run, proposal, text=text)
        if text and decision.action == "stale":  # its card goes, and the field with it
            decision.warnings.append(Notice("proposals", "Your wording was:", text))
        return self._decision_outcome(run, decision)

    def reject(self, proposal: str, reason: str) -> str:
        run = self._results.begin()
        return self._decision_outcome(run, review.reject(run, proposal, reason=reason))

    def _inbox_outcome(self, run: Run, result: inbox.Inbox) -> str:
        text = run.templates.render("notes/inbox.txt.j2", it=replace(result, file="the inbox"), asks=False)
        return self._outcome(run, text, result.warnings)

    def _decision_outcome(self, run: Run, decision: review.Decision) -> str:
        text = run.templates.render("review/decision.txt.j2", it=decision)
        return self._outcome(run, text, decision.warnings, done=decision.action != "stale")

    def _outcome(self, run: Run, text: str, warnings: list[Notice], *, done: bool = True) -> str:
        self._results.notes_changed()
        return self._views.render("outcome", text=text, warnings=[*warnings, *run.templates.warnings], done=done)


def _find_line(run: Run, key: str) -> CapturedLine:
    for line in read_inbox(run.workspace):
        if line_key(line) == key:
            return line
    raise RefusedError("That line was changed or removed elsewhere, so nothing was done.", "Look at the inbox again.")
