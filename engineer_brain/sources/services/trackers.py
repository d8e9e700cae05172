"""What the Jira and Linear sources share: the look-up of one ticket by its key, and the state that a status means."""

import re
from functools import partial
from typing import NamedTuple, Protocol, cast

from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.connections.lookup import find_connection
from engineer_brain.core.background import run_in_background
from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.records.activity import SourceStatus
from engineer_brain.core.records.findings import Ticket, TicketState
from engineer_brain.core.services import SERVICES, TRACKERS
from engineer_brain.core.text.wording import excerpt
from engineer_brain.sources.services.gather import DEFAULT_WAIT_SECONDS, call_service
from engineer_brain.sources.services.protocol import load_service

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,49}-[0-9]{1,12}")
_DROPPED = re.compile(
    r"cancel|won.?t|duplicate|reject|declin|abandon|obsolete|invalid|incomplete|withdrawn|superseded"
    r"|discard|dismiss|dropped|de-?scoped|not.?a.?bug|expired|inactiv|gone away"
    r"|^later|defer|postpone|out of (date|scope)|auto.?closed|timed out|stale"
    r"|works.?for.?me|(as|by) (design|intended|expected)",
    re.I,
)
_NEGATION = re.compile(r"\b(no|not|cannot|unable|never|unresolved|unreproducible)\b|n['\u2019]t\b", re.I)
_FINISHED = re.compile(r"done|fixed|complete|implemented|delivered|merged|released|shipped|deployed", re.I)
_BLOCKED = re.compile(r"(?<!not )\b(blocked|on.hold|impeded|impediment)\b", re.I)
_IN_REVIEW = re.compile(r"\b(review(ing)?|pull request|pr|mr|to merge)\b", re.I)


class TrackerService(Protocol):
    """The function that a tracker's module offers beside those of `Service`."""

    def ticket(self, connection: Connection, key: str, deadline: Deadline) -> Ticket | None:
        """Return a ticket, whoever it is assigned to, or None if it does not exist or the user may not see it."""


class TicketLookup(NamedTuple):
    ticket: Ticket | None
    sources: dict[str, SourceStatus]
    """Each tracker's status. Where no ticket was found, only `ok` means that the tracker does not have it."""
    warnings: list[Notice]


def find_ticket(key: str, *, seconds: float = DEFAULT_WAIT_SECONDS) -> TicketLookup:
    """Ask all connected trackers at once for a ticket. Only a malformed key raises; a failure becomes a warning."""
    key = _checked_key(key)
    deadline = Deadline.after(seconds)
    futures = [run_in_background(partial(_ask_tracker, name, key, deadline)) for name in TRACKERS]
    ticket: Ticket | None = None
    sources: dict[str, SourceStatus] = {}
    warnings: list[Notice] = []
    for future in futures:
        answer = future.result()
        ticket = ticket or answer.ticket
        sources |= answer.sources
        warnings += answer.warnings
    return TicketLookup(ticket, sources, warnings)


def ticket_state(
    category: TicketState,
    status: str,
    *,
    resolution: str = "",
    flagged: bool = False,
    linked_to_blocker: bool = False,
    in_sprint: bool = False,
) -> TicketState:
    """Return our state for a ticket whose team calls its status `status`.

    `category` is the tracker's own grouping of that status, which knows nothing of reviews or blocks.
    """
    if category in ("done", "cancelled"):
        return "cancelled" if _means_dropped(status) or _means_dropped(resolution) else category
    if means_blocked(status) or (flagged and category == "todo"):
        return "blocked"
    taken_up = category == "in_progress" or in_sprint  # before that, a link is only the planned order of the work
    if taken_up and (flagged or linked_to_blocker):
        return "blocked"
    if category == "in_progress" and _IN_REVIEW.search(status):
        return "in_review"
    return category


def means_blocked(name: str) -> bool:
    """Return whether the name of a status or a label says that the work is blocked."""
    return bool(_BLOCKED.search(name))


def _means_dropped(name: str) -> bool:
    """Return whether the name of a closed ticket's status or resolution says that the work was not done.

    Each site invents such names, but most deny something: Not A Bug, No Response, Can't Fix. "Done, not deployed" does
    too, so a denial counts only if the name does not open with the work being finished.
    """
    if _DROPPED.search(name):
        return True
    return bool(_NEGATION.search(name)) and not _FINISHED.match(name)


def _checked_key(key: str) -> str:
    if not _KEY.fullmatch(key.strip()):
        raise InputError(f"'{excerpt(key, 60)}' is not a ticket's key.", "Give one such as PAY-7.")
    return key.strip().upper()


def _ask_tracker(name: str, key: str, deadline: Deadline) -> TicketLookup:
    try:
        lookup = find_connection(name)
        connection = lookup.connection
        if not connection:
            return TicketLookup(None, {name: "off"}, lookup.warnings)
        tracker = cast(TrackerService, load_service(SERVICES[name]))
        ticket = call_service(name, connection, deadline, lambda: tracker.ticket(connection, key, deadline))
    except BrainError as error:
        return TicketLookup(None, {name: "failed"}, [Notice.of(name, error)])
    return TicketLookup(ticket, {name: "ok"}, lookup.warnings)
