"""Keeps a workspace's copies in step with the server: the cache, the pages, and the assistants' files."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import remove_file
from engineer_brain.core.text.wording import duration
from engineer_brain.operations.team import erasure, pages
from engineer_brain.operations.team.members import warn_of_lost_revocations
from engineer_brain.operations.team.server_log import exchange_erasures, review_copies, warn_of_lost
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import UnreachableError
from engineer_brain.team.client.cache import MAX_CACHED_MEMORIES, CachedInitiative, read_copy, write_copy
from engineer_brain.team.client.folder import TeamState

MAX_FEATURED = 8
"""How many of the followed initiatives TEAM.md quotes, and every command keeps current."""


def try_refresh_copies(session: TeamSession, *keys: str, everything: bool = False) -> None:
    """Run `refresh_copies` after a verb that has already succeeded, so that a failure is only a warning."""
    with session.warn_on_error("team", "The local copies were not brought up to date."):
        refresh_copies(session, keys, everything=everything)


def refresh_copies(
    session: TeamSession, keys: Collection[str] = (), *, unfollow: str | None = None, everything: bool = False
) -> list[CachedInitiative]:
    """Follow `keys`, bring their copies up to date with those that a page shows, and return the followed ones.

    With `everything`, so are those of every followed initiative, and those that `update` has cached. So it is after an
    erasure, which also reaches this machine's other workspaces.
    """
    if not session.owns_workspace:
        return []
    copies, found_erasure = _refresh_workspace(session, keys, unfollow, everything=everything)
    if found_erasure:
        refresh_other_workspaces(session)
    warn_of_lost(session, copies)
    if everything or session.server_went_back:
        warn_of_lost_revocations(session)
    followed = followed_keys(session)
    return [copy for copy in copies if copy.initiative.key in followed]


def refresh_other_workspaces(session: TeamSession) -> None:
    with session.warn_on_error("team", "Your other workspaces were not brought up to date."):
        for other in session.other_workspaces():
            with session.warn_on_error("team", f"{other.folder.path} was not brought up to date."):
                _refresh_workspace(other, (), None, everything=True)


def followed_keys(session: TeamSession) -> list[str]:
    """Return the keys of this team's initiatives that the workspace follows."""
    state = session.folder.read_state()
    if state.team_id != session.membership.team_id:
        return []
    return state.followed


def current_copy(session: TeamSession, initiative: wire.Initiative) -> CachedInitiative:
    """Return the cached copy if the initiative has not changed since, or else a new one from the server."""
    cached = read_copy(session.folder, session.membership.team_id, initiative.key)
    if cached and cached.initiative == initiative:
        return replace(cached, checked=_now())
    return fetch_copy(session, initiative.key)


def fetch_copy(session: TeamSession, key: str) -> CachedInitiative:
    """Download an initiative's memories, page by page.

    The copy is labelled as of its first page, so a change during the later ones makes it stale, not wrong.
    """
    checked = _now()
    page = session.call("memories", wire.MemoryPage, key=key, limit=wire.MAX_PAGE)
    initiative = replace(page.initiative, key=key)
    memories = list(page.memories)
    while page.next is not None and page.memories and len(memories) < MAX_CACHED_MEMORIES:
        page = session.call("memories", wire.MemoryPage, key=key, limit=wire.MAX_PAGE, before=page.next)
        memories += page.memories
    return CachedInitiative(session.membership.team_id, checked, initiative, memories[:MAX_CACHED_MEMORIES])


def offline_copy(session: TeamSession, key: str, error: UnreachableError) -> CachedInitiative:
    """Return the cached copy, and warn of its age. Having no copy is an error, not an empty answer."""
    copy = read_copy(session.folder, session.membership.team_id, key)
    if copy is None:
        raise UnreachableError(f"{error.message} This workspace has no cached copy of {key}.", error.fix)
    age = duration(age_in_seconds(copy))
    session.warn("team", f"Offline: this is from the cache, last synced {age} ago. {error.message}", error.fix)
    warn_if_partial(session, copy)
    return copy


def warn_if_partial(session: TeamSession, copy: CachedInitiative) -> None:
    if not copy.is_complete:
        message = f"Only the newest {len(copy.memories):,} of {copy.initiative.memories:,} memories were read."
        session.warn("team", message, "Online, `team-brain recall` searches them all.")


def age_in_seconds(copy: CachedInitiative) -> int:
    """Return how long ago the server last confirmed a copy."""
    return max(0, int(_now().timestamp() - copy.checked.timestamp()))


