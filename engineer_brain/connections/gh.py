"""Borrows the token of GitHub's own command, `gh`."""

import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from engineer_brain.connections.failures import timeout_error
from engineer_brain.core.programs import find_program
from engineer_brain.core.workspace import user_config_folder

_TIMEOUT_SECONDS = 5


def opt_out_file() -> Path:
    """Return the path of the marker that `logout github` leaves, which disconnects us while `gh` stays signed in."""
    return user_config_folder() / "connections" / "without-gh"


def token_for(address: str) -> str | None:
    """Return the token that `gh` has for the server at `address`, or None if it has none or is not installed."""
    program = find_program(os.environ.get("GH_PATH") or "gh")
    if not program:
        return None
    # `gh` would answer for any server with an enterprise token from the environment.
    env = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    command = [program, "auth", "token", "--hostname", urlsplit(address).netloc]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise timeout_error("`gh auth token`") from None
    except OSError:
        return None
    if done.returncode != 0:
        return None
    return done.stdout.decode(errors="replace").strip() or None
