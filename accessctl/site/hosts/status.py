"""What the server knows of each host: when it was last heard, and which changes it has."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from accessctl.site.site import Site
from accessctl.store.hosts import exchange, installing, registry
from accessctl.store.hosts.exchange import Contact
from accessctl.store.hosts.registry import Host

SILENT_SECONDS = 7.0
"""A host that has missed three reports counts as not connected."""
GRACE_SECONDS = 30.0
"""A shorter silence, as when either machine restarts, raises no alarm."""

_CONTACT_KEPT_WITHIN = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class HostStatus:
    """The defaults are those of a host that has never been heard."""

    host: Host
    last_contact: datetime | None = None
    silent_seconds: float | None = None
    revision: int = 0
    """That of its copy."""
    is_current: bool = False
    """Its copy has every change to the records. It may yet be fetching templates."""
    behind_since: datetime | None = None
    fault: str | None = None
    unsent: int = 0
    wanted_templates: int = 0
    health: dict[str, Any] = field(default_factory=dict)
    """As the host last sent it. A stolen host can send anything."""

    @property
    def is_connected(self) -> bool:
        return (
            not self.host.removed_at
            and self.silent_seconds is not None
            and self.silent_seconds < SILENT_SECONDS
        )


def of_hosts(site: Site) -> list[HostStatus]:
    """The removed ones too."""
    return _read(site, None)[0]


def lacking(site: Site, person_id: str | None = None) -> list[Host]:
    """The hosts that the latest change has not reached, or the latest to this person or pass."""
    statuses, needed = _read(site, person_id)
    return [one.host for one in statuses if not one.host.removed_at and one.revision < max(needed, 1)]


def remember_contacts(site: Site, statuses: Sequence[HostStatus]) -> None:
    """An upgrade or a new server forgets every contact, and a host that is cut off still has its copy."""
    heard = [(one.host, one.last_contact) for one in statuses if one.last_contact]
    if any(not host.heard_at or abs(time - host.heard_at) > _CONTACT_KEPT_WITHIN for host, time in heard):
        with site.db.write() as connection:
            registry.note_heard(connection, {host.id: time for host, time in heard})


def _read(site: Site, subject: str | None) -> tuple[list[HostStatus], int]:
    if not site.database_url:
        return [], 0
    with site.db.read() as connection:
        hosts = registry.all_hosts(connection)
        if not (hosts and installing.is_installed(connection)):
            return [_status(host, None) for host in hosts], 0
        contacts, needed = exchange.contacts(connection), exchange.revision_of(connection, subject)
    return [_status(host, contacts.get(host.id)) for host in hosts], needed


def _status(host: Host, contact: Contact | None) -> HostStatus:
    if contact is None:
        return HostStatus(host, host.heard_at)
    report, fault = json_object(contact.report), None
    if contact.release != installing.release() and not host.removed_at:
        fault = f"it runs accessctl {contact.release}, and the server {installing.release()}"
    return HostStatus(
        host,
        contact.time,
        abs(contact.silent_seconds),  # A contact from before the clock was set back is not a fresh one.
        contact.revision or 0,
        contact.behind_since is None,
        contact.behind_since,
        fault,
        _count(report.get("unsent")),
        _count(report.get("wanted_templates")),
        health if isinstance(health := report.get("health"), dict) else {},
    )


def json_object(text: str | None) -> dict[str, Any]:
    """What a host sent, or nothing if that was not an object in JSON."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text or "{}"), dict):
            return value
    return {}


def _count(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 10**9 else 0
