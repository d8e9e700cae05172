"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, REAL, TSVECTOR

revision = "0001"
down_revision = None

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True)

_ADD = "INSERT INTO memory_search (rowid, tokens) VALUES (new.id, new.tokens);"
_REMOVE = "INSERT INTO memory_search (memory_search, rowid, tokens) VALUES ('delete', old.id, old.tokens);"
_FTS5 = (
    "CREATE VIRTUAL TABLE memory_search USING fts5"
    "(tokens, content=memories, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
    f"CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN {_ADD} END",
    f"CREATE TRIGGER memory_changed AFTER UPDATE OF tokens ON memories BEGIN {_REMOVE} {_ADD} END",
    f"CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN {_REMOVE} END",
)


def upgrade() -> None:
    _people()
    _memories()
    _search()
    _counts()


def _people() -> None:
    op.create_table(
        "teams",
        *_columns(NUMBER, "team_id"),
        *_columns(sa.Text, "public_id name"),
        *_columns(MOMENT, "created"),
        *_columns(NUMBER, "cursor last_memory"),
        sa.PrimaryKeyConstraint("team_id", name="teams_pkey"),
        sqlite_autoincrement=True,
    )
    _owned(
        "members",
        *_columns(NUMBER, "id"),
        *_columns(sa.Text, "name role key_hash"),
        *_columns(MOMENT, "joined revoked?"),
        key="id",
        unique=["key_hash"],
    )
    op.create_index("members_team", "members", ["team_id"])
    _owned("invites", *_columns(sa.Text, "role hash"), key="team_id role", unique=["hash"])


def _memories() -> None:
    _owned(
        "initiatives",
        *_columns(NUMBER, "id cursor memories length"),
        *_columns(MOMENT, "updated"),
        *_columns(sa.Text, "key title status url analysis"),
        key="id",
        unique=["team_id key"],
    )
    _owned(
        "memories",
        *_columns(NUMBER, "id number author_id revision"),
        *_columns(MOMENT, "created updated"),
        *_columns(sa.Boolean, "forgotten unembedded"),
        *_columns(sa.Text, "initiative author editor kind source_ref? digest terms"),
        *_columns(sa.Text().with_variant(TSVECTOR(), "postgresql"), "tokens"),
        *_columns(sa.Text, "text"),
        key="id",
        unique=["team_id number", "team_id initiative source_ref"],
    )
    op.create_index("memories_initiative", "memories", ["team_id", "initiative", "number"])
    op.create_index("memories_digest", "memories", ["team_id", "initiative", "digest"])
    _owned(
        "events",
        *_columns(NUMBER, "cursor memory_id? revision"),
        *_columns(MOMENT, "at"),
        *_columns(sa.Text, "action initiative actor kind? text"),
        _reference("events", "memory_id", "memories.id"),
        key="team_id cursor",
        unique=["memory_id revision"],
    )
    op.create_index("events_initiative", "events", ["team_id", "initiative", "cursor"])
    _owned(
        "receipts",
        *_columns(NUMBER, "memory"),
        *_columns(sa.Text, "request_id fingerprint action?"),
        key="team_id request_id",
    )


def _search() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for statement in _FTS5:
            op.execute(statement)
    else:
        options = {"fastupdate": "off"}
        op.create_index("memories_search", "memories", ["tokens"], postgresql_using="gin", postgresql_with=options)
    _owned(
        "terms",
        *_columns(sa.Text, "initiative"),
        *_columns(sa.Boolean, "is_stem"),
        *_columns(sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), "text"),
        *_columns(NUMBER, "memories"),
        key="team_id initiative is_stem text",
        sqlite_with_rowid=False,
    )
    _owned(
        "vectors",
        *_columns(NUMBER, "memory_id part"),
        *_columns(sa.Text, "initiative"),
        *_columns(sa.LargeBinary().with_variant(ARRAY(REAL), "postgresql"), "embedding"),
        _reference("vectors", "memory_id", "memories.id"),
        key="memory_id part",
    )
    op.create_index("vectors_initiative", "vectors", ["team_id", "initiative", "memory_id"])
    op.create_index(
        "memories_unembedded",
        "memories",
        ["id"],
        postgresql_where=sa.text("unembedded"),
        sqlite_where=sa.text("unembedded = 1"),
    )


def _counts() -> None:
    _owned(
        "recalls",
        *_columns(NUMBER, "recalls answered reused"),
        *_columns(sa.Date, "day"),
        *_columns(sa.Text, "initiative"),
        key="team_id initiative day",
    )
    _owned(
        "reuses",
        *_columns(NUMBER, "memory"),
        *_columns(sa.Date, "day"),
        *_columns(sa.Text, "initiative"),
        key="team_id initiative memory",
    )
    op.create_table(
        "attempts",
        *_columns(NUMBER, "count"),
        *_columns(MOMENT, "until"),
        *_columns(sa.Text, "bucket"),
        sa.PrimaryKeyConstraint("bucket", name="attempts_pkey"),
    )
    op.create_index("attempts_until", "attempts", ["until"])


def _columns(kind: Any, names: str) -> list[sa.Column[Any]]:
    """A name that ends in ? may be null."""
    return [sa.Column(name.rstrip("?"), kind, nullable=name.endswith("?")) for name in names.split()]


def _reference(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=f"{table}_{column}_fkey", ondelete="CASCADE")


def _owned(table: str, *parts: Any, key: str, unique: list[str] | None = None, **options: Any) -> None:
    op.create_table(
        table,
        *_columns(NUMBER, "team_id"),
        *parts,
        sa.PrimaryKeyConstraint(*key.split(), name=f"{table}_pkey"),
        _reference(table, "team_id", "teams.team_id"),
        *(sa.UniqueConstraint(*each.split(), name=f"{table}_{each.replace(' ', '_')}_key") for each in unique or ()),
        **options,
    )
