"""`quarterly`."""

import io
import sys
from typing import Annotated, Literal

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present, progress_bar
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import InputError
from engineer_brain.operations.run import begin

Format = Literal["markdown", "csv", "json"]


def quarterly(
    quarter: Annotated[
        str | None,
        typer.Argument(metavar="QUARTER", help="Such as 2026-Q3, Q3, this or last. By default, the last 90 days."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, in place of a quarter.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, in place of a quarter.")] = None,
    form: Annotated[Format, typer.Option("--format", "-f", help="CSV has a row for each piece of work.")] = "markdown",
    workspace: options.WorkspaceOption = None,
    authors: options.Authors = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Write a review of a quarter, ready to edit.

    It holds accomplishments, numbers, growth and next goals.

    $ engineer-brain quarterly last > review.md
    $ engineer-brain quarterly 2026-Q2 --format csv
    """
    from engineer_brain.operations.quarterly import quarterly
    from engineer_brain.reports.review_formats import as_csv, as_markdown

    if as_json and form == "csv":
        raise InputError("--json and --format csv cannot be given together.", "Give one of them.")
    first = None if since is None else parse_moment(since, "--since").date()
    last = None if until is None else parse_moment(until, "--until").date()
    with progress_bar(quiet) as progress:
        run = begin(workspace, authors=authors, as_of=as_of, progress=progress, offline=offline)
        review = quarterly(run, quarter, first, last)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # a saved review keeps every character

    def text() -> str:
        return as_csv(review) if form == "csv" else as_markdown(review, run.templates)

    present(review, text, as_json=as_json or form == "json", quiet=quiet, strict=strict)
