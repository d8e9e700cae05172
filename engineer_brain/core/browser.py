"""Shows an address in the user's browser."""

import os
import subprocess
import sys

from engineer_brain.core.background import in_background


def open_in_browser(address: str) -> None:
    """From a process of its own, since a browser may print or wait.

    The address may hold a token, so it is no argument. Without TERM, no text browser takes the terminal.
    """
    command = [sys.executable, "-I", "-c", "import webbrowser; webbrowser.open(input())"]
    environment, quiet = {name: value for name, value in os.environ.items() if name != "TERM"}, subprocess.DEVNULL
    in_background(
        lambda: subprocess.run(
            command, input=address.encode(), env=environment, stdout=quiet, stderr=quiet, start_new_session=True
        )
    )
