"""`context`."""

import io
import sys
from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present
from engineer_brain.core.errors import InputError
from engineer_brain.operations.run import begin

_FORMATS = options.offering(["markdown", "json", "xml"])


def context(
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", metavar="FORMAT", autocompletion=_FORMATS, help="By default, Markdown."),
    ] = None,
    budget: Annotated[
        int | None, typer.Option("--budget", metavar="TOKENS", min=1, help="Drop the least useful lines to fit.")
    ] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Print your profile for any other tool or prompt.

    $ engineer-brain context --format xml --budget 500
    """
    from engineer_brain.operations.context import context

    if as_json and format not in (None, "json"):
        raise InputError("--json and --format ask for different formats.", "Give one.")
    result = context(begin(workspace), "json" if as_json else format or "markdown", budget=budget)
    if result.format != "markdown" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # what JSON and XML parsers assume, whatever the console's is
    present(result, lambda: result.text, quiet=quiet, strict=strict)
