"""Queries on each door's mode, and on whether the rules for every door apply to it."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from accessctl.policy.records import Mode
from accessctl.store import facts
from accessctl.store.schema import doors

_AWAITS_FIRST_DOORS = "awaits_first_doors"
_STRICTEST_FIRST = (Mode.LOCKDOWN, Mode.SHADOW, Mode.NORMAL)


@dataclass(frozen=True, slots=True)
class DoorState:
    """What is stored about a door. Its wiring is in config.toml."""

    id: str
    mode: Mode = Mode.NORMAL
    mode_changes: int = 0
    """Lets a running door notice a lockdown that was lifted and set again while it was not looking."""
    shares_rules: bool | None = None
    """Whether the rules for every door apply here. None until an admin has said, and they do not."""
    is_configured: bool = True
    """False if the door was missing from config.toml when the service last started."""
    open_until: datetime | None = None
    """The end of the event for which an admin last held the door open."""

    @property
    def is_held(self) -> bool:
        return self.open_until is not None and datetime.now(UTC) < self.open_until


_DOORS = select(doors).order_by(doors.c.id)


def stored(connection: Connection) -> dict[str, DoorState]:
    rows = connection.execute(_DOORS)
    return {door: DoorState(door, Mode(mode), *rest) for door, mode, *rest in rows}


def get(connection: Connection, door: str) -> DoorState:
    return get_many(connection, [door])[door]


def get_many(connection: Connection, door_ids: Iterable[str]) -> dict[str, DoorState]:
    """A door that is new, or is back, may be another one renamed, so it takes the strictest mode of all."""
    known = stored(connection)
    strictest = min([Mode.NORMAL, *(state.mode for state in known.values())], key=_STRICTEST_FIRST.index)
    states = (known.get(door) or DoorState(door, is_configured=False) for door in door_ids)
    return {
        state.id: state if state.is_configured else replace(state, mode=strictest, is_configured=True)
        for state in states
    }


def put(connection: Connection, state: DoorState) -> None:
    if not connection.execute(doors.update().where(doors.c.id == state.id).values(asdict(state))).rowcount:
        connection.execute(doors.insert().values(asdict(state)))


def awaits_first_doors(connection: Connection) -> bool:
    return facts.get(connection, _AWAITS_FIRST_DOORS) is not None


def add_first_doors(connection: Connection, door_ids: Collection[str]) -> None:
    """The doors that a site has when its database is made or upgraded follow the rules for every door."""
    if awaits_first_doors(connection):
        known = stored(connection)
        for door in door_ids:
            put(connection, replace(known.get(door, DoorState(door)), shares_rules=True))
        facts.delete(connection, _AWAITS_FIRST_DOORS)
