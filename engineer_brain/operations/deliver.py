"""Brings the installed assistants' files up to date with BRAIN.md, the user's preferences and the library."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engineer_brain.brain.digest import digest_of_profile
from engineer_brain.brain.lost_profile import find_lost_profile
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.records.digest import Digest
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.hook_placement import keep_settings_private, place_hooks
from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.delivery.install_roots import InstallRoot, find_checkouts, home_folder, moved_folders
from engineer_brain.delivery.ledger import Install, Ledger, platform_names, read_ledger
from engineer_brain.delivery.manifest import PROFILE, Platform, load_platforms
from engineer_brain.delivery.obstacles import ObstacleFinder
from engineer_brain.delivery.pieces import gather_pieces
from engineer_brain.delivery.placement import Placer
from engineer_brain.delivery.plan import DeliveryPlan, make_plan
from engineer_brain.delivery.records import Delivery, DesiredContent
from engineer_brain.delivery.render import Renderer
from engineer_brain.delivery.worktree import WorkTrees
from engineer_brain.delivery.write import apply_plan, preview_plan
from engineer_brain.notes.preferences import with_preferences
from engineer_brain.operations.run import Run


class Delivered(NamedTuple):
    """What a delivery changed, and the files in which each install now has the profile and its hooks."""

    delivery: Delivery
    profiles: dict[Install, list[Path]]
    hooks: dict[Install, list[Path]]


def refresh_assistants(run: Run, brain_text: str, *, dry_run: bool = False) -> Delivery:
    """Rewrite the files of whatever is installed. Takes the workspace's lock."""
    if not read_ledger(run.workspace).installs:
        return Delivery()
    delivery, _ = deliver(run, brain_text, dry_run=dry_run)
    return delivery


def deliver(
    run: Run, brain: str | Digest, adding: Collection[Install] = (), *, dry_run: bool = False, explain: bool = False
) -> tuple[Delivery, dict[Install, list[Path]]]:
    """Run `deliver_with_hooks`, with the hooks as they are. Return the changes, and the files with the profile.

    While BRAIN.md is emptied, the assistants keep the files that they have.
    """
    if isinstance(brain, str) and not brain.strip() and (lost := find_lost_profile(run.workspace)):
        return Delivery(warnings=[lost.warning()]), {}
    delivered = deliver_with_hooks(run, brain, adding, hooks=None, dry_run=dry_run, explain=explain)
    return delivered.delivery, delivered.profiles


def deliver_with_hooks(
    run: Run,
    brain: str | Digest,
    adding: Collection[Install],
    *,
    hooks: bool | None,
    dry_run: bool,
    explain: bool = False,
    removing: Collection[Install] = (),
) -> Delivered:
    """Write the files of every install, old or added. With `hooks`, the added ones gain or lose theirs.

    `brain` is the text of BRAIN.md, or a digest to deliver in its place.
    What could not go to its usual place is explained for added installs, and when it changes. With `explain`, what
    has no place at all is reported again.
    """
    workspace = run.workspace
    platforms = load_platforms()
    trees = WorkTrees(run.settings.git_timeout)
    with workspace.lock(dry_run=dry_run):
        ledger = _read_trusted_ledger(workspace, trees)
        installs = sorted(ledger.installs.union(adding).difference(removing))
        digest = with_preferences(_current_digest(workspace, brain, dry_run=dry_run), workspace, run.as_of.date())
        pieces, notices = gather_pieces(workspace, run.templates, digest)
        placer = Placer(workspace, pieces, Renderer(workspace, run.templates), ledger, trees, installs)
        checkouts = cache(lambda: find_checkouts(workspace, run.settings))
        hooked = _hooked_installs(ledger, adding, hooks).difference(removing)

        wanted: dict[Install, list[DesiredContent]] = {}
        profiles: dict[Install, list[Path]] = {}
        hook_roots: dict[Install, list[InstallRoot]] = {}
        for install in installs:
            platform = platforms.get(install.platform)
            if not platform or install.scope not in platform.scopes:
                message = f"This version cannot refresh '{install.platform}' in the {install.scope} scope."
                notices.append(Notice(install.platform, message, "Upgrade engineer-brain."))
                continue
            is_new = install in adding
            if install.scope == "user":
                roots = [_user_root(platform, ledger, is_new=is_new)]
            elif install.scope == "repos":
                roots = [InstallRoot(platform, install.scope, checkout) for checkout in checkouts()]
            else:
                roots = [InstallRoot(platform, install.scope, workspace.root)]
            placement = placer.place(install, roots, is_new=is_new, explain=explain)
            wanted[install] = placement.contents
            if placement.profiles:
                profiles[install] = placement.profiles
            notices += placement.notices
            if install in hooked and install.platform in HOOK_FORMATS:
                hook_roots[install] = roots

        hook_placements = place_hooks(hook_roots, ObstacleFinder(workspace, ledger, trees), checkouts)
        for install, placed in hook_placements.items():
            wanted[install] = [*wanted[install], *placed.contents]
            if explain or install in adding or placed.loses_a_file(ledger.regions_of(install)):
                notices += placed.notices
        plan = make_plan(ledger, {**dict.fromkeys(removing), **wanted}, trees)
        plan.after.hooked = hooked
        delivery = _apply_or_preview(workspace, plan, dry_run=dry_run)

    hook_files = {}
    for install, placed in hook_placements.items():
        hook_files[install] = [region.path for region in placed.regions if plan.after.has_hooks_in(region)]
    warnings = list(dict.fromkeys(notices + delivery.warnings))
    return Delivered(replace(delivery, warnings=warnings), profiles, hook_files)


