"""TEAM.md and `initiatives/KEY.md`, and their way into the assistants' files."""

import hashlib
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engineer_brain.core.storage.files import read_bytes, read_text, remove_file, write_bytes
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import printable
from engineer_brain.core.text.markers import find_blocks
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.cache import CachedInitiative
from engineer_brain.team.client.page import TeamPage

if TYPE_CHECKING:
    from engineer_brain.team.client.breakdown import BreakdownPlan

MEMORIES_BLOCK = "memories"
DRAFT_BLOCK = "breakdown"
"""The names in the markers of an initiative's page and of its breakdown, and of the templates' parts for them."""

_MAX_QUOTED = 6
"""How many memories TEAM.md quotes for each featured initiative."""
_MAX_LISTED = 15
"""How many of the other initiatives TEAM.md names."""
_QUOTE_COST: dict[wire.Kind, int] = {"decision": 1, "finding": 1, "risk": 2, "question": 2, "task": 3, "note": 4}
"""The kinds in the order that pages show them. The nth latest memory of a kind costs n times this to quote."""


class Draft(NamedTuple):
    """A breakdown, and its text: `body` goes between our markers, and `opening` above them in a new file."""

    plan: "BreakdownPlan"
    opening: str
    body: str


def write_pages(
    session: TeamSession,
    listed: Sequence[wire.Initiative],
    copies: Sequence[CachedInitiative],
    featured_keys: Collection[str],
) -> bool:
    """Write TEAM.md and the initiatives' pages that exist, and return whether TEAM.md changed.

    The caller holds the folder's lock.
    """
    featured = []
    for copy in copies:
        if session.folder.page_path(copy.initiative.key).exists():
            with session.warn_on_error("team"):
                write_initiative_page(session, copy)
        if copy.initiative.key in featured_keys:
            featured.append((copy.initiative, _memories_to_quote(copy.memories)))
    others = [initiative for initiative in listed if initiative.key not in featured_keys]
    values = {
        "team": session.team,
        "changed": max((initiative.updated for initiative in listed), default=None),
        "featured": featured,
        "others": others[:_MAX_LISTED],
        "unlisted": len(others[_MAX_LISTED:]),
    }
    with session.warn_on_error("team"):
        bodies = {
            "team": _render_team_part(session, "team", **values),
            "initiatives": _render_team_part(session, "initiatives", **values),
        }
        opening = _render_team_part(session, "opening")
        closing = _render_team_part(session, "closing")
        return _write_blocks(session, session.folder.workspace.team_page, bodies, opening, closing)
    return False


def write_initiative_page(session: TeamSession, copy: CachedInitiative) -> None:
    """Write `initiatives/KEY.md`, with the memories by kind and the oldest first. The caller holds the lock."""
    groups = []
    for kind in _QUOTE_COST:
        memories = [memory for memory in reversed(copy.memories) if memory.kind == kind]
        groups.append((kind, memories))
    values = {"it": copy.initiative, "groups": groups, "whole": copy.is_complete, "fenced": _fenced}
    body = session.templates.render("team/initiative.md.j2", part=MEMORIES_BLOCK, **values)
    opening = session.templates.render("team/initiative.md.j2", part="opening", **values)
    _write_blocks(session, session.folder.page_path(copy.initiative.key), {MEMORIES_BLOCK: body}, opening)


def render_draft(templates: Templates, team: str, copy: CachedInitiative) -> Draft:
    from engineer_brain.team.client.breakdown import make_plan

    plan = make_plan(copy.memories, copy.initiative.title)
    values = {"it": copy.initiative, "plan": plan, "team": team, "whole": copy.is_complete}
    opening = templates.render("team/breakdown.md.j2", part="opening", **values)
    return Draft(plan, opening, templates.render("team/breakdown.md.j2", part=DRAFT_BLOCK, **values))


def remove_copies(session: TeamSession) -> list[str]:
    """Take the team's text out of the workspace, and return the files that stay, since they are the user's."""
    folder = session.folder
    with folder.lock():
        shutil.rmtree(folder.require_untracked(folder.path / "cache"), ignore_errors=True)
        remove_file(folder.require_untracked(folder.path / "state.json"))
        for path in (folder.workspace.team_page, *folder.path.glob("initiatives/*.md")):
            with session.warn_on_error("team"):
                remove_our_text(session, path)
    remove_search_indexes(session)
    _refresh_assistants(session)
    return [folder.workspace.name_of(path) for path in sorted(folder.path.rglob("*.md"))]


