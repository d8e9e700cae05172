"""Converts Jira's issues to our tickets."""

import re
from dataclasses import dataclass
from typing import Any

from engineer_brain.core.records.findings import Ticket, TicketParent, TicketState
from engineer_brain.sources.services.protocol import parse_timestamp
from engineer_brain.sources.services.trackers import ticket_state

Raw = dict[str, Any]

_CATEGORIES: dict[str, TicketState] = {"new": "todo", "indeterminate": "in_progress", "done": "done"}
_STANDARD_FIELDS = (
    "summary",
    "status",
    "priority",
    "parent",
    "issuelinks",
    "resolution",
    "updated",
    "resolutiondate",
    "statuscategorychangedate",
)
_SPRINT_TYPE = "com.pyxis.greenhopper.jira:gh-sprint"
_EPIC_LINK_TYPE = "com.pyxis.greenhopper.jira:gh-epic-link"
_BLOCKED_BY = re.compile(r"blocked by|depend(s|ent) (up)?on", re.I)


@dataclass(frozen=True)
class JiraSite:
    """What differs from one Jira to the next: its address, and the ids of its custom fields."""

    web_address: str
    sprint_fields: tuple[str, ...]
    flag_fields: tuple[str, ...]
    epic_fields: tuple[str, ...]

    @classmethod
    def from_fields(cls, web_address: str, fields: list[Raw]) -> "JiraSite":
        """Pick the sprint, flag and epic fields out of the site's list of all fields."""
        sprint_fields = []
        flag_fields = []
        epic_fields = []
        for field in fields:
            schema = field.get("schema") or {}
            if schema.get("custom") == _SPRINT_TYPE:
                sprint_fields.append(field["id"])
            if schema.get("custom") == _EPIC_LINK_TYPE:
                epic_fields.append(field["id"])
            if "Flagged" in (field.get("name"), field.get("untranslatedName")):
                flag_fields.append(field["id"])
        return cls(web_address.rstrip("/"), tuple(sprint_fields), tuple(flag_fields), tuple(epic_fields))

    @property
    def fields(self) -> list[str]:
        """The ids of the fields that `to_ticket` reads."""
        return [*_STANDARD_FIELDS, *self.sprint_fields, *self.flag_fields, *self.epic_fields]

    def to_ticket(self, issue: Raw) -> Ticket:
        fields = issue["fields"]
        status = fields["status"]["name"]
        category = _category(fields["status"])
        is_done = category == "done"
        in_sprint = self._is_in_active_sprint(fields)
        flagged = any(fields.get(name) for name in self.flag_fields)
        blockers = _open_blockers(fields.get("issuelinks") or [])
        state = ticket_state(
            category,
            status,
            resolution=(fields.get("resolution") or {}).get("name", ""),
            flagged=flagged,
            linked_to_blocker=bool(blockers),
            in_sprint=in_sprint,
        )
        # Some workflows set no resolution, and only Cloud dates the change of category.
        finished = fields.get("statuscategorychangedate") or fields.get("resolutiondate") or fields["updated"]
        return Ticket(
            source="jira",
            key=issue["key"],
            title=fields["summary"],
            url=self._page_of(issue["key"]),
            state=state,
            status=status,
            updated=parse_timestamp(fields["updated"]),
            completed=parse_timestamp(finished) if is_done else None,
            flagged=flagged and not is_done,
            blocked_by=() if is_done else blockers,
            in_sprint=in_sprint,
            priority=(fields.get("priority") or {}).get("name"),
            parent=self._parent(fields),
        )

    def _page_of(self, key: str) -> str:
        return f"{self.web_address}/browse/{key}"

    def _parent(self, fields: Raw) -> TicketParent | None:
        """Return an issue's parent or epic.

        Cloud gives both as `parent`. Data Center does so only for a sub-task, and only the key of an epic.
        """
        if parent := fields.get("parent"):
            title = (parent.get("fields") or {}).get("summary") or parent["key"]
            return TicketParent(parent["key"], title, self._page_of(parent["key"]))
        for name in self.epic_fields:
            if key := fields.get(name):
                return TicketParent(key, key, self._page_of(key))
        return None

    def _is_in_active_sprint(self, fields: Raw) -> bool:
        for name in self.sprint_fields:
            sprints = fields.get(name) or ()
            if any(_is_active(sprint) for sprint in sprints):
                return True
        return False


def _category(status: Raw) -> TicketState:
    """Return the state that a status's category gives. Jira has no category for the backlog, so the name tells it."""
    key = (status.get("statusCategory") or {}).get("key", "")
    category = _CATEGORIES.get(key, "todo")
    if category == "todo" and "backlog" in status.get("name", "").casefold():
        return "backlog"
    return category


def _is_active(sprint: Raw | str) -> bool:
    """Return whether a sprint is under way. Data Center gives a sprint as the text of a Java object."""
    if isinstance(sprint, str):
        return bool(re.search(r"[\[,]state=ACTIVE\b", sprint))
    return str(sprint.get("state")).lower() == "active"


def _open_blockers(links: list[Raw]) -> tuple[str, ...]:
    """Return the keys of the unfinished issues that block this one.

    A link holds the other issue under the side whose phrase reads "this issue PHRASE that one".
    """
    keys = []
    for link in links:
        for side in ("inward", "outward"):
            if f"{side}Issue" not in link or not _BLOCKED_BY.search(link["type"].get(side, "")):
                continue
            other = link[f"{side}Issue"]
            if _category(other.get("fields", {}).get("status", {})) != "done":
                keys.append(other["key"])
    return tuple(dict.fromkeys(keys))
