"""The actions of Overview, Expertise and Review."""

from engineer_brain.dashboard.actions import Action, Form


def _edited(form: Form, name: str) -> str | None:
    """Return a field's text, or None if it is as the page showed it. A quoted impact is then not made the user's."""
    text = form.text(name)
    return None if text.strip() == form.text(f"{name}_shown", "").strip() else text


ACTIONS: dict[str, Action] = {
    "refresh": lambda live, form: live.refresh(),
    "highlight": lambda live, form: live.reviews.annotate(
        form.text("reference"), _edited(form, "title"), _edited(form, "impact")
    ),
}
