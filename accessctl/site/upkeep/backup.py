"""Makes backups: on request, every night, and before a database is migrated."""

import logging
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from accessctl.actor import SERVICE, Actor, Role
from accessctl.errors import StoreError, UserError
from accessctl.site import audit
from accessctl.site.doors import clock
from accessctl.site.site import Site
from accessctl.site.upkeep import archive, retention
from accessctl.store import postgres_tables
from accessctl.store.database import Database

_DAYS_WHEN_OFF = 7
"""How long the copies from restores and upgrades are kept when nightly backups are turned off."""

logger = logging.getLogger(__name__)


def back_up(site: Site, actor: Actor, target: Path) -> None:
    actor.require(Role.ADMIN)
    archive.write(site, site.db, target)
    audit.note(site, actor, "made a backup")


def back_up_before_migrating(site: Site, database: Database) -> None:
    """The earlier accessctl can restore this backup. If it cannot be made, nothing is migrated."""
    try:
        archive.write(site, database, target := archive.safety_copy_path(site, "-before-upgrade.zip"))
    except (UserError, OSError) as error:
        kind = StoreError if isinstance(error, StoreError) else UserError
        raise kind(f"The database needs upgrading, and must be backed up first. {error}") from None
    logger.warning("Upgrading the database. The site as it was is in %s.", target)


def back_up_nightly(site: Site) -> None:
    """Old backups go only once a new one has been made from a sound database."""
    settings, newest = site.settings.backups, None
    if settings.days:
        if not settings.folder.parent.is_dir():
            raise UserError(f"there is no folder {settings.folder.parent}. Is its disk mounted?")
        settings.folder.mkdir(0o700, exist_ok=True)
        site.db.verify()
        archive.write(site, site.db, newest := settings.folder / archive.automatic_name(".zip"))
    if clock.fault(site):
        return
    days = retention.period_in_force(site, "automatic backups", settings.days or _DAYS_WHEN_OFF)
    old = [
        path
        for folder in {settings.folder, archive.spare_folder(site)}
        for path in folder.glob(f"*{archive.AUTOMATIC}*")
        if days and path != newest and time.time() - path.stat().st_mtime > days * 86_400 - 3600
    ]
    if old:
        audit.note(site, SERVICE, "deleted old backups", detail=", ".join(sorted(path.name for path in old)))
    for path in old:
        path.unlink(missing_ok=True)
    if days and site.database_url:
        _drop_replaced_tables(site, datetime.now(UTC) - timedelta(days=days))


def _drop_replaced_tables(site: Site, before: datetime) -> None:
    """No erasure reaches what a restore set aside on the server, so it is kept no longer than a backup."""
    with site.db.write() as connection:
        if dropped := postgres_tables.drop_set_aside(connection, before):
            audit.record(connection, SERVICE, "deleted old backups", detail=", ".join(dropped))
