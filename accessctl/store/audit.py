"""Queries on the trail of what admins did."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from accessctl.store.panel_schema import trail
from accessctl.store.schema import names, people


@dataclass(frozen=True, slots=True)
class Note:
    number: int
    time: datetime
    actor: str
    action: str
    person_id: str | None
    detail: str
    person: str | None
    """The person's name as it is now."""


def add(connection: Connection, actor: str, action: str, person_id: str | None, detail: str) -> None:
    unless_erased = select(people.c.id).where(people.c.id == person_id).scalar_subquery()
    connection.execute(
        trail.insert().values(
            time=datetime.now(UTC), actor=actor, action=action, person_id=unless_erased, detail=detail
        )
    )


def page(
    connection: Connection, limit: int | None, before: int | None = None, person_id: str | None = None
) -> list[Note]:
    """Newest first."""
    name = select(names.c.name).where(names.c.person_id == trail.c.person_id).scalar_subquery()
    query = select(trail, name).order_by(trail.c.number.desc()).limit(limit)
    if before is not None:
        query = query.where(trail.c.number < before)
    if person_id:
        query = query.where(trail.c.person_id == person_id)
    return [Note(*row) for row in connection.execute(query)]


def delete_before(connection: Connection, time: datetime) -> None:
    connection.execute(trail.delete().where(trail.c.time < time))
