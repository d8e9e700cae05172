"""The verb `forget`: declares its arguments, and runs it for the user or for an assistant."""

from typing import Annotated

from engineer_brain.core.errors import InputError
from engineer_brain.operations.notes.as_assistant import forget_as_assistant
from engineer_brain.operations.notes.forget import ForgetResult, forget
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run


def forget_text(
    run: Run,
    name: Annotated[str, Argument("NAME", help="A note's title, alias, id or path, or the text that was remembered.")],
    *,
    reason: Annotated[
        str | None,
        Option(
            "--reason",
            metavar="WHY",
            help="The reason, kept in a retired note.",
            tool_help="Why it no longer holds. The user reads this.",
        ),
    ] = None,
    superseded_by: Annotated[
        str | None, Option("--superseded-by", metavar="NOTE", help="This note takes its place.")
    ] = None,
    merge_into: Annotated[
        str | None, Option("--merge-into", metavar="NOTE", help="Add what it says to this note first.")
    ] = None,
    draft: Annotated[
        bool, Option("--draft", help="For assistants: only their own draft goes. All else waits in `review`.")
    ] = False,
    dry_run: DryRun = False,
) -> ForgetResult:
    """Forget a note, or text that was added to one."""
    if sum(map(bool, (superseded_by, merge_into, draft))) > 1:
        raise InputError("Only one of --superseded-by, --merge-into and --draft can be given.", "Leave the others out.")
    if draft:
        return forget_as_assistant(run, name, reason=reason, dry_run=dry_run)
    return forget(run, name, reason=reason, superseded_by=superseded_by, merge_into=merge_into, dry_run=dry_run)
