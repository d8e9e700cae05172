"""The databases and their properties. A new property is a line here, and its value in `local_items.py`."""

from dataclasses import dataclass
from typing import Literal, get_args

from engineer_brain.notes.inbox.kinds import CaptureKind

DatabaseName = Literal["projects", "people", "meetings", "decisions", "questions", "tasks", "inbox", "review"]
Values = dict[str, str]
"""A row's properties as text, by their keys. A date is in ISO form, a relation lists ids, and no value is empty."""


@dataclass(frozen=True)
class Property:
    key: str
    name: str
    """The name that a new database gives it."""
    type: Literal["title", "rich_text", "select", "date", "relation"] = "rich_text"
    owner: Literal["files", "both", "notion"] = "files"
    """Where it may be changed. One that Notion owns follows the files only until somebody changes it there."""
    options: tuple[str, ...] = ()
    related: DatabaseName | None = None
    """For a relation, the database of its rows, which must come earlier in `DATABASES`."""


@dataclass(frozen=True)
class Database:
    name: DatabaseName
    title: str
    properties: tuple[Property, ...]
    note_kind: str | None = None
    """The kind of the notes that are its rows."""


ID = Property("id", "Brain ID")
DONE = "Done"
CAPTURE_KINDS: tuple[CaptureKind, ...] = get_args(CaptureKind)

_SOURCE = Property("source", "Source")
_NOTE = (
    Property("title", "Name", "title", "both"),
    Property("aliases", "Aliases", owner="both"),
    Property("tags", "Tags", owner="both"),
    Property("state", "State", "select", options=("Active", "Draft", "Superseded", "Expired")),
    Property("file", "File"),
    ID,
)
_DATED_NOTE = (
    *_NOTE,
    Property("date", "Date", "date", "both"),
    _SOURCE,
    Property("projects", "Projects", "relation", related="projects"),
    Property("people", "People", "relation", related="people"),
)
_PROJECT_STATUS = Property("status", "Status", "select", "notion", ("Planned", "In progress", "Paused", DONE))
_TASK = (
    Property("title", "Name", "title", "notion"),
    Property("status", "Status", "select", "notion", ("To do", "In progress", DONE)),
    Property("date", "Date", "date", "notion"),
    Property("owner", "Owner", owner="notion"),
    Property("ticked", "Ticked", "select", options=("Yes",)),
    _SOURCE,
    ID,
)
_CAPTURE = (
    Property("title", "Name", "title", "notion"),
    Property("kind", "Kind", "select", "notion", CAPTURE_KINDS),
    Property("result", "Result"),
    ID,
)
_PROPOSAL = (
    Property("title", "Name", "title"),
    Property("kind", "Kind", "select"),
    Property("target", "Target"),
    Property("before", "Before"),
    Property("after", "After"),
    Property("why", "Why"),
    _SOURCE,
    Property("decision", "Decision", "select", "notion", ("approve", "reject", "edit")),
    Property("edited", "Edited Value", owner="notion"),
    Property("state", "State", "select", options=("Pending", "Applied", "Closed")),
    Property("result", "Result"),
    ID,
)

DATABASES = {
    database.name: database
    for database in (
        Database("projects", "Projects", (*_NOTE, _PROJECT_STATUS), "project"),
        Database("people", "People", _NOTE, "person"),
        Database("meetings", "Meetings", (*_DATED_NOTE, Property("attendees", "Attendees")), "meeting"),
        Database("decisions", "Decisions", _DATED_NOTE, "decision"),
        Database("questions", "Questions", _DATED_NOTE, "question"),
        Database("tasks", "Tasks", _TASK),
        Database("inbox", "Capture Inbox", _CAPTURE),
        Database("review", "Review Queue", _PROPOSAL),
    )
}
