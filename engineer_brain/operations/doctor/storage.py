"""The checks of the files that we keep beside BRAIN.md: settings, state, history and notes."""

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.brain.stored_evidence import read_evidence
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.versioned import DamagedError
from engineer_brain.core.text.wording import plural
from engineer_brain.notes.lint.finding import LintFinding
from engineer_brain.operations.doctor.context import CheckResult, DoctorContext, set_aside_command
from engineer_brain.operations.notes.lint import lint_notes
from engineer_brain.reports.health import HealthFinding, Level

_SERIOUS_LINT_RULES = ("secret", "unreadable", "front_matter")
"""The rules whose findings keep a note from results or reports. A broken link makes no command fail."""


def check_settings(context: DoctorContext) -> CheckResult:
    if context.settings_error:
        raise context.settings_error
    if context.workspace.config.exists():
        return CheckResult("config.toml is valid")
    return CheckResult("the defaults")


def check_records(context: DoctorContext) -> CheckResult:
    """Check that state.json, evidence.json and every version in the history, can be read."""
    workspace = context.workspace
    findings = []
    try:
        context.installs()
    except DamagedError as error:
        fix = "Set it aside, then install your assistants again. BRAIN.md and its history are unaffected."
        findings.append(HealthFinding("problem", error.message, fix, set_aside_command(workspace.state)))
    except RefusedError as error:
        # A file that a newer release wrote, or that only lacks permissions, is worth keeping.
        findings.append(HealthFinding.of(error))
    try:
        read_evidence(workspace)
    except RefusedError as error:
        findings.append(HealthFinding.of(error))
    try:
        version_count = _count_versions(HistoryStore(workspace))
    except RefusedError as error:
        findings.append(HealthFinding.of(error, command=set_aside_command(workspace.history)))
        return CheckResult("", findings)
    return CheckResult(f"{plural(version_count, 'version')} in history", findings)


def _count_versions(history: HistoryStore) -> int:
    """Return the number of versions. Each is read, since one that is listed may still have lost its text."""
    versions = list(history.versions())
    for version in versions:
        history.read(version)
    return len(versions)


def check_notes(context: DoctorContext) -> CheckResult:
    """Run `notes lint`, and report the first finding of each rule."""
    lint = lint_notes(context.run)
    by_rule: dict[str, list[LintFinding]] = {}
    for finding in lint.findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    findings = [HealthFinding.of(notice) for notice in lint.warnings]
    for rule, (first, *others) in by_rule.items():
        level: Level = "problem" if rule in _SERIOUS_LINT_RULES else "advice"
        message = f"notes/{first.path}, line {first.line}: {first.message}"
        if len(others) == 1:
            message += " There is 1 more like it."
        elif others:
            message += f" There are {len(others):,} more like it."
        findings.append(HealthFinding(level, message, first.fix, context.command("notes", "lint", by_author=False)))
    if not lint.files:
        return CheckResult("none yet", findings)
    return CheckResult(plural(lint.files, "file"), findings)
