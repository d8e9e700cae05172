"""The table of what can be scheduled."""

from datetime import time
from typing import NamedTuple


class JobKind(NamedTuple):
    words: tuple[str, ...]
    """The verb that it runs."""
    at: time
    """Its time, unless the user gives one."""
    once_a_week: bool = False
    """Unless the user names days, it runs on the week's last workday, and not on each."""
    options: tuple[str, ...] = ()
    """Those of `OPTION_SERVICES` that it takes."""
    needs: tuple[str, ...] = ()
    """The services that it cannot do without."""
    same_day_only: bool = False
    """A missed run is dropped once its day is over."""
    day_option: str = ""
    """The verb's option that makes a late run cover the days that a punctual one would have."""


OPTION_SERVICES = {"--post": "slack", "--polish": "model"}

KINDS = {
    "update": JobKind(("update",), time(8, 30)),
    "sync": JobKind(("sync",), time(9), options=("--post", "--polish"), same_day_only=True),
    "weekly": JobKind(("weekly",), time(16), once_a_week=True, options=("--post", "--polish"), day_option="--until"),
    "notion": JobKind(("notion", "sync"), time(17), needs=("notion",)),
}
