"""The hand-written commands under "Notes": `recall`, `notes lint`, `notes index` and `notes inbox`."""

import re
import sys
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, get_args

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.output import progress_bar
from engineer_brain.cli.framework.streams import on_terminal
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.progress import Progress
from engineer_brain.core.records.serialization import to_json
from engineer_brain.core.text.escaping import one_line
from engineer_brain.notes.inbox.kinds import CaptureKind
from engineer_brain.notes.note import NoteKind
from engineer_brain.operations.parameters import DryRun, Option
from engineer_brain.operations.run import Run

if TYPE_CHECKING:
    from engineer_brain.notes.inbox.triage import InboxLine
    from engineer_brain.operations.notes.inbox import Action, Inbox
    from engineer_brain.operations.notes.recall import Mode

_SECONDS_BETWEEN_LINES = 10
_INBOX_TEMPLATE = "notes/inbox.txt.j2"
_ACTIONS_BY_ANSWER: dict[str, "Action"] = {"t": "ticked", "c": "confirmed", "d": "discarded"}


def recall(
    call: Call,
    query: str,
    limit: int | None,
    since: str | None,
    until: str | None,
    mode: "Mode | None",
    budget: Annotated[int | None, Option("--budget", metavar="TOKENS", min=1, help="The most tokens to print.")] = None,
) -> None:
    """Search, with progress in a log too, and print no more than the budget."""
    from engineer_brain.operations.notes import recall as operation

    output = call.output
    with progress_bar(output.quiet) as bar:
        progress = bar if output.quiet or sys.stderr.isatty() else _progress_lines()
        run = replace(call.run, progress=progress)
        found = operation.recall(run, query, limit, since=since, until=until, mode=mode)

    def as_printed(results: operation.RecallResults) -> str:
        return f"{to_json(results)}\n" if output.as_json else operation.as_text(run, results)

    budget = budget or operation.PRESETS[mode].budget
    if budget:
        found = operation.fit_to_tokens(found, budget, as_printed)
    call.present(run, found)


def _progress_lines() -> Progress:
    """Return a reporter that prints a line now and then. Embedding can take minutes, and would look like a hang."""
    last_printed = time.monotonic()

    def report(label: str, done: float) -> None:
        nonlocal last_printed
        if time.monotonic() - last_printed >= _SECONDS_BETWEEN_LINES:
            last_printed = time.monotonic()
            print(f"{one_line(label)}: {done:.0%}", file=sys.stderr)

    return report


def lint(call: Call) -> None:
    """Run as any verb, but let `--strict` fail on findings too."""
    report = call.result(call.run)
    call.present(call.run, report)
    if call.output.strict and report.findings:
        sys.exit(1)


