"""The checks of what we read: the sources, who the user is, and the repositories."""

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.services import SERVICES
from engineer_brain.core.text.wording import listing, plural
from engineer_brain.operations.doctor.context import CheckResult, DoctorContext, NotCheckedError
from engineer_brain.reports.health import HealthFinding, Level, ServiceHealth


def check_sources(context: DoctorContext) -> CheckResult:
    """Check git itself, and each connected service. What git could not read is for `check_repositories` to report."""
    summary = [f"git {context.git_version}"]
    _, statuses, warnings = context.services()
    for name, status in statuses.items():
        if status != "off":
            summary.append(f"{name} {status}")
    findings = []
    for notice in warnings:
        level: Level = "problem" if statuses[notice.source] == "failed" else "advice"
        findings.append(HealthFinding.of(notice, level))
    return CheckResult(", ".join(summary), findings)


def service_health(context: DoctorContext) -> list[ServiceHealth]:
    """Return each service's status, with the way to mend or connect it."""
    _, statuses, warnings = context.services()
    fixes = {notice.source: notice.fix for notice in warnings}
    services = []
    for name, status in statuses.items():
        fix = None
        if name in fixes:
            fix = fixes[name]
        elif not context.run.settings.services:
            fix = f"Take `services = false` out of {context.workspace.config}."
        elif status == "off":
            fix = f"Run `engineer-brain login {name}`."
        services.append(ServiceHealth(name, SERVICES[name].title, status, fix))
    return services


def check_identity(context: DoctorContext) -> CheckResult:
    """Check that we know who the user is, and that some commits are theirs."""
    if context.identity_error:
        return CheckResult("", [HealthFinding.of(context.identity_error)])
    activity = context.activity
    authors = listing(activity.authors)
    if not activity.repos:
        raise NotCheckedError(f"no repository was read, to look for {authors} in")
    findings = [HealthFinding.of(notice, "advice") for notice in _warnings_from(activity, "identity")]
    if not activity.commits and not activity.co_authored:
        if activity.unchecked:
            raise NotCheckedError(f"{listing(activity.unchecked)} could not be searched in full for {authors}")
        if context.run.authors:
            fix = "Give --author the address that `git log` shows on your commits."
        else:
            fix = f"Add the address that `git log` shows on your commits to `authors` in {context.workspace.config}."
        findings.append(HealthFinding("problem", f"No commit in these repositories is by {authors}.", fix))
    return CheckResult(f"{plural(len(activity.commits), 'commit')} by {authors}", findings)


def check_repositories(context: DoctorContext) -> CheckResult:
    """Check that there are repositories, and that git could read each of them whole."""
    activity = context.activity
    findings = []
    for notice in _warnings_from(activity, "git"):
        is_problem = not activity.repos or notice.repo in activity.unchecked
        findings.append(HealthFinding.of(notice, "problem" if is_problem else "advice"))
    summary = f"{len(activity.repos.keys() - activity.unchecked - activity.stored.keys()):,} read"
    if retired := activity.stored.keys() - activity.unchecked:
        summary += f", {len(retired):,} retired"
    if activity.unchecked:
        summary += f", {len(activity.unchecked):,} skipped or incomplete"
    return CheckResult(summary, findings)


def _warnings_from(activity: Activity, source: str) -> list[Notice]:
    return [notice for notice in activity.warnings if notice.source == source]
