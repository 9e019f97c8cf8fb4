"""Logs alarms, and keeps those that must not go unseen until an admin acknowledges them."""

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.site import audit, log
from accessctl.site.site import Site
from accessctl.store import alarms
from accessctl.store.alarms import Alarm as Alarm
from accessctl.store.events import Event, Kind, Outcome

FORCED, UNLOCK, FORMER_RELAY = "forced", "unlock", "former relay"
ATTACKS = ("attack", "face lockout", "keypad", "cards", "tamper")
"""They are set again and again while their cause lasts, so only a new message is a new attack."""
LATCHING = (FORCED, UNLOCK, FORMER_RELAY, *ATTACKS)
"""These report something that happened, so they outlast their cause and a restart."""


def record(site: Site, event: Event) -> Event:
    """Log that an alarm was raised, has changed or has cleared."""
    with site.db.write() as connection:
        latch(connection, event)
        return log.append(site, connection, event)


def latch(connection: Connection, event: Event) -> None:
    """Keep the event's alarm for an admin, or let it go, if it is of a kind that waits for one."""
    if event.decided_by in LATCHING and event.outcome is Outcome.ALARM:
        alarms.put(connection, Alarm(event.door, event.decided_by, event.reason, event.time))
    elif event.decided_by in LATCHING:
        alarms.delete(connection, event.door, event.decided_by)


def unacknowledged(site: Site) -> list[Alarm]:
    with site.db.read() as connection:
        return alarms.unacknowledged(connection)


def acknowledge(site: Site, actor: Actor, door: str | None = None, name: str | None = None) -> list[Alarm]:
    """Clear the waiting alarms, or only those with this door or name, and return them."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        waiting = alarms.unacknowledged(connection)
        chosen = [alarm for alarm in waiting if door in (None, alarm.door) and name in (None, alarm.name)]
        for alarm in chosen:
            alarms.delete(connection, alarm.door, alarm.name)
            reason = f"acknowledged: {alarm.message}"
            event = Event(
                alarm.door, Kind.ALARM, Outcome.NOTICE, reason, decided_by=alarm.name, actor=actor.name
            )
            log.append(site, connection, event)
            audit.record(connection, actor, "acknowledged an alarm", detail=f"{alarm.door}: {alarm.name}")
    return chosen
