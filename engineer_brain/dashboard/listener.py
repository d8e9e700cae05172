"""The socket and the launch address. They come before the web framework is loaded, so that the browser starts first."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from engineer_brain.core.background import in_background
from engineer_brain.core.errors import RefusedError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 7431
"""The same each time, since a browser keeps the chosen theme by port."""


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)

    @property
    def port(self) -> int:
        return int(self.socket.getsockname()[1])

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"


def listen(port: int | None) -> Listener:
    """Without `port`, the usual one or else any that is free."""
    try:
        return Listener(socket.create_server((LOOPBACK, USUAL_PORT if port is None else port)))
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno) if error.errno else error
        raise RefusedError(f"Cannot listen on port {port}: {reason}.", "Give another, or leave --port out.") from error


def open_in_browser(address: str, environment: Mapping[str, str]) -> None:
    """From a process of its own: `webbrowser` may wait for the browser to close, and takes no environment."""
    command = [sys.executable, "-I", "-c", "import webbrowser; webbrowser.open(input())"]
    quiet = subprocess.DEVNULL
    in_background(
        lambda: subprocess.run(
            command, input=address.encode(), env=environment, stdout=quiet, stderr=quiet, start_new_session=True
        )
    )
