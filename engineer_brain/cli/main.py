"""The `engineer-brain` command: its table of verbs, and the one way out."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from engineer_brain.core.errors import BrainError
from engineer_brain.core.version import __version__

# Verb -> the module in this package that has a function of that name. Help lists them in this order.
COMMANDS = {
    "sync": "standup",
    "update": "brain",
    "reflect": "reflect",
    "install": "install",
    "scan": "scan",
    "why": "reflect",
    "demo": "demo",
    "init": "brain",
    "history": "brain",
    "restore": "brain",
    "uninstall": "install",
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


def main() -> None:
    gc.set_threshold(100_000)  # records hold no cycles, and collecting them often costs a tenth of a run
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        try:
            build_app(sys.argv[1] if len(sys.argv) > 1 else None)()
        finally:
            sys.stdout.flush()
    except BrainError as error:
        print(f"error: {error.message}\n{error.fix}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except Exception as error:
        print(f"error: engineer-brain hit a bug ({type(error).__name__}).\n{_log_crash()}", file=sys.stderr)
        sys.exit(10)


def _log_crash() -> str:
    import platform
    import traceback

    from platformdirs import user_log_path

    log = user_log_path("engineer-brain", appauthor=False) / "crash.log"
    versions = f"engineer-brain {__version__}, Python {platform.python_version()}, {platform.platform()}"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(f"{versions}\n\n{traceback.format_exc()}", encoding="utf-8", errors="replace")
    except OSError as error:
        return f"The log {log} could not be written: {error.strerror}."
    return f"Please report it, with the log in {log}."
