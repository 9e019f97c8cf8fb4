"""Queries on what each door's liveness test must still know after a restart."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from accessctl.store import people
from accessctl.store.schema import door_views, incidents


class StoredIncident(NamedTuple):
    kind: str
    person_id: str | None
    time: datetime


def incidents_at(connection: Connection, door: str) -> list[StoredIncident]:
    query = select(incidents.c.kind, incidents.c.person_id, incidents.c.time).where(incidents.c.door == door)
    return [StoredIncident(*row) for row in connection.execute(query.order_by(incidents.c.time))]


def replace_incidents(connection: Connection, door: str, current: Iterable[StoredIncident]) -> None:
    """Those of people who have been erased meanwhile are left out."""
    connection.execute(incidents.delete().where(incidents.c.door == door))
    for incident in current:
        if incident.person_id is None or people.get(connection, incident.person_id):
            connection.execute(incidents.insert().values(door=door, **incident._asdict()))


def delete_incidents(connection: Connection, before: datetime) -> None:
    connection.execute(incidents.delete().where(incidents.c.time < before))


def view_of(connection: Connection, door: str, camera: int) -> bytes | None:
    return connection.scalar(select(door_views.c.edges).filter_by(door=door, camera=camera))


def replace_view(connection: Connection, door: str, camera: int, edges: bytes) -> None:
    connection.execute(door_views.delete().where(door_views.c.door == door))
    connection.execute(door_views.insert().values(door=door, camera=camera, edges=edges))
