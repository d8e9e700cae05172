"""Keeps how far each report got to each webhook, in a file of its own. Slack gives no id by which to tell a repeat."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engineer_brain.connections.connection import Connection
from engineer_brain.core.storage.files import remove_file, write_private
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import user_config_folder

FORMAT = 1


@dataclass(frozen=True)
class PostProgress:
    """How far the messages of one report have got."""

    started: str
    """The local time, to the minute."""
    total: int
    unsent: list[str]
    """The messages that are still to go, so that a later run continues the same text."""
    unconfirmed: list[int]
    """The numbers, from 1, of the messages that went out and got no answer."""

    @property
    def next_number(self) -> int:
        return self.total - len(self.unsent) + 1


def folder() -> Path:
    return user_config_folder() / "posts"


def file_for(connection: Connection, report_id: str) -> Path:
    """Return the file for one report at one webhook. Its name is a hash, which gives neither away."""
    name = hashlib.sha256(json.dumps([connection.secret, report_id]).encode()).hexdigest()[:24]
    return folder() / f"{name}.json"


def read(path: Path) -> PostProgress | None:
    """Return a report's progress, or None if nothing of it has gone out."""

    def build(record: dict[str, Any]) -> PostProgress:
        unsent = [message.strip("\n") for message in record["unsent"]]
        unconfirmed = [int(number) for number in record["unconfirmed"]]
        return PostProgress(str(record["started"]), int(record["total"]), unsent, unconfirmed)

    fix = "It says whether this report was posted. Look in the channel, and add --again if it is not there."
    return read_versioned_json(path, FORMAT, build, fix)


def save(path: Path, progress: PostProgress | None) -> None:
    """Store a report's progress. None stands for a report of which nothing has gone out."""
    if progress is None:
        remove_file(path)
    else:
        write_private(path, encode_versioned_json(FORMAT, asdict(progress), end=""))
