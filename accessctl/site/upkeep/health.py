"""Checks of the disk and the database, which the service repeats and ``doctor`` makes once."""

import shutil

from accessctl.site.site import Site

MIN_FREE_BYTES = 200 * 10**6


def disk_fault(site: Site) -> str | None:
    free = shutil.disk_usage(site.gallery_folder).free
    return f"the disk has only {free // 10**6} MB free" if free < MIN_FREE_BYTES else None


def probe_database(site: Site) -> None:
    """Raises if the database is locked, gone, or damaged where a decision reads. It writes nothing."""
    with site.db.write() as connection:
        for table in ("people", "names", "rules", "doors", "events"):
            connection.exec_driver_sql(f"SELECT * FROM {table} LIMIT 1").all()
