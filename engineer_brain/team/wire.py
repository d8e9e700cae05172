"""The team server's HTTP API: routes, records, errors, and the checks that both sides make.

Bodies are JSON, with times in UTC. A member sends `Authorization: Bearer KEY`. Success is 200; anything else carries a
`Problem`. Answers only ever gain keys, so a client ignores those it does not know.

The names of the classes and the keys of `ROUTES` are part of the API, so never rename one: they are in the OpenAPI
document, and each stored receipt hashes the name of its request's class. The records' docstrings are published there.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar, Literal, get_args

from engineer_brain.connections.issued import new_credential as new_credential
from engineer_brain.team.checks import INVITE_PREFIX as INVITE_PREFIX
from engineer_brain.team.checks import KEY_PREFIX as KEY_PREFIX
from engineer_brain.team.checks import MAX_LINE as MAX_LINE
from engineer_brain.team.checks import MAX_NAME as MAX_NAME
from engineer_brain.team.checks import MAX_QUERY as MAX_QUERY
from engineer_brain.team.checks import MAX_TEXT as MAX_TEXT
from engineer_brain.team.checks import TooLargeError as TooLargeError
from engineer_brain.team.checks import checked_line as checked_line
from engineer_brain.team.checks import checked_text as checked_text
from engineer_brain.team.checks import initiative_key as initiative_key

DEFAULT_PORT = 7411
MAX_BODY = 256 * 1024  # bytes
MAX_RESULTS = 100
MAX_PAGE = 500
HEARTBEAT_SECONDS = 10

Role = Literal["viewer", "member", "admin"]
Kind = Literal["finding", "decision", "question", "risk", "task", "note"]
Action = Literal["created", "updated", "corrected", "restored", "forgotten", "erased", "attached"]
"""What an event did. `updated` is by source ref; `attached` is a new initiative, or new details of one."""
ROLES: tuple[Role, ...] = get_args(Role)
"""The roles, the lowest first. Each may do all that those before it may."""
KINDS: tuple[Kind, ...] = get_args(Kind)

STATUSES = {
    "invalid": 400,
    "unauthorized": 401,  # no key, an unknown one, or a revoked member's
    "forbidden": 403,  # the role, the invite, closed registration, a browser
    "not_found": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "cursor_ahead": 409,  # the database was put back to an earlier state: drop the cursor and the cache
    "too_large": 413,
    "secret": 422,
    "rate_limited": 429,  # with Retry-After
    "internal": 500,
    "unavailable": 503,
}
"""The HTTP status of each error code. After 429 or 5xx a request may be sent again; the rest would fail again."""


class _Record:
    # Pydantic publishes the docstring of each field as its description.
    __pydantic_config__: ClassVar[dict[str, object]] = {"use_attribute_docstrings": True}


class _Request:
    # Unlike an answer, a request may hold no unknown key.
    __pydantic_config__: ClassVar[dict[str, object]] = {"use_attribute_docstrings": True, "extra": "forbid"}


@dataclass(frozen=True)
class Problem(_Record):
    code: str
    message: str
    fix: str


@dataclass(frozen=True)
class Health(_Record):
    status: Literal["ok"]
    version: str
    engine: Literal["sqlite", "postgresql"]
    search: Literal["keyword", "hybrid"]


@dataclass(frozen=True)
class Register(_Request):
    team: str
    """A label: two teams may have the same."""
    name: str
    token: str = ""
    """Where the server's operator asks for one."""
    key: str = ""
    """A new random key, stored beforehand so that a lost answer loses nothing. By default the server makes one."""


@dataclass(frozen=True)
class Join(_Request):
    invite: str
    name: str
    key: str = ""
    """As for registering."""


@dataclass(frozen=True)
class Member(_Record):
    id: int
    name: str
    """No other current member of the team has it, in any case."""
    role: Role
    joined: datetime
    revoked: datetime | None


@dataclass(frozen=True)
class Identity(_Record):
    team: str
    team_id: str
    """Random, so it tells teams apart across servers."""
    member: Member
    cursor: int
    """Of the team's latest event."""


@dataclass(frozen=True)
class Admission(Identity):
    key: str
    """Shown this once, as is the invite."""
    invite: str | None
    """For whoever registered the team."""


@dataclass(frozen=True)
class Members(_Record):
    members: list[Member]


@dataclass(frozen=True)
class SetRole(_Request):
    role: Role


