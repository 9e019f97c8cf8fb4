"""Writing, reading and exporting the log."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import NotFoundError, UserError
from accessctl.site import spreadsheet
from accessctl.site.doors import clock
from accessctl.site.site import Site
from accessctl.store import activity, events
from accessctl.store.events import CREDENTIALS as CREDENTIALS
from accessctl.store.events import EVERYTHING as EVERYTHING
from accessctl.store.events import Event as Event
from accessctl.store.events import Filter as Filter
from accessctl.store.events import Kind as Kind
from accessctl.store.events import Outcome as Outcome
from accessctl.store.events import Relay as Relay

FIELDS = (
    *("number", "id", "time", "door", "kind", "outcome", "granted", "person", "person_id", "reason"),
    *("recognized", "score", "decided_by", "cover", "seconds", "relay", "opened", "threshold", "liveness"),
    *("decision", "actor", "pass_id", "visitor"),
)

_PAGE = 500
_ANSWER_TIMEOUT = timedelta(seconds=10)
_AGES = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}


def append(site: Site, connection: Connection, event: Event) -> Event:
    """Log an event in the caller's transaction, and give it its number."""
    clock.note_event(site, connection)
    return events.add(connection, event)


def record(site: Site, event: Event) -> Event:
    """Log something that opens no door."""
    with site.db.write() as connection:
        return append(site, connection, event)


def latest(site: Site, wanted: Filter, limit: int, before: int | None = None) -> list[Event]:
    """Newest first, going back from the event numbered ``before``."""
    with site.db.read() as connection:
        return events.page(connection, wanted, limit, before)


def everything(site: Site, wanted: Filter) -> Iterator[Event]:
    """Oldest first, a page at a time, so that a slow reader holds nothing open."""
    last = None
    while True:
        with site.db.read() as connection:
            page = events.page(connection, wanted, _PAGE, last, oldest_first=True)
        yield from page
        if len(page) < _PAGE:
            return
        last = page[-1].number


def get(site: Site, number: int) -> Event:
    with site.db.read() as connection:
        if event := events.get(connection, number):
            return event
    raise NotFoundError("There is no such entry. It may be older than the log is kept.")


def picture(site: Site, actor: Actor, number: int) -> bytes | None:
    """The portrait that was kept with a refusal."""
    actor.require(Role.ADMIN)
    with site.db.read() as connection:
        return events.picture(connection, number)


def count_by_period(
    site: Site, outcomes: Sequence[Outcome], periods: Sequence[tuple[datetime, datetime]]
) -> list[list[int]]:
    """For each period, how many events had each outcome."""
    with site.db.read() as connection:
        return activity.count_by_period(connection, outcomes, periods)


def newest_number(site: Site) -> int:
    return next((event.number for event in latest(site, EVERYTHING, 1)), 0)


def written_after(site: Site, number: int) -> list[Event]:
    """The next page of events, oldest first."""
    with site.db.read() as connection:
        return events.after(connection, number, _PAGE)


def follow(site: Site, wanted: Filter, after: int) -> Iterator[list[Event]]:
    """What is new, five times a second and for ever. Most of the lists are empty.

    Each event is given only once, so an unlock is held back for a few seconds until its relay has answered.
    """
    while True:
        page = list(takewhile(_is_settled, written_after(site, after)))
        after = page[-1].number if page else after
        yield [event for event in page if events.admits(wanted, event)]
        if len(page) < _PAGE:
            time.sleep(0.2)


def _is_settled(event: Event) -> bool:
    return event.outcome is not Outcome.UNCONFIRMED or abs(datetime.now(UTC) - event.time) > _ANSWER_TIMEOUT


def parse_time(text: str, zone: tzinfo, end_of_day: bool = False) -> datetime:
    """A date, a date and time, or an age. Without an offset, times are the site's."""
    text = text.strip()
    now = datetime.now(zone)
    if age := re.fullmatch(r"(\d{1,5}) ?([mhd])", text.lower()):
        return now.astimezone(UTC) - int(age[1]) * _AGES[age[2]]
    if text.lower() in ("today", "yesterday"):
        text = str(now.date() - timedelta(days=text.lower() == "yesterday"))
    try:
        moment = datetime.fromisoformat(text)
        if end_of_day and len(text) <= len("2027-01-31"):
            moment += timedelta(days=1)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(
            f"{text!r} is not a time. Write the year first, as in 2027-01-31 or 2027-01-31T18:00, "
            "or an age such as 2h or 7d."
        ) from None


def as_row(event: Event, zone: tzinfo = UTC) -> dict[str, Any]:
    """The fields that scripts, the API, MQTT and webhooks see."""
    row = {name: getattr(event, name) for name in FIELDS}
    row["number"] = event.number or None  # An alarm has none while the database cannot log it.
    row["time"] = event.time.astimezone(zone).isoformat(timespec="milliseconds")
    for name in ("score", "threshold", "seconds"):
        row[name] = None if row[name] is None else round(row[name], 3)
    return row


def as_csv(entries: Iterable[Event], zone: tzinfo) -> Iterator[str]:
    return spreadsheet.as_csv(FIELDS, (as_row(event, zone).values() for event in entries))
