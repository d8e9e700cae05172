"""`attach`, `detach`, `initiatives`, `breakdown`, `metrics`, `sync` and `queue`."""

from typing import Annotated

import typer

from engineer_brain.cli.options import Json, WorkspaceOption
from engineer_brain.cli.team.options import AnyKey, Key, Offline, Server, Team, perform
from engineer_brain.operations.team import breakdown as drafting
from engineer_brain.operations.team import initiatives as operations
from engineer_brain.operations.team import queue as queueing
from engineer_brain.operations.team.session import Choice


def attach(
    key: Key,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its title, if not Jira's or Linear's.")] = None,
    status: Annotated[str | None, typer.Option(metavar="TEXT", help="Its status, if not Jira's or Linear's.")] = None,
    page: Annotated[bool, typer.Option("--page", help="Keep its memories in initiatives/KEY.md too.")] = False,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Open an initiative for the team, and follow it here.

    $ team-brain attach PAY-7 --title Refunds
    """
    perform(
        Choice(workspace, team, server),
        lambda it: operations.attach(it, key, title=title, status=status, page=page),
        "attach",
        as_json,
    )


def detach(
    key: Key,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Stop following an initiative. The team keeps its memories."""
    perform(Choice(workspace, team, server), lambda it: operations.detach(it, key), "initiatives", as_json)


def initiatives(
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """List the team's initiatives."""
    perform(Choice(workspace, team, server), operations.initiatives, "initiatives", as_json)


def breakdown(
    key: Key,
    offline: Offline = False,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Draft stories, spikes and open questions from the memories.

    It writes KEY-breakdown.md, with citations.

    $ team-brain breakdown PAY-7
    """
    perform(Choice(workspace, team, server), lambda it: drafting.breakdown(it, key), "breakdown", as_json, offline)


def metrics(
    key: AnyKey = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, max=3650, help="Count the recalls of so many days.")] = 30,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Show how much memory is reused, and where there is none."""
    perform(Choice(workspace, team, server), lambda it: operations.metrics(it, key, days), "metrics", as_json)


def sync(
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Send what is queued, and refresh what is kept here.

    That is the cache, TEAM.md and the assistants' files.
    """
    perform(Choice(workspace, team, server), operations.sync, "sync", as_json)


def queue(
    retry: Annotated[bool, typer.Option("--retry", help="Send them now, also those that were refused.")] = False,
    drop: Annotated[str | None, typer.Option(metavar="ID", help="Discard one, or all.")] = None,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """List your memories that the server does not have yet."""
    perform(Choice(workspace, team, server), lambda it: queueing.queue(it, drop=drop, retry=retry), "queue", as_json)
