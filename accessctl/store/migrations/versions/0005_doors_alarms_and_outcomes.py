"""Door states, alarms that await an admin, who asked, and outcomes that say what the lock did."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "doors",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("mode", sa.String, nullable=False),
        sa.Column("mode_changes", sa.Integer, nullable=False),
        sa.Column("shares_rules", sa.Boolean),
        sa.Column("is_configured", sa.Boolean, nullable=False),
    )
    op.execute(
        "INSERT INTO doors SELECT substr(name, 6), value, 0, NULL, TRUE FROM facts WHERE name LIKE 'mode:%'"
    )
    op.execute("DELETE FROM facts WHERE name LIKE 'mode:%'")
    # Only config.toml knows which doors the site has, so whoever opens the database next adds them.
    op.execute("INSERT INTO facts VALUES ('awaits_first_doors', 'yes')")

    op.create_table(
        "unacknowledged_alarms",
        sa.Column("door", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("message", sa.String, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
    )

    op.add_column("events", sa.Column("actor", sa.String))
    op.execute("UPDATE events SET outcome = relay WHERE relay IN ('shadow', 'failed')")
    op.execute("UPDATE events SET outcome = 'unconfirmed' WHERE relay = 'ordered'")
    op.execute(
        "UPDATE events SET reason = 'the request was too old to act on' "
        "WHERE reason = 'the picture was too old to act on'"
    )