def index(
    call: Call,
    check: Annotated[bool, Option("--check", help="Write nothing, and exit 1 if a file is out of date.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Write the notes' index files, or check them."""
    from engineer_brain.operations.notes.index import index_notes

    result = index_notes(call.run, check=check or dry_run)
    call.output.render(call.run.templates, "notes/index.txt.j2", result)
    if check and result.drift:
        sys.exit(1)


def inbox(
    call: Call,
    file: Annotated[str | None, Option("--file", metavar="LINES", help="File these lines, such as 1,3-5.")] = None,
    file_all: Annotated[bool, Option("--all", help="File all but unticked, unconfirmed and undated lines.")] = False,
    to: Annotated[str | None, Option("--to", metavar="NOTE", help="File into this note.")] = None,
    kind: Annotated[NoteKind | None, Option("--kind", help="File each into a new note of this kind.")] = None,
    tick: Annotated[str | None, Option("--tick", metavar="LINES", help="These plans or blockers are over.")] = None,
    confirm: Annotated[
        str | None, Option("--confirm", metavar="LINES", help="Accept these lines of an assistant's.")
    ] = None,
    relabel: Annotated[
        str | None, Option("--relabel", metavar="LINES", help="Give these the kind that --as names.")
    ] = None,
    label: Annotated[CaptureKind | None, Option("--as", metavar="KIND", help="For --relabel.")] = None,
    discard: Annotated[
        str | None, Option("--discard", metavar="LINES", help="Remove these. History keeps them.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """File or mark the lines that the options name. Without any, list the lines and, on a terminal, ask about each."""
    from engineer_brain.operations.notes import inbox as operation

    run = call.run
    options: dict[Action, str | None] = {
        "ticked": tick,
        "confirmed": confirm,
        "relabelled": relabel,
        "discarded": discard,
    }
    marks = {action: lines for action, lines in options.items() if lines is not None}
    is_filing = file is not None or file_all
    if len(marks) + (file is not None) + file_all > 1:
        fix = "Run them one after the other, since the lines' numbers may change."
        raise InputError("Only one of --file, --all, --tick, --confirm, --relabel and --discard can be given.", fix)
    if (relabel is None) != (label is None):
        raise InputError("--relabel and --as go together.", "Give both, as in --relabel 3 --as blocker.")
    if (to or kind) and not is_filing:
        raise InputError("--to and --kind say where to file, but not what.", "Add --file LINES, or --all.")

    if is_filing:
        numbers = None if file is None else _line_numbers(file)
        result = operation.file_lines(run, numbers, to=to, kind=kind, dry_run=dry_run)
    elif marks:
        action, lines = marks.popitem()
        result = operation.mark_lines(run, action, _line_numbers(lines), kind=label, dry_run=dry_run)
    else:
        result = operation.show_inbox(run)
    _present_inbox(call, result, may_ask=not dry_run)


def _line_numbers(text: str) -> list[int]:
    """Return the numbers that a text such as `1,3-5` lists."""
    wrong = InputError(f"'{one_line(text)}' does not number any lines.", "Give them as `notes inbox` does: 1,3-5.")
    numbers: list[int] = []
    for word in text.replace(",", " ").split():
        span = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", word)
        if not span:
            raise wrong
        first = int(span[1])
        last = int(span[2] or first)
        if last < first:
            raise wrong
        numbers += range(first, last + 1)
    if not numbers:
        raise wrong
    return numbers


def _present_inbox(call: Call, result: "Inbox", *, may_ask: bool) -> None:
    """Print the result. If it only lists the lines, and a person is reading, ask about each."""
    asks = may_ask and not result.action and not call.output.as_json and on_terminal()
    call.output.render(call.run.templates, _INBOX_TEMPLATE, result, asks=asks)
    if not asks:
        return
    for line in result.lines:
        if line.state != "secret" and not _ask_about(call.run, line):
            break


def _ask_about(run: Run, line: "InboxLine") -> bool:
    """Ask what to do with a line, and do it at once. Return False if the user quits. No lock is held meanwhile."""
    print(f"\n{run.templates.phrase(_INBOX_TEMPLATE, 'heading', line)}")
    while True:
        try:
            answer = input(f"  {run.templates.phrase(_INBOX_TEMPLATE, 'question', line)} ").strip()
            if answer.casefold() in ("q", "quit"):
                return False
            if answer.casefold() in ("", "n", "no"):
                return True
            result = _carry_out(run, line, answer)
        except EOFError:
            return False
        except BrainError as error:
            print(f"  {one_line(error.message)} {one_line(error.fix)}")
        else:
            print(f"  {run.templates.phrase(_INBOX_TEMPLATE, 'outcome', result, result.changed[0])}")
            return True


def _carry_out(run: Run, line: "InboxLine", answer: str) -> "Inbox":
    """Mark the line, or file it: as suggested, in a new note of the kind named, or else in the note named."""
    from engineer_brain.operations.notes.inbox import file_lines, mark_lines

    word = answer.casefold()
    if word in _ACTIONS_BY_ANSWER:
        return mark_lines(run, _ACTIONS_BY_ANSWER[word], [line.source])
    if word in ("y", "yes"):
        return file_lines(run, [line.source])
    for kind in get_args(NoteKind):
        if word == kind:
            return file_lines(run, [line.source], kind=kind)
    return file_lines(run, [line.source], to=answer)
