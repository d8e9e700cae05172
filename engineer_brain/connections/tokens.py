"""The tokens that open `engineer-brain serve`. The user's config folder holds their hashes, and never a token."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engineer_brain.connections.issued import sha256_hex
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.storage.locks import private_write_lock
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import user_config_folder

FORMAT = 1
SCOPES = ("read", "capture", "propose")


@dataclass(frozen=True)
class StoredToken:
    name: str
    scopes: list[str]
    created: str
    """The day, such as 2026-03-11."""
    hash: str


def hosted_folder() -> Path:
    return user_config_folder() / "hosted"


def read_tokens() -> list[StoredToken]:
    def build(record: dict[str, Any]) -> list[StoredToken]:
        return [StoredToken(row["name"], list(row["scopes"]), row["created"], row["hash"]) for row in record["tokens"]]

    return read_versioned_json(_file(), FORMAT, build, "Delete it, and make new tokens.") or []


def find_token(secret: str) -> StoredToken | None:
    """Return the token that `secret` is, or None. The file is read each time, so that a revocation holds at once."""
    return {token.hash: token for token in read_tokens()}.get(sha256_hex(secret))


@contextmanager
def editing_tokens() -> Iterator[list[StoredToken]]:
    """Yield the tokens under the lock, and save the list as the block leaves it."""
    with private_write_lock(hosted_folder()):
        tokens = read_tokens()
        yield tokens
        fields = {"tokens": [asdict(token) for token in tokens]}
        write_private(_file(), encode_versioned_json(FORMAT, fields, end=""))


def _file() -> Path:
    return hosted_folder() / "tokens.json"
