"""What the owner can set: in the environment, or else in their config folder. Never in a workspace's files."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from urllib.parse import urlsplit

from engineer_brain.connections.addresses import checked_address, is_plain_http_to_another_machine
from engineer_brain.connections.incoming import checked_proxy
from engineer_brain.core.errors import InputError
from engineer_brain.core.settings.toml_advice import toml_fix
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.text.wording import did_you_mean, excerpt, listing
from engineer_brain.core.workspace import user_config_folder

DISCOVERY_PATH = "/.well-known/openid-configuration"
_VARIABLE_PREFIX = "ENGINEER_BRAIN_SERVE_"
_FOR_SIGN_IN = ("provider", "client_id", "client_secret")


@dataclass(frozen=True)
class ServeSettings:
    url: str
    """The address that the owner types, without a slash at its end. Empty if only this machine asks."""
    provider: str
    """The OpenID issuer. Empty if there is no sign-in."""
    client_id: str
    client_secret: str = field(repr=False)
    emails: tuple[str, ...]
    """The addresses that may sign in, in lower case."""
    listen: str
    proxies: tuple[str, ...]
    """The networks whose X-Forwarded-For is believed."""

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")

    def cookie_name(self, name: str) -> str:
        """Return a cookie's full name. A browser lets no other host, and no plain HTTP, set one with this prefix."""
        return f"__Host-{name}" if self.is_https else name


def settings_file() -> Path:
    return user_config_folder() / "serve.toml"


def read_settings() -> ServeSettings:
    """Return the checked settings, or raise `InputError`."""
    given = _read_file()
    for setting in fields(ServeSettings):
        from_environment = os.environ.get(_VARIABLE_PREFIX + setting.name.upper(), "").strip()
        given[setting.name] = from_environment or given.get(setting.name, "")
    missing = [name for name in ("url", *_FOR_SIGN_IN) if not given[name]]
    if missing and any(given[name] for name in _FOR_SIGN_IN):
        fix = f"Set it in {settings_file()}, or as {_VARIABLE_PREFIX}{missing[0].upper()}."
        raise InputError(f"Sign-in also needs `{missing[0]}`.", fix)
    default_proxies = "127.0.0.1 ::1" if given["url"] else ""
    return ServeSettings(
        url=_checked_origin(given["url"]),
        provider=_checked_address(given["provider"].removesuffix(DISCOVERY_PATH), "provider"),
        client_id=given["client_id"],
        client_secret=given["client_secret"],
        emails=tuple(_checked_email(email) for email in _words(given["emails"])),
        listen=given["listen"] or "127.0.0.1",
        proxies=tuple(checked_proxy(proxy) for proxy in _words(given["proxies"] or default_proxies)),
    )


def _read_file() -> dict[str, str]:
    """Return the file's settings as the environment would give them: a list is one text, with commas."""
    path = settings_file()
    text = read_text(path) or ""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.", toml_fix(text, str(error))) from error
    known = [setting.name for setting in fields(ServeSettings)]
    given = {}
    for name, value in table.items():
        if name not in known:
            fix = f"{did_you_mean(name, known)}The settings are {listing(known, len(known))}."
            raise InputError(f"{path}: '{excerpt(name, 40)}' is not a setting.", fix)
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise InputError(f"{path}: `{name}` is not text.", "Put it in quotes.")
        given[name] = ",".join(parts).strip()
    return given


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _checked_address(text: str, name: str) -> str:
    if not text:
        return ""
    address = checked_address(text, f"`{name}`", allow_http=True)
    if is_plain_http_to_another_machine(address):
        raise InputError(f"`{name}` is plain HTTP, so secrets would cross the network unencrypted.", "Use https://.")
    return address


def _checked_origin(text: str) -> str:
    """Return the public address as a browser names it in `Origin`."""
    address = _checked_address(text, "url")
    if urlsplit(address).path or not address.isascii():
        fix = "Give the server a name of its own, in ASCII, such as https://brain.example.com."
        raise InputError("`url` can have only a scheme, a host and a port.", fix)
    return address.removesuffix(":443" if address.startswith("https") else ":80")


def _checked_email(text: str) -> str:
    if not text.isascii() or not re.fullmatch(r"[^@*]+@[^@*]+", text):
        fix = "List whole addresses in `emails`. There are no wildcards."
        raise InputError(f"'{excerpt(text, 60)}' is not an e-mail address.", fix)
    return text.lower()
