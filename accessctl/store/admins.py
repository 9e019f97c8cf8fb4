"""Queries on admins and their sessions."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from accessctl.actor import Role
from accessctl.store.names import name_key
from accessctl.store.panel_schema import admins, sessions
from accessctl.store.schema import new_id


@dataclass(frozen=True, slots=True)
class Admin:
    id: str
    name: str
    role: Role
    created_at: datetime


_ADMINS = select(admins.c.id, admins.c.name, admins.c.role, admins.c.created_at)
_OF_SESSION = _ADMINS.join(sessions).where(
    sessions.c.digest == bindparam("digest"), sessions.c.expires_at > bindparam("now")
)


def everybody(connection: Connection) -> list[Admin]:
    return [_admin(row) for row in connection.execute(_ADMINS.order_by(admins.c.key))]


def named(connection: Connection, name: str) -> Admin | None:
    row = connection.execute(_ADMINS.where(admins.c.key == name_key(name))).first()
    return _admin(row) if row else None


def password_hash(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(admins.c.password_hash).where(admins.c.key == name_key(name)))


def add(connection: Connection, name: str, role: Role, hashed: str) -> Admin:
    admin = Admin(new_id(), name, role, datetime.now(UTC))
    values = {"key": name_key(name), "password_hash": hashed, "created_at": admin.created_at}
    connection.execute(admins.insert().values(id=admin.id, name=name, role=role, **values))
    return admin


def update(connection: Connection, admin_id: str, **values: str) -> None:
    connection.execute(admins.update().where(admins.c.id == admin_id).values(values))


def delete(connection: Connection, admin_id: str) -> None:
    connection.execute(admins.delete().where(admins.c.id == admin_id))


def add_session(connection: Connection, admin_id: str, digest: str, expires_at: datetime) -> None:
    connection.execute(sessions.delete().where(sessions.c.expires_at < datetime.now(UTC)))
    connection.execute(sessions.insert().values(digest=digest, admin_id=admin_id, expires_at=expires_at))


def of_session(connection: Connection, digest: str) -> Admin | None:
    row = connection.execute(_OF_SESSION, {"digest": digest, "now": datetime.now(UTC)}).first()
    return _admin(row) if row else None


def delete_session(connection: Connection, digest: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.digest == digest))


def delete_sessions_of(connection: Connection, admin_id: str) -> None:
    connection.execute(sessions.delete().where(sessions.c.admin_id == admin_id))


def _admin(row: Row[*tuple[Any, ...]]) -> Admin:
    return Admin(row.id, row.name, Role(row.role), row.created_at)
