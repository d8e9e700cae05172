"""The hand-written tools for notes. None changes a note of the user's, or shows text that they have removed."""

import sys
from dataclasses import replace
from typing import Any

from engineer_brain.mcp.definitions import Reply
from engineer_brain.mcp.scope import Scope
from engineer_brain.notes.proposals.record import Proposal
from engineer_brain.operations.notes import capture as capture_operation
from engineer_brain.operations.notes import recall as recall_operation
from engineer_brain.operations.notes.as_assistant import forget_as_assistant
from engineer_brain.operations.notes.browse import list_notes, show_note
from engineer_brain.operations.notes.propose import propose_change
from engineer_brain.operations.notes.remember_text import remember_text
from engineer_brain.operations.notes.review import list_proposals


def capture(scope: Scope, **arguments: Any) -> Reply:
    """Capture a line, which stays unconfirmed until the user confirms it."""
    run = scope.begin()
    result = capture_operation.capture(run, by_assistant=True, **arguments)
    return Reply(result, capture_operation.render(run, result))


def recall(scope: Scope, **arguments: Any) -> Reply:
    """Search, within the budget of the `mode`."""
    found = recall_operation.recall(scope.begin(), **arguments)
    if not arguments["mode"]:
        return Reply(found)
    return Reply(found, budget=recall_operation.PRESETS[arguments["mode"]].budget or sys.maxsize)


def remember(scope: Scope, **arguments: Any) -> Reply:
    """Start or correct a draft, or propose a change to any other note."""
    return Reply(remember_text(scope.begin(), draft=True, **arguments))


def forget(scope: Scope, **arguments: Any) -> Reply:
    """Retire an assistant's own draft, or propose it for any other note."""
    return Reply(forget_as_assistant(scope.begin(), **arguments))


def notes_show(scope: Scope, **arguments: Any) -> Reply:
    return Reply(show_note(scope.workspace, as_of=scope.as_of, with_retired=False, **arguments))


def notes_list(scope: Scope, **arguments: Any) -> Reply:
    return Reply(list_notes(scope.workspace, as_of=scope.as_of, with_retired=False, **arguments))


def propose(scope: Scope, **arguments: Any) -> Reply:
    run = scope.begin()
    result = propose_change(run, by_assistant=True, **arguments)
    if result.action != "corrected":
        result = replace(result, proposal=_without_old_text(result.proposal))
    return Reply(result, run.templates.render("review/proposed.txt.j2", it=result))


def review_list(scope: Scope) -> Reply:
    waiting = list_proposals(scope.begin())
    proposals = [_without_old_text(proposal) for proposal in waiting.proposals]
    return Reply(replace(waiting, proposals=proposals))


def _without_old_text(proposal: Proposal) -> Proposal:
    """Return a decided or outdated proposal without the text that it quotes, which the user may have removed since."""
    if proposal.status == "pending" and not proposal.reason:
        return proposal
    return replace(proposal, before="", diff="", writes=[], drops=[])
