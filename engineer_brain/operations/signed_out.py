"""Keeps the user's connected services out of the samples."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.services import SERVICES
from engineer_brain.core.workspace import user_config_folder
from engineer_brain.search.embedder import SWITCH

_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")


@contextmanager
def signed_out(home: Path) -> Iterator[None]:
    """The environment of someone who has no token, no login and no `gh`."""
    saved = dict(os.environ)
    for entry in SERVICES.values():
        for name in (*entry.token_variables, *entry.address_variables):
            os.environ.pop(name, None)
    for name in [name for name in os.environ if name.endswith("_ENTERPRISE_TOKEN")]:
        del os.environ[name]
    os.environ.update(dict.fromkeys(_FOLDER_VARIABLES, str(home)), GH_PATH=os.devnull, **{SWITCH: "0"})
    try:
        if (user_config_folder() / "connections").exists():
            message = "The sample cannot be kept apart from your connected services here."
            raise RefusedError(message, "Run `pip install --upgrade platformdirs`, then try again.")
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)
