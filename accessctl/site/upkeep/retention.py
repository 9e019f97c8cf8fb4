"""Deletes what has been kept long enough."""

from datetime import UTC, datetime, timedelta

from accessctl.site import entry
from accessctl.site.people import erasure
from accessctl.site.site import Site
from accessctl.store import audit, events, facts, people

_LONGEST_STEP = timedelta(days=2)
_LAST_RUN = "retention_time"
_BATCH = 500


def expire_pictures(site: Site) -> None:
    """Also finishes any erasure that a crash or a busy journal left half done."""
    now, kept = datetime.now(UTC), site.settings.retention
    with site.db.write() as connection:
        events.delete_pictures(connection, True, now - timedelta(days=kept.member_picture_days))
        events.delete_pictures(connection, False, now - timedelta(hours=kept.stranger_picture_hours))
    erasure.purge(site.db, erasure.erased_ids(site.gallery_folder))
    site.db.empty_journal(patience=1)


def expire_records(site: Site) -> None:
    """Old log entries, and people whose validity ended long ago."""
    if entry.clock_fault(site):
        return
    now, kept = _cautious_now(site), site.settings.retention
    deleted = _BATCH
    while deleted == _BATCH:
        with site.db.write() as connection:
            deleted = events.delete_before(connection, now - timedelta(days=kept.log_days), _BATCH)
    with site.db.write() as connection:
        audit.delete_before(connection, now - timedelta(days=kept.log_days))
        day = (now - timedelta(days=kept.expired_people_days)).astimezone(site.zone).date()
        expired = people.expired_before(connection, day)
    if expired:
        erasure.erase(site, *expired)


def _cautious_now(site: Site) -> datetime:
    """At most two days on from the last run, so that a clock set years ahead cannot empty the site."""
    now = datetime.now(UTC)
    with site.db.write() as connection:
        if last := facts.get(connection, _LAST_RUN):
            now = min(now, datetime.fromisoformat(last) + _LONGEST_STEP)
        facts.put(connection, _LAST_RUN, now.isoformat())
    return now
