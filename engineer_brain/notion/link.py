"""What `notion connect` settled: the page, its databases, and whose decisions count."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import Workspace
from engineer_brain.notion.schema import DONE, DatabaseName

FORMAT = 1


@dataclass(frozen=True)
class LinkedDatabase:
    source: str
    """The id of its data source."""
    property_ids: dict[str, str]
    """Notion's id of each property, by our key. People may rename them."""
    is_users: bool = False
    """Whether it is the user's own tasks database, most of whose rows are not ours."""
    done: tuple[str, ...] = (DONE,)
    """The statuses of a finished task."""


@dataclass(frozen=True)
class Owner:
    id: str
    name: str


@dataclass(frozen=True)
class NotionLink:
    page: str
    owner: Owner | None
    databases: dict[DatabaseName, LinkedDatabase]
    review_kinds: tuple[str, ...] = ()
    """The kinds of notes without a database whose proposals the user chose to publish."""


def notion_folder(workspace: Workspace) -> Path:
    return workspace.folder / "notion"


def load_link(workspace: Workspace) -> NotionLink | None:
    fix = "Delete it, and run `engineer-brain notion connect PAGE`, which finds the databases again."
    return read_versioned_json(notion_folder(workspace) / "link.json", FORMAT, partial(from_dict, NotionLink), fix)


def save_link(workspace: Workspace, link: NotionLink) -> None:
    write_bytes(notion_folder(workspace) / "link.json", encode_versioned_json(FORMAT, asdict(link)), mode=0o600)
