"""The arguments and options that several team verbs share, and the way that they print a result."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from engineer_brain.cli.options import Json, Quiet, Strict, WorkspaceOption, shared
from engineer_brain.cli.output import Document, present
from engineer_brain.core.templates import Templates
from engineer_brain.operations.team.session import Choice
from engineer_brain.team.client.address import SERVER_VARIABLE, new_address
from engineer_brain.team.client.folder import Folder

Key = Annotated[str, typer.Argument(metavar="KEY", help="The initiative, such as PAY-7.")]
AnyKey = Annotated[str | None, typer.Argument(metavar="KEY", help="Only this initiative.")]
Team = Annotated[str | None, shared("--team", metavar="TEAM", help="One of your teams, in place of this workspace's.")]
Server = Annotated[str | None, shared("--server", metavar="URL", help="Your team at this server.")]
AllowHttp = Annotated[bool, typer.Option("--allow-http", help="Send the key over plain HTTP to another machine.")]
_Offline = Annotated[bool, shared("--offline", help="Do not contact the server.")]
_NewServer = Annotated[
    str | None, typer.Option("--server", metavar="URL", help=f"The team server. Or set {SERVER_VARIABLE}.")
]

Verb = Callable[..., Document]
Command = Callable[..., None]

_EVERYWHERE = {
    "workspace": (WorkspaceOption, None),
    "as_json": (Json, False),
    "strict": (Strict, False),
    "quiet": (Quiet, False),
}


def in_team(template: str, *, works_offline: bool = False) -> Callable[[Verb], Command]:
    """Makes a command of a function whose first parameter is the `Session`, and prints what it returns."""

    def decorate(verb: Verb) -> Command:
        def command(
            workspace: Path | None,
            team: str | None,
            server: str | None,
            as_json: bool,
            strict: bool,
            quiet: bool,
            offline: bool = False,
            **own: Any,
        ) -> None:
            with Choice(workspace, team, server).open(offline=offline) as session:
                show(workspace, verb(session, **own), template, as_json, strict, quiet)

        added: dict[str, tuple[Any, Any]] = {"offline": (_Offline, False)} if works_offline else {}
        return _signed(command, verb, 1, added | {"team": (Team, None), "server": (Server, None)})

    return decorate


def admitting(template: str) -> Callable[[Verb], Command]:
    """Likewise for a verb that gets a key. Its first parameters are the workspace and the server's `Address`."""

    def decorate(verb: Verb) -> Command:
        def command(
            workspace: Path | None,
            server: str | None,
            allow_http: bool,
            as_json: bool,
            strict: bool,
            quiet: bool,
            **own: Any,
        ) -> None:
            result = verb(workspace, new_address(server, allow_http=allow_http), **own)
            show(workspace, result, template, as_json, strict, quiet)

        return _signed(command, verb, 2, {"server": (_NewServer, None), "allow_http": (AllowHttp, False)})

    return decorate


def show(workspace: Path | None, result: Document, template: str, as_json: bool, strict: bool, quiet: bool) -> None:
    def text() -> str:
        return Templates(Folder.find(workspace).workspace).render(f"team/{template}.txt.j2", it=result)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)


def _signed(command: Command, verb: Verb, supplied: int, added: dict[str, tuple[Any, Any]]) -> Command:
    """`command`, as typer is to see it: with the verb's name, help and later parameters, and the shared options."""
    parameters = list(signature(verb).parameters.values())[supplied:]
    parameters += [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
        for name, (kind, default) in (added | _EVERYWHERE).items()
    ]
    command.__name__, command.__doc__ = verb.__name__, verb.__doc__
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(command)["__signature__"] = Signature(parameters)
    return command
