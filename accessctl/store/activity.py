"""Counts and look-ups that stay quick however long the log is."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from accessctl.store.events import Outcome
from accessctl.store.schema import events, faces, pictures

# Answered from the index of outcomes and times alone.
_BETWEEN = select(func.count()).where(
    events.c.outcome == bindparam("outcome"),
    events.c.time >= bindparam("start"),
    events.c.time < bindparam("end"),
)


def count_between(connection: Connection, outcome: Outcome, start: datetime, end: datetime) -> int:
    return connection.execute(_BETWEEN, {"outcome": outcome, "start": start, "end": end}).scalar_one()


def pictured_events(connection: Connection, person_id: str) -> list[int]:
    """The numbers of this person's refusals whose pictures are still kept."""
    return list(connection.scalars(select(pictures.c.event_number).where(pictures.c.person_id == person_id)))


def has_faces(connection: Connection) -> bool:
    return connection.scalar(select(faces.c.id).limit(1)) is not None
