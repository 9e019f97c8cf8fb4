"""The tables of admins, their sessions, tokens and the audit log. A change here needs a migration."""

from sqlalchemy import Column, Integer, String, Table

from accessctl.store.schema import Utc, metadata, refers

admins = Table(
    "admins",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("key", String, nullable=False, unique=True),
    Column("role", String, nullable=False),
    Column("password_hash", String, nullable=False),
    Column("created_at", Utc, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String, primary_key=True),
    refers("admin_id", "admins", nullable=False),
    Column("expires_at", Utc, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("name", String, nullable=False),
    Column("role", String, nullable=False),
    Column("door", String),
    Column("pair_by", Utc),
    Column("created_at", Utc, nullable=False),
    Column("made_by", String),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("time", Utc, nullable=False, index=True),
    Column("actor", String, nullable=False),
    Column("action", String, nullable=False),
    refers("person_id", "people", on_delete="SET NULL", index=True),
    Column("detail", String, nullable=False),
    sqlite_autoincrement=True,
)
