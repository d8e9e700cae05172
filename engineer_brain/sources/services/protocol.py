"""What a service is asked, and what its module must offer."""

import time
from dataclasses import dataclass, field
from importlib import import_module
from typing import Protocol, cast, get_args

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.findings import Findings
from engineer_brain.core.services import Entry, Subject

EVERYTHING: frozenset[Subject] = frozenset(get_args(Subject))
GRACE = 0.25
"""Seconds past the deadline, for a service that stopped at it to say why."""


class ServiceError(RefusedError):
    """A service refused, failed or was too slow. The message never holds a secret."""


@dataclass(frozen=True)
class Connection:
    """An address and the secret that belongs to it. Both come from the environment, or both from the user's store."""

    address: str
    """As the user would give it: `https://github.com`, `https://acme.atlassian.net`."""
    secret: str = field(repr=False)
    options: dict[str, str] = field(default_factory=dict)
    """What else the service needs and is no secret, such as Jira's `email`."""


@dataclass(frozen=True)
class Deadline:
    at: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return max(0.0, self.at - time.monotonic())


@dataclass(frozen=True)
class Query:
    window: Window
    deadline: Deadline
    subjects: frozenset[Subject] = EVERYTHING
    """Only these need be fetched."""


class Service(Protocol):
    """A module. Both functions raise `ServiceError`."""

    def whoami(self, connection: Connection, deadline: Deadline) -> str:
        """The account's name, which proves the credential."""

    def fetch(self, connection: Connection, query: Query, found: Findings) -> None:
        """Add to `found` page by page, so that what came before a failure or the deadline is kept."""


def load(entry: Entry) -> Service:
    """Only when it is asked, since its libraries are slow to import."""
    return cast(Service, import_module(entry.module))
