"""`jira` and `gcal`."""

from collections.abc import Collection
from functools import partial
from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import Document, present
from engineer_brain.core.activity import SourceStatus
from engineer_brain.core.errors import RefusedError
from engineer_brain.operations.calendar import Action, read_calendar
from engineer_brain.operations.run import Run, begin
from engineer_brain.operations.tickets import DONE_DAYS, View, list_tickets


def jira(
    view: Annotated[
        View, typer.Argument(metavar="[VIEW]", help="all, active, backlog, review, sprint or done.")
    ] = "all",
    days: Annotated[int, typer.Argument(metavar="[DAYS]", help="How far back to list what is done.")] = DONE_DAYS,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """List your tickets in Jira and Linear."""
    run = begin(workspace, as_of=as_of, offline=offline)
    result = list_tickets(run, view, days)
    _show(run, "tickets.txt.j2", result, result.sources.values(), as_json, quiet, strict)


def gcal(
    action: Annotated[
        Action, typer.Argument(metavar="[ACTION]", help="status, today, upcoming, range or calendars.")
    ] = "today",
    start: Annotated[str | None, typer.Argument(metavar="[START]", help="For range: its first day.")] = None,
    end: Annotated[str | None, typer.Argument(metavar="[END]", help="For range: its last day, included.")] = None,
    days: Annotated[
        int | None, typer.Option("--days", metavar="N", help="For upcoming: the days after today, in place of 7.")
    ] = None,
    calendar: Annotated[
        str | None, typer.Option("--calendar", metavar="ID", help="One of `gcal calendars`, in place of your own.")
    ] = None,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show your Google Calendar, and which events count for the standup."""
    if action == "upcoming" and days is None and start and start.isdecimal():  # `gcal upcoming 14`
        days, start = int(start), None
    run = begin(workspace, as_of=as_of, offline=offline)
    result = read_calendar(run, action, start, end, days=days, calendar=calendar)
    _show(run, "calendar.txt.j2", result, [result.status], as_json, quiet, strict)


def _show(
    run: Run, template: str, result: Document, asked: Collection[SourceStatus], as_json: bool, quiet: bool, strict: bool
) -> None:
    """If nothing answered, the warnings are the error: they are always shown, and the exit code is a refusal's."""
    text = partial(run.templates.render, template, it=result)
    if set(asked) - {"off"} == {"failed"}:
        present(result, text, as_json=as_json)
        raise typer.Exit(RefusedError.exit_code)
    present(result, text, as_json=as_json, quiet=quiet, strict=strict)
