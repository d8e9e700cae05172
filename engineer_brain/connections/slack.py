"""Sends messages to a Slack incoming webhook. Its address is the secret, so no error quotes it."""

from contextlib import closing
from urllib.parse import urlsplit

import httpx

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.failures import safe_excerpt, secret_forms, unreachable_error
from engineer_brain.connections.rate_limits import is_rate_limited, seconds_to_wait
from engineer_brain.connections.transport import describe_network_error, open_client
from engineer_brain.core.background import run_in_background
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.wording import waiting_time
from engineer_brain.core.version import __version__

_TITLE = "Slack"
_ANSWER_BYTES = 2000  # Slack answers in a word
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL, UnicodeError)
_NEW_WEBHOOK = "Create a new webhook, and give it to `engineer-brain login slack` or SLACK_WEBHOOK_URL."
_UNKNOWN_WEBHOOK = ("Slack does not know the webhook, which is mistyped or was removed", _NEW_WEBHOOK)
_REFUSALS = {
    "no_service": _UNKNOWN_WEBHOOK,
    "no_service_id": _UNKNOWN_WEBHOOK,
    "invalid_token": _UNKNOWN_WEBHOOK,
    "no_team": _UNKNOWN_WEBHOOK,
    "team_disabled": ("The webhook's Slack workspace is gone", _NEW_WEBHOOK),
    "no_active_hooks": ("The webhook is switched off", "Switch Incoming Webhooks on in the settings of its Slack app."),
    "channel_not_found": ("The webhook's channel is gone, or closed to its app", _NEW_WEBHOOK),
    "channel_is_archived": ("The webhook's channel is archived", "Unarchive it, or use a webhook for another channel."),
    "action_prohibited": ("A Slack admin has restricted this webhook", "Ask an admin to allow it."),
    "posting_to_general_channel_denied": (
        "The webhook's creator may not post in the workspace's main channel",
        "Ask an admin to allow it, or use a webhook for another channel.",
    ),
    "invalid_payload": (
        "Slack could not read the message",
        "Look at it with --dry-run. If it looks right, please report this as a bug.",
    ),
}


class NoAnswerError(ServiceError):
    """A message went out, and no answer says whether Slack took it."""


class RateLimitError(ServiceError):
    """Slack did not take a message, and will after `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__("Slack's rate limit was reached.", f"Try again in {waiting_time(seconds)}.")
        self.seconds = seconds


def whoami(connection: Connection, deadline: Deadline) -> str:
    """Prove the webhook without posting. It has no account, so return "".

    A live webhook refuses a message without text as a bad request, and a dead one refuses it for being dead.
    """
    response = _post(connection, {}, deadline)
    word = response.text.strip()
    lacks_only_text = response.status_code == 400 and (word == "invalid_payload" or word not in _REFUSALS)
    if not lacks_only_text and not _is_ok(response):
        raise _failure(connection, response)
    return ""


def send(connection: Connection, text: str, deadline: Deadline) -> None:
    """Post one message, once. After any error but `NoAnswerError`, it is certain that nothing was posted."""
    response = _post(connection, {"text": text, "unfurl_links": False, "unfurl_media": False}, deadline)
    if not _is_ok(response):
        raise _failure(connection, response)


def check_webhook(connection: Connection) -> None:
    """Raise `InputError` for a workflow's address, which takes variables of its own and shows links as raw text."""
    if urlsplit(connection.secret).path.startswith(("/triggers/", "/workflows/")):
        fix = "Create an incoming webhook at https://api.slack.com/apps. Its address has /services/ in it."
        raise InputError("That address starts a Slack workflow, and is no incoming webhook.", fix)


def _is_ok(response: httpx.Response) -> bool:
    return response.is_success and response.text.strip() == "ok"


def _post(connection: Connection, body: dict[str, object], deadline: Deadline) -> httpx.Response:
    """Send one request, and return the start of its answer. No redirect is followed."""
    check_webhook(connection)
    client = open_client(connection.address, {"user-agent": f"engineer-brain/{__version__}"}, _TITLE, ServiceError)

    def exchange() -> httpx.Response:
        # Connecting ends well before the deadline, so that its failure is not taken for a lost answer.
        timeout = httpx.Timeout(deadline.seconds_left, connect=deadline.seconds_left / 2)
        with client.stream("POST", connection.secret, json=body, timeout=timeout) as response:
            start = next(response.iter_bytes(_ANSWER_BYTES), b"")
        response.headers.pop("content-encoding", None)  # already decoded
        return httpx.Response(response.status_code, headers=response.headers, content=start)

    try:
        with closing(client):
            return run_in_background(exchange).result(deadline.seconds_left)
    except _NEVER_SENT as error:
        reason = safe_excerpt(str(error), secret_forms(connection)) or type(error).__name__
        cause, fix = describe_network_error(reason, "Check your network or VPN.")
        raise unreachable_error(f"Slack at {connection.address}", cause, fix) from None
    except (TimeoutError, httpx.TimeoutException):
        raise NoAnswerError("Slack did not answer in time.", "Try again.") from None
    except Exception:  # even a bug's own words, which a crash log would keep, may quote the address
        raise NoAnswerError("The connection to Slack broke.", "Try again.") from None


def _failure(connection: Connection, response: httpx.Response) -> ServiceError:
    """Return the error for any answer but `ok`."""
    status = response.status_code
    word = response.text.strip()
    if word in _REFUSALS:
        cause, fix = _REFUSALS[word]
        return ServiceError(f"{cause} ({word}).", fix)
    if is_rate_limited(status, response.headers, word):
        return RateLimitError(seconds_to_wait(response.headers))
    detail = f"HTTP {status}"
    if word.isidentifier():  # a page from a proxy may repeat the address
        detail += f": {safe_excerpt(word, secret_forms(connection))}"
    if status >= 500:
        return NoAnswerError(f"Slack failed ({detail}).", "Try again later.")
    if response.is_success:
        return NoAnswerError(f"{connection.address} did not answer as a Slack webhook does ({detail}).", _NEW_WEBHOOK)
    return ServiceError(f"Slack refused the webhook ({detail}).", _NEW_WEBHOOK)
