"""Takes the batches that hosts have left into the server's log, each event exactly once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pydantic import ValidationError
from sqlalchemy import Connection

from accessctl.site.doors import alarms
from accessctl.site.doors.decisions import MAX_PICTURES
from accessctl.site.hosts.entries import MAX_ENTRIES, Entry, complaint
from accessctl.site.site import Site
from accessctl.store import cards, events
from accessctl.store.events import CREDENTIALS, Event, Kind, Outcome, Relay
from accessctl.store.hosts import arrivals, exchange, registry
from accessctl.store.hosts.arrivals import Logged
from accessctl.store.hosts.registry import Host

_BYTES_A_TRANSACTION = 100_000
"""About 300 events, because a lockdown waits for it."""


@dataclass(frozen=True, slots=True)
class _Arrival:
    host: Host
    event: Event
    unknown_card: str | None = None
    portrait: bytes | None = None


def is_backed_up(site: Site) -> bool:
    """Whether enough is waiting to fill a transaction, as after an outage."""
    return (_waiting_bytes(site) or 0) >= _BYTES_A_TRANSACTION


def take_in(site: Site) -> list[Event]:
    """The oldest of the waiting batches. Gives the events whose outcome has become known."""
    if _waiting_bytes(site) is None:
        return []
    with site.db.write() as connection:
        batches = [
            batch for batch in exchange.take_batches(connection, _BYTES_A_TRANSACTION) if batch.is_usable
        ]
        hosts, now = {host.id: host for host in registry.all_hosts(connection)}, datetime.now(UTC)
        arrived = {
            one.event.id: one for batch in batches for one in _read(hosts[batch.host_id], batch.text, now)
        }
        logged = arrivals.logged(connection, list(arrived))
        answered = [
            _update(connection, logged[event_id], one.event)
            for event_id, one in arrived.items()
            if event_id in logged and logged[event_id].host_id == one.host.id
        ]
        added = _add(site, connection, [one for event_id, one in arrived.items() if event_id not in logged])
        exchange.note_received(connection, batches)
    return [event for event in (*answered, *added) if event and event.outcome is not Outcome.UNCONFIRMED]


def _waiting_bytes(site: Site) -> int | None:
    with site.db.read() as connection:
        return exchange.waiting_bytes(connection)


def _read(host: Host, batch: str, now: datetime) -> list[_Arrival]:
    lines, found = batch.split("\n", MAX_ENTRIES), []
    for line in lines[:MAX_ENTRIES]:
        try:
            entry = Entry.model_validate_json(line)
            found.append(_Arrival(host, entry.as_event(host, now), entry.unknown_card, entry.portrait))
        except (ValidationError, OverflowError):
            continue
    if unread := len(lines) - len(found):
        found.append(_Arrival(host, complaint(host, f"sent entries that could not be read: {unread}")))
    return found


def _update(connection: Connection, logged: Logged, event: Event) -> Event | None:
    """The relay answers once and a door opens once. Nothing else of an entry ever changes."""
    if event.opened and not logged.opened and logged.relay:
        events.update(connection, logged.number, opened=True)
    if logged.relay != Relay.ORDERED or event.relay in (None, Relay.ORDERED):
        return None
    events.update(connection, logged.number, relay=event.relay, outcome=event.outcome)
    return events.get(connection, logged.number)


def _add(site: Site, connection: Connection, new: Sequence[_Arrival]) -> list[Event]:
    """Whoever was erased meanwhile stays out of them."""
    named = {one for arrival in new for one in (arrival.event.person_id, arrival.event.nearest_id) if one}
    people = arrivals.known_people(connection, named)
    passes = arrivals.known_passes(connection, {one.event.pass_id for one in new if one.event.pass_id})

    def on_record(event: Event) -> Event:
        return replace(
            event,
            person_id=event.person_id if event.person_id in people else None,
            nearest_id=event.nearest_id if event.nearest_id in people else None,
            pass_id=event.pass_id if event.pass_id in passes else None,
        )

    added = arrivals.add(connection, [(one.host.id, on_record(one.event)) for one in new])
    for one, event in zip(new, added, strict=True):
        if event.kind is Kind.ALARM and event.door:
            alarms.latch(connection, event)
        if one.unknown_card and event.kind is Kind.CARD:
            cards.add_unknown(connection, event, one.unknown_card)
        if one.portrait and event.person_id == one.event.person_id and _is_picture_kept(site, event):
            events.add_picture(connection, event, one.portrait)
    if any(one.portrait for one in new):
        events.keep_newest_pictures(connection, MAX_PICTURES)
    return events.after(connection, min(event.number for event in added) - 1, len(added)) if added else []


def _is_picture_kept(site: Site, event: Event) -> bool:
    kept = site.settings.retention
    period = (
        timedelta(kept.member_picture_days)
        if event.person_id
        else timedelta(hours=kept.stranger_picture_hours)
    )
    is_refusal = event.kind in CREDENTIALS and not event.allowed
    return is_refusal and bool(period) and datetime.now(UTC) - event.time < period
