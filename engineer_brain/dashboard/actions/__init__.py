"""What the page can do. Each module's `ACTIONS` maps a name to the function that answers `POST /do/NAME`.

The function takes the dashboard and the request's `Form`, and returns the outcome as HTML.
"""

from collections.abc import Callable
from dataclasses import dataclass

from engineer_brain.dashboard.live import LiveDashboard, malformed_request


@dataclass(frozen=True)
class Form:
    """The fields that a request carries."""

    fields: dict[str, object]

    def text(self, name: str, default: str | None = None) -> str:
        """Return a text field. One without a `default` is required."""
        value = self.fields.get(name, default)
        if not isinstance(value, str):
            raise malformed_request()
        return value


Action = Callable[[LiveDashboard, Form], str]