def remove_search_indexes(session: TeamSession) -> None:
    """Delete the indexes of `engineer-brain recall`, which hold the cached memories' text. It builds them anew."""
    with session.warn_on_error("team", "The search index may still hold the team's text."):
        for path in session.folder.workspace.cache.glob("recall*.db*"):
            remove_file(path)


def deliver_team_page(session: TeamSession, *, force: bool) -> None:
    """Refresh the assistants' files, unless they already have this TEAM.md and `force` is false.

    `cache/delivered` holds the hash of the page that they last got, so a run that failed or was killed is made up for.
    """
    folder = session.folder
    if not folder.workspace.state.exists():
        return
    hash_file = folder.path / "cache" / "delivered"
    with session.warn_on_error("assistants"):
        page_hash = hashlib.sha256(read_bytes(folder.workspace.team_page) or b"").hexdigest().encode()
        if not force and read_bytes(hash_file) == page_hash:
            return
        refreshed = _refresh_assistants(session)
        if refreshed and read_bytes(hash_file) != page_hash:
            with folder.lock():
                write_bytes(folder.require_untracked(hash_file), page_hash)


def _refresh_assistants(session: TeamSession) -> bool:
    """Write the installed assistants' files anew, and return whether that succeeded."""
    workspace = session.folder.workspace
    if not workspace.state.exists():  # nothing is installed, and the delivery code is slow to load
        return False
    from engineer_brain.operations.deliver import refresh_assistants
    from engineer_brain.operations.run import begin

    with session.warn_on_error("assistants", "The assistants' files were not refreshed."):
        if brain := read_text(workspace.brain):
            find_blocks(brain, workspace.brain)  # raises if the markers are broken
            for notice in refresh_assistants(begin(workspace.root), brain).warnings:
                session.warn(notice.source, notice.message, notice.fix)
        return True
    return False


def remove_our_text(session: TeamSession, path: Path) -> None:
    """Delete a page to which the user added nothing, or else take our blocks out of it. An edited block stays."""
    page = TeamPage(session.folder.require_untracked(path))
    if path == session.folder.workspace.team_page:
        boilerplate = _render_team_part(session, "opening") + _render_team_part(session, "closing")
    elif MEMORIES_BLOCK in page.blocks:
        boilerplate = session.templates.render("team/initiative.md.j2", part="opening", it={"key": path.stem})
    elif DRAFT_BLOCK in page.blocks:
        key = path.name.partition("-breakdown")[0]
        boilerplate = session.templates.render("team/breakdown.md.j2", part="opening", it={"key": key})
    else:
        return
    if page.user_text().split() == boilerplate.split():
        remove_file(path)
    elif page.blocks:
        page.remove_our_blocks()


def _write_blocks(session: TeamSession, path: Path, bodies: dict[str, str], opening: str, closing: str = "") -> bool:
    """Write the blocks of a page that are out of date, and return whether there were any."""
    page = TeamPage(session.folder.require_untracked(path))
    outdated = page.outdated(bodies)
    if not outdated:
        return False
    if page.data and any(page.is_edited(name) for name in outdated):
        _save_user_edits(session, path, page.data)
    page.write(outdated, opening, closing)
    return True


def _save_user_edits(session: TeamSession, path: Path, data: bytes) -> None:
    """Keep the user's version of a page in the workspace's history, and tell them how to get it back."""
    from engineer_brain.brain.history.store import HistoryStore

    workspace = session.folder.workspace
    with workspace.lock():
        version = HistoryStore(workspace).keep_edits(path, data)
    message = f"You edited between the markers of {workspace.name_of(path)}. Your version is saved as {version}."
    fix = f"Get it back with `engineer-brain restore {version}`, and move the text outside them."
    session.warn("team", message, fix)


def _render_team_part(session: TeamSession, part: str, **values: object) -> str:
    return session.templates.render("team/TEAM.md.j2", part=part, **values)


def _memories_to_quote(memories: Sequence[wire.Memory]) -> list[wire.Memory]:
    """Return the latest memories of each kind, grouped by kind, with most room for decisions and findings."""
    latest = sorted(memories, key=lambda memory: (memory.updated, memory.id), reverse=True)
    candidates = []
    costs = []
    for kind, cost in _QUOTE_COST.items():
        of_kind = [memory for memory in latest if memory.kind == kind]
        for rank, memory in enumerate(of_kind, 1):
            candidates.append(memory)
            costs.append(rank * cost)
    cheapest = sorted(range(len(candidates)), key=lambda position: costs[position])[:_MAX_QUOTED]
    return [candidates[position] for position in sorted(cheapest)]


def _fenced(text: str) -> str:
    """Return the text in a code fence that nothing in it can close."""
    text = printable(text)
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{text}\n{fence}"
