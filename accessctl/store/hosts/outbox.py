"""Queries on a host's outbox.

The outbox is never marked as sent. The server says which row it has reached, by that row's random token.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, ScalarSelect, bindparam, exists, func, select

from accessctl.store.credential_schema import pass_uses, unknown_cards
from accessctl.store.events import Kind
from accessctl.store.host_schema import outbox
from accessctl.store.schema import events, nearest_members, pictures

# A token that is not here is of another copy, or of a row long deleted, so everything is sent.
_LATER = outbox.c.number > func.coalesce(
    select((marked := outbox.alias()).c.number).where(marked.c.token == bindparam("after")).scalar_subquery(),
    0,
)


def _of_event(column: Any) -> ScalarSelect[Any]:
    return select(column).where(column.table.c.event_number == events.c.number).scalar_subquery()


_ENTRIES = (
    select(
        outbox.c.token,
        *(column for column in events.c if column.name != "number"),
        _of_event(nearest_members.c.person_id).label("nearest_id"),
        _of_event(pass_uses.c.pass_id).label("pass_id"),
        _of_event(unknown_cards.c.number).label("unknown_card"),
        _of_event(pictures.c.portrait).label("portrait"),
    )
    .join_from(outbox, events)
    .where(_LATER)
    .order_by(outbox.c.number)
    .limit(bindparam("limit"))
)
_COUNT = select(func.count(outbox.c.event_number.distinct())).where(_LATER)
_ALARMS = select(
    exists().where(_LATER, outbox.c.event_number == events.c.number, events.c.kind == Kind.ALARM)
)


def entries_after(connection: Connection, token: str | None, limit: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each row's token with its event as that is now, and all that is kept with the event."""
    return connection.execute(_ENTRIES, {"after": token, "limit": limit}).all()


def count_after(connection: Connection, token: str | None) -> int:
    return connection.execute(_COUNT, {"after": token}).scalar_one()


def has_alarms_after(connection: Connection, token: str | None) -> bool:
    return connection.execute(_ALARMS, {"after": token}).scalar_one()


def delete_received(connection: Connection, token: str | None, before: datetime, limit: int) -> int:
    """Delete old events that the server has. That of the token stays, or all would be sent again."""
    needed = exists().where(outbox.c.event_number == events.c.number, _LATER | (outbox.c.token == token))
    old = select(events.c.number).where(events.c.time < before, ~needed).limit(limit)
    return connection.execute(events.delete().where(events.c.number.in_(old)), {"after": token}).rowcount
