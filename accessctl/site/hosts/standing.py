"""How each host stands, in the words that the panel, the API and the commands share."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from accessctl.site.hosts import status
from accessctl.site.hosts.reported import printable
from accessctl.site.hosts.status import HostStatus
from accessctl.site.site import Site

DELIVERY_SECONDS = 1.0
"""A change that is younger is on its way to a connected host, and is not yet worth a warning."""

_POLL_SECONDS = 0.03
_MAX_NAMED = 5
_WIPED_LISTED_FOR = timedelta(days=7)


class State(StrEnum):
    NOT_JOINED = "not joined"
    CONNECTED = "connected"
    CATCHING_UP = "catching up"
    FAULTY = "faulty"
    SILENT = "silent"
    REMOVED = "removed"
    """Its access has ended, but it has not been in touch to hear so, and still has its copy."""
    WIPED = "wiped"


@dataclass(frozen=True, slots=True)
class HostSummary:
    """A door host as the server last knew it."""

    id: str
    name: str
    doors: list[str]
    state: State
    last_contact: datetime | None
    behind_since: datetime | None
    """When the oldest change that has not reached it was made."""
    unsent_events: int | None
    """Those that it has logged and the server has not. None while it is out of touch."""
    fault: str | None


def listed(hosts: Sequence[HostStatus]) -> list[HostStatus]:
    """Without those that were forgotten, or wiped their copies long ago."""
    now = datetime.now(UTC)
    return [
        found
        for found in hosts
        if (now - found.host.wiped_at < _WIPED_LISTED_FOR if found.host.wiped_at else found.host.verifier)
    ]


def is_heard(found: HostStatus) -> bool:
    """Whether its latest report is fresh. A host of another version is in touch, but sends none."""
    return found.is_connected and not found.fault


def summarize(found: HostStatus) -> HostSummary:
    host = found.host
    return HostSummary(
        host.id,
        host.name,
        list(host.doors),
        state_of(found),
        found.last_contact,
        found.behind_since if is_overdue(found) else None,
        found.unsent if is_heard(found) else None,
        printable(found.fault) if found.fault else None,
    )


def state_of(found: HostStatus) -> State:
    if found.host.removed_at:
        return State.WIPED if found.host.wiped_at else State.REMOVED
    if found.last_contact is None:
        return State.NOT_JOINED
    if not found.is_connected:
        return State.SILENT
    if found.fault:
        return State.FAULTY
    return State.CATCHING_UP if is_overdue(found) or found.wanted_templates else State.CONNECTED


def is_overdue(found: HostStatus) -> bool:
    """Whether it has a copy that lacks a change, which it should have had by now."""
    return _is_behind(found) and not _is_on_its_way(found)


def overdue_after_delivery(site: Site) -> list[HostStatus]:
    """Give the latest change its moment to reach the connected hosts, and then say which hosts lack any."""
    give_up = time.monotonic() + DELIVERY_SECONDS
    while any(map(_is_on_its_way, hosts := status.of_hosts(site))) and time.monotonic() < give_up:
        time.sleep(_POLL_SECONDS)
    return list(filter(is_overdue, hosts))


def warning(site: Site, overdue: Sequence[HostStatus]) -> str:
    names = [found.host.name for found in overdue]
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} more"]
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    oldest = min((found.behind_since for found in overdue if found.behind_since), default=None)
    since = f" since {oldest.astimezone(site.zone):%Y-%m-%d %H:%M}" if oldest else ""
    hosts, their = ("host", "its") if len(overdue) == 1 else ("hosts", "their")
    return (
        f"Changes{since} have not yet reached the {hosts} {listed}. "
        f"Until they do, no new suspension, erasure or lockdown applies at {their} doors."
    )


def _is_behind(found: HostStatus) -> bool:
    """One that has not joined has no copy. One that was wiped or forgotten is no longer waited for."""
    return not found.is_current and found.last_contact is not None and found.host.verifier is not None


def _is_on_its_way(found: HostStatus) -> bool:
    if not (_is_behind(found) and is_heard(found) and found.behind_since and found.last_contact):
        return False
    # All three are by the database's clock, which may not be this machine's.
    age = (found.last_contact - found.behind_since).total_seconds() + (found.silent_seconds or 0)
    return abs(age) < DELIVERY_SECONDS
