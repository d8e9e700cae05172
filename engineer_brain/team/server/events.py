"""The team's log. Its cursors have no gaps: each is taken under the team's lock, in the transaction of its change."""

from dataclasses import replace

from sqlalchemy import ColumnElement, select

from engineer_brain.team import wire
from engineer_brain.team.server.models import EventRow, InitiativeRow, MemoryRow, now
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import TeamScope


def append_event(
    scope: TeamScope, action: wire.Action, initiative: InitiativeRow, memory: MemoryRow | None = None
) -> None:
    """Log a change under the team's next cursor, which also becomes the initiative's."""
    scope.team.cursor += 1
    initiative.cursor = scope.team.cursor
    initiative.updated = memory.updated if memory else now()
    event = EventRow(
        cursor=initiative.cursor,
        action=action,
        initiative=initiative.key,
        actor=scope.member.name,
        at=initiative.updated,
        revision=0,
        text="",
    )
    if memory:
        event.memory_id = memory.id
        event.revision = memory.revision
        event.kind = memory.kind
        event.text = memory.text
    scope.add(event)


def events_after(scope: TeamScope, after: int, key: str | None, limit: int) -> wire.Events:
    """Return up to `limit` events that follow a cursor, of one initiative or of all."""
    latest = scope.team.cursor
    if after > latest:
        message = f"The cursor {after} is ahead of the team's, which is {latest}."
        raise ApiError("cursor_ahead", message, "It is another team's, or a backup was restored. Start again from 0.")
    conditions = [EventRow.cursor > after, EventRow.cursor <= latest]
    if key:
        conditions.append(EventRow.initiative == key)
    events = matching_events(scope, *conditions, limit=limit + 1)
    if len(events) > limit:
        return wire.Events(events[:limit], events[limit - 1].cursor, more=True)
    return wire.Events(events, latest, more=False)


def matching_events(scope: TeamScope, *conditions: ColumnElement[bool], limit: int | None = None) -> list[wire.Event]:
    """Return the events that meet all the conditions, the oldest first."""
    joined = select(EventRow, MemoryRow).outerjoin(MemoryRow, MemoryRow.id == EventRow.memory_id)
    rows = scope.execute(joined.where(*conditions).order_by(EventRow.cursor).limit(limit))
    return [_event_record(event, memory) for event, memory in rows]


def memory_record(memory: MemoryRow) -> wire.Memory:
    return wire.Memory(
        id=memory.number,
        initiative=memory.initiative,
        kind=memory.kind,
        text=memory.text,
        source_ref=memory.source_ref or "",
        author=memory.author,
        created=memory.created,
        revision=memory.revision,
        editor=memory.editor,
        updated=memory.updated,
        forgotten=memory.forgotten,
        origin=memory.origin or "",
        first_author=memory.first_author or "",
    )


def _event_record(event: EventRow, memory: MemoryRow | None) -> wire.Event:
    """Return an event for the API, with its memory as that event left it."""
    if memory is None:
        return wire.Event(event.cursor, event.action, event.initiative, event.actor, event.at, None)
    revision = replace(
        memory_record(memory),
        kind=event.kind or memory.kind,
        text=event.text,
        revision=event.revision,
        editor=event.actor,
        updated=event.at,
        forgotten=event.action == "forgotten" or not event.text,
    )
    return wire.Event(event.cursor, event.action, event.initiative, event.actor, event.at, revision)
