"""`platforms`: the assistants that we know, which are on this machine, and what is installed where."""

from dataclasses import dataclass

from engineer_brain.core.errors import Notice
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.ledger import Install, Ledger, read_ledger
from engineer_brain.delivery.manifest import PROFILE, SCOPES, load_platforms
from engineer_brain.delivery.sites import on_this_machine
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class InstalledScope:
    scope: str
    profiles: list[str]
    """The files that hold the profile."""
    files: list[str]
    """Every file that holds something of ours."""


@dataclass(frozen=True)
class PlatformStatus:
    name: str
    title: str
    found: bool
    scopes: list[str]
    installed: list[InstalledScope]
    proven_with: str | None
    """The version of the real client that was seen to send the profile."""
    proven_scopes: list[str]
    unverified: str | None


@dataclass(frozen=True)
class Platforms:
    workspace: str
    platforms: list[PlatformStatus]
    warnings: list[Notice]


def platforms(run: Run) -> Platforms:
    ledger = read_ledger(run.workspace)
    rows = [
        PlatformStatus(
            name=name,
            title=platform.title,
            found=on_this_machine(platform, ledger.files),
            scopes=list(platform.scopes),
            installed=[
                _installed_scope(run.workspace, ledger, install)
                for install in (Install(name, scope) for scope in SCOPES)
                if install in ledger.installs
            ],
            proven_with=platform.proven_with or None,
            proven_scopes=list(platform.proven_scopes),
            unverified=platform.unverified or None,
        )
        for name, platform in load_platforms().items()
    ]
    return Platforms(str(run.workspace.root), rows, [])


def _installed_scope(workspace: Workspace, ledger: Ledger, install: Install) -> InstalledScope:
    spots = [spot for spot in ledger.spots_of(install) if spot.edit != "ignore"]
    profiles = sorted(workspace.name_of(spot.path) for spot in spots if spot.key == PROFILE)
    return InstalledScope(install.scope, profiles, sorted({workspace.name_of(spot.path) for spot in spots}))
