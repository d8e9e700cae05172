"""The remote's address. It is kept in the user's config folder, so that no file in a clone can set it."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from engineer_brain.connections.addresses import is_plain_http_to_another_machine
from engineer_brain.core.errors import InputError
from engineer_brain.core.storage.files import remove_file, write_private
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import Workspace, former_roots, user_config_folder

FORMAT = 1
_LONGEST = 2000
_SCP_LIKE = re.compile(r"(?:\w[\w.+-]*@)?(?:\w[\w.-]+|\[[0-9a-fA-F:]+\]):(?!:)[^@]+")
_FIX = "Give one such as git@example.com:me/brain.git, https://example.com/me/brain.git, or a bare repository's path."


@dataclass(frozen=True)
class Address:
    """Where a remote is. As text, it has no password."""

    url: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Return the address, or raise `InputError` without quoting it. A folder's path is made absolute."""
        text = text.strip()
        if not text or len(text) > _LONGEST or not text.isprintable() or text.startswith("-"):
            raise InputError("That is not the address of a git repository.", _FIX)
        if "://" in text:
            _check_url(text)
            return cls(text)
        if _SCP_LIKE.fullmatch(text):
            return cls(text)
        folder = os.path.realpath(os.path.expanduser(text))  # noqa: PTH111 - keeps an unknown ~user as it is
        if not os.path.isdir(folder):  # noqa: PTH112 - unlike Path.is_dir, never raises
            raise InputError("That is neither the address of a git repository nor a folder.", _FIX)
        return cls(folder)

    def __str__(self) -> str:
        return self.redact(self.url)

    @property
    def protocols(self) -> str:
        """The protocols that git may use, also after a redirect or an `insteadOf` of the user's."""
        if self.url.startswith("http://"):
            return "http:https:ssh:file"
        return "https:ssh:file"

    def redact(self, text: str) -> str:
        """Return `text` without this address's password. Over HTTP the user's name goes too, as it may be a token."""
        text = re.sub(r"(https?://)[^/@\s]+@", r"\1***@", text)
        if "://" in self.url and (password := urlsplit(self.url).password):
            for spelling in (password, unquote(password)):
                text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
        return text


def load_address(workspace: Workspace) -> Address | None:
    """Return the workspace's remote on this machine, or None if it has none."""
    fix = "Set it again with `engineer-brain notes remote URL`."
    for file in _possible_files(workspace):
        if address := read_versioned_json(file, FORMAT, lambda fields: Address(fields["address"].strip()), fix):
            return address
    return None


def save_address(workspace: Workspace, address: Address) -> None:
    fields = {"workspace": str(workspace.root), "address": address.url}
    write_private(_file_of(workspace), encode_versioned_json(FORMAT, fields))


def remove_address(workspace: Workspace) -> None:
    for file in _possible_files(workspace):
        remove_file(file)


def workspace_key(workspace: Workspace) -> str:
    """Return the name under which this machine keeps the workspace's address, and its copy of the remote."""
    return hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:16]


def _file_of(workspace: Workspace) -> Path:
    return user_config_folder() / "remotes" / f"{workspace_key(workspace)}.json"


def _possible_files(workspace: Workspace) -> list[Path]:
    """Return the files that may hold the address: it may have been set before the workspace moved."""
    left = [Workspace(root) for root in former_roots(workspace) if not Workspace(root).exists]
    return [_file_of(each) for each in (workspace, *left)]


def _check_url(url: str) -> None:
    """Raise `InputError` unless the URL is well formed, and is encrypted or leads to this machine."""
    if url.startswith("file://"):
        return
    malformed = InputError("That address is malformed.", f"Percent-encode any / ? # or @ in a password. {_FIX}")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise malformed from None
    host = parts.hostname or ""
    if not host or host.startswith("-") or port == 0 or re.search(r"[?#\\ ]|@.*@", url) or "@" in parts.path:
        raise malformed
    if not url.startswith(("https://", "ssh://", "http://")) or is_plain_http_to_another_machine(url):
        raise InputError("Notes travel only over SSH or HTTPS. Plain HTTP is for this machine alone.", _FIX)
