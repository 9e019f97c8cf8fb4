"""Counts and look-ups that stay quick however long the log is."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select

from accessctl.store.events import Outcome
from accessctl.store.schema import events, faces, pictures


def count_by_period(
    connection: Connection, outcomes: Sequence[Outcome], periods: Sequence[tuple[datetime, datetime]]
) -> list[list[int]]:
    """For each period, its events of each outcome. A period's end is not in it."""
    values = {f"start_{n}": start for n, (start, _) in enumerate(periods)}
    values |= {f"end_{n}": end for n, (_, end) in enumerate(periods)}
    counts = connection.execute(_counts(tuple(outcomes), len(periods)), values).one()
    return [list(counts[first : first + len(outcomes)]) for first in range(0, len(counts), len(outcomes))]


@cache
def _counts(outcomes: tuple[Outcome, ...], periods: int) -> Select[*tuple[Any, ...]]:
    """One statement, so one round trip. The index of outcomes and times alone answers each count."""
    return select(
        *(
            select(func.count())
            .where(events.c.outcome == outcome.value)
            .where(events.c.time >= bindparam(f"start_{n}"), events.c.time < bindparam(f"end_{n}"))
            .scalar_subquery()
            for n in range(periods)
            for outcome in outcomes
        )
    )


def pictured_events(connection: Connection, person_id: str) -> list[int]:
    """The numbers of this person's refusals whose pictures are still kept."""
    return list(connection.scalars(select(pictures.c.event_number).where(pictures.c.person_id == person_id)))


def has_faces(connection: Connection) -> bool:
    return connection.scalar(select(faces.c.id).limit(1)) is not None
