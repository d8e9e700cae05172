"""Reads the changelogs of the repositories that the user worked in, where `read_files` allows it."""

from dataclasses import replace

from engineer_brain.core.records.activity import Activity
from engineer_brain.insight.changelogs.entries import Changelogs
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.changelogs import read_changelog_files
from engineer_brain.sources.git.clone import open_named_clones
from engineer_brain.sources.git.failures import failure_warning
from engineer_brain.sources.git.runner import GitError


def read_changelogs(run: Run, activity: Activity) -> Changelogs:
    """Return the changelogs of the team's repositories. What could not be read is added to `activity.warnings`."""
    changelogs = Changelogs()
    if "changelogs" not in run.settings.read_files:
        return changelogs
    worked_in = {commit.repo for commit in activity.team(activity.commits + activity.co_authored)}
    for clone in open_named_clones(run.workspace.root, worked_in, run.settings):
        try:
            files, warnings = read_changelog_files(clone, run.settings, activity.window.end)
        except GitError as error:
            warning = failure_warning(clone.name, clone.location.path, "was reported without its changelogs", error)
            activity.warnings.append(replace(warning, source="changelogs", code=None))
            continue
        activity.warnings += warnings
        tags = [tag for tag in activity.tags if tag.repo == clone.name]
        changelogs.add(activity.repos[clone.name], files, tags)
    return changelogs
