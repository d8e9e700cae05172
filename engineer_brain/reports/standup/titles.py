"""Gives a standup's changes the titles that it tells them by."""

import os
from collections.abc import Iterable
from dataclasses import replace

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.changes.agenda import Blocker, Task
from engineer_brain.insight.changes.branch_titles import with_branch_titles
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.clear_titles import with_clear_title
from engineer_brain.insight.changes.grouping import changes_in_flight, group_changes


class Titles:
    """Titles changes in the user's own words, where they gave any, and else by what the work is."""

    def __init__(self, workspace: Workspace) -> None:
        self.warnings: list[Notice] = []
        self._annotations = None
        if os.path.lexists(workspace.highlights):  # the code is imported only as it is needed
            from engineer_brain.brain.annotations import read_annotations

            self._annotations, self.warnings = read_annotations(workspace)

    def changes_done(self, activity: Activity, window: Window) -> list[Change]:
        """Return the changes of `window`. One that continues a branch has the whole branch's title."""
        changes = self._of_changes(group_changes(activity, window))
        if any(change.landed_at is None for change in changes):
            days = (window.until.date() - window.since).days + 2
            changes = with_branch_titles(changes, self._of_changes(changes_in_flight(activity, days)))
        return changes

    def of_task(self, task: Task) -> Task:
        return replace(task, changes=tuple(self._of_changes(task.changes)))

    def of_blocker(self, blocker: Blocker) -> Blocker:
        holdups = []
        for holdup, change in zip(blocker.holdups, self._of_changes(blocker.changes), strict=True):
            holdups.append(replace(holdup, change=change))
        return replace(blocker, holdups=tuple(holdups))

    def _of_changes(self, changes: Iterable[Change]) -> list[Change]:
        titled = [with_clear_title(change) for change in changes]
        if not self._annotations:
            return titled
        from engineer_brain.insight.ranking.annotations import annotate

        return annotate(titled, self._annotations)