def _refresh_workspace(
    session: TeamSession, keys: Collection[str], unfollow: str | None, *, everything: bool
) -> tuple[list[CachedInitiative], bool]:
    """Do the work of `refresh_copies` in one workspace. Return the copies, and whether one had an erased memory."""
    listed = session.call("initiatives", wire.Initiatives).initiatives
    wanted_keys = {*followed_keys(session), *keys}
    shown_keys = _shown_keys(session, listed, wanted_keys - {unfollow}).union(keys)
    held_keys = wanted_keys | session.folder.cached_keys()
    unlisted_keys = held_keys.difference(initiative.key for initiative in listed)
    first_keys = shown_keys | unlisted_keys | wanted_keys.intersection([unfollow])
    erased = review_copies(session, listed, first_keys)
    if everything or erased or session.server_went_back:
        everything = True
        shown_keys = held_keys - {unfollow}
        erased += review_copies(session, listed, held_keys - first_keys)
    if everything or session.recovery.read().lost:
        erased += exchange_erasures(session)
        listed = session.call("initiatives", wire.Initiatives).initiatives  # that may have erased more
    fetched = [current_copy(session, initiative) for initiative in listed if initiative.key in shown_keys]
    with suppress(RefusedError):  # an assistant's sandbox may allow no write to the membership's folder
        session.membership.add_workspace(session.folder.workspace.root)
    with session.folder.lock():
        _save_followed(session, {copy.initiative.key for copy in fetched}.intersection(keys), unfollow)
        if session.server_went_back:
            for key in unlisted_keys:
                remove_file(session.folder.require_untracked(session.folder.cache_path(key)))
        copies = []
        for copy in fetched:
            copies.append(_save_copy(session, copy, even_if_unchanged=everything or copy.initiative.key in keys))
        featured_keys = _featured_keys(listed, wanted_keys - {unfollow})
        team_page_changed = pages.write_pages(session, listed, copies, featured_keys)
    pages.deliver_team_page(session, force=team_page_changed or everything)
    if everything:
        _clean_pages(session, listed)
    if erased:
        pages.remove_search_indexes(session)
        with session.warn_on_error("team", "Your own files were not checked for erased text."):
            erasure.name_files_with_text(session, erased)
    return copies, bool(erased)


def _featured_keys(listed: Sequence[wire.Initiative], followed: Collection[str]) -> list[str]:
    return [initiative.key for initiative in listed if initiative.key in followed][:MAX_FEATURED]


def _shown_keys(session: TeamSession, listed: Sequence[wire.Initiative], followed: Collection[str]) -> set[str]:
    """Return the followed initiatives whose memories are on a page."""
    with_page = [key for key in followed if session.folder.page_path(key).exists()]
    return {*_featured_keys(listed, followed), *with_page}


def _clean_pages(session: TeamSession, listed: Sequence[wire.Initiative]) -> None:
    initiatives = {initiative.key: initiative for initiative in listed}

    @cache
    def copy_of(key: str) -> CachedInitiative | None:
        return current_copy(session, initiatives[key]) if key in initiatives else None

    erasure.clean_pages(session, copy_of)


def _save_followed(session: TeamSession, added: set[str], unfollow: str | None) -> None:
    """Change which initiatives the workspace follows. The caller holds the folder's lock.

    The state is read again, since another run may have changed it during our requests.
    """
    folder = session.folder
    membership = session.membership
    keys = added.union(followed_keys(session))
    keys.discard(unfollow or "")
    folder.save_state(TeamState(membership.team_id, membership.member_id, sorted(keys)))
    if unfollow:
        remove_file(folder.require_untracked(folder.cache_path(unfollow)))


def _save_copy(session: TeamSession, copy: CachedInitiative, *, even_if_unchanged: bool) -> CachedInitiative:
    """Write a copy to the cache and return it, or return a newer one that another run has saved meanwhile.

    Writing an unchanged copy records when the server last confirmed it.
    """
    saved = read_copy(session.folder, copy.team_id, copy.initiative.key)
    if saved and copy.checked < saved.checked <= _now() and saved.initiative.cursor > copy.initiative.cursor:
        return saved
    if even_if_unchanged or not saved or saved.initiative != copy.initiative:
        with session.warn_on_error("team"):
            write_copy(session.folder, copy)
    return copy


def _now() -> datetime:
    return datetime.now(UTC)
