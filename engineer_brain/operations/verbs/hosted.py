"""The verbs for a brain on the user's own server."""

from engineer_brain.operations.parameters import AS_OF, AUTHOR, JSON, OFFLINE, QUIET, STRICT, WORKSPACE
from engineer_brain.operations.verbs import NoTool, Verb

_USER_DECIDES = NoTool("The user decides who may reach their server.")

VERBS = [
    Verb(
        "serve",
        help="""Host your dashboard and MCP, behind your own TLS proxy.

        It needs the `hosted` extra. For a team's server, see `team-brain serve`.

        $ engineer-brain serve --port 7432
        """,
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, QUIET],
        tool=NoTool("It opens a port, and does not end."),
    ),
    Verb("token", help="Make, list and revoke the tokens that open `serve`.", tool=_USER_DECIDES),
    Verb(
        "token new",
        help="""Make a token for an assistant, a bot or a phone shortcut.

        It is shown once. No token can approve a proposal.

        $ engineer-brain token new phone --scope capture
        """,
        operation="tokens:new_token",
        template="token/new.txt.j2",
        shared=[JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "token list",
        help="List the tokens' names and scopes.",
        operation="tokens:list_tokens",
        template="token/list.txt.j2",
        shared=[JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "token revoke",
        help="Stop a token at once.",
        operation="tokens:revoke_token",
        template="token/list.txt.j2",
        shared=[JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
]
