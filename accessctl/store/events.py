"""Queries on the log, and on the pictures kept with refusals."""

from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import Connection, Row, Select, bindparam, exists, func, select, tuple_

from accessctl.store.credential_schema import pass_uses, visitors
from accessctl.store.schema import events, names, nearest_members, new_id, pictures


class Kind(StrEnum):
    """What an event is about. The first seven are the ways of asking for access."""

    VISIT = "visit"
    PIN = "pin"
    CARD = "card"
    PASS = "pass"
    EXIT = "exit"
    REMOTE = "remote"
    HOLD_OPEN = "hold_open"
    MODE = "mode"
    ALARM = "alarm"
    INVITATION = "invitation"


CREDENTIALS = (Kind.VISIT, Kind.PIN, Kind.CARD, Kind.PASS)
"""The kinds in which somebody at the door has shown something."""


class Outcome(StrEnum):
    """How an event ended. For a request, it sums up the decision and what the lock then did."""

    GRANTED = "granted"
    """Allowed, and the relay confirmed the unlock."""
    SHADOW = "shadow"
    """Allowed, at a door in shadow mode."""
    FAILED = "failed"
    """Allowed, but the relay failed or the order was cancelled."""
    UNCONFIRMED = "unconfirmed"
    """Allowed, and no answer from the relay is on record."""
    REFUSED = "refused"
    ALARM = "alarm"
    NOTICE = "notice"


class Relay(StrEnum):
    """What became of an allowed request at the lock."""

    ORDERED = "ordered"
    """The answer is not in yet, or the service died before it came."""
    FIRED = "fired"
    FAILED = "failed"
    CANCELLED = "cancelled"
    """The door was told to lock, as by a lockdown, before the order went out."""
    SHADOW = "shadow"


_OUTCOMES = {
    Relay.ORDERED: Outcome.UNCONFIRMED,
    Relay.FIRED: Outcome.GRANTED,
    Relay.FAILED: Outcome.FAILED,
    Relay.CANCELLED: Outcome.FAILED,
    Relay.SHADOW: Outcome.SHADOW,
}


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of the log: a request with its decision and the lock's answer, an alarm, or a notice."""

    door: str | None
    kind: Kind
    outcome: Outcome
    reason: str
    """Never holds a member's name, so that erasure and renaming need not touch it."""
    person_id: str | None = None
    recognized: bool = False
    """Stays true when the person is erased."""
    score: float | None = None
    decided_by: str = ""
    cover: str = ""
    seconds: float | None = None
    relay: Relay | None = None
    opened: bool = False
    """The door contact saw the door open on this grant."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    id: str = field(default_factory=new_id)
    number: int = 0
    """Rises with every event of this site, whatever the clock does."""
    person: str | None = None
    """The person's name as it is now."""
    has_picture: bool = False
    threshold: float | None = None
    """What the score had to reach."""
    liveness: str = ""
    """The evidence of life, in words."""
    face_size: int | None = None
    nearest_id: str | None = None
    """The member whom a face that was not recognized was most like. Only admins may see it."""
    nearest: str | None = None
    """That member's name as it is now."""
    actor: str | None = None
    """The admin or integration that asked for an unlock, set a mode or acknowledged an alarm."""
    pass_id: str | None = None
    visitor: str | None = None
    """The name on that pass, for as long as the pass is kept."""

    @property
    def allowed(self) -> bool:
        """Whether the rules allowed the request, whatever the lock then did."""
        return self.outcome in _OUTCOMES.values()

    @property
    def decision(self) -> Literal["allowed", "refused"] | None:
        """None for an event that is not a request."""
        return "allowed" if self.allowed else "refused" if self.outcome is Outcome.REFUSED else None

    @property
    def granted(self) -> bool:
        """Whether the request was allowed and the door was unlocked."""
        return self.outcome is Outcome.GRANTED

    def with_relay(self, relay: Relay) -> "Event":
        return replace(self, relay=relay, outcome=_OUTCOMES[relay])


@dataclass(frozen=True, slots=True)
class Filter:
    """Which events are wanted. A field that is None matches all."""

    person_id: str | None = None
    door: str | None = None
    outcome: Outcome | None = None
    since: datetime | None = None
    until: datetime | None = None
    """Not included."""
    nearest_id: str | None = None


EVERYTHING = Filter()

_STORED = [column.name for column in events.columns if column.name != "number"]
_NEAREST = select(nearest_members.c.person_id).where(nearest_members.c.event_number == events.c.number)
_PASS = select(pass_uses.c.pass_id).where(pass_uses.c.event_number == events.c.number)
_DERIVED = {
    "pass_id": _PASS.scalar_subquery(),
    "visitor": _PASS.join(visitors, visitors.c.pass_id == pass_uses.c.pass_id)
    .with_only_columns(visitors.c.name)
    .scalar_subquery(),
    "person": select(names.c.name).where(names.c.person_id == events.c.person_id).scalar_subquery(),
    "has_picture": exists().where(pictures.c.event_number == events.c.number),
    "nearest_id": _NEAREST.scalar_subquery(),
    "nearest": _NEAREST.join(names, names.c.person_id == nearest_members.c.person_id)
    .with_only_columns(names.c.name)
    .scalar_subquery(),
}
_EVENTS = select(*(_DERIVED[f.name] if f.name in _DERIVED else events.c[f.name] for f in fields(Event)))
_RELAY_COLUMN = [f.name for f in fields(Event)].index("relay")