def withdraw(run: Run, installs: Collection[Install], *, dry_run: bool = False) -> Delivery:
    """Remove the files, blocks and entries that only these installs own.

    Those that stay are placed again if they shared the profile or a rule with one that goes. Where BRAIN.md or the
    library does not allow that, they keep what they shared until the next update.
    """
    if _shares_instructions(read_ledger(run.workspace), installs):
        with suppress(InputError, RefusedError):
            if brain := read_text(run.workspace.brain):
                return deliver_with_hooks(run, brain, (), hooks=None, dry_run=dry_run, removing=installs).delivery
    trees = WorkTrees(run.settings.git_timeout)
    with run.workspace.lock(dry_run=dry_run):
        ledger = _read_trusted_ledger(run.workspace, trees)
        plan = make_plan(ledger, dict.fromkeys(installs, None), trees)
        plan.after.hooked = ledger.hooked.difference(installs)
        return _apply_or_preview(run.workspace, plan, dry_run=dry_run)


def _shares_instructions(ledger: Ledger, installs: Collection[Install]) -> bool:
    """Return whether a copy of the profile or of a rule belongs both to one of `installs` and to another."""
    for region, owned in ledger.regions.items():
        is_shared = owned.owners.intersection(installs) and owned.owners.difference(installs)
        if is_shared and region.key.partition("-")[0] in (PROFILE, "rule"):
            return True
    return False


def _hooked_installs(ledger: Ledger, adding: Collection[Install], hooks: bool | None) -> set[Install]:
    """Return the installs that are to have hooks. An assistant that is to have none loses them in every scope."""
    if hooks:
        return ledger.hooked | {install for install in adding if install.platform in HOOK_FORMATS}
    if hooks is None:
        return set(ledger.hooked)
    return {install for install in ledger.hooked if install.platform not in platform_names(adding)}


def _apply_or_preview(workspace: Workspace, plan: DeliveryPlan, *, dry_run: bool) -> Delivery:
    keep_settings_private(plan)
    if dry_run:
        return preview_plan(workspace, plan)
    return apply_plan(workspace, plan)


def _current_digest(workspace: Workspace, brain: str | Digest, *, dry_run: bool) -> Digest:
    """Return the digest to deliver. BRAIN.md is read again, since another run may have held the lock before us."""
    if isinstance(brain, Digest):
        return brain
    if dry_run:
        return digest_of_profile(brain)
    return digest_of_profile(read_text(workspace.brain) or brain)


def _read_trusted_ledger(workspace: Workspace, trees: WorkTrees) -> Ledger:
    """Return the record of installs, or refuse if git tracks it.

    A record that came with a clone could send that clone's library, and its servers, into the personal files.
    """
    state = Path(os.path.realpath(workspace.folder), workspace.state.name)
    if os.path.lexists(state) and trees.tracks(state):
        message = f"git tracks {state}, so it may be somebody else's record of installs. No assistant's file changed."
        raise RefusedError(message, "If it is yours, untrack it with `git rm --cached`.")
    return read_ledger(workspace)


def _user_root(platform: Platform, ledger: Ledger, *, is_new: bool) -> InstallRoot:
    """Return the root of the user scope. A new install records in `ledger` the folders that the environment moves."""
    if is_new and (moved := moved_folders(platform)):
        ledger.moved[platform.name] = moved
    return InstallRoot(platform, "user", home_folder(), ledger.moved.get(platform.name, {}))
