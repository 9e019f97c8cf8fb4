"""Adds door hosts to the site and removes them, each with its own role on the database server."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from accessctl.actor import SERVICE, Actor, Role
from accessctl.config.file import DOOR_ID, doors_in, read_toml
from accessctl.errors import NotFoundError, UserError
from accessctl.site import audit
from accessctl.site.people import erasure
from accessctl.site.site import Site
from accessctl.site.staff.tokens import digest_of, new_secret
from accessctl.store import doors as door_states
from accessctl.store.hosts import exchange, installing, registry
from accessctl.store.hosts.registry import Host as Host
from accessctl.store.names import clean_name, name_key
from accessctl.store.schema import new_id

MAX_DOORS = 16
TOLD_FOR = timedelta(days=30)
"""How long a removed host can still log in, to be told to wipe its copy."""


def all_hosts(site: Site) -> list[Host]:
    """The removed ones too. A site on SQLite has none."""
    if not site.database_url:
        return []
    with site.db.read() as connection:
        return registry.all_hosts(connection)


def door_hosts(site: Site) -> dict[str, Host]:
    return {door: host for host in all_hosts(site) for door in host.doors}


def named(site: Site, name_or_id: str) -> Host:
    """Of several with one name, the one that is not removed, or else the latest."""
    key = name_key(name_or_id)
    found = [host for host in all_hosts(site) if key in (host.id, name_key(host.name))]
    if not found:
        raise NotFoundError("There is no such host.")
    return max(found, key=lambda host: (not host.removed_at, host.added_at))


def add(site: Site, actor: Actor, name: str, doors: Sequence[str]) -> str:
    """Gives the join code, which is a secret and can be read only now."""
    actor.require(Role.ADMIN, "Adding a host")
    if not site.database_url:
        raise UserError("Door hosts need a site whose records are in PostgreSQL. Move this one there first.")
    host = Host(new_id(), clean_name(name), tuple(sorted(set(doors))), datetime.now(UTC))
    host, code = _with_new_password(site, host)
    with site.db.write() as connection:
        members = [other for other in registry.all_hosts(connection) if not other.removed_at]
        _check_new(site, host, members)
        installing.check_server(connection, len(members) + 1)
        for state in door_states.get_many(connection, host.doors).values():
            door_states.put(connection, state)
        _store(connection, host)
        audit.record(connection, actor, "added a host", detail=f"{host.name}: {', '.join(host.doors)}")
    return code


def new_code(site: Site, actor: Actor, host_id: str) -> str:
    """For a lost code, a new memory card or a new address. The old code stops working, and wipes nothing."""
    actor.require(Role.ADMIN, "Making a join code")
    with site.db.write() as connection:
        if (host := _existing(connection, host_id)).removed_at:
            raise UserError(f"{host.name} was removed. Add it again.")
        withdrawn, (host, code) = _password_id(host), _with_new_password(site, host)
        erasure.note_erased(site, [withdrawn])
        _store(connection, host)
        audit.record(connection, actor, "made a new join code", detail=host.name)
    _disconnect(site, host)
    return code


def remove(site: Site, actor: Actor, host_id: str) -> None:
    """The host can then do nothing but learn that it was removed, on which it wipes its copy."""
    _remove(site, actor, host_id, forgets=False)


def forget(site: Site, actor: Actor, host_id: str) -> None:
    """Remove the host, and its role too. Unless it has wiped its copy already, it never will."""
    _remove(site, actor, host_id, forgets=True)


def prepare(site: Site) -> None:
    """Make the server agree with the list of hosts, as after an upgrade, a restore or a move."""
    if not all_hosts(site):
        return
    withdrawn = erasure.erased_ids(site.gallery_folder)
    with site.db.write() as connection:
        _store(connection, *(_unless_withdrawn(host, withdrawn) for host in registry.all_hosts(connection)))


def is_prepared(site: Site) -> bool:
    with site.db.read() as connection:
        return installing.is_installed(connection)


def tidy(site: Site) -> None:
    """Delete what has gone stale, and the roles of removed hosts that have wiped or never came to ask."""
    now = datetime.now(UTC)
    with site.db.read() as connection:
        awaited = [host for host in registry.all_hosts(connection) if host.removed_at and host.verifier]
        contacts = exchange.contacts(connection) if awaited else {}
        has_stale = exchange.has_stale(connection)
    if has_stale:
        with site.db.write() as connection:
            exchange.delete_stale(connection)
    for host in awaited:
        if (contact := contacts.get(host.id)) and contact.is_wiped:
            with site.db.write() as connection:
                _store(connection, done := replace(host, wiped_at=contact.time, verifier=None))
                audit.record(connection, SERVICE, "heard that a host wiped its copy", detail=host.name)
            _disconnect(site, done)
        elif host.removed_at and now - host.removed_at > TOLD_FOR:
            forget(site, SERVICE, host.id)


def _remove(site: Site, actor: Actor, host_id: str, forgets: bool) -> None:
    actor.require(Role.ADMIN, "Removing a host")
    with site.db.write() as connection:
        before = _existing(connection, host_id)
        host = replace(_removed(before), verifier=None) if forgets else _removed(before)
        if host != before:
            # So that no backup brings it back.
            erasure.note_erased(site, [host.id])
            for state in door_states.get_many(connection, before.doors).values():
                door_states.put(connection, replace(state, is_configured=False, open_until=None))
            registry.put(connection, host)
            audit.record(
                connection, actor, "forgot a host" if forgets else "removed a host", detail=host.name
            )
    # Every function now refuses it. That was committed first, since only the rest can be held up by a host.
    with site.db.write() as connection:
        _store(connection, _existing(connection, host_id))
    _disconnect(site, host)


def _with_new_password(site: Site, host: Host) -> tuple[Host, str]:
    from accessctl.site.hosts import codes

    return codes.with_new_password(site, host)


def _removed(host: Host) -> Host:
    return replace(host, doors=(), removed_at=host.removed_at or datetime.now(UTC))


def _unless_withdrawn(host: Host, ledger: Collection[str]) -> Host:
    """A backup may be from before the host was removed, or was given a new password."""
    if _password_id(host) in ledger:
        host = replace(host, verifier=installing.verifier_of(new_secret()))
    return _removed(host) if host.id in ledger else host


def _password_id(host: Host) -> str:
    return digest_of(host.verifier or "")


def _store(connection: Connection, *hosts: Host) -> None:
    stored = {host.id: host for host in registry.all_hosts(connection)}
    for host in hosts:
        if host != stored.get(host.id):
            registry.put(connection, host)
    if not installing.is_installed(connection):
        hosts = tuple(registry.all_hosts(connection))
        installing.install(connection, hosts)
    for host in hosts:
        installing.fit_role(connection, host)


def _disconnect(site: Site, host: Host) -> None:
    """Only after the commit, or the host could connect again with the rights that it had."""
    with site.db.write() as connection:
        installing.disconnect(connection, host.id)
        if host.verifier is None:
            installing.drop_role(connection, host.id)


def _existing(connection: Connection, host_id: str) -> Host:
    for host in registry.all_hosts(connection):
        if host.id == host_id:
            return host
    raise NotFoundError("There is no such host.")


def _check_new(site: Site, host: Host, members: Sequence[Host]) -> None:
    if not 0 < len(host.doors) <= MAX_DOORS:
        raise UserError(f"A host has from 1 to {MAX_DOORS} doors.")
    if any(name_key(other.name) == name_key(host.name) for other in members):
        raise UserError(f"A host is already called {host.name}.")
    owners = dict.fromkeys(doors_in(read_toml(site.config_file)), "this machine, in config.toml")
    owners |= {door: f"the host {other.name}" for other in members for door in other.doors}
    for door in host.doors:
        if not re.fullmatch(DOOR_ID, door):
            raise UserError(f"{door[:40]!r} is no id for a door, which has up to 32 of a-z, 0-9, - and _.")
        if door in owners:
            raise UserError(f'The door "{door}" already belongs to {owners[door]}.')
