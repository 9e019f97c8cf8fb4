"""Holds a door open until a given time, for an event."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import UserError
from accessctl.policy.records import Mode
from accessctl.site import audit, log
from accessctl.site.doors import clock, profiles, times
from accessctl.site.site import Site
from accessctl.store import doors
from accessctl.store.events import Event, Kind, Outcome

MAX_HOLD = timedelta(hours=24)


def hold_open(site: Site, actor: Actor, door: str, until: str) -> datetime:
    """From now until then, in place of any earlier hold. A change of the door's mode ends it."""
    actor.require(Role.ADMIN, "Holding a door open")
    if not (profile := profiles.of_door(site, door)).is_described:
        raise UserError(f'Not held open: the host "{profile.host}" has not joined, or is out of touch.')
    if not profile.can_be_held_open:
        raise UserError("This door's lock relocks by itself. To hold it open, give it a lock_url.")
    if fault := clock.fault(site):
        raise UserError(f"Not held open: {fault}.")
    now = datetime.now(UTC)
    end = times.read_end(until, site.zone, now)
    words = times.in_words(end, site.zone)
    if end <= now:
        raise UserError(
            f"{words} has already passed. Use the 24-hour clock and, after midnight, give the date."
        )
    if end - now > MAX_HOLD:
        raise UserError(f"A door is held open for {MAX_HOLD // timedelta(hours=1)} hours at most.")
    with site.db.write() as connection:
        state = doors.get(connection, door)
        if state.mode is not Mode.NORMAL:
            raise UserError(f"Not held open: the door is in {state.mode} mode.")
        doors.put(connection, replace(state, open_until=end))
        _note(site, connection, actor, door, f"to be held open until {words}")
        audit.record(connection, actor, "held a door open", detail=f"{door}: until {words}")
    return end


def end_hold(site: Site, actor: Actor, door: str) -> bool:
    """Whether there was one to end. Opening hours go on."""
    actor.require(Role.ADMIN, "Ending a hold")
    site.check_door(door)
    with site.db.write() as connection:
        state = doors.get(connection, door)
        if not state.is_held:
            return False
        doors.put(connection, replace(state, open_until=None))
        _note(site, connection, actor, door, "the hold was ended early")
        audit.record(connection, actor, "ended a door's hold", detail=door)
    return True


def _note(site: Site, connection: Connection, actor: Actor, door: str, reason: str) -> None:
    log.append(site, connection, Event(door, Kind.HOLD_OPEN, Outcome.NOTICE, reason, actor=actor.name))
