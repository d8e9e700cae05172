"""The verbs about initiatives: `attach`, `detach`, `initiatives`, `sync` and `metrics`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.settings.reader import load_settings
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.team import pages
from engineer_brain.operations.team.local_copies import current_copy, followed_keys, refresh_copies, try_refresh_copies
from engineer_brain.operations.team.parameters import Key, OptionalKey
from engineer_brain.operations.team.queue import try_send_queued
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError


@dataclass(frozen=True)
class AttachResult:
    team: str
    initiative: wire.Initiative
    tracker: str | None
    """The service that gave its title and status."""
    page: str | None
    """The file that holds its memories, if the workspace has one."""
    may_write: bool
    """Whether the user may add memories. A viewer may only follow."""
    warnings: list[Notice]


@dataclass(frozen=True)
class InitiativeList:
    team: str
    initiatives: list[wire.Initiative]
    followed: list[str]
    warnings: list[Notice]


@dataclass(frozen=True)
class TeamSyncResult:
    team: str
    delivered: int
    waiting: int
    initiatives: list[wire.Initiative]
    """The initiatives of which the workspace now has a current copy."""
    lost: int
    """How many memories the server has lost, and this machine keeps."""
    warnings: list[Notice]


@dataclass(frozen=True)
class MetricsReport(wire.Metrics):
    team: str
    key: str | None
    warnings: list[Notice]


def attach(
    session: TeamSession,
    key: Key,
    *,
    title: Annotated[
        str | None,
        Option(
            "--title",
            metavar="TEXT",
            help="Its title, if not Jira's or Linear's.",
            tool_help="Only if Jira or Linear does not give it.",
        ),
    ] = None,
    status: Annotated[
        str | None,
        Option("--status", metavar="TEXT", help="Its status, if not Jira's or Linear's.", tool_help="Likewise."),
    ] = None,
    page: Annotated[bool, Option("--page", help="Keep its memories in initiatives/KEY.md too.")] = False,
) -> AttachResult:
    """Open the initiative for the team if it is new, and follow it in this workspace."""
    key = wire.initiative_key(key)
    if title is not None:
        title = wire.checked_line(title, "The title")
    if status is not None:
        status = wire.checked_line(status, "The status", wire.MAX_NAME)
    if page:
        _require_own_workspace(session)
    try_send_queued(session)
    tracker, request = _ticket_details(session, key)
    if title is not None:
        request = replace(request, title=title)
    if status is not None:
        request = replace(request, status=status)
    may_write = True
    try:
        initiative = session.call("attach", wire.Initiative, request, key=key)
    except DeniedError as error:
        if error.code != "forbidden" or title is not None or status is not None:
            raise
        existing = _find_initiative(session, key)  # a viewer may follow what exists
        if existing is None:
            raise
        initiative = existing
        tracker = None
        may_write = False
    try_refresh_copies(session, key)
    if page:
        copy = current_copy(session, initiative)
        with session.folder.lock():
            pages.write_initiative_page(session, copy)
    return AttachResult(session.team, initiative, tracker, _page_name(session, key), may_write, session.warnings)


def detach(session: TeamSession, key: Key) -> InitiativeList:
    """Stop following an initiative in this workspace. The team's memories and the user's pages stay."""
    key = wire.initiative_key(key)
    if key not in followed_keys(session):
        raise InputError(f"This workspace does not follow {key}.", "`team-brain initiatives` shows those that it does.")
    refresh_copies(session, unfollow=key)
    return initiatives(session)


def initiatives(session: TeamSession) -> InitiativeList:
    """List the team's initiatives, and which of them this workspace follows."""
    try_send_queued(session)
    listed = session.call("initiatives", wire.Initiatives).initiatives
    return InitiativeList(session.team, listed, followed_keys(session), session.warnings)


def sync(session: TeamSession) -> TeamSyncResult:
    """Send the queued memories, and bring every local copy up to date."""
    delivered = try_send_queued(session)
    if not session.owns_workspace:
        session.call("whoami", wire.Identity)  # there is nothing to copy, but a failure must still show
    current = [copy.initiative for copy in refresh_copies(session, everything=True)]
    lost = len(session.recovery.read().lost)
    return TeamSyncResult(session.team, delivered, len(session.outbox.items()), current, lost, session.warnings)


def metrics(
    session: TeamSession,
    key: OptionalKey = None,
    days: Annotated[
        int,
        Option(
            "--days",
            metavar="N",
            min=1,
            max=3650,
            help="Count the recalls of so many days.",
            tool_help="The period of the recalls.",
        ),
    ] = 30,
) -> MetricsReport:
    """Return how much the memories of one initiative, or of all, were used in the last `days` days."""
    if key is not None:
        key = wire.initiative_key(key)
    try_send_queued(session)
    answer = session.call("metrics", wire.Metrics, days=days, initiative=key)
    return MetricsReport(**vars(answer), team=session.team, key=key, warnings=session.warnings)


def _require_own_workspace(session: TeamSession) -> None:
    if not session.owns_workspace:
        label = session.membership.label
        raise InputError(f"This workspace keeps no pages for {label}.", f"Run `team-brain use {label}` first.")


def _find_initiative(session: TeamSession, key: str) -> wire.Initiative | None:
    for initiative in session.call("initiatives", wire.Initiatives).initiatives:
        if initiative.key == key:
            return initiative
    return None


def _page_name(session: TeamSession, key: str) -> str | None:
    """Return the name of the initiative's page in this workspace, or None if it has none for this team."""
    path = session.folder.page_path(key)
    if session.owns_workspace and path.exists():
        return session.folder.workspace.name_of(path)
    return None


def _ticket_details(session: TeamSession, key: str) -> tuple[str | None, wire.Attach]:
    """Return the tracker that has a ticket with this key, and a request with the ticket's title, status and address.

    Without such a ticket, return None and a request that changes nothing.
    """
    from engineer_brain.sources.services.trackers import find_ticket

    ticket = None
    with session.warn_on_error("team", "No tracker was asked."):
        if load_settings(session.folder.workspace.config).services:
            with suppress(InputError):  # an initiative need not be a ticket
                lookup = find_ticket(key)
                session.warnings.extend(lookup.warnings)
                ticket = lookup.ticket
    if ticket:
        with session.warn_on_error(ticket.source, "The ticket's details were not shared."):
            return ticket.source, wire.Attach(
                wire.checked_line(ticket.title[: wire.MAX_LINE], "Its title"),
                wire.checked_line(ticket.status[: wire.MAX_NAME], "Its status"),
                wire.checked_line(ticket.url, "Its address"),
            )
    return None, wire.Attach()
