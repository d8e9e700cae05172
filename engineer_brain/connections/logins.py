"""Stores the connections that `login` makes.

The address goes in a record in the user's config folder. The secret goes in the keyring, or else a private file, under
a key that includes the address.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from engineer_brain.connections.connection import Connection, ServiceError
from engineer_brain.core.storage import credentials
from engineer_brain.core.storage.files import remove_file, write_private
from engineer_brain.core.storage.versioned import DamagedError, encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import user_config_folder

FORMAT = 1


@dataclass(frozen=True)
class StoredLogin:
    """The part of a login that is not secret."""

    address: str
    account: str = ""
    options: dict[str, str] = field(default_factory=dict)
    has_secret: bool = True


def record_file(name: str) -> Path:
    return user_config_folder() / "connections" / f"{name}.json"


def read(name: str) -> StoredLogin | None:
    """Return the record of a login, or None if there is none. The keyring is not touched."""

    def build(record: dict[str, Any]) -> StoredLogin:
        return StoredLogin(
            record["address"].strip(),
            str(record.get("account", "")),
            dict(record.get("options", {})),
            bool(record.get("has_secret", True)),
        )

    return read_versioned_json(record_file(name), FORMAT, build, f"Run `engineer-brain login {name}`.")


def read_unless_damaged(name: str) -> StoredLogin | None:
    """Return the record as `read` does, but None for a damaged one. It is for callers about to replace the record."""
    try:
        return read(name)
    except DamagedError:
        return None


def load_connection(name: str, stored: StoredLogin) -> Connection:
    """Return the connection of a stored login, with its secret. The keyring may block until it is unlocked."""
    if not stored.has_secret:
        return Connection(stored.address, "", stored.options)
    secret = credentials.load_secret(_secret_key(name, stored.address))
    if not secret:
        raise ServiceError(
            f"The stored token for {name} at {stored.address} cannot be read.",
            f"Unlock your keyring, or run `engineer-brain login {name}`.",
        )
    return Connection(stored.address, secret, stored.options)


def save(name: str, connection: Connection, account: str) -> Path | None:
    """Store a login in place of any earlier one. Return the file that holds the secret, or None if no file does."""
    earlier = read_unless_damaged(name)
    secret_file = None
    if connection.secret:
        secret_file = credentials.save_secret(_secret_key(name, connection.address), connection.secret)
    stored = StoredLogin(connection.address, account, connection.options, bool(connection.secret))
    write_private(record_file(name), encode_versioned_json(FORMAT, asdict(stored), end=""))
    if earlier and (earlier.address != connection.address or not connection.secret):
        credentials.delete_secret(_secret_key(name, earlier.address))
    return secret_file


def remove(name: str) -> bool:
    """Delete a login, and return whether its secret, if it had one, went with its record."""
    stored = read_unless_damaged(name)
    deleted = stored is not None
    if stored and stored.has_secret:
        deleted = credentials.delete_secret(_secret_key(name, stored.address))
    remove_file(record_file(name))
    return deleted


def _secret_key(name: str, address: str) -> str:
    return f"{name} {address}"
