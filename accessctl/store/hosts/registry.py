"""Queries on the server's list of hosts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from accessctl.store.host_schema import host_doors, hosts


@dataclass(frozen=True, slots=True)
class Host:
    id: str
    name: str
    doors: tuple[str, ...]
    """Empty once it is removed, so that another host can take them."""
    added_at: datetime
    removed_at: datetime | None = None
    wiped_at: datetime | None = None
    """When the removed host said that it had wiped its copy."""
    verifier: str | None = field(default=None, repr=False)
    """Of its password. None once it can no longer log in, even to be told that it was removed."""
    heard_at: datetime | None = field(default=None, compare=False)
    """Its last contact, to within some minutes. It outlasts the schema ``link``, which has the exact time."""


def all_hosts(connection: Connection) -> list[Host]:
    """By name, the removed ones too."""
    doors = defaultdict(list)
    for door, host_id in connection.execute(select(host_doors).order_by(host_doors.c.door)):
        doors[host_id].append(door)
    rows = connection.execute(select(hosts).order_by(hosts.c.name, hosts.c.added_at))
    return [
        Host(
            r.id,
            r.name,
            tuple(doors[r.id]),
            r.added_at,
            r.removed_at,
            r.wiped_at,
            r.verifier or None,
            r.heard_at,
        )
        for r in rows
    ]


def put(connection: Connection, host: Host) -> None:
    """Its doors are taken from any other host."""
    values: dict[str, Any] = {
        name: getattr(host, name) for name in ("name", "added_at", "removed_at", "wiped_at", "heard_at")
    }
    values["verifier"] = host.verifier or ""
    if not connection.execute(hosts.update().where(hosts.c.id == host.id).values(values)).rowcount:
        connection.execute(hosts.insert().values(id=host.id, **values))
    connection.execute(
        host_doors.delete().where((host_doors.c.host_id == host.id) | host_doors.c.door.in_(host.doors))
    )
    for door in host.doors:
        connection.execute(host_doors.insert().values(door=door, host_id=host.id))


def note_heard(connection: Connection, times: Mapping[str, datetime]) -> None:
    rows = [{"host": host_id, "heard_at": time} for host_id, time in times.items()]
    connection.execute(hosts.update().where(hosts.c.id == bindparam("host")), rows)
