"""`breakdown`: drafts a plan from an initiative's memories, and saves it as `initiatives/KEY-breakdown.md`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.operations.team.local_copies import fetch_copy, offline_copy, try_refresh_copies, warn_if_partial
from engineer_brain.operations.team.pages import DRAFT_BLOCK, render_draft
from engineer_brain.operations.team.parameters import Key
from engineer_brain.operations.team.queue import try_send_queued
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import UnreachableError
from engineer_brain.team.client.breakdown import BreakdownPlan
from engineer_brain.team.client.cache import CachedInitiative
from engineer_brain.team.client.page import TeamPage

Action = Literal["created", "updated", "unchanged"]


@dataclass(frozen=True)
class Breakdown(BreakdownPlan):
    """A plan, with the file that it was saved to and its text."""

    team: str
    initiative: wire.Initiative
    file: str
    action: Action
    offline: bool
    warnings: list[Notice]
    text: str = field(repr=False, metadata={"exclude": True})


def breakdown(session: TeamSession, key: Key) -> Breakdown:
    """Draft and save the breakdown of an initiative, from the cache if the server cannot be reached."""
    key = wire.initiative_key(key)
    offline = False
    try:
        try_send_queued(session)
        cached = fetch_copy(session, key)
    except UnreachableError as error:
        cached = offline_copy(session, key, error)
        offline = True
    else:
        warn_if_partial(session, cached)
        try_refresh_copies(session, key)
    require_memories(cached)
    plan, opening, body = render_draft(session.templates, session.team, cached)
    with session.folder.lock():
        path, action = _save_draft(session, key, opening, body)
    return Breakdown(
        **vars(plan),
        team=session.team,
        initiative=cached.initiative,
        file=str(path),
        action=action,
        offline=offline,
        warnings=session.warnings,
        text=f"{opening}\n{body}",
    )


def require_memories(copy: CachedInitiative) -> None:
    """Raise `InputError` if there is nothing to draft from."""
    if not copy.memories:
        key = copy.initiative.key
        fix = f'Add findings, decisions and questions with `team-brain remember {key} "TEXT"`.'
        raise InputError(f"{key} has no memories to draft from.", fix)


def _save_draft(session: TeamSession, key: str, opening: str, body: str) -> tuple[Path, Action]:
    """Write the draft, and return its path and what happened to that file.

    `body` goes between our markers, and `opening` above them in a new file. A draft that the user has edited is never
    overwritten: the newer one goes beside it, as `KEY-breakdown.2.md` and so on.
    """
    folder = session.folder
    first_path = folder.require_untracked(folder.page_path(key, "-breakdown"))
    page = _writable_page(first_path, body)
    number = 1
    while page is None:
        number += 1
        page = _writable_page(folder.require_untracked(folder.page_path(key, f"-breakdown.{number}")), body)
    if page.path != first_path:
        message = f"You have edited {first_path.name}, so it was left as it is. The newer draft is {page.path.name}."
        session.warn("team", message, "Compare the two, or move yours away to get a fresh draft under its name.")
    if not page.outdated({DRAFT_BLOCK: body}):
        return page.path, "unchanged"
    is_new = page.data is None
    page.write({DRAFT_BLOCK: body}, opening)
    return page.path, "created" if is_new else "updated"


def _writable_page(path: Path, body: str) -> TeamPage | None:
    """Return the page at `path` if `body` can be saved there without losing the user's text, or else None."""
    try:
        page = TeamPage(path)
    except RefusedError:  # such as a file with broken markers
        if not path.is_file():
            raise
        return None
    is_users_own_file = page.data and DRAFT_BLOCK not in page.blocks
    if is_users_own_file:
        return None
    would_lose_edits = page.is_edited(DRAFT_BLOCK) and page.outdated({DRAFT_BLOCK: body})
    if would_lose_edits:
        return None
    return page