def add(connection: Connection, event: Event) -> Event:
    result = connection.execute(events.insert(), {name: getattr(event, name) for name in _STORED})
    number = result.inserted_primary_key[0]  # type: ignore[index]
    if event.nearest_id:
        values = {"event_number": number, "person_id": event.nearest_id}
        connection.execute(nearest_members.insert(), values)
    if event.pass_id:
        connection.execute(pass_uses.insert(), {"event_number": number, "pass_id": event.pass_id})
    return replace(event, number=number)


def update(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(events.update().where(events.c.number == number).values(values))


def get(connection: Connection, number: int) -> Event | None:
    row = connection.execute(_EVENTS.where(events.c.number == number)).first()
    return _event(row) if row else None


def page(
    connection: Connection, wanted: Filter, limit: int, beyond: int | None = None, oldest_first: bool = False
) -> list[Event]:
    """Up to ``limit`` events, going on from the one numbered ``beyond``.

    The whole log is in the order of writing, which a wrong clock cannot upset. A filtered one is in
    the order of time, which its indexes serve.
    """
    order = [events.c.number] if wanted == EVERYTHING else [events.c.time, events.c.number]
    query = _filtered(wanted).order_by(*(column if oldest_first else column.desc() for column in order))
    if beyond is not None:
        place = select(*order).where(events.c.number == beyond)
        # Retention goes by time, and a host's events can arrive late, so numbers may have gaps anywhere.
        last = (beyond,) if wanted == EVERYTHING else connection.execute(place).first()
        if last is None:
            # Retention took it, and all older ones with it.
            return page(connection, wanted, limit, oldest_first=True) if oldest_first else []
        query = query.where(tuple_(*order) > tuple(last) if oldest_first else tuple_(*order) < tuple(last))
    return [_event(row) for row in connection.execute(query.limit(limit))]


_AFTER = (
    _EVENTS.where(events.c.number > bindparam("after")).order_by(events.c.number).limit(bindparam("most"))
)


def after(connection: Connection, number: int, limit: int) -> list[Event]:
    """What was written after the event with this number, oldest first."""
    return [_event(row) for row in connection.execute(_AFTER, {"after": number, "most": limit})]


def count(connection: Connection, wanted: Filter, reason: str | None = None) -> int:
    query = _filtered(wanted).with_only_columns(func.count(), maintain_column_froms=True)
    return connection.execute(query.where(events.c.reason == reason) if reason else query).scalar_one()


def admits(wanted: Filter, event: Event) -> bool:
    return (
        all(
            getattr(wanted, name) in (None, getattr(event, name))
            for name in ("person_id", "door", "outcome", "nearest_id")
        )
        and (wanted.since is None or event.time >= wanted.since)
        and (wanted.until is None or event.time < wanted.until)
    )


def delete_before(connection: Connection, time: datetime, limit: int) -> int:
    oldest = select(events.c.number).where(events.c.time < time).limit(limit)
    return connection.execute(events.delete().where(events.c.number.in_(oldest))).rowcount


def add_picture(connection: Connection, event: Event, portrait: bytes) -> None:
    values = {"event_number": event.number, "person_id": event.person_id, "time": event.time}
    connection.execute(pictures.insert(), {**values, "portrait": portrait})


def picture(connection: Connection, number: int) -> bytes | None:
    return connection.scalar(select(pictures.c.portrait).where(pictures.c.event_number == number))


def delete_pictures(connection: Connection, of_members: bool, before: datetime | None = None) -> int:
    query = pictures.delete().where(pictures.c.person_id.is_not(None) == of_members)
    return connection.execute(query.where(pictures.c.time < before) if before else query).rowcount


def keep_newest_pictures(connection: Connection, count: int) -> None:
    newest = select(pictures.c.event_number).order_by(pictures.c.event_number.desc())
    connection.execute(
        pictures.delete().where(pictures.c.event_number <= newest.offset(count).limit(1).scalar_subquery())
    )


def _filtered(wanted: Filter) -> Select[*tuple[Any, ...]]:
    query = _EVENTS
    for name in ("person_id", "door", "outcome"):
        if value := getattr(wanted, name):
            # One person has few events, so their index must win over those of doors and outcomes.
            column = events.c[name] + "" if wanted.person_id and name != "person_id" else events.c[name]
            query = query.where(column == value)
    if wanted.nearest_id:
        near = select(nearest_members.c.event_number).where(nearest_members.c.person_id == wanted.nearest_id)
        query = query.where(events.c.number.in_(near))
    if wanted.since:
        query = query.where(events.c.time >= wanted.since)
    return query.where(events.c.time < wanted.until) if wanted.until else query


def _event(row: Row[*tuple[Any, ...]]) -> Event:
    values = list(row)
    values[1:3] = Kind(row.kind), Outcome(row.outcome)
    values[_RELAY_COLUMN] = row.relay and Relay(row.relay)
    return Event(*values)
