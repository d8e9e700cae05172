"""What an operator can set: by argument, else in the environment."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from platformdirs import user_data_path

from engineer_brain.connections.incoming import Rate, checked_proxy, host_name
from engineer_brain.core.errors import InputError

_SECONDS_PER_UNIT = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class ServerOptions:
    host: str
    port: int
    database: str = field(repr=False)
    registration: str
    token: str = field(repr=False)
    register_rate: Rate
    join_rate: Rate
    trusted_proxies: tuple[str, ...]
    allowed_hosts: tuple[str, ...]


def read_options(
    host: str = "127.0.0.1",
    port: int = 0,
    database: str | None = None,
    registration: str | None = None,
    trusted_proxies: Sequence[str] = (),
    allowed_hosts: Sequence[str] = (),
) -> ServerOptions:
    """Return the checked options. What is not given comes from `TEAM_BRAIN_*` variables, or has a default."""
    if not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}.", "Give one from 1 to 65535, or 0 for any that is free.")
    token = _environment("REGISTRATION_TOKEN")
    registration = registration or _environment("REGISTRATION")
    if not registration:
        registration = "token" if token else "open"
    if registration not in ("open", "token", "closed"):
        raise InputError("Registration is set to none of open, token and closed.", "Use one of these.")
    if registration == "token" and len(token) < _SHORTEST_TOKEN:
        fix = f"Set TEAM_BRAIN_REGISTRATION_TOKEN to {_SHORTEST_TOKEN} or more random characters."
        raise InputError("The token for registration is missing or too short.", fix)
    return ServerOptions(
        host=host,
        port=port,
        database=chosen_database(database),
        registration=registration,
        token=token,
        register_rate=_read_rate("REGISTER_RATE", "10/hour"),
        join_rate=_read_rate("JOIN_RATE", "20/minute"),
        trusted_proxies=tuple(checked_proxy(proxy) for proxy in _list_option(trusted_proxies, "TRUSTED_PROXIES")),
        allowed_hosts=tuple(host_name(name) for name in _list_option(allowed_hosts, "ALLOWED_HOSTS")),
    )


def chosen_database(given: str | None) -> str:
    """Return the database that was given, else that of the environment, else a file in the user's data folder."""
    return given or _environment("DATABASE") or str(user_data_path("engineer-brain", appauthor=False) / "team-brain.db")


def _environment(name: str) -> str:
    return os.environ.get(f"TEAM_BRAIN_{name}", "").strip()


def _list_option(given: Sequence[str], name: str) -> list[str]:
    """Return the values that were given, or else those of the variable `name`, split at commas and spaces."""
    return (",".join(given) or _environment(name)).replace(",", " ").split()


def _read_rate(name: str, default: str) -> Rate:
    match = re.fullmatch(rf"([1-9]\d{{0,8}})/({'|'.join(_SECONDS_PER_UNIT)})", _environment(name) or default)
    if not match:
        fix = f"Write it like {default}, per second, minute, hour or day."
        raise InputError(f"TEAM_BRAIN_{name} cannot be '{_environment(name)}'.", fix)
    return Rate(int(match[1]), _SECONDS_PER_UNIT[match[2]])
