"""The features that stay off until the user asks for them. `doctor` lists those that are, and takes no points."""

import os
from contextlib import suppress

from engineer_brain.connections.logins import record_file
from engineer_brain.core.errors import BrainError
from engineer_brain.core.services import CONNECTABLE
from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.delivery.ledger import read_ledger
from engineer_brain.notes.remote.address import load_address
from engineer_brain.notes.vaults.mounts import read_mounts
from engineer_brain.operations.run import Run
from engineer_brain.reports.health import OptionalFeature
from engineer_brain.scheduling.jobs import jobs_of
from engineer_brain.search import embedder

_FEATURES = (
    OptionalFeature("hooks", "Give assistants the notes that you name", "engineer-brain install NAME --hooks"),
    OptionalFeature("schedule", "Refresh the profile each workday", "engineer-brain schedule add update"),
    OptionalFeature("read_files", "Read changelogs and manifests", "read_files in config.toml"),
    OptionalFeature("assistant_usage", "Reflect on your use of assistants", "assistant_usage in config.toml"),
    OptionalFeature("slack", "Post reports to Slack", "engineer-brain login slack"),
    OptionalFeature("model", "Ask and polish with your own model", "engineer-brain login model"),
    OptionalFeature("semantic", "Search by meaning", "python3 install.py --with semantic"),
    OptionalFeature("mounts", "Search a vault or decision records", "engineer-brain mount add FOLDER"),
    OptionalFeature("remote", "Keep your notes on a second machine", "engineer-brain notes remote URL"),
)


def features_off(run: Run) -> list[OptionalFeature]:
    """Return the features that are known to be off. One whose file cannot be read is left out."""
    features = []
    for feature in _FEATURES:
        with suppress(BrainError, OSError):
            if _is_off(feature.name, run):
                features.append(feature)
    return features


def _is_off(name: str, run: Run) -> bool:
    match name:
        case "hooks":  # only where an installed assistant could have them
            ledger = read_ledger(run.workspace)
            return not ledger.hooked and any(install.platform in HOOK_FORMATS for install in ledger.installs)
        case "schedule":
            return not jobs_of(run.workspace)
        case "read_files":
            return not run.settings.read_files
        case "assistant_usage":
            return not run.settings.assistant_usage
        case "semantic":
            return not embedder.is_installed()
        case "mounts":
            return not read_mounts()
        case "remote":
            return not load_address(run.workspace)
        case _:
            return not _is_connected(name)


def _is_connected(name: str) -> bool:
    """Return whether `login` or the environment names this connection. The keyring is not touched."""
    service = CONNECTABLE[name]
    variables = (*service.token_variables, *service.address_variables)
    return record_file(name).exists() or any(map(os.environ.get, variables))
