"""What `--polish` and `ask` share: finding the user's model, and `--dry-run`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from engineer_brain.connections.addresses import is_loopback
from engineer_brain.connections.connection import Connection
from engineer_brain.connections.lookup import find_connection
from engineer_brain.connections.model import Prompt
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import printable
from engineer_brain.core.warnings import warn
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class Preview:
    """What would be sent to the model."""

    address: str | None
    """None if no model would be asked."""
    model: str | None
    requests: list[list[dict[str, str]]]
    """The messages of each request."""

    @classmethod
    def of(cls, connection: Connection | None, prompts: Iterable[Prompt[Any]]) -> "Preview":
        requests = [prompt.messages() for prompt in prompts]
        if not connection:
            return cls(None, None, requests)
        return cls(connection.address, connection.options["model"], requests)

    def as_text(self) -> str:
        if not self.requests:
            return "Nothing would be sent to the model."
        receiver = f"{self.model} at {self.address}" if self.address else "a model"
        lines = [f"This would be sent to {receiver}:"]
        for number, messages in enumerate(self.requests, 1):
            for message in messages:
                lines += [f"--- request {number}, {message['role']} ---", message["content"]]
        return printable("\n".join(lines))


def find_model(run: Run) -> Connection:
    """Return the connection to the user's model, or raise `InputError` that says why none may be asked."""
    lookup = find_connection("model")
    if not lookup.connection:
        if lookup.warnings:
            raise InputError(lookup.warnings[0].message, lookup.warnings[0].fix)
        raise InputError("No model is connected.", "Run `engineer-brain login model`.")
    for notice in lookup.warnings:
        warn(notice)
    if not is_loopback(urlsplit(lookup.connection.address).hostname or ""):
        if run.offline:
            raise InputError("The model is on another machine, and was not asked.", "Leave out --offline.")
        run.require_services()
    return lookup.connection
