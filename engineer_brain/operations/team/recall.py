"""`recall`: searches an initiative's memories on the server, or in the cache if it cannot be reached."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.wording import excerpt
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.team.local_copies import age_in_seconds, offline_copy, try_refresh_copies
from engineer_brain.operations.team.parameters import Key
from engineer_brain.operations.team.queue import try_send_queued
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import UnreachableError
from engineer_brain.team.client.cache import search_copy
from engineer_brain.team.client.outbox import QueuedMemory


@dataclass(frozen=True)
class MemoryResult(wire.Memory):
    """A memory, with the keys that a result of `engineer-brain recall` has."""

    path: str
    title: str
    snippet: str
    score: float


@dataclass(frozen=True)
class TeamRecallResults:
    team: str
    initiative: wire.Initiative
    query: str
    mode: Literal["keyword", "hybrid"]
    offline: bool
    cached_at: datetime | None
    age_seconds: int | None
    results: list[MemoryResult]
    guesses: dict[str, list[str]]
    queued: list[QueuedMemory]
    """The user's own memories of this initiative that the server does not have yet. They are not searched."""
    delivered: int
    """How many memories from the queue this run sent."""
    warnings: list[Notice]


def recall(
    session: TeamSession,
    key: Key,
    query: Annotated[
        str, Argument("QUERY", join_words=True, help='Words, with any "phrase", -exclusion or kind:decision.')
    ] = "",
    limit: Annotated[
        int,
        Option(
            "--limit",
            metavar="N",
            min=1,
            max=wire.MAX_RESULTS,
            help="The most results to show.",
            tool_help="The most results to return.",
        ),
    ] = 10,
) -> TeamRecallResults:
    """Return the memories of an initiative that match `query` best, or the latest if it is empty."""
    key = wire.initiative_key(key)
    query = wire.checked_line(query, "The query", wire.MAX_QUERY)
    if not 1 <= limit <= wire.MAX_RESULTS:
        raise InputError(f"The limit cannot be {limit}.", f"Give a number from 1 to {wire.MAX_RESULTS}.")
    cached_at = None
    age_seconds = None
    delivered = 0
    try:
        delivered = try_send_queued(session)
        found = session.call("recall", wire.Recalled, wire.Recall(query, limit), key=key)
    except UnreachableError as error:
        copy = offline_copy(session, key, error)
        found = search_copy(copy, query, limit)
        cached_at = copy.checked
        age_seconds = age_in_seconds(copy)
    else:
        try_refresh_copies(session, key)
    return TeamRecallResults(
        team=session.team,
        initiative=found.initiative,
        query=query,
        mode=found.mode,
        offline=cached_at is not None,
        cached_at=cached_at,
        age_seconds=age_seconds,
        results=[memory_result(hit) for hit in found.results],
        guesses=found.guesses,
        queued=[item for item in session.outbox.items() if item.key == key and not item.refusal],
        delivered=delivered,
        warnings=session.warnings,
    )


def memory_result(hit: wire.Hit) -> MemoryResult:
    memory = hit.memory
    path = f"{memory.initiative}#{memory.id}"
    title = excerpt(memory.text.partition("\n")[0], 60)
    return MemoryResult(**vars(memory), path=path, title=title, snippet=hit.snippet, score=hit.score)
