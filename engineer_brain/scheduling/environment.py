"""The variables that a job runs with. A scheduler has no shell, so those that hold no secret are kept with the job."""

import os
import re

from engineer_brain.core import scheduled

_BUS = "DBUS_SESSION_BUS_ADDRESS"
_KEPT = re.compile(
    rf"PATH|PATHEXT|USER|USERNAME|LOGNAME|LANG|LC_[A-Z]+|TZ|\w+_HOME|{_BUS}"
    r"|PYTHON_KEYRING_BACKEND|GIT_CONFIG_NOSYSTEM|ENGINEER_BRAIN_(SEMANTIC|ALLOW_HTTP)"
)
_PROXY = re.compile(r"(https?|all|no)_proxy", re.IGNORECASE)
_OF_THIS_SHELL = ("PWD", "OLDPWD", "_", "ENGINEER_BRAIN_WORKSPACE")


def variables_to_keep() -> dict[str, str]:
    """Return the variables that say where things are, such as CODEX_HOME, and how to read, such as LANG."""
    kept = {}
    for name, value in os.environ.items():
        names_a_file = os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117 - these never raise
        is_open_proxy = _PROXY.fullmatch(name) and "@" not in value
        if (_KEPT.fullmatch(name) or names_a_file or is_open_proxy) and name not in _OF_THIS_SHELL:
            kept[name] = value
    return kept


def proxies_with_passwords() -> list[str]:
    """Return the names of the proxy variables that are not kept."""
    return [name for name, value in os.environ.items() if _PROXY.fullmatch(name) and "@" in value]


def job_environment(kept: dict[str, str]) -> dict[str, str]:
    """Return all the variables of a run. The address of the keyring's bus may be new with each login."""
    environment = kept | {scheduled.VARIABLE: "1", "PYTHONIOENCODING": "utf-8"}
    if _BUS in os.environ:
        environment[_BUS] = os.environ[_BUS]
    return environment
