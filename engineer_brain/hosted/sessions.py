"""The owner's sessions. A cookie holds only a secret, and the server its hash, so that the server can end one."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from engineer_brain.connections.incoming import ApiError
from engineer_brain.connections.issued import new_credential, sha256_hex
from engineer_brain.connections.tokens import hosted_folder
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.hosted.settings import ServeSettings, read_settings

FORMAT = 1
_COOKIE = "brain-session"
_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class _Session:
    hash: str
    provider: str
    email: str
    expires: int


def no_sign_in_error() -> ApiError:
    return ApiError("unauthorized", "The pages are closed.", "Sign-in is not set up here, so only tokens work.")


def is_signed_in(request: Request, settings: ServeSettings) -> bool:
    secret = request.cookies.get(settings.cookie_name(_COOKIE), "")
    return bool(secret) and sha256_hex(secret) in current_sessions(settings)


def start(response: Response, settings: ServeSettings, email: str) -> None:
    """Start a session, and give its cookie to the browser."""
    secret = new_credential()
    session = _Session(sha256_hex(secret), settings.provider, email, int(time.time()) + _SECONDS)
    _save([*current_sessions(settings).values(), session])
    _set_cookie(response, settings, secret, _SECONDS)


def end(request: Request, response: Response, settings: ServeSettings) -> None:
    """End the request's session, so that no copy of its cookie works either."""
    sessions = current_sessions(settings)
    sessions.pop(sha256_hex(request.cookies.get(settings.cookie_name(_COOKIE), "")), None)
    _save(list(sessions.values()))
    _set_cookie(response, settings, "", 0)


def current_sessions(settings: ServeSettings) -> dict[str, _Session]:
    """Return the sessions by their hashes, after deleting those that are old, or whose address is no longer listed.

    The list is read afresh, so that taking an address off it needs no restart.
    """

    def build(record: dict[str, Any]) -> list[_Session]:
        return [_Session(row["hash"], row["provider"], row["email"], int(row["expires"])) for row in record["sessions"]]

    stored = read_versioned_json(_file(), FORMAT, build, "Delete it, and sign in again.") or []
    emails = read_settings().emails
    current = {}
    for session in stored:
        if session.expires > time.time() and session.provider == settings.provider and session.email in emails:
            current[session.hash] = session
    if len(current) < len(stored):
        _save(list(current.values()))
    return current


def _set_cookie(response: Response, settings: ServeSettings, value: str, seconds: int) -> None:
    name = settings.cookie_name(_COOKIE)
    # A strict cookie would be missing from the first request after the provider's redirect.
    response.set_cookie(name, value, seconds, secure=settings.is_https, httponly=True, samesite="lax")


def _save(sessions: list[_Session]) -> None:
    fields = {"sessions": [asdict(session) for session in sessions]}
    write_private(_file(), encode_versioned_json(FORMAT, fields, end=""))


def _file() -> Path:
    return hosted_folder() / "sessions.json"
