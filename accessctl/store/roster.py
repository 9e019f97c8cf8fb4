"""Reads and writes many people at once, which one statement each would make slow."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, select

from accessctl.store.names import name_key
from accessctl.store.people import identity_columns, label_of
from accessctl.store.schema import memberships, names, people

DayAndTime = tuple[date | None, time | None]


class Record(NamedTuple):
    """What a roster can say about a person, and their suspension, which it cannot."""

    id: str
    """Empty for somebody who is yet to be added."""
    name: str
    group_ids: frozenset[str]
    member_id: str | None = None
    email: str | None = None
    start: DayAndTime = (None, None)
    end: DayAndTime = (None, None)
    lapsed: bool = False
    suspended: bool = False

    @property
    def label(self) -> str:
        return label_of(self.name, self.member_id)

    @property
    def has_left(self) -> bool:
        last_day = self.end[0]
        return self.lapsed or (last_day is not None and last_day < datetime.now(UTC).date())


_RECORDS = select(
    people.c.id,
    names.c.name,
    names.c.member_id,
    names.c.email,
    people.c.valid_from,
    people.c.valid_from_time,
    people.c.valid_until,
    people.c.valid_until_time,
    people.c.lapsed_at.is_not(None),
    people.c.suspended,
).join_from(names, people)
_UPDATE_PERSON = people.update().where(people.c.id == bindparam("who"))


def records(connection: Connection, person_ids: Collection[str] | None = None) -> list[Record]:
    """These people or everybody, in the order of their names."""
    query, joined = _RECORDS.order_by(names.c.search_key, people.c.id), select(memberships)
    if person_ids is not None:
        query = query.where(people.c.id.in_(person_ids))
        joined = joined.where(memberships.c.person_id.in_(person_ids))
    groups = defaultdict(set)
    for person_id, group_id in connection.execute(joined).all():
        groups[person_id].add(group_id)
    return [
        Record(who, name, frozenset(groups[who]), member_id, email, (first, begins), (last, ends), *rest)
        for who, name, member_id, email, first, begins, last, ends, *rest in connection.execute(query).all()
    ]


def is_any_taken(connection: Connection, newcomers: Sequence[Record]) -> bool:
    """Whether one of their member IDs is in use, or the name of one who has none by another who has none."""
    ids = [name_key(record.member_id) for record in newcomers if record.member_id]
    plain = [name_key(record.name) for record in newcomers if not record.member_id]
    # Without the empty string, SQLite would go through everybody who has no member ID.
    taken = (names.c.member_key.in_(ids), names.c.key.in_(plain) & (names.c.member_id + "").is_(None))
    return any(connection.scalar(select(names.c.person_id).where(one).limit(1)) for one in taken)


def add_all(connection: Connection, new: Sequence[Record]) -> None:
    now = datetime.now(UTC)
    rows = [{"id": r.id, "created_at": now, **_start(r), **_end(r), **_lapse(r, now)} for r in new]
    _for_each(connection, people.insert(), rows)
    _for_each(connection, names.insert(), [{"person_id": r.id, **_identity(r)} for r in new])
    _join_groups(connection, new)


def update_all(connection: Connection, pairs: Sequence[tuple[Record, Record]]) -> None:
    """Each pair is a record as it is and as it is to be. Only what differs is written."""
    now = datetime.now(UTC)

    def differing(*fields: str) -> list[Record]:
        return [new for old, new in pairs if any(getattr(old, name) != getattr(new, name) for name in fields)]

    # As when an admin makes these changes, the time until an erasure starts again.
    restart = _UPDATE_PERSON.values(erasure_announced_at=None)
    _for_each(connection, _UPDATE_PERSON, [{"who": r.id, **_start(r)} for r in differing("start")])
    _for_each(
        connection, restart, [{"who": r.id, **_end(r), "valid_until_set_at": now} for r in differing("end")]
    )
    _for_each(connection, restart, [{"who": r.id, **_lapse(r, now)} for r in differing("lapsed")])
    rename = names.update().where(names.c.person_id == bindparam("who"))
    _for_each(
        connection, rename, [{"who": r.id, **_identity(r)} for r in differing("name", "member_id", "email")]
    )
    if moved := differing("group_ids"):
        connection.execute(memberships.delete().where(memberships.c.person_id.in_([r.id for r in moved])))
        _join_groups(connection, moved)


def _join_groups(connection: Connection, joining: Sequence[Record]) -> None:
    rows = [{"person_id": record.id, "group_id": group} for record in joining for group in record.group_ids]
    _for_each(connection, memberships.insert(), rows)


def _for_each(connection: Connection, statement: Executable, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(statement, rows)


def _identity(record: Record) -> dict[str, Any]:
    return identity_columns(record.name, record.member_id, record.email)


def _start(record: Record) -> dict[str, Any]:
    return {"valid_from": record.start[0], "valid_from_time": record.start[1]}


def _end(record: Record) -> dict[str, Any]:
    return {"valid_until": record.end[0], "valid_until_time": record.end[1]}


def _lapse(record: Record, now: datetime) -> dict[str, Any]:
    return {"lapsed_at": now if record.lapsed else None}
