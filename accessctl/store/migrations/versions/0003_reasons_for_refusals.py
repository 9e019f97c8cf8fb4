"""What explains a refusal: the threshold, the evidence of life, the face's size and the nearest member."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("events", sa.Column("threshold", sa.Float(), nullable=True))
    op.add_column("events", sa.Column("liveness", sa.String(), nullable=False, server_default=""))
    op.add_column("events", sa.Column("face_size", sa.Integer(), nullable=True))
    op.create_table(
        "nearest_members",
        sa.Column("event_number", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["event_number"], ["events.number"], name="fk_nearest_members_event_number", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_nearest_members_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("event_number", name="pk_nearest_members"),
    )
    op.create_index("ix_nearest_members_person_id", "nearest_members", ["person_id"])
