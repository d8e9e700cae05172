"""Memories that are sent again after a restore, and the erasures that outlive one."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("memories", sa.Column("origin", sa.Text))
    op.add_column("memories", sa.Column("first_author", sa.Text))
    op.add_column("memories", sa.Column("resent_as_of", sa.DateTime(timezone=True)))
    op.create_index("memories_origin", "memories", ["team_id", "origin"])
    op.create_table(
        "erasures",
        sa.Column("team_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("team_id", "origin", name="erasures_pkey"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.team_id"], name="erasures_team_id_fkey", ondelete="CASCADE"),
    )
