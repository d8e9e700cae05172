"""`ingest`, which reads a file and on a terminal asks what it leaves open, and `notes findings`, which reads JSON."""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import TypeAdapter, ValidationError

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.streams import on_terminal, read_stdin
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notes.meetings.findings import FINDINGS_HELP, Finding
from engineer_brain.notes.meetings.people import Attendee
from engineer_brain.notes.meetings.source import LARGEST_SOURCE, Source
from engineer_brain.operations.notes import ingest as operation
from engineer_brain.operations.notes import meeting_model
from engineer_brain.operations.own_model import find_model
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run

_LARGEST_JSON = 10**6


def ingest(
    call: Call,
    text: str,
    title: str | None,
    day: str | None,
    dry_run: bool,
    draft: Annotated[bool, Option("--draft", help="For assistants: the meeting's note is a draft.")] = False,
    model: Annotated[bool, Option("--model", help="Send it to your own model, for drafts and proposals.")] = False,
) -> None:
    run = call.run
    source = _read_source(text)
    connection = find_model(run) if model else None
    may_ask = on_terminal() and not (call.output.as_json or call.output.quiet or draft or dry_run)
    ask = _Terminal(run) if may_ask else operation.Questions()
    result = operation.ingest(run, source, ask, title=title, day=day, draft=draft, dry_run=dry_run)
    if connection and result.private:
        result = meeting_model.with_private_warning(result)
    elif connection and dry_run:
        result = meeting_model.preview(run, connection, source, result)
    elif connection:
        with call.output.progress(run) as shown:
            result = meeting_model.with_models_findings(shown, connection, result)
    call.present(run, result)


def findings(
    call: Call,
    meeting: str,
    findings: Annotated[str, Argument("JSON", help=f"A list of findings, or - for stdin. {FINDINGS_HELP}")],
) -> None:
    try:
        parsed = TypeAdapter(list[Finding]).validate_json(read_stdin(_LARGEST_JSON) if findings == "-" else findings)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in fault["loc"])
        fix = "Give a JSON list, as `engineer-brain notes findings --help` describes."
        raise InputError(f"findings{excerpt(place)}: {fault['msg']}.", fix) from None
    call.present(call.run, call.with_values(meeting=meeting, findings=parsed).result(call.run))


def _read_source(name: str) -> Source:
    """Read one byte more than the limit, so that an endless pipe is refused at once."""
    if name == "-":
        return Source.checked(sys.stdin.buffer.read(LARGEST_SOURCE + 1))
    path = Path(name)
    try:
        with path.open("rb") as file:
            return Source.checked(file.read(LARGEST_SOURCE + 1), one_line(path.name))
    except OSError as error:
        fix = "Give the file of a transcript or minutes, or - for stdin."
        raise InputError(f"Cannot read {excerpt(name, 200)}: {error.strerror}.", fix) from error


class _Terminal(operation.Questions):
    """Asks the user. Enter leaves the doubt marked in the note."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def day(self, written: str) -> date | None:
        said = f' It says "{excerpt(written, 40)}".' if written else ""
        while answer := _answer(f"When was this meeting?{said} [2026-03-11, yesterday, or Enter if unknown] "):
            try:
                return operation.parse_day(self._run, answer)
            except InputError as error:
                print(error.message)
        return None

    def person(self, attendee: Attendee) -> Attendee:
        choices = {str(number): note for number, note in enumerate(attendee.candidates, 1)}
        print(f'Who is "{attendee.name}"?')
        for number, note in choices.items():
            print(f"  {number}. {note.title}  ({one_line(note.path)})")
        answer = _answer("[a number, n for someone else, or Enter if unsure] ")
        if answer in choices or answer == "n":
            return Attendee(attendee.name, choices.get(answer))
        return attendee


def _answer(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        return ""
