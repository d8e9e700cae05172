"""The arguments and options that several team verbs share, and the way that they print a result."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from engineer_brain.cli.options import shared
from engineer_brain.cli.output import Document, present
from engineer_brain.core.templates import Templates
from engineer_brain.operations.team.session import Choice, Session
from engineer_brain.team.client.folder import Folder

Key = Annotated[str, typer.Argument(metavar="KEY", help="The initiative, such as PAY-7.")]
AnyKey = Annotated[str | None, typer.Argument(metavar="KEY", help="Only this initiative.")]
Team = Annotated[str | None, shared("--team", metavar="TEAM", help="One of your teams, in place of this workspace's.")]
Server = Annotated[str | None, shared("--server", metavar="URL", help="Your team at this server.")]
AllowHttp = Annotated[bool, typer.Option("--allow-http", help="Send the key over plain HTTP to another machine.")]
Offline = Annotated[bool, shared("--offline", help="Do not contact the server.")]


def perform(
    choice: Choice, verb: Callable[[Session], Document], template: str, as_json: bool, offline: bool = False
) -> None:
    with choice.open(offline=offline) as session:
        result = verb(session)
        present(result, lambda: session.render(template, result), as_json=as_json)


def show(workspace: Path | None, result: Document, template: str, as_json: bool) -> None:
    """For a verb that starts without a team."""
    templates = Templates(Folder.find(workspace).workspace)
    present(result, lambda: templates.render(f"team/{template}.txt.j2", it=result), as_json=as_json)
