"""Action items. Their record is the task list under "Action items" in a meeting's note:

    - [ ] Write the RFC — owner: Sam Sample ^task-1a2b3c4d

The last word is an id, which stays when the user rewords the line. Obsidian hides it. A plan that is made of the
item has the id too, at the end of its link to the meeting.
"""

import hashlib
import re
from dataclasses import dataclass, replace

from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import sentence
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.meetings.labels import is_written_as_name, label_of
from engineer_brain.notes.meetings.minutes import plain_line
from engineer_brain.notes.meetings.note import as_markdown
from engineer_brain.notes.meetings.people import Roster
from engineer_brain.notes.meetings.transcript import StatedItem
from engineer_brain.notes.note import Note

HEADING = "Action items"

_TASK = re.compile(r"\s*[-*+] \[(.)\] +(.+)")
_ID = re.compile(r" \^(task-\w+)$")
_OWNER = " — owner: "
_NAMES = r"(?P<names>[^:()\[\]]{1,80}?)"
# Where an owner is written, and whether that place alone says so. "Move to Postgres" has no owner called Move.
_OWNER_PLACES = (
    (re.compile(rf"[ ,(—–-]{{1,4}}(?:owners?|assignee|assigned to):? {_NAMES}(?:[)\]]|(?=[,;] due)|\.?$)", re.I), True),
    (re.compile(r"^(?P<names>@[\w.-]+(?:(?:,| and| &)? @[\w.-]+)*)(?::| to| will| [-–—])? "), True),
    (re.compile(rf"^\[{_NAMES}\]:? "), False),
    (re.compile(rf"^{_NAMES}(?::| to| will| [-–—]) "), False),
    (re.compile(rf" [(\[]{_NAMES}[)\]]\.?$"), False),
    (re.compile(r" (?:[-–—] |(?=@))(?P<names>[^:()\[\]–—]{1,60}?)\.?$"), False),
)


@dataclass(frozen=True)
class ActionItem:
    id: str
    text: str
    owner: str = ""
    """One name, several with commas between them, or none."""
    done: bool = False

    @classmethod
    def of(cls, meeting_id: str, text: str, owner: str = "", *, done: bool = False) -> "ActionItem":
        digest = hashlib.sha256(f"{meeting_id} {text} {owner}".casefold().encode()).hexdigest()
        return cls(f"task-{digest[:8]}", text, owner, done)

    @property
    def owners(self) -> list[str]:
        return _split_names(self.owner)

    def written(self) -> str:
        owner = _OWNER + as_markdown(self.owner) if self.owner else ""
        return f"- [{'x' if self.done else ' '}] {as_markdown(self.text)}{owner} ^{self.id}"


def action_items(meeting: Note) -> list[ActionItem]:
    """Return the action items of any meeting's note. One that the user typed has an id that follows its words."""
    items = []
    is_in_section = False
    for line in meeting.body.split("\n"):
        if line.startswith("#"):
            is_in_section = label_of(line) == "action"
        elif is_in_section and (task := _TASK.match(line)):
            written, *given_id = _ID.split(one_line(task[2]))
            text, _, owner = plain_line(written).partition(_OWNER)
            item = ActionItem.of(meeting.id, text, owner, done=task[1] in "xX")
            items.append(ActionItem(given_id[0], text, owner, item.done) if given_id else item)
    return items


def action_item_id(plan: CapturedLine) -> str | None:
    """Return the id of the action item that a plan was made of, if any."""
    for row in plan.more:
        if found := _ID.search(row.rstrip()):
            return found[1]
    return None


def stated_action(meeting_id: str, item: StatedItem, roster: Roster) -> ActionItem:
    """Return an item of minutes with its owner taken out of its words: "Sam to write the RFC"."""
    if not item.owner:
        for place, is_explicit in _OWNER_PLACES:
            found = place.search(item.text)
            names = _split_names(found["names"]) if found else []
            are_people = any(map(roster.has, names)) and (len(names) == 1 or all(map(is_written_as_name, names)))
            if found and names and (is_explicit or are_people):
                text = f"{item.text[: found.start()]} {item.text[found.end() :]}".strip()
                return ActionItem.of(meeting_id, sentence(one_line(text)), ", ".join(names), done=item.done)
    return ActionItem.of(meeting_id, item.text, ", ".join(_split_names(item.owner)), done=item.done)


def with_outcomes_sorted(items: list[StatedItem], roster: Roster) -> list[StatedItem]:
    """Return the items with each outcome as an action item if it has an owner or a tick, and else as a decision."""
    sorted_items = []
    for item in items:
        kind = item.kind
        if kind == "outcome":
            kind = "action" if item.done or stated_action("", item, roster).owner else "decision"
        sorted_items.append(replace(item, kind=kind))
    return sorted_items


def _split_names(text: str) -> list[str]:
    names = [name.strip(" @") for name in re.split(r",|/| and | & | (?=@)", text)]
    return [name for name in names if name]