@dataclass(frozen=True)
class Revoke(_Request):
    keep_invites: bool = False
    """Else the invites stop working, since the member could come back with one."""


@dataclass(frozen=True)
class Revoked(_Record):
    member: Member
    invite: str | None
    """The new invite for members, if the old ones were stopped."""


@dataclass(frozen=True)
class Rotate(_Request):
    role: Literal["member", "viewer"] = "member"
    """A team has one invite for each."""


@dataclass(frozen=True)
class Invite(_Record):
    invite: str
    role: Role


@dataclass(frozen=True)
class Attach(_Request):
    """What is null stays as it is."""

    title: str | None = None
    status: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class Initiative(_Record):
    key: str
    title: str
    status: str
    url: str
    memories: int
    """Without the forgotten."""
    updated: datetime
    cursor: int
    """Of its latest event: a copy made at this cursor or later is current."""


@dataclass(frozen=True)
class Initiatives(_Record):
    initiatives: list[Initiative]
    """The latest changed first."""


@dataclass(frozen=True)
class Memory(_Record):
    id: int
    """From 1 in each team."""
    initiative: str
    kind: Kind
    text: str
    source_ref: str
    author: str
    created: datetime
    revision: int
    editor: str
    """Who made this revision."""
    updated: datetime
    forgotten: bool
    origin: str = field(default="", kw_only=True)
    """If it was sent again after the server lost it: the `id@created` that it first had."""
    first_author: str = field(default="", kw_only=True)
    """Who first wrote it, if someone else sent it again. That is the word of `author`, who sent it."""


def origin_of(memory: Memory) -> str:
    """Return what identifies a memory on any copy of the database. An old copy gives its id out again."""
    return memory.origin or f"{memory.id}@{memory.created.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


@dataclass(frozen=True, kw_only=True)
class _Write(_Request):
    request_id: str | None = None
    """8 to 64 letters, digits, - or _, such as a UUID. However often and late it is sent again, it is applied once."""


@dataclass(frozen=True)
class Remember(_Write):
    text: str
    kind: Kind | None = None
    """Null is `finding` for a new memory, and keeps the kind of one that is updated."""
    source_ref: str = ""


@dataclass(frozen=True)
class Correct(_Write):
    """What is null stays as it is."""

    text: str | None = None
    kind: Kind | None = None
    expected_revision: int | None = None
    """A conflict if the memory is at another."""


@dataclass(frozen=True)
class Restore(_Write):
    revision: int | None = None
    """Null undoes a forget, or else the latest change."""


@dataclass(frozen=True)
class Forget(_Write):
    erase: bool = False
    """Also wipe the text of every revision, for good. For the memory's author and admins."""


@dataclass(frozen=True)
class Resend(_Write):
    """A memory that the server has lost, as a member's copy has it."""

    origin: str
    """Its `origin`, or else `id@created`, as in 7@2026-06-17T10:00:00.000000Z."""
    text: str
    kind: Kind
    source_ref: str
    author: str
    updated: datetime


@dataclass(frozen=True)
class ReportErasures(_Request):
    origins: list[str]
    """The memories that the caller saw erased."""


@dataclass(frozen=True)
class Erasures(_Record):
    origins: list[str]
    """Of every memory that the team has erased. None of them can be sent again."""


@dataclass(frozen=True)
class Written(_Record):
    action: Action | Literal["unchanged"]
    memory: Memory
    """As it is now."""
    replayed: bool
    """The request id was known: `action` is that of the first delivery, and nothing was written."""


@dataclass(frozen=True)
class MemoryPage(_Record):
    initiative: Initiative
    memories: list[Memory]
    """The newest first, without the forgotten."""
    next: int | None
    """`before`, for the next page."""
    cursor: int
    """The events after the first page's cursor bring a copy up to date."""


@dataclass(frozen=True)
class Recall(_Request):
    query: str = ""
    """Words, "a phrase", -without, kind:decision. Without words, the latest memories."""
    limit: int = 10


@dataclass(frozen=True)
class Hit(_Record):
    memory: Memory
    snippet: str
    score: float
    """From 0 to 1, against the best match."""


@dataclass(frozen=True)
class Recalled(_Record):
    initiative: Initiative
    mode: Literal["keyword", "hybrid"]
    results: list[Hit]
    guesses: dict[str, list[str]]
    """Each word that no memory holds, with what was looked for in its place."""


