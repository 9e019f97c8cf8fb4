"""Checks that the service repeats and ``doctor`` makes once, and the relocking that ends every run."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from accessctl.config.settings import load_settings
from accessctl.errors import UserError
from accessctl.hardware import timekeeping
from accessctl.hardware.relays import make_relay
from accessctl.site.entry import TRUSTED_BOOT
from accessctl.site.site import Site, written_whole
from accessctl.store import facts

MIN_FREE_BYTES = 200 * 10**6

_LAST_RUN = "last-run.toml"


def disk_fault(site: Site) -> str | None:
    free = shutil.disk_usage(site.gallery_folder).free
    return f"the disk has only {free // 10**6} MB free" if free < MIN_FREE_BYTES else None


def probe_database(site: Site) -> None:
    """Raises if the database is locked, gone, or damaged where a decision reads. It writes nothing."""
    with site.db.write() as connection:
        for table in ("people", "names", "rules", "events"):
            connection.exec_driver_sql(f"SELECT * FROM {table} LIMIT 1").all()


def check_timekeeping(site: Site) -> None:
    with site.db.read() as connection:
        vouched_for = facts.get(connection, TRUSTED_BOOT) == timekeeping.boot_id()
    site.clock.is_guessing = not vouched_for and timekeeping.runs_on_saved_time()


def remember_settings(site: Site) -> None:
    """So that the stop hook still knows the relays after config.toml has been edited into a mistake."""
    with suppress(OSError), written_whole(site.gallery_folder / _LAST_RUN) as partial:
        shutil.copyfile(site.config_file, partial)


def relock_all(site: Site) -> dict[str, str | None]:
    """Order every door's relay off, and say what failed at each. It needs no database."""
    try:
        settings = site.settings
    except UserError:
        if not (site.gallery_folder / _LAST_RUN).exists():
            raise
        settings = load_settings(site.gallery_folder / _LAST_RUN, site.folder)

    def relock(door_id: str) -> str | None:
        try:
            relay = make_relay(door_id, settings.doors[door_id].lock, settings.mqtt)
            try:
                relay.lock()
            finally:
                relay.release()
        except UserError as error:
            return str(error)
        return None

    with ThreadPoolExecutor(len(settings.doors)) as pool:
        return dict(zip(settings.doors, pool.map(relock, settings.doors), strict=True))
