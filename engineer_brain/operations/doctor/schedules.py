"""The check of scheduled jobs."""

from engineer_brain.operations.doctor.context import CheckResult, DoctorContext
from engineer_brain.operations.schedule.manage import scheduler_trouble
from engineer_brain.reports.health import HealthFinding
from engineer_brain.scheduling.health import trouble_of
from engineer_brain.scheduling.jobs import jobs_of, read_jobs


def check_jobs(context: DoctorContext) -> CheckResult:
    """Check that each job is in its scheduler, runs when it is due, and succeeds."""
    _, troubles = read_jobs()
    jobs = jobs_of(context.workspace)
    for job in jobs.values():
        if trouble := scheduler_trouble(job) or trouble_of(job):
            troubles.append(trouble)
    return CheckResult(", ".join(jobs) or "none", [HealthFinding.of(trouble) for trouble in troubles])
