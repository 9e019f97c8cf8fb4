"""Replaces a site's data with a backup's, and says whatever the admin must check afterwards."""

import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from accessctl import shipped
from accessctl.actor import Actor, Role
from accessctl.config.file import doors_in, read_toml
from accessctl.config.settings import load_settings
from accessctl.errors import StoreError, UserError
from accessctl.published import NETWORKS
from accessctl.site import audit
from accessctl.site.invitations import upkeep as invitations
from accessctl.site.models import networks
from accessctl.site.people import erasure
from accessctl.site.site import Site, sync, written_whole
from accessctl.site.upkeep import archive, salvage
from accessctl.site.upkeep.salvage import Salvage
from accessctl.store import alert_channels, carry_over, doors
from accessctl.store.database import Database
from accessctl.store.sqlite import SqliteDatabase

REPLACED_CONFIG, UNUSED_CONFIG = "config.before-restore.toml", "config.from-backup.toml"


@dataclass
class Restored:
    """The outcome of a restore."""

    set_aside: Path | None = None
    """Where the data that it replaced was put."""
    locked_down: bool = False
    """Some withdrawals may have been undone, so every door was put in lockdown."""
    remarks: list[str] = field(default_factory=list)


def restore(site: Site, actor: Actor, source: Path) -> Restored:
    """Nothing is replaced until the backup has proved sound. What was withdrawn since stays withdrawn."""
    actor.require(Role.ADMIN)
    result = Restored()
    with site.exclusive("Stop it before restoring."), archive.scratch_folder(site) as scratch:
        archive.unpack(source, scratch)
        erased = erasure.erased_ids(site.gallery_folder) | erasure.erased_ids(scratch)
        with closing(_open_sound(scratch / archive.DATABASE, source)) as restored:
            erasure.purge(restored, actor, erased, "again, in a backup that was restored")
            live, result.set_aside = _retire_live_data(site)
            with restored.write() as connection:
                doors.add_first_doors(connection, _doors(scratch / archive.CONFIG))
                carry_over.end_holds(connection)
                kept = salvage.carry_over_withdrawals(live, connection) if site.has_data else Salvage()
                carry_over.restart_expiries(connection)
                carry_over.end_sessions(connection)
                revoked_links = invitations.keep_closed(connection, kept.open_invitations, erased)
                alert_channels.skip_to_end(connection)
                result.locked_down = bool(kept.unread)
                if result.locked_down:
                    for door_id in _doors(site.config_file) | _doors(scratch / archive.CONFIG):
                        salvage.lock_down(connection, door_id)
                detail = source.name + ", in lockdown" * result.locked_down
                audit.record(connection, actor, "restored a backup", detail=_printable(detail))
            restored.clear_traces()
        erasure.note_erased(site, erased - erasure.erased_ids(site.gallery_folder))
        result.remarks = _remarks_on(kept) + _settle_config(
            site, scratch / archive.CONFIG, kept.is_other_site
        )
        if revoked_links:
            result.remarks.append(f"Invitations that may have been used since were revoked: {revoked_links}.")
        _install(site, scratch)
    return result


def _open_sound(path: Path, source: Path) -> Database:
    with suppress(StoreError):
        if path.stat().st_size:
            path.chmod(0o600)
            database = SqliteDatabase(path)
            database.verify()
            return database
    raise UserError(f"The database in {source} is damaged. Nothing was changed.")


def _retire_live_data(site: Site) -> tuple[Database | None, Path | None]:
    """The live database if it opens, and where a copy of it was put."""
    if not site.database_file.exists():
        return None, None
    live = None
    try:
        live = site.db
        live.verify()
    except StoreError:
        copy = archive.safety_copy_path(site, ".damaged.db")
        for part in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{site.database_file}{part}", f"{copy}{part}")
        return live, copy
    archive.write(site, live, copy := archive.safety_copy_path(site, ".zip"))
    live.clear_traces()
    return live, copy


def _remarks_on(kept: Salvage) -> list[str]:
    remarks = []
    if kept.unread:
        remarks.append(
            "Every door is in lockdown, because the database that was replaced was damaged or missing. "
            f"These may be as they were in the backup: {'; '.join(kept.unread)}. "
            "Check them, and then run: accessctl door mode normal"
        )
    if kept.is_other_site:
        remarks.append(
            "The backup is of another installation. Its admins and tokens were added to those made here; "
            "where a name is in both, the one made here holds."
        )
    if kept.rejoined:
        remarks.append(
            f"Groups are as they were in the backup, so {kept.rejoined} of the people are back in a group "
            "that they had left. Check their groups."
        )
    return remarks


def _settle_config(site: Site, backed_up: Path, is_other_site: bool) -> list[str]:
    """An edited config.toml stays, unless it is damaged, or is a new machine's and lacks something."""
    own = site.config_file.read_bytes()
    if own == backed_up.read_bytes():
        return []
    if own == shipped.CONFIG.read_bytes():
        _copy(backed_up, site.config_file)
        return _config_fault(site)
    is_damaged, lacking = _read(site.config_file) is None, ", ".join(_lacking(site.config_file, backed_up))
    if is_damaged or (lacking and (is_other_site or not site.has_data)):
        _copy(site.config_file, site.folder / REPLACED_CONFIG)
        _copy(backed_up, site.config_file)
        why = "could not be read" if is_damaged else f"lacked {lacking}"
        remark = f"config.toml {why}, so it is now the backup's. The old one is in {REPLACED_CONFIG}."
    else:
        _copy(backed_up, site.folder / UNUSED_CONFIG)
        remark = f"config.toml was kept. The backup's differs, and is in {UNUSED_CONFIG}."
        remark += f" Only the backup's has {lacking}." if lacking else ""
    return [remark, *_config_fault(site)]


def _lacking(own: Path, backed_up: Path) -> list[str]:
    """The doors and top-level settings that only the backup's configuration has."""
    ours, theirs = _read(own) or {}, _read(backed_up) or {}
    keys = [key for key, value in theirs.items() if value and key != "doors" and not ours.get(key)]
    return [*(f"the door {door_id}" for door_id in sorted(_doors(backed_up) - _doors(own))), *keys]


def _config_fault(site: Site) -> list[str]:
    try:
        load_settings(site.config_file)
    except UserError as error:
        return [f"The service will not start until this is put right:\n{error}"]
    return []


def _doors(config: Path) -> set[str]:
    return set(doors_in(_read(config) or {}))


def _read(config: Path) -> dict[str, object] | None:
    with suppress(UserError):
        return read_toml(config)
    return None


def _copy(source: Path, target: Path) -> None:
    with written_whole(target) as partial:
        shutil.copyfile(source, partial)


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _install(site: Site, scratch: Path) -> None:
    site.close()
    for path in scratch.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
        sync(path)
    # The models go first: templates of the wrong model are simply made again.
    for network in networks.missing(site, NETWORKS):
        if data := network.read(scratch / archive.PUBLISHED):
            networks.install(site, network, data)
    if site.model_folder.exists():
        shutil.move(site.model_folder, scratch / "replaced-models")
    if (scratch / archive.MODELS).exists():
        shutil.move(scratch / archive.MODELS, site.model_folder)
    for journal in ("-wal", "-shm"):
        Path(f"{site.database_file}{journal}").unlink(missing_ok=True)
    (scratch / archive.DATABASE).replace(site.database_file)
    sync(site.gallery_folder)
