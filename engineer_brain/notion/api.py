"""Requests to Notion. Its rate limit is obeyed, and no write is repeated that may have arrived."""

import logging
from collections.abc import Iterator
from contextlib import closing
from time import sleep
from typing import Any

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.failures import (
    StatusError,
    catch_malformed_response,
    repeated_page_error,
    safe_excerpt,
    unreachable_error,
)
from engineer_brain.connections.lookup import find_connection
from engineer_brain.connections.rate_limits import seconds_to_wait
from engineer_brain.connections.transport import NETWORK_ERRORS, describe_network_error, open_client
from engineer_brain.core.errors import InputError, how_to_install
from engineer_brain.core.text.wording import waiting_time

Json = dict[str, Any]

TITLE = "Notion"
VERSION = "2026-03-11"
_TIMEOUT_SECONDS = 65  # Notion itself gives up after 60
_LONGEST_WAIT_SECONDS = 300
_MOST_WAITS = 8
_SLOW_GAP_SECONDS = 1 / 3
_RATE_LIMITED = (429, 529)
_RUN_AGAIN = "Run the command again, and it goes on where it stopped."
_REFUSALS = {
    401: ("refused the token, which is wrong or has expired", "Run `engineer-brain login notion`."),
    403: ("denied access", "Let the integration read, update and insert content, and check your plan's block limit."),
    404: ("has no such page or database", "Share it with your integration, and run `engineer-brain notion connect`."),
}


class NotionApi:
    """Sends requests through notion-client, and raises every failure as a `ServiceError`."""

    def __init__(self, connection: Connection, timeout_seconds: float = _TIMEOUT_SECONDS) -> None:
        try:
            from notion_client import Client
        except ImportError:
            raise InputError("Notion needs the `notion` extra.", how_to_install("notion")) from None
        self._secrets = [connection.secret]
        self._gap_seconds = 0.0
        self._client = Client(
            client=open_client(connection.address, {}, TITLE, ServiceError),
            auth=connection.secret,
            base_url=connection.address.removesuffix("/v1"),
            notion_version=VERSION,
            timeout_ms=int(timeout_seconds * 1000),
            retry=False,  # it would not wait after a 529
            logger=logging.getLogger(__name__),
            log_level=logging.CRITICAL,
        )

    def close(self) -> None:
        self._client.close()

    def request(self, method: str, path: str, body: Json | None = None, query: Json | None = None) -> Json:
        """Return the answer to one request.

        Notion's allowance depends on the plan. After the first refusal, three requests a second are sent at most.
        """
        from notion_client.errors import HTTPResponseError, RequestTimeoutError

        for _ in range(_MOST_WAITS):
            if self._gap_seconds:
                sleep(self._gap_seconds)
            try:
                with catch_malformed_response(TITLE):
                    return dict(self._client.request(path, method, query, body))
            except HTTPResponseError as error:
                if error.status not in _RATE_LIMITED:
                    raise self._status_error(error.status, str(error)) from None
                seconds = seconds_to_wait(error.headers)
            except RequestTimeoutError:
                raise ServiceError("Notion did not answer in time.", _RUN_AGAIN) from None
            except NETWORK_ERRORS as error:
                reason = safe_excerpt(str(error), self._secrets) or type(error).__name__
                cause, fix = describe_network_error(reason, f"Check your network. {_RUN_AGAIN}")
                raise unreachable_error(TITLE, cause, fix) from None
            if seconds > _LONGEST_WAIT_SECONDS:
                break
            self._gap_seconds = _SLOW_GAP_SECONDS
            sleep(seconds)
        raise ServiceError("Notion's rate limit was reached.", f"Try again in {waiting_time(seconds)}.")

    def find(self, path: str) -> Json | None:
        """Return a page, database or data source, or None if it is missing, not shared or in the trash."""
        try:
            found = self.request("GET", path)
        except StatusError as error:
            if error.status == 404:
                return None
            raise
        return None if found.get("in_trash") else found

    def each(self, path: str, body: Json | None = None) -> Iterator[Json]:
        """Yield every result of a list or, with a `body`, of a query. Raises if Notion cuts the list short."""
        paging: Json = {"page_size": 100}
        cursors = set()
        while True:
            if body is None:
                answer = self.request("GET", path, query=paging)
            else:
                answer = self.request("POST", path, body | paging)
            if answer.get("request_status", {}).get("type") == "incomplete":
                message = "A database has more than the 10,000 rows that Notion will list."
                raise ServiceError(message, "Delete old rows, or leave that kind out of `notion connect`.")
            yield from answer["results"]
            if not answer["has_more"]:
                return
            if answer["next_cursor"] in cursors:
                raise repeated_page_error(TITLE)
            cursors.add(answer["next_cursor"])
            paging["start_cursor"] = answer["next_cursor"]

    def _status_error(self, status: int, reason: str) -> StatusError:
        problem, fix = _REFUSALS.get(status, ("failed" if status >= 500 else "refused a request", _RUN_AGAIN))
        return StatusError(f"Notion {problem} (HTTP {status}: {safe_excerpt(reason, self._secrets)}).", fix, status)


def open_api() -> closing[NotionApi]:
    """Return the API of the user's login, to use in a `with`."""
    connection = find_connection("notion").connection
    if connection is None:
        raise InputError("There is no token for Notion.", "Run `engineer-brain login notion`, or set NOTION_TOKEN.")
    return closing(NotionApi(connection))


def whoami(connection: Connection, deadline: Deadline) -> str:
    """Prove the token, and return the name of its integration."""
    with closing(NotionApi(connection, deadline.seconds_left)) as api, catch_malformed_response(TITLE):
        me = api.request("GET", "users/me")
        return str(me.get("name") or me["id"])
