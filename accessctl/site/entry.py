"""Decides each attempt at a door on the records as they are, and logs it in the same transaction."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from accessctl.access.rules import Mode, Moment, Refusal, Standing, find_refusal, is_held_open
from accessctl.hardware import timekeeping
from accessctl.site.site import Site
from accessctl.store import events, facts, people, rules
from accessctl.store.events import Event, Kind, Outcome, Relay
from accessctl.visits.verdict import Verdict

MAX_PICTURES = 500
TRUSTED_BOOT = "clock_trusted_in_boot"

_LAST_EVENT = "last_event_time"


def claim_of(door: str, verdict: Verdict) -> Event:
    """A visit as the camera alone would decide it."""
    return Event(
        door,
        Kind.VISIT,
        Outcome.GRANTED if verdict.passed else Outcome.REFUSED,
        str(verdict.reason),
        verdict.person,
        recognized=verdict.person is not None,
        score=verdict.score,
        decided_by=verdict.decided_by,
        cover=str(verdict.occlusion),
        seconds=verdict.seconds,
        threshold=verdict.threshold,
        liveness=verdict.liveness,
        face_size=verdict.face_size,
        nearest_id=None if verdict.person else verdict.candidate,
    )


def refused(claim: Event, refusal: Refusal) -> Event:
    return replace(claim, outcome=Outcome.REFUSED, reason=str(refusal), relay=None)


def decide(
    site: Site, claim: Event, act_by: float = math.inf, portrait: Callable[[], bytes] | None = None
) -> Event:
    """The lock may move if what comes back has ``Relay.ORDERED``; by then it is on disk.

    ``act_by`` is the monotonic time at which the evidence goes stale. ``portrait`` is asked for only if a
    picture is to be kept.
    """
    with site.db.write() as connection:
        event = _judged(site, connection, claim)
        if event.granted and time.monotonic() > act_by:
            event = refused(event, Refusal.STALE)
        event = _log(site, connection, event)
        if portrait and _keeps_picture(site, event):
            events.add_picture(connection, event, portrait())
            events.keep_newest_pictures(connection, MAX_PICTURES)
    return event


def rehearse(site: Site, claim: Event) -> Event:
    """What ``decide`` would say now, with nothing written."""
    with site.db.read() as connection:
        return _judged(site, connection, claim)


def _keeps_picture(site: Site, event: Event) -> bool:
    retention = site.settings.retention
    period = retention.member_picture_days if event.person_id else retention.stranger_picture_hours
    return period > 0 and not event.granted


def record(site: Site, event: Event) -> Event:
    """Log something that opens no door."""
    with site.db.write() as connection:
        return _log(site, connection, event)


def amend(site: Site, event: Event, **values: object) -> None:
    with site.db.write() as connection:
        events.update(connection, event.number, **values)


def mode_of(site: Site, door: str) -> Mode:
    with site.db.read() as connection:
        return _mode(connection, door)


def set_mode(site: Site, door: str, mode: Mode) -> None:
    site.check_door(door)
    with site.db.write() as connection:
        if _mode(connection, door) is not mode:
            facts.put(connection, f"mode:{door}", mode)
            _log(site, connection, Event(door, Kind.MODE, Outcome.NOTICE, f"mode set to {mode}"))


def should_hold_open(site: Site, door: str) -> bool:
    schedule = site.settings.doors[door].hold_open
    if not schedule:
        return False
    with site.db.read() as connection:
        return is_held_open(schedule, _mode(connection, door), _now(site, connection))


def clock_fault(site: Site) -> str | None:
    with site.db.read() as connection:
        return _clock_fault(site, connection)


def trust_clock(site: Site) -> None:
    """For when the clock is right: it was set by hand, or the last event's time was wrong."""
    with site.db.write() as connection:
        facts.put(connection, TRUSTED_BOOT, timekeeping.boot_id())
        facts.put(connection, _LAST_EVENT, datetime.now(UTC).isoformat())


def _judged(site: Site, connection: Connection, claim: Event) -> Event:
    assert claim.door
    person = people.get(connection, claim.person_id) if claim.person_id else None
    event = replace(claim, person_id=person.id if person else None, person=person.name if person else None)
    if claim.nearest_id:
        nearest = people.get(connection, claim.nearest_id)
        event = replace(
            event, nearest_id=nearest.id if nearest else None, nearest=nearest.name if nearest else None
        )
    if not event.granted:
        return event
    mode = _mode(connection, claim.door)
    if claim.kind in (Kind.VISIT, Kind.PIN):
        standing = None
        if person:
            permits = rules.permits(connection, person.id, claim.door)
            standing = Standing(permits, person.suspended, person.valid_from, person.valid_until)
        if refusal := find_refusal(standing, mode, _now(site, connection)):
            return refused(event, refusal)
    elif mode is Mode.LOCKDOWN and claim.kind is not Kind.EXIT:
        return refused(event, Refusal.LOCKDOWN)
    return replace(event, relay=Relay.SHADOW if mode is Mode.SHADOW else Relay.ORDERED)


def _log(site: Site, connection: Connection, event: Event) -> Event:
    if not _clock_fault(site, connection):
        facts.put(connection, _LAST_EVENT, datetime.now(UTC).isoformat())
    return events.add(connection, event)


def _mode(connection: Connection, door: str) -> Mode:
    return Mode(facts.get(connection, f"mode:{door}") or Mode.NORMAL)


def _now(site: Site, connection: Connection) -> Moment:
    local = datetime.now(site.zone)
    return Moment(local, rules.is_holiday(connection, local.date()), not _clock_fault(site, connection))


def _clock_fault(site: Site, connection: Connection) -> str | None:
    last = facts.get(connection, _LAST_EVENT)
    return site.clock.find_fault(
        datetime.now(UTC), time.monotonic(), datetime.fromisoformat(last) if last else None
    )
