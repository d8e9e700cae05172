"""`register`, `join`, `onboard`, `whoami`, `teams`, `use` and `leave`."""

from typing import Annotated

import typer

from engineer_brain.cli.options import Json, WorkspaceOption
from engineer_brain.cli.team.options import AllowHttp, Key, Server, Team, perform, show
from engineer_brain.operations.team import admission
from engineer_brain.operations.team.session import Choice
from engineer_brain.team.client.address import SERVER_VARIABLE, new_address

_Name = Annotated[str, typer.Argument(metavar="NAME", help="Your name, as teammates will see it.")]
_Invite = Annotated[str, typer.Argument(metavar="INVITE", help="From an admin of the team.")]
_Server = Annotated[
    str | None, typer.Option("--server", metavar="URL", help=f"The team server. Or set {SERVER_VARIABLE}.")
]


def register(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="The team's name.")],
    name: _Name,
    server: _Server = None,
    allow_http: AllowHttp = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Start a team, as its admin, and get an invite for others.

    $ team-brain register Payments Sam --server http://127.0.0.1:7411
    """
    done = admission.register(workspace, new_address(server, allow_http=allow_http), team, name)
    show(workspace, done, "register", as_json)


def join(
    invite: _Invite,
    name: _Name,
    server: _Server = None,
    allow_http: AllowHttp = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Join a team with an invite.

    $ team-brain join INVITE Robin --server http://127.0.0.1:7411
    """
    show(
        workspace, admission.join(workspace, new_address(server, allow_http=allow_http), invite, name), "join", as_json
    )


def onboard(
    invite: _Invite,
    name: _Name,
    key: Key,
    server: _Server = None,
    allow_http: AllowHttp = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Join a team, attach an initiative, and read what is known.

    $ team-brain onboard INVITE Robin PAY-7 --server http://127.0.0.1:7411
    """
    done = admission.onboard(workspace, new_address(server, allow_http=allow_http), invite, name, key)
    show(workspace, done, "join", as_json)


def whoami(
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Ask the server who you are in this workspace's team."""
    perform(Choice(workspace, team, server), admission.whoami, "whoami", as_json)


def teams(workspace: WorkspaceOption = None, as_json: Json = False) -> None:
    """List the teams that you are in."""
    show(workspace, admission.teams(workspace), "teams", as_json)


def use(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="As `teams` lists it.")],
    moved_to: Annotated[
        str | None, typer.Option(metavar="URL", help="The server's new address. Your key is sent there.")
    ] = None,
    allow_http: AllowHttp = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Make one of your teams this workspace's."""
    perform(Choice(workspace, team), lambda it: admission.use(it, moved_to, allow_http=allow_http), "teams", as_json)


def leave(
    local: Annotated[bool, typer.Option("--local", help="Do not tell the server: for one that is gone.")] = False,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Leave the team, and remove your key and local copies."""
    perform(Choice(workspace, team, server), lambda it: admission.leave(it, local=local), "leave", as_json)
