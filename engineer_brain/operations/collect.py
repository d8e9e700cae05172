"""Gathers the user's activity from the sources."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date

from engineer_brain.core.clock import Window
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.findings import Findings
from engineer_brain.core.services import Subject
from engineer_brain.insight.changes.joining import join_findings
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.identity import UserIdentity
from engineer_brain.sources.git.index.database import Access, Index
from engineer_brain.sources.git.records import ScanRequest
from engineer_brain.sources.git.scanner import scan_workspace
from engineer_brain.sources.services import gather
from engineer_brain.sources.services.protocol import ALL_SUBJECTS

Answers = Callable[[], gather.ServiceAnswers]
"""Waits for services that are being asked already."""

RECENT_DAYS = 14
LONG_SECONDS = 20.0
"""The deadline for a question about more than `RECENT_DAYS`."""


def ask_services(
    run: Run,
    since: date,
    subjects: Collection[Subject] = ALL_SUBJECTS,
    *,
    remember: bool = True,
    seconds: float | None = None,
) -> Answers:
    """Start asking the services, so that they answer while git is read. Without `remember`, nothing is written."""
    if not seconds:
        is_recent = (run.as_of.date() - since).days <= RECENT_DAYS
        seconds = gather.DEFAULT_WAIT_SECONDS if is_recent else LONG_SECONDS
    window = Window(since, run.as_of)
    return gather.start(window, run.settings, subjects, offline=run.offline, seconds=seconds, remember=remember).result


def collect(
    run: Run,
    window: Window,
    *asked: Answers,
    lines_since: date | None = None,
    branches: bool = True,
    uncommitted: bool = False,
    author_pattern: str | None = None,
    only: Collection[str] | None = None,
    index: Access = "write",
    fill: Callable[[Activity], None] | None = None,
) -> Activity:
    """Return the user's activity for `window`: git's, joined with the answers of the services that were `asked`.

    It also holds personal repositories, and the older commits of work that landed in `window` or is in flight. To count
    only the window's team work, filter with `commit.authored in window` and `activity.team(...)`. Pass its `warnings`
    and `sources` on in your result, so that what could not be read is not taken for no work.

    Line counts cost ten times what paths do, so they are taken only for commits from `lines_since` on.
    `fill` adds to what git showed, before the services' answers are laid over it.
    """
    request = ScanRequest(window, run.settings, branches, uncommitted, lines_since, only)
    if window.start == 0:  # expertise is only drawn from the whole history
        from engineer_brain.insight.expertise.evidence import routine_reason
        from engineer_brain.insight.expertise.labels import label_commits

        request = replace(request, routine_of=routine_reason, label=label_commits)
    identity = UserIdentity.of(run.authors, author_pattern)
    activity = scan_workspace(run.workspace.root, request, identity, Index(run.workspace, index), run.progress)
    if request.label and "manifests" in run.settings.read_files:
        from engineer_brain.insight.expertise.labels import label_dependencies
        from engineer_brain.operations.manifests import read_dependencies

        activity.dependencies = read_dependencies(run, activity)
        label_dependencies(activity)
    if fill:
        fill(activity)
    findings = Findings()
    for answers in asked:
        run.progress("Waiting for services", 1)
        gathered = answers()
        activity.sources |= gathered.sources
        activity.warnings += gathered.warnings
        for subject in ALL_SUBJECTS:
            getattr(findings, subject).extend(getattr(gathered.findings, subject))
    join_findings(activity, findings, run.settings)
    return activity
