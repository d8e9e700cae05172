"""How a long operation tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of the whole that is done, from 0 to 1."""


def no_progress(label: str, done: float) -> None:
    """For callers that show none."""
