"""Brings the installed assistants' files up to date with BRAIN.md."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from engineer_brain.brain.digest import condense
from engineer_brain.core.digest import Digest
from engineer_brain.core.errors import Notice
from engineer_brain.delivery.ledger import Install, read_ledger
from engineer_brain.delivery.manifest import load_platforms
from engineer_brain.delivery.placement import Placer
from engineer_brain.delivery.plan import make_plan
from engineer_brain.delivery.records import Claim, Delivery
from engineer_brain.delivery.render import PROFILE, Renderer
from engineer_brain.delivery.worktree import WorkTrees
from engineer_brain.delivery.write import carry_out, preview
from engineer_brain.operations.run import Run


def refresh(run: Run, brain_text: str, *, dry_run: bool = False) -> Delivery:
    """Rewrite whatever is installed. Takes the workspace's lock."""
    if not read_ledger(run.workspace).installs:
        return Delivery()
    return deliver(run, condense(brain_text), dry_run=dry_run)[0]


def deliver(
    run: Run, digest: Digest, adding: Collection[Install] = (), *, dry_run: bool = False
) -> tuple[Delivery, dict[Install, Path]]:
    """Write the files of every install, old or added. Also returns the file that holds each one's profile."""
    platforms, trees = load_platforms(), WorkTrees(run.settings.git_timeout)
    with _lock(run, dry_run):
        ledger = read_ledger(run.workspace)
        placer = Placer(run.workspace, ledger, Renderer(run.workspace, run.templates, digest), trees)
        wanted: dict[Install, list[Claim]] = {}
        profiles: dict[Install, Path] = {}
        notices: list[Notice] = []
        for install in sorted(ledger.installs.union(adding)):
            if install.platform not in platforms or install.scope not in platforms[install.platform].scopes:
                message = f"This version cannot refresh '{install.platform}' in the {install.scope} scope."
                notices.append(Notice(install.platform, message, "Upgrade engineer-brain."))
                continue
            placement = placer.place(platforms[install.platform], install.scope, run.workspace.root)
            wanted[install] = placement.claims
            if PROFILE in placement.placed:
                profiles[install] = placement.placed[PROFILE]
            moved = {claim.spot for claim in placement.claims} != ledger.spots_of(install)
            if install in adding or moved:  # a choice of place is explained once, not at each update
                notices += placement.notices
        delivery = (preview if dry_run else carry_out)(run.workspace, make_plan(ledger, wanted, trees))
    return replace(delivery, warnings=notices + delivery.warnings), profiles


def withdraw(run: Run, installs: Collection[Install], *, dry_run: bool = False) -> Delivery:
    """Give back what only these installs hold."""
    with _lock(run, dry_run):
        plan = make_plan(read_ledger(run.workspace), dict.fromkeys(installs), WorkTrees(run.settings.git_timeout))
        return (preview if dry_run else carry_out)(run.workspace, plan)


def _lock(run: Run, dry_run: bool) -> AbstractContextManager[None]:
    return nullcontext() if dry_run else run.workspace.lock()
