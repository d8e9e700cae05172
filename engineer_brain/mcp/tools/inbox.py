"""`capture`. Confirming, filing and dropping lines are the user's."""

from typing import Annotated

from pydantic import Field

from engineer_brain.mcp.offer import Reply
from engineer_brain.mcp.scope import Scope
from engineer_brain.notes.inbox.wording import CaptureKind
from engineer_brain.operations import capture as operation


def capture(
    scope: Scope,
    text: Annotated[str, Field(description="One line, in the user's voice. No secrets.")],
    kind: Annotated[CaptureKind | None, Field(description="By default, what the wording suggests.")] = None,
    date: Annotated[str | None, Field(description="2026-03-11, yesterday or a weekday. By default, today.")] = None,
    dry_run: Annotated[bool, Field(description="Say what would be captured, and write nothing.")] = False,
) -> Reply:
    """Add a line that git does not record to the user's inbox: work done, a plan or a blocker for the next standup, a
    win for the review, or a learning. It shows as unconfirmed until the user confirms it."""
    run = scope.begin()
    result = operation.capture(run, text, kind, date, by_assistant=True, dry_run=dry_run)
    return Reply(result, operation.render(run, result))
