"""A note, a task or a proposal, as its row should be."""

from collections.abc import Callable
from dataclasses import dataclass

from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notion.api import Json
from engineer_brain.notion.schema import Values
from engineer_brain.notion.values import fitted


@dataclass
class Item:
    values: Values
    blocks: Callable[[], list[Json] | None] = lambda: None
    """Returns the page's body, or None where we leave that alone."""
    is_open: bool = True
    """False for a ticked task or a decided proposal."""
    needs_row: bool = True
    """False if it only keeps up a row that it already has."""
    path: str = ""
    """The note that it is, or stands in."""
    line: CapturedLine | None = None
    """For a task, its plan in the inbox."""

    def __post_init__(self) -> None:
        self.values = {key: fitted(text) for key, text in self.values.items()}

    @property
    def id(self) -> str:
        return self.values["id"]

    @property
    def title(self) -> str:
        return self.values["title"]
