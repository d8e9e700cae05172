"""The checks of the files that we keep beside BRAIN.md: settings, state and history."""

from engineer_brain.brain.history import History
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.stored import DamagedError
from engineer_brain.core.wording import plural
from engineer_brain.operations.doctor.exam import Exam, Result, set_aside
from engineer_brain.reports.health import Finding


def settings(exam: Exam) -> Result:
    if exam.settings_error:
        raise exam.settings_error
    return Result("config.toml is valid" if exam.workspace.config.exists() else "the defaults")


def records(exam: Exam) -> Result:
    workspace, summary, findings = exam.workspace, "", []
    try:
        exam.installs()
    except RefusedError as error:
        fix = "Set it aside, then install your assistants again. BRAIN.md and its history are unaffected."
        # A file that a newer release wrote, or that only lacks permissions, is worth keeping.
        damaged = isinstance(error, DamagedError)
        findings.append(
            Finding("problem", error.message, fix, set_aside(workspace.state)) if damaged else Finding.of(error)
        )
    try:
        summary = f"{plural(_count_versions(History(workspace)), 'version')} in history"
    except RefusedError as error:
        findings.append(Finding.of(error, command=set_aside(workspace.history)))
    return Result(summary, findings)


def _count_versions(history: History) -> int:
    """Reads each one, since a version that is listed may still have lost its text."""
    versions = list(history.versions())
    for version in versions:
        history.read(version)
    return len(versions)
