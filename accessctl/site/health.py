"""Checks that the service repeats and ``doctor`` makes once, and the relocking that ends every run."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from accessctl.errors import UserError
from accessctl.hardware.relays import make_relay
from accessctl.site.site import Site

LEAST_FREE_BYTES = 200 * 10**6


def disk_fault(site: Site) -> str | None:
    free = shutil.disk_usage(site.gallery_folder).free
    return f"the disk has only {free // 10**6} MB free" if free < LEAST_FREE_BYTES else None


def probe_database(site: Site) -> None:
    """Raises if the database is locked, gone, or damaged where a decision reads. It writes nothing."""
    with site.db.write() as connection:
        for table in ("people", "names", "rules", "events"):
            connection.exec_driver_sql(f"SELECT * FROM {table} LIMIT 1").all()


def relock_all(site: Site) -> dict[str, str | None]:
    """Order every door's relay off, and say what failed at each. It needs no database."""

    def relock(door_id: str) -> str | None:
        try:
            relay = make_relay(door_id, site.settings.doors[door_id].lock, site.settings.mqtt)
            try:
                relay.lock()
            finally:
                relay.release()
        except UserError as error:
            return str(error)
        return None

    with ThreadPoolExecutor(len(site.settings.doors)) as pool:
        return dict(zip(site.settings.doors, pool.map(relock, site.settings.doors), strict=True))
