"""When each door host was last heard, kept where an upgrade or a new server does not lose it."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("hosts", sa.Column("heard_at", sa.DateTime))
