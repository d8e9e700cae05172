"""Reads the dependency manifests of the repositories that the user worked in, where `read_files` allows it."""

from dataclasses import replace

from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.dependencies import Dependencies
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.clone import open_named_clones
from engineer_brain.sources.git.failures import failure_warning
from engineer_brain.sources.git.manifests import read_manifests
from engineer_brain.sources.git.runner import GitError


def read_dependencies(run: Run, activity: Activity) -> Dependencies:
    """Return what the repositories depend on. What could not be read is added to `activity.warnings`."""
    dependencies = Dependencies()
    if "manifests" not in run.settings.read_files:
        return dependencies
    worked_in = {commit.repo for commit in activity.commits + activity.co_authored + activity.reviewed}
    for clone in open_named_clones(run.workspace.root, worked_in, run.settings):
        try:
            dependencies.manifests[clone.name], warnings = read_manifests(clone, run.settings)
        except GitError as error:
            warning = failure_warning(clone.name, clone.location.path, "was rated without its manifests", error)
            warnings = [replace(warning, source="manifests", code=None)]
        activity.warnings += warnings
    return dependencies
