"""The tables of door hosts. A change here needs a migration."""

from sqlalchemy import Column, ForeignKey, Integer, String, Table

from accessctl.store.schema import Utc, metadata, refers


def _of_event(**options: bool) -> Column[int]:
    return Column("event_number", Integer, ForeignKey("events.number", ondelete="CASCADE"), **options)  # type: ignore[arg-type]


hosts = Table(
    "hosts",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    # What PostgreSQL checks the password against, so that a new server can make the host's role again.
    Column("verifier", String, nullable=False),
    Column("added_at", Utc, nullable=False),
    Column("removed_at", Utc),
    Column("wiped_at", Utc),
    # The token of the last row of the host's outbox that is in this log. A restore takes both back together.
    Column("received", String),
    Column("heard_at", Utc),
)

host_doors = Table(
    "host_doors",
    metadata,
    Column("door", String, primary_key=True),
    refers("host_id", "hosts", nullable=False, index=True),
)

# Which host logged an event. It makes sending one twice harmless, and keeps each host to its own events.
host_events = Table(
    "host_events",
    metadata,
    _of_event(primary_key=True),
    refers("host_id", "hosts", nullable=False),
    Column("id", String, nullable=False, index=True),
)

# The last two are used only in a host's copy, where triggers note here each event that is written or changed.
outbox = Table(
    "outbox",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("token", String, nullable=False, index=True),
    _of_event(nullable=False, index=True),
    sqlite_autoincrement=True,
)

wanted_templates = Table("wanted_templates", metadata, refers("face_id", "faces", primary_key=True))
