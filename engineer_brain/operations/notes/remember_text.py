"""The verb `remember`: turns its arguments into a request, for the user or for an assistant."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from engineer_brain.core.clock import parse_moment
from engineer_brain.core.date_words import read_date_words
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.notes.folder import LARGEST_NOTE
from engineer_brain.notes.note import NoteKind
from engineer_brain.notes.request import make_note_request
from engineer_brain.operations.notes.as_assistant import remember_as_assistant
from engineer_brain.operations.notes.remember import RememberResult, remember
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run


def remember_text(
    run: Run,
    text: Annotated[
        str,
        Argument(
            "TEXT",
            stdin_bytes=LARGEST_NOTE,
            help="Markdown, or - to read it from stdin.",
            tool_help="Markdown that stands alone: what holds, and why. No secrets.",
        ),
    ] = "",
    *,
    kind: Annotated[NoteKind, Option("--kind", help="What a new note is.")] = "learning",
    title: Annotated[
        str | None, Option("--title", metavar="TITLE", help="Add to the note of this name, or start it.")
    ] = None,
    id: Annotated[
        str | None,
        Option(
            "--id",
            metavar="ID",
            help="As --title, with a key of your own.",
            tool_help="Likewise, by id. Seldom needed.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        Option(
            "--source",
            metavar="WHERE",
            help="A link, ticket, commit or person.",
            tool_help="Where it comes from: a link, ticket, commit or person.",
        ),
    ] = None,
    aliases: Annotated[
        list[str] | None,
        Option(
            "--alias", metavar="NAME", help="Another name for it. Repeatable.", tool_help="Other names for a new note."
        ),
    ] = None,
    tags: Annotated[
        list[str] | None,
        Option("--tag", metavar="WORD", help="A tag for it. Repeatable.", tool_help="Tags for a new note."),
    ] = None,
    facts: Annotated[
        list[str] | None,
        Option(
            "--fact",
            metavar="NAME=VALUE",
            help="A value that may change over time. Repeatable.",
            tool_help="Values that may change, each as NAME=VALUE.",
        ),
    ] = None,
    until: Annotated[
        str | None,
        Option(
            "--until",
            metavar="DATE",
            help="The last day on which it holds.",
            tool_help="For what is only true for a time: its last day, such as 2026-03-04 or friday.",
        ),
    ] = None,
    draft: Annotated[
        bool, Option("--draft", help="For assistants: a draft or a proposal, which waits in `review`.")
    ] = False,
    dry_run: DryRun = False,
) -> RememberResult:
    """Start a note, or add to the one that `title` or `id` names. With `draft`, either waits for the user's review."""
    entry = make_note_request(
        text,
        kind=kind,
        title=title,
        id=id,
        source=source,
        aliases=aliases or (),
        tags=tags or (),
        facts=facts or (),
        until=None if until is None else _last_day(run, until),
    )
    keep = remember_as_assistant if draft else remember
    result = keep(run, entry, dry_run=dry_run)
    if title or id or not _looks_like_transcript(text):
        return result
    fix = "`engineer-brain ingest FILE` keeps it as a meeting, with who said what. Then `forget` this note."
    warning = Notice("notes", "This looks like a meeting's transcript.", fix)
    return replace(result, warnings=[*result.warnings, warning])


def _looks_like_transcript(text: str) -> bool:
    if "\n" not in text.strip():
        return False
    from engineer_brain.notes.meetings.formats import is_export

    return is_export(text)


def _last_day(run: Run, typed: str) -> date:
    """Return the day that `--until` names. A weekday, or a date without a year, is the next such day."""
    moment = read_date_words(typed, run.as_of, ahead=True) or parse_moment(typed, "--until")
    if moment.date() < run.as_of.date():
        fix = "Give today or a later day. To end a note now, use `forget`."
        raise InputError(f"--until {moment.date()} has already passed.", fix)
    return moment.date()
