"""Where proposals are kept: one JSON file each, outside the notes and the cache. Decided ones stay."""

import json
from dataclasses import asdict
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.files import read_text, write_bytes
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.proposals.record import Proposal

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT = 1


class Shelf:
    """Writers hold the workspace's lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.folder / "proposals"

    def read(self, warnings: list[Notice]) -> list[Proposal]:
        """Oldest first. A file that cannot be used gives a warning."""
        try:
            files = sorted(file for file in self._folder.iterdir() if file.suffix == ".json" and file.name[0] != ".")
        except FileNotFoundError:
            return []
        except OSError as error:
            message = f"Cannot read {self._folder}: {error.strerror}."
            raise RefusedError(message, "It should be a folder that you can read.") from error
        found = []
        for file in files:
            try:
                found.append(_load(file))
            except RefusedError as error:
                warnings.append(Notice.of("proposals", error))
        return sorted(found, key=lambda proposal: proposal.created.timestamp())

    def holds(self, proposal_id: str) -> bool:
        """Even as a damaged file."""
        return (self._folder / f"{proposal_id}.json").exists()

    def save(self, proposal: Proposal) -> None:
        text = json.dumps({"format": FORMAT, **asdict(proposal)}, indent=2, default=datetime.isoformat)
        write_bytes(self._folder / f"{proposal.id}.json", f"{text}\n".encode(), mode=0o600)


@cache
def _adapter() -> "TypeAdapter[Proposal]":
    from pydantic import TypeAdapter

    return TypeAdapter(Proposal)


def _load(file: Path) -> Proposal:
    text = read_text(file) or ""
    try:
        if json.loads(text)["format"] > FORMAT:
            raise RefusedError(f"A newer engineer-brain wrote {file}, so it was skipped.", "Upgrade engineer-brain.")
        proposal = _adapter().validate_json(text)
        proposal.created.timestamp()
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise RefusedError(f"{file} is damaged, and was skipped.", "Mend it or delete it.") from error
    if proposal.id != file.stem or not (proposal.id.isascii() and proposal.id.isalnum()):
        raise RefusedError(f"{file} is not named after the id that it holds, and was skipped.", "Rename or delete it.")
    return proposal
