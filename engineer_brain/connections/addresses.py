"""Checks which addresses a secret may be sent to."""

import re
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

from engineer_brain.core.errors import InputError


def is_loopback(host: str) -> bool:
    """Return whether `host` is this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_plain_http_to_another_machine(address: str) -> bool:
    """Return whether what is sent to a well-formed address would cross the network unencrypted."""
    parts = urlsplit(address)
    return parts.scheme == "http" and not is_loopback(parts.hostname or "")


def checked_address(text: str, origin: str, *, allow_http: bool) -> str:
    """Return the address with a scheme and no trailing slash, or raise `InputError` if it is unfit for a secret.

    Errors name the `origin` of the text, such as a flag or a variable, since the text itself may hold a password.
    """
    parts = _split_web_address(text.strip())
    if parts is None:
        raise InputError(f"{origin} is not a web address.", "Give one such as https://code.example.com.")
    if "@" in parts.netloc:
        raise InputError(f"{origin} holds a user name or password.", "Give the address without them.")
    if is_plain_http_to_another_machine(parts.geturl()) and not allow_http:
        raise InputError(
            f"{origin} is plain HTTP, so the token would cross the network unencrypted.",
            "Use https://. To insist, pass --allow-http to `login`, or set ENGINEER_BRAIN_ALLOW_HTTP=1.",
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def site_of_webhook(address: str, origin: str) -> str:
    """Return the scheme and host of an address that is a secret itself, or raise `InputError` if it is unfit."""
    parts = _split_web_address(address) if "://" in address else None
    if parts is None or "@" in parts.netloc or not parts.path.strip("/"):
        raise InputError(f"{origin} is not a webhook's address.", "Copy the whole address again, from https:// on.")
    if is_plain_http_to_another_machine(address):
        raise InputError(f"{origin} is plain HTTP, so it would cross the network unencrypted.", "Use https://.")
    return f"{parts.scheme}://{parts.netloc}"


def _split_web_address(text: str) -> SplitResult | None:
    """Return the parts of an HTTP or HTTPS address, or None if it is not one. The scheme defaults to HTTPS."""
    if re.search(r"[\x00-\x20\x7f\\]", text):
        return None
    if "://" not in text:
        text = f"https://{text}"
    try:
        parts = urlsplit(text)
        port = parts.port
    except ValueError:
        return None
    if not parts.hostname or port == 0 or parts.scheme not in ("http", "https"):
        return None
    return parts
