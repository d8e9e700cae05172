"""Turns a server's failures into errors that the user can read: a cause, a fix and no secret."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from engineer_brain.connections.connection import Connection, ServiceError
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.text.wording import excerpt

UNREACHABLE = "could not be reached"
"""The words by which a scheduled job knows, from a verb's output, that it may try again."""


class StatusError(ServiceError):
    """A server refused a request with the HTTP `status`, or with what amounts to it."""

    def __init__(self, message: str, fix: str, status: int) -> None:
        super().__init__(message, fix)
        self.status = status


def timeout_error(title: str) -> ServiceError:
    return ServiceError(f"{title} did not answer in time.", "Try again.")


def unreachable_error(title: str, cause: str, fix: str) -> ServiceError:
    return ServiceError(f"{title} {UNREACHABLE}: {cause}.", fix)


def repeated_page_error(title: str) -> ServiceError:
    return ServiceError(f"{title} sent the same page twice.", "Try again later.")


@contextmanager
def catch_malformed_response(title: str) -> Iterator[None]:
    """Raise `ServiceError` in place of the errors that come of reading JSON of the wrong shape."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        message = f"{title} sent an answer of an unexpected shape ({type(error).__name__})."
        raise ServiceError(message, f"Check that the address is that of a current {title} server.") from error


def safe_error(title: str, error: BaseException, connection: Connection | None) -> BrainError:
    """Convert any exception to one that may be shown and logged.

    Our own messages are kept, with secrets hidden. A library's message is dropped, since it may quote a request.
    """
    if isinstance(error, TimeoutError):
        return timeout_error(title)
    if not isinstance(error, BrainError):
        message = f"{title}'s answer could not be read ({_type_and_location(error)})."
        return ServiceError(message, "Check its address. If that is right, please report this as a bug.")
    secrets = secret_forms(connection)
    message = redact(error.message, secrets)
    fix = redact(error.fix, secrets)
    if isinstance(error, InputError):
        return InputError(message, fix)
    return ServiceError(message, fix)


def secret_forms(connection: Connection | None) -> list[str]:
    """Return each form in which the connection's secret is sent, and so may be echoed back."""
    if not connection:
        return []
    forms = [connection.secret]
    if connection.secret.startswith(connection.address):  # a webhook, whose path may be quoted alone
        path = connection.secret.removeprefix(connection.address).rstrip("/")
        forms += [path, path.rpartition("/")[2]]
    if email := connection.options.get("email"):
        forms.append(b64encode(f"{email}:{connection.secret}".encode(errors="replace")).decode())
    with suppress(ValueError, AttributeError):  # only an OAuth grant is a JSON object
        for key, value in json.loads(connection.secret).items():
            if value and key.endswith(("token", "secret")):
                forms.append(str(value))
    return forms


def redact(text: str, secrets: Iterable[str]) -> str:
    """Replace each secret of more than three characters with `[hidden]`."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) > 3:
            text = text.replace(secret, "[hidden]")
    return text


def safe_excerpt(text: str, secrets: Iterable[str]) -> str:
    """Return a server's own words, shortened and without secrets, to stand inside a sentence of ours."""
    return excerpt(redact(text, secrets), 160).rstrip(".")


def _type_and_location(error: BaseException) -> str:
    from traceback import extract_tb

    frames = extract_tb(error.__traceback__)
    if not frames:
        return type(error).__name__
    return f"{type(error).__name__} in {frames[-1].name}, line {frames[-1].lineno}"
