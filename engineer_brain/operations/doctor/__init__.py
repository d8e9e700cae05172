"""`doctor`: checks the set-up part by part, and writes nothing."""

import os
from collections.abc import Callable, Sequence
from datetime import date

from engineer_brain.core.errors import BrainError
from engineer_brain.core.progress import Progress, no_progress
from engineer_brain.core.scheduled import schedule_mark
from engineer_brain.operations.doctor import features, inputs, profile, schedules, storage, templates
from engineer_brain.operations.doctor.context import CheckResult, DoctorContext, NotCheckedError
from engineer_brain.reports.health import HealthCheck, HealthFinding, HealthReport

Check = Callable[[DoctorContext], CheckResult]

# Name -> points and check, causes before their effects. A check may let a BrainError out, which becomes a problem.
PARTS: dict[str, tuple[int, Check]] = {
    "settings": (10, storage.check_settings),
    "sources": (10, inputs.check_sources),
    "identity": (12, inputs.check_identity),
    "repositories": (12, inputs.check_repositories),
    "records": (6, storage.check_records),
    "templates": (4, templates.check_overrides),
    "markers": (10, profile.check_markers),
    "profile": (10, profile.check_sections),
    "freshness": (10, profile.check_freshness),
    "assistants": (12, profile.check_assistants),
    "notes": (4, storage.check_notes),
}
_SCHEDULE_POINTS = 10  # beyond the 100, and only where there are jobs


def doctor(
    workspace: str | os.PathLike[str] | None = None,
    *,
    authors: Sequence[str] | None = None,
    as_of: str | date | None = None,
    progress: Progress = no_progress,
    offline: bool = False,
) -> HealthReport:
    """Run every check, and return the scored report.

    It takes what `begin` takes and no `Run`, since broken settings are among the things that it reports.
    """
    context = DoctorContext(workspace, authors, as_of, progress, offline)
    parts = [_run_check(context, name, points, check) for name, (points, check) in PARTS.items()]
    if os.path.lexists(schedule_mark(context.workspace)):
        parts.append(_run_check(context, "schedules", _SCHEDULE_POINTS, schedules.check_jobs))
    features_off = [] if context.settings_error else features.features_off(context.run)
    return HealthReport.of(str(context.workspace.root), parts, inputs.service_health(context), features_off)


def _run_check(context: DoctorContext, name: str, points: int, check: Check) -> HealthCheck:
    """Run one check and score it. An error that the user can mend becomes a finding."""
    try:
        result = check(context)
        return HealthCheck.scored(name, points, result.summary, result.findings)
    except NotCheckedError as reason:
        return HealthCheck(name, "not_checked", 0, points, str(reason), [])
    except BrainError as error:
        return HealthCheck.scored(name, points, "", [HealthFinding.of(error)])
    except OSError as error:
        message = f"Cannot read {error.filename or 'a file'}: {error.strerror}."
        return HealthCheck.scored(name, points, "", [HealthFinding("problem", message, "Check its permissions.")])
