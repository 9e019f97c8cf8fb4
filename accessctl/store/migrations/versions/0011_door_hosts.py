"""Door hosts, their doors and events, and what a host has yet to send or fetch."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "hosts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("verifier", sa.String, nullable=False),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("removed_at", sa.DateTime),
        sa.Column("wiped_at", sa.DateTime),
        sa.Column("received", sa.String),
    )
    op.create_table(
        "host_doors",
        sa.Column("door", sa.String, primary_key=True),
        sa.Column("host_id", sa.String, _to("hosts.id"), nullable=False, index=True),
    )
    op.create_table(
        "host_events",
        sa.Column("event_number", sa.Integer, _to("events.number"), primary_key=True),
        sa.Column("host_id", sa.String, _to("hosts.id"), nullable=False),
        sa.Column("id", sa.String, nullable=False, index=True),
    )
    op.create_table(
        "outbox",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("token", sa.String, nullable=False, index=True),
        sa.Column("event_number", sa.Integer, _to("events.number"), nullable=False, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table("wanted_templates", sa.Column("face_id", sa.String, _to("faces.id"), primary_key=True))
    if op.get_bind().dialect.name == "sqlite":
        for name, change in (("added", "INSERT"), ("changed", "UPDATE OF relay, outcome, opened")):
            op.execute(
                f"""
                CREATE TRIGGER send_{name}_event AFTER {change} ON events
                WHEN EXISTS (SELECT 1 FROM facts WHERE name = 'host_id')
                BEGIN
                    INSERT INTO outbox (token, event_number) VALUES (lower(hex(randomblob(16))), NEW.number);
                END
                """
            )


def _to(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")
