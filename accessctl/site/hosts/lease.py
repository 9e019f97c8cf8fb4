"""How long a host may go on deciding from a copy that it cannot check against the server."""

import json
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection

from accessctl.hardware import timekeeping
from accessctl.site.site import Site
from accessctl.store import facts

LEASE, DOORS, REMOVED = "host_lease", "host_doors", "host_removed"
"""The names of facts in a host's copy."""

NOT_READY = "this host has not yet copied the site's records from the server"
WAS_REMOVED = "this host was removed from the site"


@dataclass(frozen=True, slots=True)
class _Reading:
    """The copy's age at one moment, from which its age at any later one follows."""

    contact_boot: str
    contact_time: float
    """When the copy was last known to be current, on this machine's wall clock."""
    boot: str
    uptime: float
    age: float

    def age_now(self) -> float:
        """No setting of the clock changes it within a boot. After a restart it is the more that either shows.

        The time for which the machine was off is known only from the wall clock.
        """
        boot, uptime = timekeeping.boot_id(), timekeeping.uptime()
        running = self.age + (uptime - self.uptime if boot == self.boot and uptime >= self.uptime else uptime)
        return (
            running if boot and boot == self.contact_boot else max(running, time.time() - self.contact_time)
        )


def limit_of(site: Site) -> float:
    return site.settings.hosts.offline_hours * 3600


def fault(site: Site, door: str | None = None) -> str | None:
    """Why the host's doors, or this one, refuse all but the exit button. None if they do not."""
    if not site.is_host:
        return None
    with site.db.read() as connection:
        return fault_in(site, connection, door)


def fault_in(site: Site, connection: Connection, door: str | None) -> str | None:
    known = facts.starting(connection, "host_")
    if REMOVED in known:
        return WAS_REMOVED
    if LEASE not in known:
        return NOT_READY
    if door is not None and door not in known[DOORS].split():
        return f'the server has not given this host a door "{door}"'
    if _Reading(**json.loads(known[LEASE])).age_now() > limit_of(site):
        return (
            f"this host has been cut off from the server for over {site.settings.hosts.offline_hours:g} hours"
        )
    return None


def last_contact(site: Site) -> datetime | None:
    """When the copy was last known to be current. While it is kept so, this is up to a minute old."""
    with site.db.read() as connection:
        stored = facts.get(connection, LEASE)
    return datetime.fromtimestamp(_Reading(**json.loads(stored)).contact_time, UTC) if stored else None


def note(connection: Connection, current_at: float | None) -> None:
    """Store the copy's age, so that a restart cannot take it back.

    ``current_at`` is the uptime at which the copy was last known to be current, or None if that is on record.
    """
    boot, uptime = timekeeping.boot_id(), timekeeping.uptime()
    if current_at is not None:
        reading = _Reading(boot, time.time() - (uptime - current_at), boot, uptime, uptime - current_at)
    elif stored := facts.get(connection, LEASE):
        last = _Reading(**json.loads(stored))
        reading = _Reading(last.contact_boot, last.contact_time, boot, uptime, last.age_now())
    else:
        return
    facts.put(connection, LEASE, json.dumps(asdict(reading)))
