"""Who may use which route and which tool. What is not listed here is closed to everyone, the owner included."""

from dataclasses import dataclass
from typing import NamedTuple

from engineer_brain.connections.tokens import SCOPES
from engineer_brain.dashboard.guard import LARGEST_EDIT, LARGEST_REQUEST


@dataclass(frozen=True)
class Caller:
    """The owner in their browser, a token, or a stranger."""

    name: str
    """What its requests are counted under."""
    requests_a_minute: int
    is_owner: bool = False
    scopes: frozenset[str] = frozenset()
    """A token's. The owner's browser has none, so no page can be made to use a token's routes."""


# In requests a minute.
STRANGER_RATE = 60
TOKEN_RATE = 120
OWNER_RATE = 600


class Rule(NamedTuple):
    """Whom a route is open to, and the most bytes that a request to it may carry."""

    public: bool = False
    owner: bool = False
    scopes: tuple[str, ...] = ()
    largest: int = 0

    def admits(self, caller: Caller) -> bool:
        return self.public or (self.owner and caller.is_owner) or not caller.scopes.isdisjoint(self.scopes)


_PUBLIC = Rule(public=True)
_OWNER = Rule(owner=True, largest=LARGEST_REQUEST)

ROUTES = {
    "GET /sign-in": _PUBLIC,
    "GET /signed-in": _PUBLIC,
    "GET /manifest.webmanifest": _PUBLIC,
    "GET /worker.js": _PUBLIC,
    "GET /icon-192.png": _PUBLIC,
    "GET /icon-512.png": _PUBLIC,
    "POST /mcp": Rule(scopes=SCOPES, largest=256 * 1024),
    "POST /capture": Rule(scopes=("capture",), largest=16 * 1024),
    "POST /sign-out": _OWNER,
    "GET /remote": _OWNER,
    "GET /": _OWNER,
    "GET /part/{name}": _OWNER,
    "POST /do/refresh": _OWNER,
    "POST /do/capture": _OWNER,
    "POST /do/highlight": _OWNER,
    "POST /do/inbox": _OWNER,
    "POST /do/edit": Rule(owner=True, largest=LARGEST_EDIT),
    "POST /do/approve": _OWNER,
    "POST /do/reject": _OWNER,
}

WRITING_TOOLS = {"capture": "capture", "remember": "propose", "forget": "propose", "propose": "propose"}
"""A tool that writes -> the scope that opens it. `read` opens those that only read, and the resources."""
