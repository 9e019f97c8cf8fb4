"""Queries on the alarms that stay until an admin acknowledges them."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from accessctl.store.schema import unacknowledged_alarms as alarms


@dataclass(frozen=True, slots=True)
class Alarm:
    """Something that is wrong at a door or, with no door, in the whole site."""

    door: str | None
    name: str
    message: str
    since: datetime


_OLDEST_FIRST = select(alarms).order_by(alarms.c.since)


def unacknowledged(connection: Connection) -> list[Alarm]:
    return [Alarm(*row) for row in connection.execute(_OLDEST_FIRST)]


def put(connection: Connection, alarm: Alarm) -> None:
    delete(connection, alarm.door, alarm.name)
    connection.execute(alarms.insert().values(asdict(alarm)))


def delete(connection: Connection, door: str | None, name: str) -> None:
    connection.execute(alarms.delete().where(alarms.c.door == door, alarms.c.name == name))
