"""The site's time, and whether it can be believed."""

import time
from datetime import UTC, datetime

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.hardware import timekeeping
from accessctl.policy.records import Moment
from accessctl.site import audit
from accessctl.site.site import Site
from accessctl.store import facts

_TRUSTED_BOOT = "clock_trusted_in_boot"
_LAST_EVENT = "last_event_time"


def now(site: Site, connection: Connection) -> Moment:
    return Moment(datetime.now(site.zone), time.monotonic(), not _fault(site, connection))


def fault(site: Site) -> str | None:
    """Why the clock is doubted, if it is."""
    with site.db.read() as connection:
        return _fault(site, connection)


def trust(site: Site, actor: Actor) -> None:
    """For when the clock is right: it was set by hand, or the last event's time was wrong."""
    actor.require(Role.ADMIN)
    with site.db.write() as connection:
        facts.put(connection, _TRUSTED_BOOT, timekeeping.boot_id())
        facts.put(connection, _LAST_EVENT, datetime.now(UTC).isoformat())
        audit.record(connection, actor, "trusted the clock")


def check_timekeeping(site: Site) -> None:
    """Find out whether the machine has only gone on from a saved time."""
    with site.db.read() as connection:
        vouched_for = facts.get(connection, _TRUSTED_BOOT) == timekeeping.boot_id()
    site.clock.is_guessing = not vouched_for and timekeeping.runs_on_saved_time()


def note_event(site: Site, connection: Connection) -> None:
    """Remember the time of the latest event, so that a clock which goes back is noticed."""
    if not _fault(site, connection):
        facts.put(connection, _LAST_EVENT, datetime.now(UTC).isoformat())


def _fault(site: Site, connection: Connection) -> str | None:
    last = facts.get(connection, _LAST_EVENT)
    return site.clock.find_fault(
        datetime.now(UTC), time.monotonic(), datetime.fromisoformat(last) if last else None
    )
