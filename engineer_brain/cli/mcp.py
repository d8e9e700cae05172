"""`mcp`."""

import sys

from engineer_brain.cli import options
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.workspace import find_workspace


def mcp(
    workspace: options.WorkspaceOption = None,
    author: options.Authors = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
) -> None:
    """Serve your profile and reports to an assistant, over MCP.

    It speaks the Model Context Protocol on stdio. `install` registers it, and the assistant starts it.
    """
    found = find_workspace(workspace)
    parse_moment(as_of)  # a wrong date stops the start, not every call

    from engineer_brain.mcp.scope import Scope
    from engineer_brain.mcp.stdio import serve_stdio
    from engineer_brain.mcp.table import personal_server

    if sys.stdin.isatty():
        print(
            f"Serving {found.root} on stdio. An assistant starts this command itself; Ctrl-D ends it.", file=sys.stderr
        )
    serve_stdio(personal_server(Scope(found, tuple(author or ()), as_of, offline)))
