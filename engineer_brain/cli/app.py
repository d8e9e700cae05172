"""The table of verbs, and the command line that is built from it."""

from importlib import import_module
from typing import Annotated

import typer

from engineer_brain.core.version import __version__

# Verb -> the module in this package that has a function of that name. Help lists them in this order.
COMMANDS = {
    "sync": "standup",
    "update": "brain",
    "quarterly": "quarterly",
    "reflect": "reflect",
    "dashboard": "dashboard",
    "install": "install",
    "scan": "scan",
    "why": "reflect",
    "recall": "recall",
    "prs": "prs",
    "jira": "planning",
    "gcal": "planning",
    "login": "login",
    "logout": "login",
    "capture": "capture",
    "remember": "remember",
    "forget": "remember",
    "notes": "notes",
    "propose": "review",
    "review": "review",
    "doctor": "doctor",
    "demo": "demo",
    "init": "brain",
    "history": "brain",
    "restore": "brain",
    "compile": "compile",
    "platforms": "platforms",
    "uninstall": "install",
    "library": "library",
    "context": "context",
    "mcp": "mcp",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"engineer-brain {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Your engineering profile, standups and reviews, from your own repositories."""


def build_app(verb: str | None = None) -> typer.Typer:
    """The whole command line or, to start faster, only the verb that is being run."""
    app = typer.Typer(
        name="engineer-brain",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [verb] if verb in COMMANDS else COMMANDS:
        command = getattr(import_module(f"engineer_brain.cli.{COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app
