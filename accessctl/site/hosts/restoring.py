"""What a restore must do about door hosts, at a server and at a host."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Connection

from accessctl.errors import StoreError, UserError
from accessctl.site.hosts import joining, lease
from accessctl.site.site import Site
from accessctl.store import facts
from accessctl.store.hosts import registry
from accessctl.store.hosts.registry import Host


def check_fits(site: Site, restored: Connection) -> None:
    """A host's copy would be a site that hears of no suspension. A site would give a host its admins."""
    copy_of, joined = facts.get(restored, joining.HOST_ID), joining.membership(site)
    if not joined:
        if copy_of:
            raise UserError(
                "That backup is of a door host, and holds only a copy of some records. Nothing was changed. "
                "To replace a host, join with a new code."
            )
        return
    if not joined.password:
        raise UserError(joining.REMOVED)
    if copy_of != joined.id:
        raise UserError("This machine is a door host, and that backup is not its own. Nothing was changed.")
    if _has_sound_database(site):
        raise UserError(
            "This host's copy is sound, and a restore would lose any events that it has not sent. "
            "Nothing was changed. Records are restored at the server."
        )


def distrust_copy(restored: Connection) -> str:
    """It may lack any withdrawal, so it admits nobody until all of it has been checked. Gives a remark."""
    for name in (lease.LEASE, joining.PLACE, joining.ERASURES):
        facts.delete(restored, name)
    return (
        "This host's doors admit nobody until its service has reached the server. "
        "Check its kiosks with: accessctl admin token list"
    )


def revived(restored: Connection, known: Collection[str], erased: Collection[str]) -> list[Host]:
    """The hosts that only the backup knows. Each may since have been removed, or have had later changes."""
    hosts = registry.all_hosts(restored)
    return [host for host in hosts if not (host.removed_at or host.id in known or host.id in erased)]


def remarks_on(site: Site, restored: Connection, revived: Collection[Host]) -> list[str]:
    if not site.database_url:
        names = ", ".join(host.name for host in registry.all_hosts(restored) if not host.removed_at)
        remark = (
            f"No change reaches these door hosts from a site on SQLite: {names}. They go on admitting people "
            "by the old server, so remove them there or switch them off."
        )
        return [remark] if names else []
    remark = (
        f"These door hosts are as they were in the backup: {', '.join(host.name for host in revived)}. "
        "Their doors are in lockdown, since they would otherwise forget any later suspension or lockdown. "
        "Make those changes again. Remove any host that was removed since, and replace any join code that "
        "was replaced. Then run: accessctl door mode normal"
    )
    return [remark] if revived else []


def _has_sound_database(site: Site) -> bool:
    with suppress(StoreError):
        if site.database_file.exists():
            site.db.verify()
            return True
    return False
