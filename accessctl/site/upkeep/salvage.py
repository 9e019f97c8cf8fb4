"""Keeps what was withdrawn since a backup withdrawn, as far as the live database can still be read."""

from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

from accessctl.errors import StoreError
from accessctl.policy.records import Mode
from accessctl.site.people.roster import erased
from accessctl.store import carry_over, doors, facts
from accessctl.store.alert_schema import alert_channels
from accessctl.store.carry_over import (
    ADMINS,
    ALARMS,
    CARDS,
    DOORS,
    FACTS,
    MEMBERSHIPS,
    PASSES,
    PEOPLE,
    RETIRED_CARDS,
    TOKENS,
    Rows,
)
from accessctl.store.database import Database
from accessctl.store.host_schema import host_doors, hosts
from accessctl.store.hosts import registry
from accessctl.store.invitation_schema import invitations
from accessctl.store.invitations import State

_MEANINGS = {
    PEOPLE: "suspensions, last days and PINs",
    CARDS: "revoked cards",
    RETIRED_CARDS: "the lost cards of erased people",
    PASSES: "revoked passes",
    DOORS: "door modes and their choice of rules",
    ADMINS: "admins and passwords",
    TOKENS: "API tokens and kiosks",
}


@dataclass
class Salvage:
    """What became of the live site's withdrawals."""

    unread: list[str] = field(default_factory=list)
    """What could not be read, in words. It is now as it was in the backup."""
    is_other_site: bool = False
    """The live database is not the one that was backed up, as on a new machine."""
    open_invitations: set[str] = field(default_factory=set)
    """The ids of the links that are known to be unused."""
    known_hosts: set[str] = field(default_factory=set)
    """The ids of the door hosts that stay as they are now."""
    rejoined: int = 0
    """How many people are back in a group that they had left."""


def carry_over_withdrawals(live: Database | None, restored: Connection) -> Salvage:
    """``live`` is None if it cannot be opened at all."""
    tables = {table: _read(live, table) for table in _MEANINGS}
    result = Salvage([meaning for table, meaning in _MEANINGS.items() if tables[table] is None])
    live_facts = {row["name"]: row["value"] for row in _read(live, FACTS) or ()}
    result.is_other_site = live_facts.get("site_id") not in (None, facts.get(restored, "site_id"))

    if (people := tables[PEOPLE]) is None:
        # One damaged page holds only a few people, and the others can be read one by one.
        backed_up = carry_over.rows_of(restored, PEOPLE)
        people = [row for person in backed_up for row in _read(live, PEOPLE, person["id"]) or ()]
    if not result.is_other_site:
        carry_over.keep_withdrawals(restored, people)
        erased.carry_over(restored, live_facts)
        carry_over.keep_later_bans(restored, people, _read(live, carry_over.NAMES) or ())
    carry_over.keep_revocations(
        restored, tables[CARDS] or (), tables[PASSES] or (), tables[RETIRED_CARDS] or ()
    )
    if (memberships := _read(live, MEMBERSHIPS)) is not None:
        result.rejoined = carry_over.count_rejoined(restored, {row["id"] for row in people}, memberships)

    for row in tables[DOORS] or ():
        if not result.is_other_site:
            doors.put(restored, doors.DoorState(**row))
        elif row["mode"] == Mode.LOCKDOWN:
            lock_down(restored, row["id"])
    if not result.is_other_site and (alarms := _read(live, ALARMS)) is not None:
        carry_over.replace_rows(restored, ALARMS, alarms)
    result.known_hosts = _keep_hosts(live, restored)
    invited = _read(live, invitations) or ()
    result.open_invitations = {row["id"] for row in invited if row["state"] == State.OPEN}
    carry_over.keep_declined(restored, invited)
    tables[alert_channels] = _read(live, alert_channels)
    for table in (ADMINS, TOKENS, alert_channels):
        if (rows := tables[table]) is not None:
            (carry_over.merge_rows if result.is_other_site else carry_over.replace_rows)(
                restored, table, rows
            )
    return result


def lock_down(restored: Connection, door_id: str) -> None:
    doors.put(restored, replace(doors.get(restored, door_id), mode=Mode.LOCKDOWN))


def _keep_hosts(live: Database | None, restored: Connection) -> set[str]:
    """They stay as they are now, but how much of their events the server has received is the backup's."""
    if not live or _read(live, hosts) is None or _read(live, host_doors) is None:
        return set()
    with live.read() as connection:
        known = registry.all_hosts(connection)
    for host in known:
        registry.put(restored, host)
    return {host.id for host in known}


def _read(live: Database | None, table: Table, row_id: str | None = None) -> Rows | None:
    """None if the rows are damaged."""
    if live is None:
        return None
    try:
        if not row_id:
            live.verify(table.name)
        with live.read() as connection:
            return carry_over.rows_of(connection, table, row_id)
    except (StoreError, DBAPIError, ValueError, TypeError):
        return None
