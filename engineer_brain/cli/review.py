"""`propose`, and `review` with its decisions."""

import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import Document, present
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.files import readable
from engineer_brain.core.text import is_unseen
from engineer_brain.notes.note import Kind
from engineer_brain.notes.proposals.record import Change, ChangeKind
from engineer_brain.operations.run import Run, begin

if TYPE_CHECKING:
    from engineer_brain.operations.review import Decision

review = typer.Typer(
    help="""Approve or reject the changes that assistants proposed.

    $ engineer-brain review
    $ engineer-brain review approve f791
    """
)

Id = Annotated[str, typer.Argument(metavar="ID", help="From `review`, or its start; or a draft's name.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID", help="From `review`, or its start; or a draft's name.")]
All = Annotated[bool, typer.Option("--all", help="List the decided ones too.")]

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def propose(
    kind: Annotated[ChangeKind, typer.Argument(metavar="KIND", help="The sort of change.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="A note or BRAIN.md; for new, the title.")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="What makes the change right.")],
    text: Annotated[
        str, typer.Option("--text", metavar="TEXT", help="The value or the words; - reads them from stdin.")
    ] = "",
    fact: Annotated[str, typer.Option(metavar="NAME", help="For fact and contradiction: which fact.")] = "",
    old: Annotated[str, typer.Option(metavar="TEXT", help="For replace: the exact text that goes.")] = "",
    section: Annotated[str, typer.Option(metavar="HEADING", help="For add: the heading that it goes under.")] = "",
    other: Annotated[
        str, typer.Option(metavar="NOTE", help="The note that TARGET links to, is superseded by or merges into.")
    ] = "",
    provisional: Annotated[bool, typer.Option("--provisional", help="For fact: the value is not yet sure.")] = False,
    note_kind: Annotated[Kind, typer.Option(metavar="KIND", help="For new: what the note is.")] = "learning",
    source: Annotated[str | None, typer.Option(metavar="WHERE", help="A link, commit, file or conversation.")] = None,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Ask for a change to a note or BRAIN.md, as an assistant does.

    It waits in `review`. `add` appends text and `replace` rewords it. `fact` sets a value and `contradiction` contests
    it. `link`, `supersede` and `merge` relate two notes. `new` starts a note and `retire` ends one.

    $ engineer-brain propose add BRAIN.md --section Goals --text "- [ ] Learn Rust" --why "You said so"
    """
    from engineer_brain.operations import propose as operation

    run = begin(workspace, as_of=as_of)
    change = Change(
        kind=kind,
        target=target,
        text=_given(text),
        fact=fact,
        old=old,
        section=section,
        other=other,
        note_kind=note_kind if kind == "new" else "",
        provisional=provisional,
    )
    _present(
        run,
        "proposed",
        operation.propose(run, change, why=why, source=source, dry_run=dry_run),
        as_json,
        quiet,
        strict=strict,
    )


@review.callback(invoke_without_command=True)
@review.command("list")
def list_(
    context: typer.Context,
    every: All = False,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """List what waits for you. `review` alone does the same."""
    from engineer_brain.operations.review import list_proposals

    if context.invoked_subcommand:
        if any((every, workspace, as_of, as_json, strict, quiet)):
            raise InputError(f"An option stands before `{context.invoked_subcommand}`.", "Put it after that word.")
        return
    run = begin(workspace, as_of=as_of)
    _present(run, "list", list_proposals(run, decided=every), as_json, quiet, strict=strict)


@review.command()
def show(
    name: Id,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Show why a change was proposed, its source and its diff."""
    from engineer_brain.operations.review import show_proposal

    run = begin(workspace, as_of=as_of)
    _present(run, "show", show_proposal(run, name), as_json, quiet, strict=strict)


@review.command()
def approve(
    names: Ids,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Make a proposed change.

    One whose target has changed since closes as stale, with exit 3.
    """
    from engineer_brain.operations import review as operation

    run = begin(workspace, as_of=as_of)
    _decide(run, names, lambda name: operation.approve(run, name, dry_run=dry_run), as_json, quiet, strict=strict)


@review.command()
def edit(
    name: Id,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Your wording, in place of an editor; - reads stdin.")
    ] = None,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Reword a change in your editor, and approve it as written."""
    from engineer_brain.cli.editor import edited
    from engineer_brain.operations import review as operation

    run = begin(workspace, as_of=as_of)

    def decide(name: str) -> "Decision":
        if text is not None:
            return operation.approve(run, name, text=_given(text), dry_run=dry_run)
        proposal, words = operation.wording_of(run, name)
        if proposal.reason:
            raise RefusedError(f"{proposal.id} cannot be applied. {proposal.reason}", "Reject it, or edit the file.")
        with edited(words) as mine:
            return operation.approve(run, proposal.id, text=mine, dry_run=dry_run)

    _decide(run, [name], decide, as_json, quiet, strict=strict)


@review.command()
def reject(
    names: Ids,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Told to whoever proposes it again.")] = None,
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Turn a change down. A draft is retired."""
    from engineer_brain.operations import review as operation

    run = begin(workspace, as_of=as_of)
    _decide(
        run,
        names,
        lambda name: operation.reject(run, name, reason=reason, dry_run=dry_run),
        as_json,
        quiet,
        strict=strict,
    )


def _decide(
    run: Run, names: list[str], decide: Callable[[str], "Decision"], as_json: bool, quiet: bool, *, strict: bool
) -> None:
    if as_json and len(names) > 1:
        raise InputError("--json prints one decision.", "Give one id at a time.")
    decisions = []
    for name in names:
        decisions.append(decide(name))
        _present(run, "decision", decisions[-1], as_json, quiet)
    if any(each.outcome == "stale" for each in decisions):
        raise typer.Exit(RefusedError.exit_code)
    if strict and any(each.warnings for each in decisions):
        raise typer.Exit(1)


def _given(text: str) -> str:
    if text != "-":
        return text
    if len(data := sys.stdin.buffer.read(10**6 + 1)) > 10**6:
        raise InputError("The text is over 1 MB.", "Shorten it.")
    return readable(data)


def _present(run: Run, template: str, result: Document, as_json: bool, quiet: bool, *, strict: bool = False) -> None:
    def text() -> str:
        shown = _visible(run.templates.render(f"review/{template}.txt.j2", it=result))
        if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.name == "nt":
            return shown
        return re.sub(r"(?m)^[-+@].*", lambda line: typer.style(line[0], fg=_COLOURS[line[0][0]]), shown)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)


def _visible(text: str) -> str:
    """What a terminal would obey or hide is spelled out, so that the user approves only what they saw."""
    return "".join(ascii(char)[1:-1] if is_unseen(char) else char for char in text)
