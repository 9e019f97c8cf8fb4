"""Backs a site up into one ZIP file, and restores it from one."""

import glob
import json
import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from accessctl import shipped
from accessctl.errors import UserError
from accessctl.published import NETWORKS
from accessctl.site import entry, networks
from accessctl.site.people import erasure
from accessctl.site.site import Site, sync, written_whole
from accessctl.store import admins, facts, people
from accessctl.store.database import Database, StoreError

FORMAT = 1

_MANIFEST, _DATABASE, _CONFIG, _MODELS = "accessctl-backup.json", "accessctl.db", "config.toml", "models"
_NETWORKS = "published"
_AUTOMATIC = "accessctl-auto-"
_SCRATCH = ".scratch-"


def back_up(site: Site, target: Path) -> None:
    """Safe while the service runs. An earlier backup at ``target`` stays until the new one is whole."""
    if target.exists() and not _is_backup(target):
        raise UserError(f"{target} exists and is not a backup, so it is left alone. Choose another name.")
    if not target.parent.is_dir():
        raise UserError(f"There is no folder {target.parent}.")
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        leftover.unlink()
    with _scratch(site) as scratch, written_whole(target) as partial:
        site.db.copy_to(scratch / _DATABASE)
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "made": datetime.now(UTC).isoformat()}))
            archive.write(scratch / _DATABASE, _DATABASE)
            archive.write(site.config_file, _CONFIG)
            archive.writestr(erasure.LEDGER, "\n".join(erasure.erased_ids(site.gallery_folder)))
            for path in sorted(site.model_folder.rglob("*")):
                archive.write(path, Path(_MODELS) / path.relative_to(site.model_folder))
            # A site that is offline could not fetch them again.
            for network in NETWORKS:
                if data := network.read(site.network_folder):
                    archive.writestr(f"{_NETWORKS}/{network.file}", data)


def back_up_nightly(site: Site) -> None:
    """Old backups go only once a new one has been made from a sound database."""
    days = site.settings.backups.days
    newest = None
    if days:
        site.db.verify()
        back_up(site, newest := _automatic_path(site, ".zip"))
    if entry.clock_fault(site):
        return
    for path in site.settings.backups.folder.glob(f"*{_AUTOMATIC}*"):
        if path != newest and time.time() - path.stat().st_mtime > (days or 7) * 86_400 - 3600:
            path.unlink()


def restore(site: Site, source: Path) -> Path | None:
    """Replace the site's data once the backup has proved sound. Returns where the old data was put.

    What was withdrawn since the backup stays withdrawn, and an edited config.toml stays as it is.
    """
    with site.exclusive("Stop it before restoring."), _scratch(site) as scratch:
        _unpack(source, scratch)
        erased = erasure.erased_ids(site.gallery_folder) | erasure.erased_ids(scratch)
        with closing(_open_sound(scratch / _DATABASE, source)) as restored:
            erasure.purge(restored, erased)
            set_aside = _retire_live_data(site, restored) if site.database_file.exists() else None
        erasure.note_erased(site, erased - erasure.erased_ids(site.gallery_folder))
        _install(site, scratch)
    return set_aside


def remove_scratch(site: Site) -> None:
    """A killed backup or restore leaves a copy of the database, which no erasure would reach."""
    for path in site.gallery_folder.glob(f"{_SCRATCH}*"):
        try:
            os.kill(int(path.name.split("-")[1]), 0)
        except (ProcessLookupError, PermissionError):
            shutil.rmtree(path, ignore_errors=True)


@contextmanager
def _scratch(site: Site) -> Iterator[Path]:
    remove_scratch(site)
    with tempfile.TemporaryDirectory(prefix=f"{_SCRATCH}{os.getpid()}-", dir=site.gallery_folder) as folder:
        yield Path(folder)


def _automatic_path(site: Site, suffix: str) -> Path:
    site.settings.backups.folder.mkdir(0o700, exist_ok=True)
    return site.settings.backups.folder / f"{_AUTOMATIC}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}{suffix}"


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def _unpack(source: Path, scratch: Path) -> None:
    if not source.is_file():
        raise UserError(f"There is no file {source}.")
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > shutil.disk_usage(scratch).free:
                raise UserError(f"There is not enough free disk space to unpack {source}.")
            if json.loads(archive.read(_MANIFEST))["format"] > FORMAT:
                raise UserError(f"{source} was made by a newer accessctl. Upgrade this one first.")
            for name in (_DATABASE, _CONFIG, erasure.LEDGER):
                archive.getinfo(name)
            archive.extractall(scratch)  # Checks each file's CRC, and keeps each inside the folder.
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError):
        raise UserError(f"{source} is damaged or is not an accessctl backup. Nothing was changed.") from None


def _open_sound(path: Path, source: Path) -> Database:
    try:
        if path.stat().st_size:
            path.chmod(0o600)
            database = Database(path)
            database.verify()
            return database
    except StoreError:
        pass
    raise UserError(f"The database in {source} is damaged. Nothing was changed.")


def _retire_live_data(site: Site, restored: Database) -> Path:
    try:
        site.db.verify()
    except StoreError:
        return Path(shutil.copy(site.database_file, _automatic_path(site, ".damaged.db")))
    back_up(site, set_aside := _automatic_path(site, ".zip"))
    with site.db.read() as live, restored.write() as connection:
        people.carry_over_withdrawals(live, connection)
        for name, value in facts.starting(live, "mode:").items():
            facts.put(connection, name, value)
        admins.carry_over(live, connection)
    site.db.empty_journal()
    return set_aside


def _install(site: Site, scratch: Path) -> None:
    site.close()
    for path in scratch.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
        sync(path)
    # The models go first: templates of the wrong model are simply made again.
    for network in networks.missing(site, NETWORKS):
        if data := network.read(scratch / _NETWORKS):
            networks.install(site, network, data)
    if site.model_folder.exists():
        shutil.move(site.model_folder, scratch / "replaced-models")
    if (scratch / _MODELS).exists():
        shutil.move(scratch / _MODELS, site.model_folder)
    for journal in ("-wal", "-shm"):
        Path(f"{site.database_file}{journal}").unlink(missing_ok=True)
    (scratch / _DATABASE).replace(site.database_file)
    sync(site.gallery_folder)
    if site.config_file.read_bytes() == shipped.CONFIG.read_bytes():
        shutil.copyfile(scratch / _CONFIG, site.config_file)
