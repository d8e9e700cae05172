"""`update`'s part for a team: a copy of every initiative, which `recall` searches, and TEAM.md."""

from concurrent.futures import wait
from typing import TYPE_CHECKING

from engineer_brain.core.background import run_in_background
from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.storage.files import remove_file
from engineer_brain.core.workspace import TEAM_FOLDER
from engineer_brain.operations.run import Run

if TYPE_CHECKING:
    from engineer_brain.operations.team.session import TeamSession

WAIT_SECONDS = 5.0
_STALE = "The copy of the team's memory was not brought up to date."


def refresh_team(run: Run) -> list[Notice]:
    """Bring the workspace's copy of its team's memory up to date, if it has one. Whatever goes wrong is a warning."""
    if run.offline or not run.settings.services or not (run.workspace.root / TEAM_FOLDER).is_dir():
        return []
    from engineer_brain.operations.team.local_copies import refresh_copies
    from engineer_brain.operations.team.session import TeamSession, workspace_membership
    from engineer_brain.team.client.folder import TeamFolder
    from engineer_brain.team.client.memberships import load_memberships

    folder = TeamFolder(run.workspace)
    try:
        membership = workspace_membership(folder, load_memberships())
    except BrainError as error:
        return [Notice("team", f"{_STALE} {error.message}", error.fix)]
    if not membership:
        return []
    session = TeamSession(folder, membership, owns_workspace=True)
    copying = run_in_background(lambda: _copy_initiatives(session))
    if wait([copying], WAIT_SECONDS).not_done:
        session.offline = True  # so the thread makes no further request
        message = f"{_STALE} {membership.server.url} took more than {WAIT_SECONDS:.0f} seconds."
        return [Notice("team", message, "What has arrived is kept. Run `engineer-brain update` again.")]
    with session.warn_on_error("team", _STALE):
        all_copied = copying.result()
        refresh_copies(session, everything=not all_copied)
    session.close()
    return session.warnings


def _copy_initiatives(session: "TeamSession") -> bool:
    """Save a copy of each initiative that has changed, followed or not, and delete those of any that are gone.

    Return False, and leave the rest, at the first sign of an erasure or of a server that went back. Either needs a full
    refresh, which learns of it from the old copies.
    """
    from engineer_brain.operations.team.local_copies import fetch_copy, warn_if_partial
    from engineer_brain.operations.team.server_log import review_copies
    from engineer_brain.team import wire
    from engineer_brain.team.client.cache import read_copy, write_copy

    folder = session.folder
    listed = session.call("initiatives", wire.Initiatives).initiatives
    listed_keys = {initiative.key for initiative in listed}
    for key in sorted(listed_keys | folder.cached_keys()):
        saved = read_copy(folder, session.membership.team_id, key)
        if saved and saved.initiative in listed:
            continue
        if review_copies(session, listed, [key]) or session.server_went_back:
            return False
        if key in listed_keys:
            copy = fetch_copy(session, key)
            warn_if_partial(session, copy)
            with folder.lock():
                write_copy(folder, copy)
        else:
            with folder.lock():
                remove_file(folder.require_untracked(folder.cache_path(key)))
    return True
