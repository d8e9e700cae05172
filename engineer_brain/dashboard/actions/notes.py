"""The actions under Notes."""

from typing import Any, get_args

from engineer_brain.dashboard.actions import Action, Form
from engineer_brain.dashboard.live import LiveDashboard, malformed_request


def _capture(live: LiveDashboard, form: Form) -> str:
    from engineer_brain.notes.inbox.kinds import CaptureKind

    return live.notes.changes.capture(form.text("text"), _choice(form, "kind", CaptureKind))


def _change_line(live: LiveDashboard, form: Form) -> str:
    from engineer_brain.notes.inbox.kinds import CaptureKind
    from engineer_brain.notes.note import NoteKind
    from engineer_brain.operations.notes import inbox

    action = _choice(form, "change", inbox.Action)
    if not action:
        raise malformed_request()
    if action == "filed":
        to = form.text("to", "").strip() or None
        return live.notes.changes.file_line(form.text("line"), to, _choice(form, "kind", NoteKind))
    return live.notes.changes.mark_line(form.text("line"), action, _choice(form, "kind", CaptureKind))


def _approve(live: LiveDashboard, form: Form) -> str:
    reworded = form.text("text") if "text" in form.fields else None
    return live.notes.changes.approve(form.text("proposal"), reworded)


def _choice(form: Form, name: str, literal: Any) -> Any:
    """Return a field that holds one of the values of `literal`, or None if it is empty."""
    value = form.text(name, "")
    if value and value not in get_args(literal):
        raise malformed_request()
    return value or None


ACTIONS: dict[str, Action] = {
    "capture": _capture,
    "inbox": _change_line,
    "edit": lambda live, form: live.notes.changes.save(form.text("note"), form.text("text"), form.text("seen")),
    "approve": _approve,
    "reject": lambda live, form: live.notes.changes.reject(form.text("proposal"), form.text("reason", "")),
}
