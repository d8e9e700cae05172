"""The team server. This module loads without the `team` extra, to say how to get it."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from engineer_brain.core.errors import InputError, how_to_install
from engineer_brain.team.wire import DEFAULT_PORT

if TYPE_CHECKING:
    from engineer_brain.team.server.app import McpHandler

_EXTRA_MODULES = ("sqlalchemy", "alembic")


def require_extra() -> None:
    if not all(find_spec(module) for module in _EXTRA_MODULES):
        raise InputError("The server needs the `team` extra, which is not installed.", how_to_install("team"))


def serve(
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    database: str | None = None,
    *,
    registration: str | None = None,
    trusted_proxies: Sequence[str] = (),
    allowed_hosts: Sequence[str] = (),
    mcp: "McpHandler | None" = None,
    on_ready: Callable[[str, str], object] = lambda url, database: None,
) -> None:
    """Answer requests until SIGINT or SIGTERM. Raises `BrainError` if it cannot start. Logs go to stderr.

    Port 0 takes a free one. `database` is a URL or the path of a SQLite file; `registration` is `open`, `token` or
    `closed`. What is not given comes from the environment (docs/team-server.md), or has a default. `on_ready` is called
    once requests are accepted, with the server's address and the database's, which holds no password. `mcp`
    answers at `/mcp`; the caller gives it, since the tools are in a layer above this one.
    """
    require_extra()
    from engineer_brain.team.server.lifecycle import run
    from engineer_brain.team.server.options import read_options

    run(read_options(host, port, database, registration, trusted_proxies, allowed_hosts), mcp, on_ready)
