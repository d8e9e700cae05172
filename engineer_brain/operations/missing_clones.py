"""Notices a clone that stored evidence remembers and the workspace lacks, at a cost that a standup can bear."""

import json
import re
from contextlib import suppress

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.settings.schema import Settings, matches_any_pattern
from engineer_brain.core.storage.files import read_bytes
from engineer_brain.operations.run import Run

_STORED_NAME = re.compile(rb'"name": ("(?:[^"\\\n]|\\.)*")')


def warn_of_missing_clones(run: Run, activity: Activity) -> None:
    """Mark the team repositories that are gone as not checked. The evidence is only opened in full if one is."""
    with suppress(RefusedError, ValueError):  # `update` and `doctor` tell of a file that cannot be read
        names = {json.loads(name) for name in _STORED_NAME.findall(read_bytes(run.workspace.evidence) or b"")}
        missing = names - activity.repos.keys() - set(activity.unchecked)
        if any(is_awaited(name, run.settings) for name in missing):
            from engineer_brain.operations.evidence import Evidence

            Evidence(run).warn_of_missing(activity)


def is_awaited(name: str, settings: Settings) -> bool:
    """Return whether a repository belongs in reports, and the user has not said that it will not return."""
    settled = settings.personal_repos + settings.retired_repos + settings.gone_repos
    return settings.scans(name) and not matches_any_pattern(name, settled)
