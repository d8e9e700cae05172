"""`jira` and `gcal`."""

from functools import partial
from typing import Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.operations.calendar import Action, read_calendar
from engineer_brain.operations.tickets import DONE_DAYS, View, list_tickets


def jira(
    view: Annotated[View, typer.Argument(metavar="VIEW", help="Which tickets.")] = "all",
    days: Annotated[int, typer.Argument(metavar="DAYS", help="How far back to list what is done.")] = DONE_DAYS,
    *,
    run: options.Asking,
    out: options.Out,
) -> None:
    """List your tickets in Jira and Linear.

    It needs `login jira` or `login linear`.

    $ engineer-brain jira active
    $ engineer-brain jira done 14
    """
    result = list_tickets(run, view, days)
    text = partial(run.templates.render, "tickets.txt.j2", it=result)
    out.present_answer(result, text, result.sources.values())


def gcal(
    action: Annotated[Action, typer.Argument(metavar="ACTION", help="What to show.")] = "today",
    start: Annotated[
        str | None, typer.Argument(metavar="START", help="For range: its first day. For upcoming: as --days.")
    ] = None,
    end: Annotated[str | None, typer.Argument(metavar="END", help="For range: its last day, included.")] = None,
    days: Annotated[
        int | None, typer.Option("--days", metavar="N", help="For upcoming: the days after today, in place of 7.")
    ] = None,
    calendar: Annotated[
        str | None, typer.Option("--calendar", metavar="ID", help="One of `gcal calendars`, in place of your own.")
    ] = None,
    *,
    run: options.Asking,
    out: options.Out,
) -> None:
    """Show your Google Calendar, and what counts for the standup.

    It needs `login gcal`.

    $ engineer-brain gcal upcoming 14
    $ engineer-brain gcal range 2026-06-15 2026-06-19
    """
    if action == "upcoming" and days is None and start and start.isdecimal():  # `gcal upcoming 14`
        days, start = int(start), None
    result = read_calendar(run, action, start, end, days=days, calendar=calendar)
    text = partial(run.templates.render, "calendar.txt.j2", it=result)
    out.present_answer(result, text, [result.status])
