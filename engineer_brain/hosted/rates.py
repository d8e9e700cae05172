"""Limits how often each caller asks. The team server counts in its database, since it may have replicas."""

import math
import time
from collections import Counter

from engineer_brain.connections.incoming import ApiError
from engineer_brain.core.text.wording import waiting_time


class RequestCounts:
    """The requests of the running minute. All counts end together, so strangers' addresses cannot pile up."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._end = 0.0

    def add(self, caller: str, limit: int) -> None:
        """Count a request, and refuse it if the caller has made `limit` already."""
        now = time.monotonic()
        if now >= self._end:
            self._counts.clear()
            self._end = now + 60
        self._counts[caller] += 1
        if self._counts[caller] > limit:
            wait = math.ceil(self._end - now)
            message = f"Too many requests: the limit is {limit} a minute."
            raise ApiError("rate_limited", message, f"Try again in {waiting_time(wait)}.", retry_after=wait)
