"""Gathers the user's activity from the sources."""

from collections.abc import Collection
from datetime import date

from engineer_brain.core.activity import Activity
from engineer_brain.core.clock import Window
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.identity import Identity
from engineer_brain.sources.git.repository import Request
from engineer_brain.sources.git.scanner import scan_workspace


def collect(
    run: Run,
    window: Window,
    *,
    lines_since: date | None = None,
    branches: bool = True,
    uncommitted: bool = False,
    author_pattern: str | None = None,
    only: Collection[str] | None = None,
) -> Activity:
    """Line counts cost ten times what paths do, so they are taken only for commits from `lines_since` on."""
    request = Request(window, run.settings, branches, uncommitted, lines_since, only)
    return scan_workspace(run.workspace.root, request, Identity.of(run.authors, author_pattern), run.progress)
