"""The table of team verbs, and the command line that is built from it."""

import re
from importlib import import_module
from typing import Annotated

import typer

from engineer_brain.core.version import __version__

# Help's panel -> verb -> the module in this package that has a function of that name.
_PANELS = {
    "Memory": {
        **dict.fromkeys(("recall", "remember", "correct", "history", "restore", "forget"), "memory"),
        **dict.fromkeys(("attach", "detach", "initiatives", "breakdown", "metrics", "sync", "queue"), "initiatives"),
        "watch": "watch",
    },
    "Your teams": dict.fromkeys(("register", "join", "onboard", "whoami", "teams", "use", "leave"), "admission"),
    "Members": dict.fromkeys(("members", "role", "revoke", "rotate-invite"), "members"),
    "Servers": dict.fromkeys(("serve", "mcp"), "servers"),
}
COMMANDS = {verb: (panel, module) for panel, verbs in _PANELS.items() for verb, module in verbs.items()}

_PROSE_WITH_A_DASH = re.compile(r"-[^=\s]*\s")


def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Shared memory for a team's initiatives: what one engineer's assistant works out, the next starts from."""
    if version:
        print(f"team-brain {__version__}")
        raise typer.Exit


def build_app(verb: str | None = None) -> typer.Typer:
    """The whole command line or, to start faster, only the verb that is being run."""
    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        name="team-brain", no_args_is_help=True, pretty_exceptions_enable=False, context_settings=settings
    )
    app.callback(invoke_without_command=True)(_root)
    for name in [verb] if verb in COMMANDS else COMMANDS:
        panel, module = COMMANDS[name]
        function = getattr(import_module(f"{__package__}.{module}"), name.replace("-", "_"))
        app.command(name, rich_help_panel=panel)(function)
    return app


def run(words: list[str]) -> None:
    """A text such as "--force is needed here" is no option. The space that says so is trimmed later."""
    words = [f" {word}" if _PROSE_WITH_A_DASH.match(word) else word for word in words]
    build_app(words[0] if words else None)(words, prog_name="team-brain")
