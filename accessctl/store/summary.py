"""Keeps the summary of the log: adding entries to it, and taking old days out."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, tzinfo
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, select

from accessctl.store.events import Kind, Outcome
from accessctl.store.report_schema import daily_refusals, days_present, hourly_entries, summary_state
from accessctl.store.schema import events, new_id, people

YEAR_BYTES = 46
"""Bit 0 is the first of January."""

_MAX_REASON = 500
"""A reason is part of a key, and PostgreSQL refuses a key of more than about 2,700 bytes."""
_ALLOWED = {Outcome.GRANTED, Outcome.SHADOW, Outcome.FAILED, Outcome.UNCONFIRMED}
"""An entry's outcome can change when the relay answers, but only from one of these to another."""
_NOBODY_ARRIVES = {Kind.EXIT, Kind.REMOTE, Kind.HOLD_OPEN}
_ENTRIES = select(
    *(events.c[name] for name in ("number", "time", "door", "kind", "outcome", "reason", "person_id"))
)

Entry = Row[*tuple[Any, ...]]
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class State:
    zone: str
    counted_to: int
    """The number of the last entry that is in the summary."""
    version: str = field(default_factory=new_id)
    """New with each change, so that two counters cannot both add the same entries."""


class Tally:
    """Some entries of the log, counted. Each key is that of a row of the summary."""

    def __init__(self, entries: Sequence[Entry], zone: tzinfo) -> None:
        self.days = defaultdict[tuple[str, int], int](int)
        self.hours = Counter[tuple[int, int, date, str]]()
        self.refusals = Counter[tuple[str, str, date]]()
        for _, time, door, kind, outcome, reason, person_id in entries:
            local = time.astimezone(zone)
            day = local.date()
            if outcome in _ALLOWED and kind not in _NOBODY_ARRIVES:
                self.hours[day.weekday(), local.hour, day, door] += 1
                if person_id:
                    self.days[person_id, day.year] |= 1 << day_of_year(day)
            elif outcome == Outcome.REFUSED and person_id:
                self.refusals[person_id, reason[:_MAX_REASON], day] += 1


def day_of_year(day: date) -> int:
    return (day - date(day.year, 1, 1)).days


def state(connection: Connection) -> State | None:
    row = connection.execute(select(summary_state)).first()
    return State(*row) if row else None


def set_state(connection: Connection, new: State) -> None:
    connection.execute(summary_state.delete())
    connection.execute(summary_state.insert().values(asdict(new)))


def entries_after(connection: Connection, number: int, limit: int) -> Sequence[Entry]:
    query = _ENTRIES.where(events.c.number > number).order_by(events.c.number).limit(limit)
    return connection.execute(query).all()


def entries_between(connection: Connection, start: datetime, end: datetime, up_to: int) -> Sequence[Entry]:
    # The sum keeps the query on the index of times.
    query = _ENTRIES.where(events.c.time >= start, events.c.time < end, events.c.number + 0 <= up_to)
    return connection.execute(query).all()


def add(connection: Connection, tally: Tally) -> None:
    """Anybody who was erased since the entries were read is left out."""
    named = {key[0] for key in (*tally.days, *tally.refusals)}
    known = set(connection.scalars(select(people.c.id).where(people.c.id.in_(named))))
    days = {key: _packed(bits) for key, bits in tally.days.items() if key[0] in known}
    refusals = {key: total for key, total in tally.refusals.items() if key[0] in known}
    _merge(connection, days_present, days, lambda old, new: _packed(bits_of(old) | bits_of(new)))
    _merge(connection, hourly_entries, tally.hours, operator.add)
    _merge(connection, daily_refusals, refusals, operator.add)


def clear(connection: Connection) -> None:
    for table in (days_present, hourly_entries, daily_refusals):
        connection.execute(table.delete())


def forget_through(connection: Connection, last: date) -> None:
    """Take out this day and all before it."""
    for table in (hourly_entries, daily_refusals):
        connection.execute(table.delete().where(table.c.day <= last))
    gone, changed = day_of_year(last) + 1, {}
    for person_id, year, days in connection.execute(
        select(days_present).where(days_present.c.year == last.year)
    ):
        if (kept := _packed(bits_of(days) >> gone << gone)) != days:
            changed[person_id, year] = kept
    _update(connection, days_present, changed)
    connection.execute(
        days_present.delete().where((days_present.c.year < last.year) | (days_present.c.days == _packed(0)))
    )


def bits_of(days: bytes) -> int:
    return int.from_bytes(days, "little")


def _packed(bits: int) -> bytes:
    return bits.to_bytes(YEAR_BYTES, "little")


def _merge(
    connection: Connection, table: Table, new: Mapping[Any, Value], combine: Callable[[Value, Value], Value]
) -> None:
    """Each table here is its key and one value."""
    if not new:
        return
    near = [column.in_(set(values)) for column, values in zip(table.c, zip(*new, strict=True), strict=False)]
    stored = {row[:-1]: row[-1] for row in connection.execute(select(table).where(*near))}
    _update(connection, table, {key: combine(stored[key], new[key]) for key in new if key in stored})
    names = table.c.keys()
    if rows := [dict(zip(names, (*key, new[key]), strict=True)) for key in new if key not in stored]:
        connection.execute(table.insert(), rows)


def _update(connection: Connection, table: Table, values: Mapping[Any, Any]) -> None:
    if not values:
        return
    *key_columns, value_column = table.c
    where: list[ColumnElement[bool]] = [column == bindparam(f"of_{column.name}") for column in key_columns]
    names = [*(f"of_{column.name}" for column in key_columns), value_column.name]
    rows = [dict(zip(names, (*key, value), strict=True)) for key, value in values.items()]
    connection.execute(table.update().where(*where), rows)
