"""`capture`: adds one dated line to the inbox, and says what will become of it."""

import datetime
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.capture import parse_capture, plan_addition, standup_days
from engineer_brain.notes.inbox.journal import hidden_lines, read_inbox
from engineer_brain.notes.inbox.kinds import SECTIONS, CaptureKind, LineKind
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.privacy import PrivateMeetings
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.notes.corrections import Correction, as_correction, dropped_lines
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run
from engineer_brain.reports.standup.subjects import reference_tokens


@dataclass(frozen=True)
class CaptureResult:
    action: Literal["captured", "duplicate"]
    kind: LineKind
    inferred: bool
    """Whether the kind is a guess from the wording."""
    words: str
    """The line's text, without a leading kind."""
    date: datetime.date
    unconfirmed: bool
    private: bool = False
    """Whether it is kept from reports and assistants."""
    standups: list[datetime.date] = field(default_factory=list)
    """The first and the last day whose standup shows it. A blocker has no last, and one that is too old has none."""
    before: list[str] = field(default_factory=list)
    """The lines of today's standup that it rewords or drops."""
    after: list[str] = field(default_factory=list)
    """The lines that take their place."""
    closes: str | None = None
    """The blocker or plan that it ticks off."""
    may_close: int | None = None
    """The number of a plan or blocker that it may have ended, and did not tick off."""
    number: int = 0
    """The line's own number in `notes inbox`."""
    file: str = ""
    undo: str | None = None
    """The version that holds what the inbox said before."""
    dry_run: bool = False
    warnings: list[Notice] = field(default_factory=list)


def capture(
    run: Run,
    text: Annotated[
        str,
        Argument(
            "TEXT",
            join_words=True,
            help='Such as "blocked: no sandbox account".',
            tool_help="One line, in the user's voice. No secrets.",
        ),
    ],
    kind: Annotated[
        CaptureKind | None,
        Option(
            "--kind",
            help="What it is, if the wording does not tell.",
            tool_help="By default, what the wording suggests.",
        ),
    ] = None,
    day: Annotated[
        str | None,
        Option(
            "--date",
            metavar="DAY",
            help="Such as 2026-03-11, yesterday or friday.",
            tool_help="2026-03-11, yesterday or a weekday. By default, today.",
        ),
    ] = None,
    *,
    drop: Annotated[bool, Option("--drop", help="Leave the line that TEXT names out of the standup.")] = False,
    by_assistant: bool = False,
    dry_run: DryRun = False,
) -> CaptureResult:
    """Add `text` to the inbox. With `drop`, it names a line to leave out of the standup, and `kind` its part."""
    line = parse_capture(text, kind, day, drop=drop, now=run.as_of.replace(tzinfo=None), settings=run.settings)
    line = replace(line, unconfirmed=by_assistant)
    if line.kind == "drop" and by_assistant:
        raise RefusedError("Only the user can drop a line.", "They can run `engineer-brain capture --drop WORDS`.")
    is_private = PrivateMeetings(run.workspace.notes).is_private_text(line.whole_text)
    if line.kind == "drop":
        correction = Correction(line, before=dropped_lines(run, line))
    elif not (by_assistant or is_private) and line.kind in (*SECTIONS, "thought") and reference_tokens(line.text):
        correction = as_correction(run, line, is_dated=day is not None)
    else:
        correction = Correction(line)
    with run.workspace.lock(dry_run=dry_run):
        result = _add_to_inbox(run, correction.line, dry_run=dry_run)
    if is_private:
        result = replace(result, private=True, standups=[])
    return replace(result, before=correction.before, after=correction.after)


def render(run: Run, captured: CaptureResult) -> str:
    return run.templates.render("notes/captured.txt.j2", it=captured, today=run.as_of.date())


def _add_to_inbox(run: Run, line: CapturedLine, *, dry_run: bool) -> CaptureResult:
    store = NoteStore(run.workspace, dry_run=dry_run)
    existing = read_inbox(run.workspace)
    hidden = hidden_lines(run.workspace, existing)
    addition = plan_addition(line, [other for other in existing if other not in hidden], run.as_of.replace(tzinfo=None))
    if store.read(INBOX) is None:
        written = store.create(INBOX, addition.apply(run.templates.render("notes/inbox.md.j2")), "captured a line")
    else:
        written = store.edit(INBOX, addition.apply, "captured a line")

    today = run.as_of.date()
    result = CaptureResult(
        action="captured",
        kind=line.kind,
        inferred=not line.labelled,
        words=addition.line.text,
        date=line.day or today,
        unconfirmed=line.unconfirmed,
        standups=standup_days(addition.line, today, run.settings),
        closes=addition.closes.text if addition.closes else None,
        may_close=existing.index(addition.may_close) + 1 if addition.may_close else None,
        number=len(existing) + 1,
        file=str(run.workspace.notes / INBOX),
        undo=written.undo,
        dry_run=dry_run,
        warnings=addition.warnings,
    )
    if duplicate := addition.duplicate:
        unconfirmed = line.unconfirmed and duplicate.unconfirmed
        return replace(result, action="duplicate", unconfirmed=unconfirmed, number=existing.index(duplicate) + 1)
    return result
