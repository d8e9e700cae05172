"""`members`, `role`, `revoke` and `rotate-invite`."""

from typing import Annotated, Literal

import typer

from engineer_brain.cli.options import Json, WorkspaceOption
from engineer_brain.cli.team.options import Server, Team, perform
from engineer_brain.operations.team import members as operations
from engineer_brain.operations.team.session import Choice
from engineer_brain.team.wire import Role

_Who = Annotated[str, typer.Argument(metavar="MEMBER", help="A name or number from `members`.")]


def members(
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """List the team's members."""
    perform(Choice(workspace, team, server), operations.members, "members", as_json)


def role(
    member: _Who,
    role: Annotated[Role, typer.Argument(metavar="ROLE", help="The new role.")],
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Change a member's role. For admins."""
    perform(Choice(workspace, team, server), lambda it: operations.set_role(it, member, role), "decree", as_json)


def revoke(
    member: _Who,
    keep_invites: Annotated[
        bool, typer.Option("--keep-invites", help="Leave the invites valid, though the member may know one.")
    ] = False,
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Stop a member's key and the team's invites. For admins.

    The member's memories stay.
    """
    perform(
        Choice(workspace, team, server),
        lambda it: operations.revoke(it, member, keep_invites=keep_invites),
        "decree",
        as_json,
    )


def rotate_invite(
    role: Annotated[Literal["member", "viewer"], typer.Option(help="What those who use it become.")] = "member",
    workspace: WorkspaceOption = None,
    team: Team = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Make a new invite, and stop the old one. For admins."""
    perform(Choice(workspace, team, server), lambda it: operations.rotate_invite(it, role), "decree", as_json)
