"""The hand-written commands of `team-brain`: those that start from no session, and those that do not end."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.output import HasWarnings, print_warning
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.records.serialization import to_dict
from engineer_brain.core.templates import Templates
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.team import admission
from engineer_brain.operations.team.parameters import Key, OptionalKey
from engineer_brain.operations.team.session import TeamSelection
from engineer_brain.team.client.address import SERVER_VARIABLE, address_for_enrolment
from engineer_brain.team.client.folder import TeamFolder
from engineer_brain.team.server import require_extra
from engineer_brain.team.wire import DEFAULT_PORT

_Name = Annotated[str, Argument("NAME", help="Your name, as teammates will see it.")]
_Invite = Annotated[str, Argument("INVITE", help="From an admin of the team.")]
_NewServer = Annotated[
    str | None, Option("--server", metavar="URL", help=f"The team server. Or set {SERVER_VARIABLE}.")
]
_Database = Annotated[
    str | None,
    Option("--database", metavar="URL", help="PostgreSQL's URL, or a SQLite file. Default: your data folder."),
]
_AllowHttp = Annotated[bool, Option("--allow-http", help="Send the key over plain HTTP to another machine.")]


def register(
    call: Call,
    team: Annotated[str, Argument("TEAM", help="The team's name.")],
    name: _Name,
    server: _NewServer = None,
    allow_http: _AllowHttp = False,
) -> None:
    address = address_for_enrolment(server, allow_http=allow_http)
    _present(call, "team/register.txt.j2", admission.register(call.workspace, address, team, name))


def join(call: Call, invite: _Invite, name: _Name, server: _NewServer = None, allow_http: _AllowHttp = False) -> None:
    address = address_for_enrolment(server, allow_http=allow_http)
    _present(call, "team/join.txt.j2", admission.join(call.workspace, address, invite, name))


def onboard(
    call: Call, invite: _Invite, name: _Name, key: Key, server: _NewServer = None, allow_http: _AllowHttp = False
) -> None:
    address = address_for_enrolment(server, allow_http=allow_http)
    _present(call, "team/join.txt.j2", admission.onboard(call.workspace, address, invite, name, key))


def teams(call: Call) -> None:
    _present(call, "team/teams.txt.j2", admission.teams(call.workspace))


def use(
    call: Call,
    team: Annotated[str, Argument("TEAM", help="As `teams` lists it.")],
    moved_to: Annotated[
        str | None, Option("--moved-to", metavar="URL", help="The server's new address. Your key is sent there.")
    ] = None,
    allow_http: _AllowHttp = False,
) -> None:
    with TeamSelection(call.workspace, team).open() as session:
        _present(call, "team/teams.txt.j2", admission.use(session, moved_to, allow_http=allow_http))


def _present(call: Call, template: str, result: HasWarnings) -> None:
    templates = Templates(TeamFolder.find(call.workspace).workspace)
    call.output.render(templates, template, result)


def watch(
    call: Call,
    key: OptionalKey = None,
    after: Annotated[
        int | None, Option("--after", "--cursor", metavar="CURSOR", min=0, help="Start after this one. 0 replays all.")
    ] = None,
    from_now: Annotated[bool, Option("--from-now", help="Skip what came since the last watch.")] = False,
    count: Annotated[int | None, Option("--count", metavar="N", min=1, help="Stop after so many changes.")] = None,
    timeout: Annotated[
        float | None, Option("--timeout", metavar="SECONDS", min=0, help="Stop after this time.")
    ] = None,
    *,
    team: str | None,
    server: str | None,
) -> None:
    """Print each of the team's changes as it comes."""
    from engineer_brain.operations.team import watch as operation

    if from_now and after is not None:
        raise InputError("--after and --from-now name two starts.", "Give one.")
    output = call.output
    with TeamSelection(call.workspace, team, server).open() as session:

        def announce(cursor: int) -> None:
            if not output.quiet:
                print(session.templates.phrase("team/words.j2", "watching", session.team, key, cursor), file=sys.stderr)

        def warn(notice: Notice) -> None:
            if not output.quiet:
                print_warning(notice)

        shown_template_warnings = 0
        limits = operation.WatchLimits(after, from_now, count, timeout)
        for event in operation.watch(session, key, limits, on_connect=announce, on_warning=warn):
            if output.as_json:
                text = json.dumps(to_dict(event))
            else:
                text = session.templates.render("team/event.txt.j2", it=event)
            print(text.rstrip("\n"), flush=True)
            for notice in session.templates.warnings[shown_template_warnings:]:
                warn(notice)
            shown_template_warnings = len(session.templates.warnings)


def serve(
    call: Call,
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port. 0 takes a free one.")
    ] = DEFAULT_PORT,
    database: _Database = None,
    host: Annotated[str, Option("--host", metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    registration: Annotated[
        Literal["open", "token", "closed"] | None, Option("--registration", help="Who may start a team.")
    ] = None,
    trusted_proxies: Annotated[
        list[str] | None, Option("--trusted-proxy", metavar="ADDRESS", help="Believe its X-Forwarded-For. Repeatable.")
    ] = None,
    allowed_hosts: Annotated[
        list[str] | None, Option("--allowed-host", metavar="NAME", help="A name that clients use for it. Repeatable.")
    ] = None,
) -> None:
    """Run a team server until it is stopped. Its address is printed once it listens."""
    from engineer_brain.team import server

    def announce(url: str, database: str) -> None:
        document = {"url": url, "database": database, "warnings": []}
        text = json.dumps(document) if call.output.as_json else Templates().render("team/serve.txt.j2", it=document)
        print(text.rstrip("\n"), flush=True)

    async def answer_mcp(*request: Any) -> None:
        from engineer_brain.mcp.team_server import answer  # it is slow to load, and many servers never need it

        await answer(*request)

    server.serve(
        host,
        port,
        database,
        registration=registration,
        trusted_proxies=trusted_proxies or (),
        allowed_hosts=allowed_hosts or (),
        mcp=answer_mcp,
        on_ready=announce,
    )


def backup(
    call: Call, file: Annotated[Path, Argument("FILE", help="The file to create.")], database: _Database = None
) -> None:
    require_extra()
    from engineer_brain.team.server.backup import back_up

    call.output.render(Templates(), "team/backup.txt.j2", back_up(database, file))


def restore_backup(
    call: Call,
    file: Annotated[Path, Argument("FILE", help="A file that `backup` wrote.")],
    database: _Database = None,
    old_keys: Annotated[
        Literal["stop", "keep"] | None,
        Option(
            "--old-keys", metavar="ACTION", help="For when the database cannot tell who was revoked since the backup."
        ),
    ] = None,
) -> None:
    require_extra()
    from engineer_brain.team.server import restore

    call.output.render(Templates(), "team/restore-backup.txt.j2", restore.restore_backup(database, file, old_keys))


def mcp(call: Call, team: str | None, server: str | None) -> None:
    """Serve the team's tools on stdio, until the assistant closes it."""
    root = TeamFolder.find(call.workspace).workspace.root

    from engineer_brain.mcp.stdio import serve_stdio
    from engineer_brain.mcp.team import team_server

    serve_stdio(team_server(TeamSelection(root, team, server)), root)
