"""The hand-written commands for proposals: `propose`, `review` and its decisions."""

import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.output import HasWarnings
from engineer_brain.cli.framework.streams import read_stdin
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.text.escaping import is_invisible
from engineer_brain.core.warnings import with_warnings
from engineer_brain.operations.parameters import Argument, DryRun, Option

if TYPE_CHECKING:
    from engineer_brain.operations.notes.review import Decision

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

_ID = Argument("ID", help="From `review`, or its start; or a draft's name.")


def propose(call: Call) -> None:
    _present(call, call.verb.template, call.result(call.run))


def list_proposals(call: Call) -> None:
    """List what waits. As the `review` that stands before another word, only refuse any options."""
    if not call.subcommand:
        _present(call, call.verb.template, call.result(call.run))
    elif any(call.values.values()):
        raise InputError(f"An option stands before `{call.subcommand}`.", "Put it after that word.")


def show(call: Call, name: Annotated[str, _ID]) -> None:
    from engineer_brain.operations.notes.review import show_proposal

    _present(call, "review/show.txt.j2", show_proposal(call.run, name))


def approve(
    call: Call,
    names: Annotated[list[str] | None, _ID] = None,
    everything: Annotated[bool, Option("--all", help="All that waits, or all that passes the filters.")] = False,
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="With --all: of a proposal or its note: fact, preference.")
    ] = None,
    about: Annotated[str | None, Option("--about", metavar="WORDS", help="With --all: those that say this.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Approve the proposals that are named or, with `--all`, those that pass the filters."""
    from engineer_brain.operations.notes import review as operation
    from engineer_brain.operations.notes.approve_all import approve_all

    if bool(names) == everything:
        raise InputError("Give either an ID or --all.", "`engineer-brain review` lists what waits.")
    if names and (kind or about):
        raise InputError("--kind and --about filter --all.", "Leave them out, or give --all in place of the ids.")
    run = call.run
    if names:
        _decide_each(call, names, lambda name: operation.approve(run, name, dry_run=dry_run))
    else:
        _present(call, "review/approved-all.txt.j2", approve_all(run, kind=kind, about=about, dry_run=dry_run))


def edit(
    call: Call,
    name: Annotated[str, _ID],
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="Your wording, in place of an editor; - reads stdin.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Approve a proposal with the wording from `--text`, from stdin, or else from the user's editor."""
    from engineer_brain.cli.framework.editor import edit_text
    from engineer_brain.operations.notes import review as operation
    from engineer_brain.operations.notes.propose import LARGEST_PIPED_TEXT

    run = call.run
    if text == "-":
        text = read_stdin(LARGEST_PIPED_TEXT)

    def approve_reworded(name: str) -> "Decision":
        if text is not None:
            return operation.approve(run, name, text=text, dry_run=dry_run)
        proposal, wording = operation.wording_of(run, name)
        if proposal.reason:
            raise RefusedError(f"{proposal.id} cannot be applied. {proposal.reason}", "Reject it, or edit the file.")
        with edit_text(wording) as edited:
            return operation.approve(run, proposal.id, text=edited, dry_run=dry_run)

    _decide_each(call, [name], approve_reworded)


def reject(
    call: Call,
    names: Annotated[list[str], _ID],
    reason: Annotated[str | None, Option("--reason", metavar="TEXT", help="Told to whoever proposes it again.")] = None,
    dry_run: DryRun = False,
) -> None:
    from engineer_brain.operations.notes import review as operation

    run = call.run
    _decide_each(call, names, lambda name: operation.reject(run, name, reason=reason, dry_run=dry_run))


def _decide_each(call: Call, names: list[str], decide: Callable[[str], "Decision"]) -> None:
    """Decide and print each proposal. Only after the last does a stale one, or `--strict`, set the exit code."""
    if call.output.as_json and len(names) > 1:
        raise InputError("--json prints one decision.", "Give one id at a time.")
    decisions = []
    for name in names:
        decision = decide(name)
        _present(call.with_values(strict=False), "review/decision.txt.j2", decision)
        decisions.append(decision)
    if any(decision.action == "stale" for decision in decisions):
        sys.exit(RefusedError.exit_code)
    if call.output.strict and any(with_warnings(decision).warnings for decision in decisions):
        sys.exit(1)


def _present(call: Call, template: str, result: HasWarnings) -> None:
    """Print a result that may hold a diff, with nothing hidden and, on a terminal, in colour."""

    def as_text() -> str:
        text = _spell_out_unseen(call.run.templates.render(template, it=result))
        if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.name == "nt":
            return text
        return re.sub(r"(?m)^([-+@]).*", lambda line: typer.style(line[0], fg=_DIFF_COLOURS[line[1]]), text)

    call.output.present(result, as_text)


def _spell_out_unseen(text: str) -> str:
    """Return `text` with escapes for what a terminal would obey or hide, so the user approves only what they saw."""
    return "".join(ascii(char)[1:-1] if is_invisible(char) else char for char in text)
