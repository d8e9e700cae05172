"""A Calendar client: Google's library, sending through our own HTTP client, which keeps to one host and a deadline."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from time import sleep
from typing import Any

import httplib2
import httpx
from googleapiclient.discovery import build

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.failures import StatusError, catch_malformed_response, repeated_page_error
from engineer_brain.connections.http import ServiceApi
from engineer_brain.core.records.findings import CalendarEvent
from engineer_brain.sources.services.gcal.events import FIELDS, Raw, overlaps, to_event
from engineer_brain.sources.services.gcal.tokens import RUN_LOGIN, TITLE, access_token

_RATE_LIMIT_REASONS = {"rateLimitExceeded", "userRateLimitExceeded", "quotaExceeded", "dailyLimitExceeded"}
_RETRY_PAUSES = (0.5, 1.0)  # seconds


class _Httplib2Adapter(ServiceApi):
    """Stands in for the library's `httplib2.Http`."""

    _pause_seconds = 0.25

    def wait_for_limit(self, response: httpx.Response) -> None:
        """Wait twice as long as the last time. Google names no time, and asks callers to back off so."""
        self._pause_seconds *= 2
        response.headers.setdefault("retry-after", str(self._pause_seconds))
        super().wait_for_limit(response)

    def request(self, uri: str, *args: object, **options: object) -> tuple[httplib2.Response, bytes]:
        while True:
            answer = self._get_with_retries(uri)
            body = self.json(answer)
            if answer.is_success:
                return httplib2.Response({"status": answer.status_code}), answer.content
            reasons = {error.get("reason") for error in body["error"].get("errors", ())}
            if "accessNotConfigured" in reasons:
                fix = "Enable it at https://console.cloud.google.com, in the project of your OAuth client."
                raise ServiceError("The Google Calendar API is not enabled.", fix)
            if not reasons & _RATE_LIMIT_REASONS:
                raise StatusError(
                    f"{TITLE} denied access (HTTP 403).", f"{RUN_LOGIN}, and allow reading calendars.", 403
                )
            self.wait_for_limit(answer)

    def _get_with_retries(self, uri: str) -> httpx.Response:
        """Send a request, and again after a failure on Google's side, such as `backendError`, which tends to pass."""
        for pause in _RETRY_PAUSES:
            try:
                return self.get(uri, accept=(403,))
            except StatusError as error:
                if error.status < 500 or pause >= self._deadline.seconds_left:
                    raise
            sleep(pause)
        return self.get(uri, accept=(403,))


class CalendarClient:
    """Reads the calendars of the user whose token it is."""

    def __init__(self, adapter: _Httplib2Adapter, address: str) -> None:
        options = {"api_endpoint": f"{address}/calendar/v3/"}
        self._service = build("calendar", "v3", http=adapter, static_discovery=True, client_options=options)

    def account(self) -> str:
        """Return the user's email address, which is the id of their primary calendar."""
        return str(self._service.calendarList().get(calendarId="primary").execute()["id"])

    def calendars(self) -> Iterator[Raw]:
        return _all_items(self._service.calendarList(), maxResults=250)

    def events(self, calendar: str, first: date, last: date) -> Iterator[CalendarEvent]:
        """Yield the events that overlap the local days from `first` to `last`.

        A day more is asked for at each end: Google places a whole day in the calendar's zone, which need not be ours.
        """
        items = _all_items(
            self._service.events(),
            calendarId=calendar,
            timeMin=_midnight(first - timedelta(days=1)),
            timeMax=_midnight(last + timedelta(days=2)),
            singleEvents=True,
            orderBy="startTime",
            maxResults=2500,
            fields=f"nextPageToken,items({FIELDS})",
        )
        for item in items:
            event = to_event(item)
            if event and overlaps(event, first, last):
                yield event


@contextmanager
def connect(connection: Connection, deadline: Deadline) -> Iterator[CalendarClient]:
    headers = {"authorization": f"Bearer {access_token(connection, deadline)}"}
    with (
        catch_malformed_response(TITLE),
        _Httplib2Adapter(TITLE, connection.address, headers, deadline, login="gcal") as adapter,
    ):
        yield CalendarClient(adapter, connection.address)


def _all_items(collection: Any, **parameters: object) -> Iterator[Raw]:
    """Yield the items on all the pages of a list. An empty page need not be the last."""
    request = collection.list(**parameters)
    tokens = set()
    while request is not None:
        page = request.execute()
        yield from page.get("items", ())
        token = page.get("nextPageToken")
        if token in tokens:
            raise repeated_page_error(TITLE)
        tokens.add(token)
        request = collection.list_next(request, page)


def _midnight(day: date) -> str:
    return datetime.combine(day, time.min).astimezone().isoformat()
