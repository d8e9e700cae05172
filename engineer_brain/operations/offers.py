"""What `install` offers once on a terminal, and the record of what the user has declined."""

import re
import tomllib
from dataclasses import replace
from typing import Literal

from engineer_brain.core.settings.schema import READABLE_FILES, Settings
from engineer_brain.core.storage.files import TextFile, read_bytes, replace_bytes
from engineer_brain.core.storage.state import read_section, save_state
from engineer_brain.core.text.escaping import with_lf
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.delivery.ledger import read_ledger
from engineer_brain.operations.run import Run
from engineer_brain.scheduling.jobs import jobs_of

Offer = Literal["hooks", "read_files", "refresh"]

_STATE_KEY = "offers"
_SAMPLE_LINE = re.compile(r"^# ?(?=read_files = \[\]$)", re.MULTILINE)
_TABLE_HEADER = re.compile(r"^[ \t]*\[", re.MULTILINE)


def hooks_to_offer(workspace: Workspace, platforms: list[str]) -> list[str]:
    """Return those of the platforms that could have hooks and have none, unless the user has said no."""
    if _is_settled(workspace, "hooks"):
        return []
    hooked = {install.platform for install in read_ledger(workspace).hooked}
    return [name for name in platforms if name in HOOK_FORMATS and name not in hooked]


def should_offer_read_files(run: Run) -> bool:
    """Return whether the user has yet to choose, in the settings or when asked, which files may be read."""
    has_setting = "read_files" in tomllib.loads(with_lf(_read_config(run.workspace)[1].text))
    return not has_setting and not _is_settled(run.workspace, "read_files")


def should_offer_refresh(workspace: Workspace) -> bool:
    """Return whether `update` is not scheduled, and the user has never been asked."""
    return not _is_settled(workspace, "refresh") and "update" not in jobs_of(workspace)


def settle_offer(workspace: Workspace, offer: Offer) -> None:
    """Never make this offer again."""
    with workspace.lock():
        save_state(workspace, _STATE_KEY, read_section(workspace, _STATE_KEY) | {offer: "settled"})


def allow_reading_files(run: Run) -> Settings:
    """Set `read_files` to every kind, in the place of its commented default, and return the settings with it."""
    import tomlkit

    workspace = run.workspace
    with workspace.lock():
        before, file = _read_config(workspace)
        text = with_lf(file.text)
        sample = _SAMPLE_LINE.search(text)
        is_at_top_level = sample and not _TABLE_HEADER.search(text, 0, sample.start())
        if is_at_top_level and "read_files" not in tomlkit.parse(text):
            text = _SAMPLE_LINE.sub("", text, count=1)
        document = tomlkit.parse(text)
        document["read_files"] = list(READABLE_FILES)
        replace_bytes(workspace.config, before, file.rewritten(document.as_string()))
    return replace(run.settings, read_files=READABLE_FILES)


def _is_settled(workspace: Workspace, offer: Offer) -> bool:
    return offer in read_section(workspace, _STATE_KEY)


def _read_config(workspace: Workspace) -> tuple[bytes | None, TextFile]:
    data = read_bytes(workspace.config)
    return data, TextFile.decode(data or b"", workspace.config)
