"""The actions of Overview, Expertise and Review."""

from engineer_brain.dashboard.actions import Action

ACTIONS: dict[str, Action] = {
    "refresh": lambda live, form: live.refresh(),
}
