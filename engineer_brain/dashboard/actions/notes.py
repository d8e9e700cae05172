"""The actions under Notes."""

from engineer_brain.dashboard.actions import Action

ACTIONS: dict[str, Action] = {
    "capture": lambda live, form: live.capture(form.text("text"), form.text("kind", "")),
    "approve": lambda live, form: live.notes.approve(form.text("proposal")),
    "reject": lambda live, form: live.notes.reject(form.text("proposal"), form.text("reason", "")),
}
