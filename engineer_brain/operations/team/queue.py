"""The memories that wait to be sent: sending them, and the verb `queue`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.wording import excerpt, plural
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError, UnreachableError
from engineer_brain.team.client.outbox import Outbox, QueuedMemory

QueueAction = Literal["listed", "dropped", "retried"]


@dataclass(frozen=True)
class QueueStatus:
    team: str
    action: QueueAction
    delivered: int
    dropped: list[QueuedMemory]
    items: list[QueuedMemory]
    warnings: list[Notice]


def send_queued(session: TeamSession, before: QueuedMemory | None = None) -> int:
    """Send the queued memories in order, up to `before`, and return how many this run delivered.

    One that the server refuses is marked and kept. The first that gets no verdict raises, and the rest wait.
    """
    outbox = session.outbox
    delivered = 0
    try:
        for item in outbox.items(session.warnings):
            if before and item.position >= before.position:
                break
            if item.refusal or not outbox.contains(item):
                continue
            try:
                written = session.call("remember", wire.Written, item.request, key=item.key)
            except DeniedError as error:
                if error.code == "unauthorized":
                    raise
                outbox.set_refusal(item, error.message)
            else:
                with session.warn_on_error("queue"):  # the server applies it once, however often it is sent
                    if outbox.remove(item):
                        delivered += 1
                warn_if_teammate_overwritten(session, written)
    finally:
        _warn_of_refused(session)
    return delivered


def try_send_queued(session: TeamSession) -> int:
    """Run `send_queued` ahead of another request, and return how many memories it delivered.

    If the server answers but fails to take a write, that is only a warning: it may still answer the other request.
    """
    try:
        return send_queued(session)
    except UnreachableError as error:
        if not error.answered:
            raise
        session.warn("queue", f"Queued memories are still waiting. {error.message}", error.fix)
        return 0


def queue(
    session: TeamSession,
    *,
    retry: Annotated[bool, Option("--retry", help="Send them now, also those that were refused.")] = False,
    drop: Annotated[str | None, Option("--drop", metavar="ID", help="Discard one, or all.")] = None,
) -> QueueStatus:
    """List the queued memories, after discarding the one that `drop` names, or sending all again if `retry`."""
    outbox = session.outbox
    action: QueueAction = "listed"
    dropped = []
    delivered = 0
    if drop is not None:
        action = "dropped"
        dropped = _items_to_drop(outbox, drop)
        for item in dropped:
            outbox.remove(item)
    if retry:
        action = "retried"
        for item in outbox.items():
            outbox.set_refusal(item, "")
        delivered = send_queued(session)
        items = outbox.items()  # `send_queued` has already warned of unreadable files
    else:
        items = outbox.items(session.warnings)
    return QueueStatus(session.team, action, delivered, dropped, items, session.warnings)


def warn_if_teammate_overwritten(session: TeamSession, written: wire.Written) -> None:
    """Warn if a memory replaced what someone else wrote under the same source ref.

    Two people who cite one file may well mean two findings.
    """
    if written.action != "updated":
        return
    with session.warn_on_error("team"):
        history = session.call("history", wire.History, id=written.memory.id)
        if warning := overwritten_warning(written.memory, history):
            session.warn(warning.source, warning.message, warning.fix)


def overwritten_warning(memory: wire.Memory, history: wire.History) -> Notice | None:
    """Return the warning for an updated memory whose revision before was someone else's, or else None."""
    previous = _previous_revision(memory, history)
    if not previous or previous.forgotten or previous.editor == memory.editor:
        return None
    lost = excerpt(previous.text, 200)
    message = f"Your memory #{memory.id} replaced what {previous.editor} wrote under its source ref: {lost}"
    fix = f"To keep both, run `team-brain restore {memory.id}`, and remember yours under a narrower ref."
    return Notice("team", message, fix)


def _previous_revision(memory: wire.Memory, history: wire.History) -> wire.Memory | None:
    for event in history.revisions:
        if event.memory and event.memory.revision == memory.revision - 1:
            return event.memory
    return None


def _items_to_drop(outbox: Outbox, id_prefix: str) -> list[QueuedMemory]:
    """Return the whole queue for `all`, or else the one memory whose id starts with `id_prefix`."""
    items = outbox.items()
    if id_prefix == "all":
        return items
    matches = [item for item in items if item.id.startswith(id_prefix)]
    if not id_prefix or len(matches) != 1:
        message = f"'{excerpt(id_prefix, 40)}' is not the id of one queued memory."
        raise InputError(message, "Take an id from `team-brain queue`, or give `all`.")
    return matches


def _warn_of_refused(session: TeamSession) -> None:
    refused = [item for item in session.outbox.items() if item.refusal]
    if not refused:
        return
    count = plural(len(refused), "queued memory", "queued memories")
    last = refused[-1]
    fix = "See `team-brain queue`, then add --retry, or --drop ID."
    session.warn("queue", f"The server refused {count}, kept for you. For {last.key}: {last.refusal}", fix)
