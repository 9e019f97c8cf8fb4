"""The server's queries for adding hosts' events to its log."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, Table, select

from accessctl.store.credential_schema import pass_uses, passes
from accessctl.store.events import Event
from accessctl.store.host_schema import host_events
from accessctl.store.schema import events, nearest_members, people

_STORED = [column.name for column in events.columns if column.name != "number"]


class Logged(NamedTuple):
    """An event that came from a host, with the two things about it that may still change."""

    host_id: str
    number: int
    relay: str | None
    opened: bool


def logged(connection: Connection, event_ids: Collection[str]) -> dict[str, Logged]:
    """Those of these events that the log has."""
    columns = (host_events.c.id, host_events.c.host_id, events.c.number, events.c.relay, events.c.opened)
    query = select(*columns).join_from(host_events, events).where(host_events.c.id.in_(event_ids))
    return {event_id: Logged(*rest) for event_id, *rest in connection.execute(query)}


def number_of(connection: Connection, host_id: str, event_id: str) -> int | None:
    return connection.scalar(select(host_events.c.event_number).filter_by(host_id=host_id, id=event_id))


def known_people(connection: Connection, ids: Collection[str]) -> set[str]:
    return _known(connection, people, ids)


def known_passes(connection: Connection, ids: Collection[str]) -> set[str]:
    return _known(connection, passes, ids)


def add(connection: Connection, new: Sequence[tuple[str, Event]]) -> list[Event]:
    """``events.add`` for many at once, each with its host's id, since every other writer waits meanwhile."""
    if not new:
        return []
    rows = [{name: getattr(event, name) for name in _STORED} for _, event in new]
    returned = connection.execute(events.insert().returning(events.c.id, events.c.number), rows)
    numbers = {row.id: row.number for row in returned}
    added = [replace(event, number=numbers[event.id]) for _, event in new]
    beside = {
        host_events: [{"event_number": numbers[one.id], "host_id": host, "id": one.id} for host, one in new],
        nearest_members: [
            {"event_number": e.number, "person_id": e.nearest_id} for e in added if e.nearest_id
        ],
        pass_uses: [{"event_number": e.number, "pass_id": e.pass_id} for e in added if e.pass_id],
    }
    for table, table_rows in beside.items():
        if table_rows:
            connection.execute(table.insert(), table_rows)
    return added


def _known(connection: Connection, table: Table, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(table.c.id).where(table.c.id.in_(ids)))) if ids else set()
