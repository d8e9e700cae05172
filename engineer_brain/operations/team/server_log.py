"""Reads the server's log before a cached copy is replaced, to learn what was erased and whether the server went back.

A copy knows the cursor and the time of its initiative's last event. A server that lacks that event has gone back, by
whatever means and however far it has come since.
"""

from collections.abc import Collection, Iterable, Sequence

from engineer_brain.core.text.wording import plural
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError
from engineer_brain.team.client.cache import CachedInitiative, read_copy

LOST_SOURCE = "lost"
"""The source of the warning that the server went back."""
_ERASURES_PER_REQUEST = 1000


def review_copies(session: TeamSession, listed: Sequence[wire.Initiative], keys: Collection[str]) -> list[wire.Memory]:
    """Keep what the server has lost of these initiatives, and return the cached memories that were erased since."""
    erased = []
    for key in sorted(keys):
        copy = read_copy(session.folder, session.membership.team_id, key)
        if copy and copy.initiative not in listed:
            erased += _review_copy(session, copy)
    return erased


def exchange_erasures(session: TeamSession) -> list[wire.Memory]:
    """Tell the server of the erasures that it has lost. Discard the lost memories that were erased, and return them."""
    ours = session.recovery.read()
    if not ours.lost and not ours.erased:
        return []
    theirs: set[str] = set()
    try:
        theirs.update(session.call("erasures", wire.Erasures).origins)
        unknown = [origin for origin in ours.erased if origin not in theirs]
        for start in range(0, len(unknown), _ERASURES_PER_REQUEST):
            request = wire.ReportErasures(unknown[start : start + _ERASURES_PER_REQUEST])
            session.call("report_erasures", wire.Erasures, request)
    except DeniedError as error:
        if error.code not in ("not_found", "forbidden"):  # a 0.1.0 server, or a viewer's report
            raise
        if session.server_went_back:
            _erase_one_by_one(session, ours.erased)
    erased = [memory for memory in ours.lost if wire.origin_of(memory) in theirs]
    if erased:
        session.recovery.update(erased=map(wire.origin_of, erased))
    return erased


def warn_of_lost(session: TeamSession, copies: Iterable[CachedInitiative]) -> None:
    """Warn that the server went back, for as long as it lacks a memory. `copies` show what others have sent again."""
    lost = session.recovery.read().lost
    if lost:
        present = {_content(memory) for copy in copies for memory in copy.memories}
        session.recovery.update(settled=[memory for memory in lost if _content(memory) in present])
        lost = session.recovery.read().lost
    message = f"The server of {session.team} went back to an earlier state, as after a restore."
    advice = "Ids may be other memories' now, and revoked members and invites may be back: see `team-brain members`."
    if lost:
        fix = "See `team-brain lost`, then add --resend, or --drop ID."
        if session.server_went_back:
            fix += f" {advice}"
        message += f" It lacks {plural(len(lost), 'memory', 'memories')} that this machine has kept."
        session.warn(LOST_SOURCE, message, fix)
    elif session.server_went_back:
        session.warn(LOST_SOURCE, f"{message} It has every memory that this workspace had.", advice)


def _review_copy(session: TeamSession, copy: CachedInitiative) -> list[wire.Memory]:
    last = copy.initiative
    log = _read_log(session, last.key, after=max(0, last.cursor - 1))
    if not log or (log[0].cursor, log[0].at) != (last.cursor, last.updated):
        session.server_went_back = True
        log = _read_log(session, last.key, after=0)
        known = {_content(event.memory) for event in log if event.memory}
        session.recovery.update(lost=[memory for memory in copy.memories if _content(memory) not in known])
    origins = {wire.origin_of(event.memory) for event in log if event.memory and event.action == "erased"}
    if origins:
        with session.warn_on_error("team"):
            session.recovery.update(erased=origins)
    return [memory for memory in copy.memories if wire.origin_of(memory) in origins]


def _erase_one_by_one(session: TeamSession, origins: list[str]) -> None:
    """Erase again the memories that are back under their old ids, or warn that the user may not."""
    for origin in origins:
        memory_id = origin.partition("@")[0]
        try:
            memory = session.call("history", wire.History, id=memory_id).memory
            if memory.text and wire.origin_of(memory) == origin:
                session.call("forget", wire.Written, wire.Forget(erase=True), id=memory_id)
        except DeniedError as error:
            if error.code != "not_found":
                session.warn("team", f"Memory #{memory_id} was erased, and is back. {error.message}", error.fix)


def _read_log(session: TeamSession, key: str, after: int) -> list[wire.Event]:
    """Return an initiative's events after a cursor. There are none if the server has not come so far."""
    log: list[wire.Event] = []
    while True:
        try:
            page = session.call("events", wire.Events, after=after, initiative=key, limit=wire.MAX_PAGE)
        except DeniedError as error:
            if error.code != "cursor_ahead":
                raise
            return []
        log += page.events
        if not page.more or page.cursor <= after:
            return log
        after = page.cursor


def _content(memory: wire.Memory) -> tuple[str, str, str]:
    return memory.initiative, memory.kind, memory.text
