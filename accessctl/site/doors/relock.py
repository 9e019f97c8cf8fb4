"""Switches every relay off, with nothing but each lock's own settings.

It writes nothing and opens no database, so it works on a site that is read-only, damaged or misconfigured.
"""

import shutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from accessctl.config.locks import Wiring, read_locks
from accessctl.errors import UserError
from accessctl.hardware.lock import failure_of
from accessctl.hardware.relays import make_relay
from accessctl.site.doors import former_relays
from accessctl.site.site import Site, written_whole

LAST_RUN = Path("gallery/last-run.toml")
RELOCK_TIMEOUT = 15.0
"""No second try follows, so it waits out a slow name server, within the 20 seconds that systemd allows."""


def remember_settings(site: Site, confirmed: Collection[str] = ()) -> None:
    """Keep a copy of config.toml, which may be edited before the relays of this run are switched off.

    A relay that only the last copy has becomes a former relay, unless its door is among the ``confirmed``.
    """
    with suppress(OSError), written_whole(site.folder / LAST_RUN) as partial:
        former_relays.note_those_that_left(site, site.folder / LAST_RUN, confirmed)
        shutil.copyfile(site.config_file, partial)


def relock_site(folder: Path) -> dict[str, str | None]:
    """Relock the doors in config.toml, those of the last run, and former relays. Says what failed at each."""
    last_run: dict[str, Wiring] = {}
    with suppress(UserError, OSError):
        found = read_locks(folder / LAST_RUN, folder)
        last_run = {door: wiring for door, wiring in found.items() if isinstance(wiring, Wiring)}
    try:
        current = read_locks(folder / "config.toml", folder)
    except (UserError, OSError):
        if not last_run:
            raise
        current = {}
    locks = {door: wiring for door, wiring in current.items() if isinstance(wiring, Wiring)}
    # A relay that is in both gets the newer settings: the older ones may have had on and off reversed.
    configured = list(locks.values())
    for door, wiring in last_run.items():
        is_stale = any(map(wiring.is_same_relay, configured))
        if not is_stale and (wiring.lock.kind != "simulated" or door not in locks):
            locks[f"{door} (as last run)" if door in locks else door] = wiring
    for number, former in enumerate(former_relays.stored(folder), 1):
        left = former.wiring(folder)
        if isinstance(left, Wiring) and not any(map(left.is_same_relay, locks.values())):
            locks[f"{former.door} (former relay {number})"] = left
    return {door: str(fault) for door, fault in current.items() if door not in locks} | relock(locks)


def relock(locks: dict[str, Wiring]) -> dict[str, str | None]:
    """All at once, so that a relay which hangs delays no other."""

    def switch_off(door: str) -> None:
        relay = make_relay(door, locks[door].lock, locks[door].mqtt)
        try:
            relay.lock(RELOCK_TIMEOUT)
        finally:
            relay.release()

    with ThreadPoolExecutor(len(locks) or 1) as pool:
        return dict(
            zip(locks, pool.map(lambda door: failure_of(lambda: switch_off(door)), locks), strict=True)
        )
