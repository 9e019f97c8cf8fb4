"""Reviews of enrolled faces, announced erasures, the makers of tokens, and the audit log's name."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "face_reviews",
        sa.Column("face_id", sa.String, sa.ForeignKey("faces.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("review", sa.String, nullable=False),
    )

    op.add_column("people", sa.Column("valid_until_set_at", sa.DateTime))
    op.add_column("people", sa.Column("erasure_announced_at", sa.DateTime))
    # When a stored last day was typed is not known, so it counts as typed today.
    people = sa.table("people", sa.column("valid_until"), sa.column("valid_until_set_at", sa.DateTime))
    now = datetime.now(UTC).replace(tzinfo=None)
    op.execute(people.update().where(people.c.valid_until.is_not(None)).values(valid_until_set_at=now))

    op.add_column("tokens", sa.Column("made_by", sa.String))
    op.execute(
        """
        UPDATE tokens SET made_by = (
            SELECT admins.id FROM trail JOIN admins ON admins.name = trail.actor
            WHERE action = 'made an API token' AND detail = tokens.name || ', as ' || tokens.role
                AND trail.time >= tokens.created_at
            ORDER BY number LIMIT 1
        )
        """
    )

    op.rename_table("trail", "audit_log")
    for column in ("time", "person_id"):
        op.drop_index(f"ix_trail_{column}")
        op.create_index(f"ix_audit_log_{column}", "audit_log", [column])
