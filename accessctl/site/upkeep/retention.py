"""Deletes what has been kept long enough. Deletions are announced a week ahead, and audited."""

import json
import logging
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Connection

from accessctl.actor import SERVICE
from accessctl.site import audit
from accessctl.site.cards import unknown
from accessctl.site.doors import clock
from accessctl.site.passes import passes
from accessctl.site.people import erasure
from accessctl.site.reports import counting
from accessctl.site.site import Site
from accessctl.store import audit as audit_log
from accessctl.store import cards, door_memory, events, facts, people

NOTICE = timedelta(days=7)

_MAX_STEP = timedelta(days=2)
_LAST_RUN = "retention_time"
_PERIOD = "retention_period:"
_BATCH = 500

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Erasure:
    """The erasure of somebody who has lapsed, or whose last day has passed."""

    person_id: str
    name: str
    day: date
    """The first day on which it may happen."""
    announced: bool


@dataclass(frozen=True, slots=True)
class Period:
    """A retention period that has been announced, and when it takes over from the one before."""

    what: str
    days: int
    starts: date
    days_before: int | None

    def days_on(self, day: date) -> int | None:
        return self.days if day >= self.starts else self.days_before


def expire_pictures(site: Site) -> None:
    """Also finishes any erasure that a crash or a busy journal left half done.

    Pictures get no notice, since keeping them for longer than was promised would itself be the harm.
    """
    now, kept = datetime.now(UTC), site.settings.retention
    with site.db.write() as connection:
        deleted = events.delete_pictures(connection, True, now - timedelta(days=kept.member_picture_days))
        deleted += events.delete_pictures(
            connection, False, now - timedelta(hours=kept.stranger_picture_hours)
        )
        if deleted:
            audit.record(connection, SERVICE, "deleted old pictures of refusals", detail=str(deleted))
        if cards.delete_unknown(connection, now - unknown.KEPT_FOR):
            cards.scrub(connection)
    erasure.finish_erasures(site)
    site.db.clear_traces(timeout=1)


def expire_records(site: Site) -> None:
    """Old entries of the log and the audit log, ended passes, and people whose last day is long past."""
    if clock.fault(site):
        return
    now = _cautious_now(site)
    today = now.astimezone(site.zone).date()
    if days := period_in_force(site, "log entries", site.settings.retention.log_days):
        _expire_logs(site, now - timedelta(days=days))
    passes.delete_ended(site, now - timedelta(days=site.settings.retention.pass_days))
    with site.db.write() as connection:
        # A running door drops its own within an hour. These are left by a door that was removed.
        door_memory.delete_incidents(connection, now - timedelta(days=1))
    _announce_erasures(site, today)

    def due(connection: Connection) -> list[str]:
        return [
            one.person_id for one in _planned(site, connection, today) if one.announced and one.day <= today
        ]

    erasure.erase_expired(site, due)


def announced_erasures(site: Site) -> list[Erasure]:
    """The soonest first."""
    with site.db.read() as connection:
        planned = _planned(site, connection, datetime.now(site.zone).date())
    return sorted((one for one in planned if one.announced), key=lambda one: one.day)


def shortened_periods(site: Site) -> list[Period]:
    """The shorter retention periods that have been announced, and are not yet in force."""
    with site.db.read() as connection:
        periods = [_period(stored) for stored in facts.starting(connection, _PERIOD).values()]
        today = _day_of_last_run(site, connection)
    return [period for period in periods if period.days_before and period.starts > today]


def period_in_force(site: Site, what: str, days: int) -> int | None:
    """How many days ``what`` is kept for just now, when the configuration says ``days``.

    A longer period holds at once. A shorter one is announced first, so that a typo destroys nothing. So is
    the very first, and until it begins the answer is None.
    """
    with site.db.write() as connection:
        today, stored = _day_of_last_run(site, connection), facts.get(connection, _PERIOD + what)
        period = _period(stored) if stored else None
        in_force = period.days_on(today) if period else None
        if period and period.days == days:
            return in_force
        is_longer = in_force is not None and days >= in_force
        starts = today if is_longer else today + NOTICE
        facts.put(connection, _PERIOD + what, json.dumps([what, days, starts.isoformat(), in_force]))
        detail = f"{what} older than {days} days, from {starts} on"
        audit.record(connection, SERVICE, "announced deletions", detail=detail)
        logger.info("The nightly job will delete %s.", detail)
        return days if is_longer else in_force


def _day_of_last_run(site: Site, connection: Connection) -> date:
    last = facts.get(connection, _LAST_RUN)
    return (datetime.fromisoformat(last) if last else datetime.now(UTC)).astimezone(site.zone).date()


def _period(stored: str) -> Period:
    what, days, starts, days_before = json.loads(stored)
    return Period(what, days, date.fromisoformat(starts), days_before)


def _expire_logs(site: Site, before: datetime) -> None:
    """In batches, so that no door waits. The first one is audited for them all."""
    day = before.astimezone(site.zone).date()
    with site.db.write() as connection:
        old = events.count(connection, events.Filter(until=before))
        if old := old + audit_log.delete_before(connection, before):
            audit.record(connection, SERVICE, "deleted old log entries", detail=f"{old}, up to {day}")
        deleted = events.delete_before(connection, before, _BATCH)
    while deleted == _BATCH:
        with site.db.write() as connection:
            deleted = events.delete_before(connection, before, _BATCH)
    counting.forget_before(site, before)


def _announce_erasures(site: Site, today: date) -> None:
    real_today = datetime.now(site.zone).date()
    with site.db.write() as connection:
        for one in _planned(site, connection, today):
            if not one.announced and one.day <= today + _notice(site):
                people.update(connection, one.person_id, erasure_announced_at=datetime.now(UTC))
                day = max(one.day, real_today + _notice(site))
                audit.record(connection, SERVICE, "announced an erasure", one.person_id, f"on {day}")
                logger.warning("An expired person will be erased on %s. The dashboard says who.", day)
            elif one.announced and one.day > real_today + _notice(site):
                # The period has been made longer, so there will be a new announcement in time.
                people.update(connection, one.person_id, erasure_announced_at=None)


def _planned(site: Site, connection: Connection, today: date) -> list[Erasure]:
    return [_erasure_of(site, expiry, today) for expiry in people.expired_before(connection, today)]


def _erasure_of(site: Site, expiry: people.Expiry, today: date) -> Erasure:
    """The period counts from a lapse, or from the later of the last day and the day when it was typed."""
    starts = [expiry.lapsed_at.astimezone(site.zone).date()] if expiry.lapsed_at else []
    if expiry.last_day:
        starts.append(max(expiry.last_day, expiry.set_at.astimezone(site.zone).date()))
    start = min(starts)
    announced_on = expiry.announced_at.astimezone(site.zone).date() if expiry.announced_at else today
    day = max(
        start + timedelta(days=site.settings.retention.expired_people_days + 1), announced_on + _notice(site)
    )
    return Erasure(expiry.person_id, expiry.name, day, expiry.announced_at is not None)


def _notice(site: Site) -> timedelta:
    return min(NOTICE, timedelta(days=site.settings.retention.expired_people_days))


def _cautious_now(site: Site) -> datetime:
    """At most two days on from the last run, so that a clock set years ahead cannot empty the site."""
    now = datetime.now(UTC)
    with site.db.write() as connection:
        if last := facts.get(connection, _LAST_RUN):
            now = min(now, datetime.fromisoformat(last) + _MAX_STEP)
        facts.put(connection, _LAST_RUN, now.isoformat())
    return now
