"""The tasks: meetings' action items, and the user's confirmed plans. A plan that came from an action item is that."""

from collections.abc import Iterator
from dataclasses import dataclass

from engineer_brain.notes.inbox.lines import CapturedLine, filed_lines
from engineer_brain.notes.meetings.actions import action_item_id, action_items
from engineer_brain.notes.note import Note
from engineer_brain.notes.proposals.record import fingerprint


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    is_done: bool
    note: Note | None
    """Its meeting, or the note that its plan was filed in. None for a plan in the inbox."""
    plan: CapturedLine | None
    is_in_inbox: bool
    owner: str = ""


def list_tasks(notes: list[Note], inbox: list[CapturedLine]) -> Iterator[Task]:
    """Yield each task once. Those of an assistant's draft of a meeting wait until that is approved."""
    homes: dict[CapturedLine, Note | None] = {line: None for line in inbox if line.kind == "plan"}
    for note in notes:
        if note.status != "retired":
            homes |= {line: note for line in filed_lines(note.body) if line.kind == "plan"}

    plans = {action_item_id(line): line for line in homes}
    for meeting in notes:
        if meeting.kind != "meeting" or meeting.status != "active":
            continue
        for action in action_items(meeting):
            plan = plans.pop(action.id, None)
            is_in_inbox = plan is not None and homes.pop(plan) is None
            is_done = action.done or (plan is not None and plan.ticked)
            yield Task(action.id, action.text, is_done, meeting, plan, is_in_inbox, action.owner)

    for plan, home in homes.items():
        if not plan.unconfirmed:
            yield Task(fingerprint(str(plan.key))[:16], plan.text, plan.ticked, home, plan, home is None)