@dataclass(frozen=True)
class Event(_Record):
    cursor: int
    """1, 2, 3... in each team, in the order of commit."""
    action: Action
    initiative: str
    by: str
    at: datetime
    memory: Memory | None
    """As this event left it; without text once erased. Null for `attached`."""


@dataclass(frozen=True)
class Events(_Record):
    events: list[Event]
    """The oldest first."""
    cursor: int
    """`after`, for the next request."""
    more: bool


@dataclass(frozen=True)
class History(_Record):
    memory: Memory
    revisions: list[Event]
    """The oldest first."""


@dataclass(frozen=True)
class Usage(_Record):
    """Recalls are those of the period. Rates run from 0 to 1, and are null where there is nothing to divide by."""

    memories: int
    kinds: dict[str, int]
    contributors: int
    recalls: int
    answered: int
    """Recalls that found something."""
    reused: int
    """Recalls that found a memory by someone else."""
    memories_reused: int
    """Memories that reached someone besides their author."""
    answer_rate: float | None
    reuse_rate: float | None


@dataclass(frozen=True)
class Metrics(_Record):
    days: int
    members: int
    total: Usage
    initiatives: dict[str, Usage]
    covered: int
    """Initiatives that hold a memory."""
    coverage: float | None


@dataclass(frozen=True)
class Route:
    """One endpoint, with the records that it takes and gives."""

    method: str
    path: str
    role: Role | None
    """The lowest role that may call it, or None if it needs no key."""
    body: type | None
    answer: type
    parameters: tuple[str, ...] = ()
    """The names in its query string. All are optional."""


ROUTES = {
    "health": Route("GET", "/health", None, None, Health),
    "register": Route("POST", "/v1/teams", None, Register, Admission),
    "join": Route("POST", "/v1/join", None, Join, Admission),
    "whoami": Route("GET", "/v1/me", "viewer", None, Identity),
    "leave": Route("DELETE", "/v1/me", "viewer", None, Member),
    "members": Route("GET", "/v1/members", "viewer", None, Members),
    "set_role": Route("PUT", "/v1/members/{id}/role", "admin", SetRole, Member),
    "revoke": Route("POST", "/v1/members/{id}/revoke", "admin", Revoke, Revoked),
    "rotate": Route("POST", "/v1/invites", "admin", Rotate, Invite),
    "initiatives": Route("GET", "/v1/initiatives", "viewer", None, Initiatives),
    "attach": Route("PUT", "/v1/initiatives/{key}", "member", Attach, Initiative),
    # It attaches an unknown key, unless that is a known one with other punctuation. The routes that only read
    # answer `not_found`, but for `events` and `watch`.
    "remember": Route("POST", "/v1/initiatives/{key}/memories", "member", Remember, Written),
    # For copies and breakdowns: unlike `recall`, it is not counted in the metrics.
    "memories": Route("GET", "/v1/initiatives/{key}/memories", "viewer", None, MemoryPage, ("before", "limit")),
    "recall": Route("POST", "/v1/initiatives/{key}/recall", "viewer", Recall, Recalled),
    "history": Route("GET", "/v1/memories/{id}", "viewer", None, History),
    "correct": Route("POST", "/v1/memories/{id}/correct", "member", Correct, Written),
    "restore": Route("POST", "/v1/memories/{id}/restore", "member", Restore, Written),
    "forget": Route("POST", "/v1/memories/{id}/forget", "member", Forget, Written),
    # These three mend a database that went back to an earlier state. 0.1.0 answers `not_found`.
    "resend": Route("POST", "/v1/initiatives/{key}/resend", "member", Resend, Written),
    "erasures": Route("GET", "/v1/erasures", "viewer", None, Erasures),
    "report_erasures": Route("POST", "/v1/erasures", "member", ReportErasures, Erasures),
    "events": Route("GET", "/v1/events", "viewer", None, Events, ("after", "initiative", "limit")),
    # Server-sent events, from `Last-Event-ID` or `after`, else from now. `event: change` holds an `Event`.
    # `event: cursor` holds {"cursor": N}, at the start and as a heartbeat. The `id` of both is where to resume.
    # `event: error` holds a `Problem`, and is the last. After any other end, connect again.
    "watch": Route("GET", "/v1/watch", "viewer", None, Event, ("after", "initiative")),
    "metrics": Route("GET", "/v1/metrics", "viewer", None, Metrics, ("days", "initiative")),
}
