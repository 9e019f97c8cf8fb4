"""The tables of people, rules, doors and the log. A change here needs a migration."""

import os
from datetime import UTC, datetime

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Time,
    TypeDecorator,
)

PAGE_BYTES = 2048

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class Utc(TypeDecorator[datetime]):
    """A moment, stored in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Erasable(TypeDecorator[bytes]):
    """Biometric data, of which a deletion must leave no copy.

    SQLite keeps the start of a row in a page shared with other rows, and can leave stale copies there
    when it rearranges them. A page of padding pushes the data out to pages of its own, which are
    never copied and are zeroed when freed.
    """

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and bytes(PAGE_BYTES) + value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and value[PAGE_BYTES:]


def new_id() -> str:
    return os.urandom(16).hex()


def refers(name: str, to: str, on_delete: str = "CASCADE", **options: bool) -> Column[str]:
    return Column(name, String, ForeignKey(f"{to}.id", ondelete=on_delete), **options)  # type: ignore[arg-type]


facts = Table(
    "facts",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", String, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", String, primary_key=True),
    Column("suspended", Boolean, nullable=False, default=False),
    Column("valid_from", Date),
    Column("valid_until", Date),
    Column("consent_at", Utc),
    Column("consent_taken_by", String),
    Column("pin_number", Integer, unique=True),
    Column("pin_hash", String),
    Column("created_at", Utc, nullable=False),
    Column("valid_until_set_at", Utc),
    Column("erasure_announced_at", Utc),
    Column("lapsed_at", Utc),
    Column("valid_from_time", Time),
    Column("valid_until_time", Time),
)

# All that identifies a person stands apart, so that an erasure can rewrite every page that ever held it.
names = Table(
    "names",
    metadata,
    refers("person_id", "people", primary_key=True),
    Column("name", String, nullable=False),
    Column("key", String, nullable=False, index=True),
    Column("search_key", String, nullable=False, server_default="", index=True),
    Column("member_id", String),
    Column("member_key", String, unique=True),
    Column("email", String),
)

faces = Table(
    "faces",
    metadata,
    Column("id", String, primary_key=True),
    refers("person_id", "people", nullable=False, index=True),
    Column("digest", String, nullable=False),
    Column("created_at", Utc, nullable=False),
    Column("portrait", Erasable, nullable=False),
)

# Apart from the faces, since changing a row there would write its portrait again.
face_reviews = Table(
    "face_reviews",
    metadata,
    refers("face_id", "faces", primary_key=True),
    Column("review", String, nullable=False),
)

templates = Table(
    "templates",
    metadata,
    refers("face_id", "faces", primary_key=True),
    Column("version", String, primary_key=True),
    Column("template", Erasable, nullable=False),
)

# The gallery revision at which each person's faces last changed. A row outlives its person.
revisions = Table(
    "revisions",
    metadata,
    Column("revision", Integer, primary_key=True),
    Column("person_id", String, nullable=False, unique=True),
    sqlite_autoincrement=True,
)

groups = Table(
    "groups",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("key", String, nullable=False, unique=True),
    Column("is_default", Boolean, nullable=False, default=False),
)

memberships = Table(
    "memberships",
    metadata,
    refers("person_id", "people", primary_key=True),
    refers("group_id", "groups", primary_key=True, index=True),
)

rules = Table(
    "rules",
    metadata,
    Column("id", String, primary_key=True),
    refers("group_id", "groups", nullable=False),
    Column("door", String),
    Column("hours", String, nullable=False),
    Column("on_holidays", Boolean, nullable=False),
)

holidays = Table(
    "holidays",
    metadata,
    Column("day", Date, primary_key=True),
    Column("name", String, nullable=False),
)

doors = Table(
    "doors",
    metadata,
    Column("id", String, primary_key=True),
    Column("mode", String, nullable=False),
    Column("mode_changes", Integer, nullable=False),
    Column("shares_rules", Boolean),
    Column("is_configured", Boolean, nullable=False),
    Column("open_until", Utc),
)

# Attacks, failed challenges and lockouts, for as long as they count.
incidents = Table(
    "incidents",
    metadata,
    Column("id", String, primary_key=True, default=new_id),
    Column("door", String, nullable=False),
    Column("kind", String, nullable=False),
    refers("person_id", "people"),
    Column("time", Utc, nullable=False),
)

door_views = Table(
    "door_views",
    metadata,
    Column("door", String, primary_key=True),
    Column("camera", Integer, nullable=False),
    Column("edges", LargeBinary, nullable=False),
)

unacknowledged_alarms = Table(
    "unacknowledged_alarms",
    metadata,
    Column("door", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("message", String, nullable=False),
    Column("since", Utc, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String, nullable=False),
    Column("time", Utc, nullable=False, index=True),
    Column("door", String),
    Column("kind", String, nullable=False),
    Column("outcome", String, nullable=False),
    Column("reason", String, nullable=False),
    refers("person_id", "people", on_delete="SET NULL"),
    Column("recognized", Boolean, nullable=False),
    Column("score", Float),
    Column("decided_by", String, nullable=False),
    Column("cover", String, nullable=False),
    Column("seconds", Float),
    Column("relay", String),
    Column("opened", Boolean, nullable=False),
    Column("threshold", Float),
    Column("liveness", String, nullable=False, server_default=""),
    Column("face_size", Integer),
    Column("actor", String),
    Index(None, "person_id", "time"),
    Index(None, "door", "time"),
    Index(None, "outcome", "time"),
    Index(None, "door", "outcome", "time"),
    sqlite_autoincrement=True,
)

# The member whom a face that was not recognized was most like. Only admins see it.
nearest_members = Table(
    "nearest_members",
    metadata,
    Column("event_number", Integer, ForeignKey("events.number", ondelete="CASCADE"), primary_key=True),
    refers("person_id", "people", nullable=False, index=True),
)

pictures = Table(
    "pictures",
    metadata,
    Column("event_number", Integer, ForeignKey("events.number", ondelete="CASCADE"), primary_key=True),
    refers("person_id", "people", index=True),
    Column("time", Utc, nullable=False, index=True),
    Column("portrait", Erasable, nullable=False),
)
