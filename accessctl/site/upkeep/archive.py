"""The backup file: one ZIP with a site's database, configuration, models and ledger of erasures."""

import errno
import glob
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from accessctl.errors import UserError
from accessctl.published import NETWORKS
from accessctl.site.people import erasure
from accessctl.site.site import Site, written_whole
from accessctl.site.upkeep import configs
from accessctl.store.database import Database
from accessctl.store.sqlite import SqliteDatabase

FORMAT = 1

DATABASE, CONFIG, MODELS, PUBLISHED = "accessctl.db", "config.toml", "models", "published"
AUTOMATIC = "accessctl-auto-"
"""The start of the names of backups that accessctl makes and deletes by itself."""

_MANIFEST = "accessctl-backup.json"
_SCRATCH = ".scratch-"


def write(site: Site, database: Database, target: Path) -> None:
    """Safe while the service runs. An earlier backup at ``target`` stays until the new one is whole."""
    if target.exists() and not (target.is_file() and _is_backup(target)):
        raise UserError(f"{target} exists and is not a backup, so it is left alone. Choose another name.")
    if not target.parent.is_dir():
        raise UserError(f"There is no folder {target.parent}.")
    try:
        for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
            leftover.unlink()
        with scratch_folder(site) as scratch, written_whole(target) as partial:
            database.copy_to(scratch / DATABASE)
            _pack(site, scratch / DATABASE, partial, not isinstance(database, SqliteDatabase))
    except OSError as error:
        raise UserError(f"The backup {target} cannot be written: {error.strerror}.") from None


def unpack(source: Path, folder: Path) -> None:
    if not source.is_file():
        raise UserError(f"There is no file {source}.")
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder).free:
                raise UserError(f"There is not enough free disk space to unpack {source}.")
            if json.loads(archive.read(_MANIFEST))["format"] > FORMAT:
                raise UserError(f"{source} was made by a newer accessctl. Upgrade this one first.")
            for name in (DATABASE, CONFIG, erasure.LEDGER):
                archive.getinfo(name)
            archive.extractall(folder)  # Checks each file's CRC, and keeps each inside the folder.
    except UserError:
        raise
    except Exception as error:  # A damaged ZIP file raises almost anything, even OSError from a seek.
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ENOSPC, errno.EIO, errno.EROFS):
            raise UserError(f"{source} cannot be unpacked: {error.strerror}. Nothing was changed.") from None
        raise UserError(f"{source} is damaged or is not an accessctl backup. Nothing was changed.") from None


def is_from_server(unpacked: Path) -> bool:
    """Whether the site kept its records on PostgreSQL. Its backup is an SQLite file all the same."""
    return bool(json.loads((unpacked / _MANIFEST).read_bytes()).get("from_server"))


def automatic_name(suffix: str) -> str:
    return f"{AUTOMATIC}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}{suffix}"


def spare_folder(site: Site) -> Path:
    """Where automatic backups go when the configured folder cannot be used."""
    return site.gallery_folder / "backups"


def safety_copy_path(site: Site, suffix: str) -> Path:
    """Where to keep what a restore or an upgrade replaces. A faulty configuration must stop neither."""
    with suppress(UserError, OSError):
        (folder := site.settings.backups.folder).mkdir(0o700, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder / automatic_name(suffix)
    spare_folder(site).mkdir(0o700, exist_ok=True)
    return spare_folder(site) / automatic_name(suffix)


@contextmanager
def scratch_folder(site: Site) -> Iterator[Path]:
    remove_scratch(site)
    with tempfile.TemporaryDirectory(prefix=f"{_SCRATCH}{os.getpid()}-", dir=site.gallery_folder) as folder:
        yield Path(folder)


def remove_scratch(site: Site) -> None:
    """A killed backup or restore leaves a copy of the database, which no erasure would reach."""
    for path in site.gallery_folder.glob(f"{_SCRATCH}*"):
        try:
            os.kill(int(path.name.split("-")[1]), 0)
        except (ProcessLookupError, PermissionError):
            shutil.rmtree(path, ignore_errors=True)


def _pack(site: Site, database_copy: Path, target: Path, from_server: bool) -> None:
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        manifest = {"format": FORMAT, "made": datetime.now(UTC).isoformat(), "from_server": from_server}
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.write(database_copy, DATABASE)
        archive.writestr(CONFIG, configs.for_backup(site.config_file))
        archive.writestr(erasure.LEDGER, "\n".join(erasure.erased_ids(site.gallery_folder)))
        for path in sorted(site.model_folder.rglob("*")):
            archive.write(path, Path(MODELS) / path.relative_to(site.model_folder))
        # A site that is offline could not fetch them again.
        for network in NETWORKS:
            if data := network.read(site.network_folder):
                archive.writestr(f"{PUBLISHED}/{network.file}", data)


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()
