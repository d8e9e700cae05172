"""The tables. A change here needs a migration."""

from datetime import UTC, date, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, REAL, TSVECTOR
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from engineer_brain.team.wire import Action, Kind, Role


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """A time that always reads back in UTC. SQLite stores no zone, and PostgreSQL answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            return value.replace(tzinfo=UTC)
        return value.astimezone(UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger().with_variant(Integer(), "sqlite"),
        datetime: UtcDateTime(),
        **dict.fromkeys((str, Action, Kind, Role), Text()),
    }


class TeamOwned:
    """A row that belongs to one team. These are all that a `TeamScope` reaches."""

    team_id: Mapped[int] = mapped_column(ForeignKey("teams.team_id", ondelete="CASCADE"), sort_order=-1)


class _TeamKeyed(TeamOwned):
    """A team's row whose primary key starts with the team's id."""

    team_id: Mapped[int] = mapped_column(
        ForeignKey("teams.team_id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )


class TeamRow(TeamOwned, Base):
    """A team. Each write locks this row first, so a team's writes commit in the order of their cursors."""

    __tablename__ = "teams"
    __table_args__ = ({"sqlite_autoincrement": True},)

    team_id: Mapped[int] = mapped_column(primary_key=True)
    public_id: Mapped[str]
    name: Mapped[str]
    created: Mapped[datetime]
    cursor: Mapped[int]
    """The cursor of the team's latest event."""
    last_memory: Mapped[int]
    """The number of the team's newest memory."""


class MemberRow(TeamOwned, Base):
    __tablename__ = "members"
    __table_args__ = (Index("members_team", "team_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    role: Mapped[Role]
    key_hash: Mapped[str] = mapped_column(unique=True)
    joined: Mapped[datetime]
    revoked: Mapped[datetime | None]


class InviteRow(_TeamKeyed, Base):
    __tablename__ = "invites"

    role: Mapped[Role] = mapped_column(primary_key=True)
    hash: Mapped[str] = mapped_column(unique=True)


class InitiativeRow(TeamOwned, Base):
    __tablename__ = "initiatives"
    __table_args__ = (UniqueConstraint("team_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str]
    title: Mapped[str]
    status: Mapped[str]
    url: Mapped[str]
    updated: Mapped[datetime]
    cursor: Mapped[int]
    memories: Mapped[int]
    """How many it has, without the forgotten."""
    length: Mapped[int]
    """The number of terms in those memories together."""
    analysis: Mapped[str]
    """The version of the code that made the terms."""


class MemoryRow(TeamOwned, Base):
    """A memory, at its latest revision."""

    __tablename__ = "memories"
    __table_args__ = (
        UniqueConstraint("team_id", "number"),
        UniqueConstraint("team_id", "initiative", "source_ref"),
        Index("memories_initiative", "team_id", "initiative", "number"),
        Index("memories_digest", "team_id", "initiative", "digest"),
        Index("memories_origin", "team_id", "origin"),
        Index("memories_unembedded", "id", postgresql_where=text("unembedded"), sqlite_where=text("unembedded = 1")),
        Index("memories_search", "tokens", postgresql_using="gin", postgresql_with={"fastupdate": "off"}).ddl_if(
            dialect="postgresql"
        ),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int]
    """The API's `id`."""
    initiative: Mapped[str]
    author_id: Mapped[int]
    author: Mapped[str]
    created: Mapped[datetime]
    revision: Mapped[int]
    editor: Mapped[str]
    updated: Mapped[datetime]
    forgotten: Mapped[bool]
    unembedded: Mapped[bool]
    """Whether it still waits for its vectors."""
    kind: Mapped[Kind]
    source_ref: Mapped[str | None]
    digest: Mapped[str]
    """A hash of the text, by which a duplicate is found."""
    tokens: Mapped[str] = mapped_column(Text().with_variant(TSVECTOR(), "postgresql"), deferred=True)
    """What the full-text index holds. See `index`."""
    terms: Mapped[str]
    """The terms of its text and source ref in order, for scores and phrases."""
    text: Mapped[str]
    """What it says, or nothing once it is erased."""
    origin: Mapped[str | None]
    first_author: Mapped[str | None]
    resent_as_of: Mapped[datetime | None]
    """If a member sent its latest revision again: when that revision was first made."""


class ErasureRow(_TeamKeyed, Base):
    """A memory that was erased, and whose row a restore has lost."""

    __tablename__ = "erasures"

    origin: Mapped[str] = mapped_column(primary_key=True)


class EventRow(_TeamKeyed, Base):
    """An entry in a team's log. The events of a memory are its revisions."""

    __tablename__ = "events"
    __table_args__ = (
        Index("events_initiative", "team_id", "initiative", "cursor"),
        UniqueConstraint("memory_id", "revision"),
    )

    cursor: Mapped[int] = mapped_column(primary_key=True)
    action: Mapped[Action]
    initiative: Mapped[str]
    actor: Mapped[str]
    at: Mapped[datetime]
    memory_id: Mapped[int | None] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"))
    revision: Mapped[int]
    kind: Mapped[Kind | None]
    text: Mapped[str]


class ReceiptRow(_TeamKeyed, Base):
    """What came of a request that had an id."""

    __tablename__ = "receipts"

    request_id: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    """A hash of the request, or nothing once the memory is erased."""
    action: Mapped[Action | None]
    memory: Mapped[int]
    """The memory's number."""


class TermRow(_TeamKeyed, Base):
    """How many of an initiative's memories hold a stem, or a word."""

    __tablename__ = "terms"
    __table_args__ = ({"sqlite_with_rowid": False},)

    initiative: Mapped[str] = mapped_column(primary_key=True)
    is_stem: Mapped[bool] = mapped_column(primary_key=True)
    text: Mapped[str] = mapped_column(Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True)
    memories: Mapped[int]


class VectorRow(TeamOwned, Base):
    """The vector of one passage of a memory.

    It is cast to pgvector's type when used, so the extension may come later or never.
    """

    __tablename__ = "vectors"
    __table_args__ = (Index("vectors_initiative", "team_id", "initiative", "memory_id"),)

    memory_id: Mapped[int] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True)
    part: Mapped[int] = mapped_column(primary_key=True)
    initiative: Mapped[str]
    embedding: Mapped[Any] = mapped_column(LargeBinary().with_variant(ARRAY(REAL), "postgresql"), nullable=False)


class RecallCountRow(_TeamKeyed, Base):
    """The recalls of one initiative on one day. Only counts are kept: neither queries nor who asked."""

    __tablename__ = "recalls"

    initiative: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    recalls: Mapped[int]
    answered: Mapped[int]
    reused: Mapped[int]


class ReuseRow(_TeamKeyed, Base):
    """When a memory last reached someone besides its author."""

    __tablename__ = "reuses"

    initiative: Mapped[str] = mapped_column(primary_key=True)
    memory: Mapped[int] = mapped_column(primary_key=True)
    day: Mapped[date]


class AttemptCountRow(Base):
    """How often one address has tried to register, or to join, in the period that ends at `until`."""

    __tablename__ = "attempts"
    __table_args__ = (Index("attempts_until", "until"),)

    bucket: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    until: Mapped[datetime]
