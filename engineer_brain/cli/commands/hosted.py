"""The commands for a brain on the user's own server."""

import json
import logging
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Annotated

from engineer_brain.cli.framework.call import Call
from engineer_brain.core.errors import InputError, how_to_install
from engineer_brain.core.templates import Templates
from engineer_brain.operations.parameters import Option

_DEFAULT_PORT = 7432
_EXTRA_MODULES = ("authlib", "itsdangerous")


def serve(
    call: Call,
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port that your proxy sends to. 0 takes any.")
    ] = _DEFAULT_PORT,
    *,
    author: list[str] | None,
    as_of: str | None,
    offline: bool,
) -> None:
    """Serve until the process is stopped. The address is printed once it listens."""
    if not all(find_spec(module) for module in _EXTRA_MODULES):
        fix = how_to_install("hosted") + " A team's server is `team-brain serve`."
        raise InputError("`serve` needs the `hosted` extra, which is not installed.", fix)
    from engineer_brain.hosted import server
    from engineer_brain.hosted.settings import read_settings
    from engineer_brain.mcp.scope import Scope

    settings = read_settings()
    workspace = call.run.workspace
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("engineer-brain").setLevel(logging.ERROR if call.output.quiet else logging.INFO)

    def announce(url: str) -> None:
        document: dict[str, object] = {
            "url": url,
            "public_url": settings.url or None,
            "sign_in": bool(settings.provider),
            "workspace": str(workspace.root),
            "warnings": [],
        }
        text = json.dumps(document) if call.output.as_json else Templates().render("serve.txt.j2", it=document)
        print(text.rstrip("\n"), flush=True)

    server.serve(Scope(workspace, tuple(author or ()), as_of, offline), settings, port, announce)


def token(call: Call) -> None:
    """Run a verb of `token`. Tokens are the user's and no workspace's, so none is looked for."""
    context = SimpleNamespace(templates=Templates())
    call.present(context, call.result(context))
