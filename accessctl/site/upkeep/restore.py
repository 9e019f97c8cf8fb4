"""Replaces a site's data with a backup's, and says whatever the admin must check afterwards."""

import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from accessctl.actor import Actor, Role
from accessctl.errors import StoreError, UserError
from accessctl.published import NETWORKS
from accessctl.site import audit
from accessctl.site.hosts import registry, restoring
from accessctl.site.invitations import upkeep as invitations
from accessctl.site.models import networks
from accessctl.site.people import erasure
from accessctl.site.site import Site, sync
from accessctl.site.upkeep import archive, configs, salvage
from accessctl.site.upkeep.salvage import Salvage
from accessctl.store import alert_channels, carry_over, doors, postgres_tables
from accessctl.store.database import Database
from accessctl.store.hosts import registry as hosts
from accessctl.store.migrations import NewerFormatError
from accessctl.store.sqlite import SqliteDatabase


@dataclass
class Restored:
    """The outcome of a restore."""

    set_aside: Path | None = None
    """Where the data that it replaced was put."""
    schema_aside: str | None = None
    """The schema on the server where that data went, if no backup could be made of it."""
    locked_down: bool = False
    """Some withdrawals may have been undone, so every door was put in lockdown."""
    remarks: list[str] = field(default_factory=list)


def restore(site: Site, actor: Actor, source: Path) -> Restored:
    """Nothing is replaced until the backup has proved sound. What was withdrawn since stays withdrawn."""
    actor.require(Role.ADMIN)
    result = Restored()
    with site.exclusive("Stop it before restoring."), archive.scratch_folder(site) as scratch:
        archive.unpack(source, scratch)
        backed_up_doors = configs.doors_of(scratch / archive.CONFIG)
        erased = erasure.erased_ids(site.gallery_folder) | erasure.erased_ids(scratch)
        with closing(_open_sound(scratch / archive.DATABASE, source)) as restored:
            with restored.read() as connection:
                restoring.check_fits(site, connection)
            erasure.purge(restored, actor, erased, "again, in a backup that was restored")
            live = _retire_server_data(site, result) if site.database_url else _retire_file(site, result)
            with restored.write() as connection:
                doors.add_first_doors(connection, backed_up_doors)
                carry_over.end_holds(connection)
                kept = salvage.carry_over_withdrawals(live, connection) if site.has_data else Salvage()
                carry_over.restart_expiries(connection)
                carry_over.end_sessions(connection)
                revoked_links = invitations.keep_closed(connection, kept.open_invitations, erased)
                alert_channels.skip_to_end(connection)
                of_hosts = _settle_hosts(site, connection, kept, erased)
                result.locked_down = bool(kept.unread)
                if result.locked_down:
                    hosted = {door for host in hosts.all_hosts(connection) for door in host.doors}
                    for door_id in configs.doors_of(site.config_file) | backed_up_doors | hosted:
                        salvage.lock_down(connection, door_id)
                detail = source.name + ", in lockdown" * result.locked_down
                audit.record(connection, actor, "restored a backup", detail=_printable(detail))
            restored.clear_traces()
        erasure.note_erased(site, erased - erasure.erased_ids(site.gallery_folder))
        result.remarks = _remarks_on(kept) + configs.settle(
            site, scratch / archive.CONFIG, kept.is_other_site
        )
        result.remarks += of_hosts
        if revoked_links:
            result.remarks.append(f"Invitations that may have been used since were revoked: {revoked_links}.")
        if archive.is_from_server(scratch) and not site.database_url:
            result.remarks.append(
                "The backup is of a site on PostgreSQL. As config.toml names no database, its records are "
                "now in an SQLite file. To put them on a server, see docs/postgresql.md."
            )
        if result.schema_aside:
            result.remarks.append(
                f"What it replaced was damaged or newer. It is in the server's schema {result.schema_aside}."
            )
        _install(site, scratch, result.schema_aside)
        registry.prepare(site)
    return result


def _settle_hosts(site: Site, restored: Connection, kept: Salvage, erased: set[str]) -> list[str]:
    """Gives remarks."""
    if site.is_host:
        kept.unread.clear()  # The server has all of that, and only the server could lift a lockdown.
        return [restoring.distrust_copy(restored)]
    revived = restoring.revived(restored, kept.known_hosts, erased)
    for door_id in (door for host in revived for door in host.doors):
        salvage.lock_down(restored, door_id)
    return restoring.remarks_on(site, restored, revived)


def _open_sound(path: Path, source: Path) -> Database:
    with suppress(StoreError):
        if path.stat().st_size:
            path.chmod(0o600)
            database = SqliteDatabase(path)
            database.verify()
            return database
    raise UserError(f"The database in {source} is damaged. Nothing was changed.")


def _retire_file(site: Site, result: Restored) -> Database | None:
    """Keep a copy of the live database, and give that database if it opens."""
    if not site.database_file.exists():
        return None
    live = None
    try:
        live = site.db
        live.verify()
    except StoreError:
        result.set_aside = archive.safety_copy_path(site, ".damaged.db")
        for part in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{site.database_file}{part}", f"{result.set_aside}{part}")
        return live
    result.set_aside = archive.safety_copy_path(site, ".zip")
    archive.write(site, live, result.set_aside)
    live.clear_traces()
    return live


def _retire_server_data(site: Site, result: Restored) -> Database | None:
    """The same for a server, which must be reachable. Tables that cannot be backed up are to stay on it."""
    with closing(site.storage.server(site.database_url or "")) as server:
        if not server.has_tables():
            return None
        live = None
        with suppress(StoreError, NewerFormatError):
            if server.revision():
                archive.write(site, live := site.db, copy := archive.safety_copy_path(site, ".zip"))
                result.set_aside = copy
    if not result.set_aside:
        result.schema_aside = postgres_tables.schema_for(datetime.now(UTC))
    return live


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


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _install(site: Site, scratch: Path, schema_aside: str | None) -> None:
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
    if site.database_url:
        _install_on_server(site, scratch / archive.DATABASE, schema_aside)
        return
    for journal in ("-wal", "-shm"):
        Path(f"{site.database_file}{journal}").unlink(missing_ok=True)
    (scratch / archive.DATABASE).replace(site.database_file)
    site.storage.remember(on_server=False)
    sync(site.gallery_folder)


def _install_on_server(site: Site, restored: Path, schema_aside: str | None) -> None:
    make_room = partial(postgres_tables.set_aside, schema=schema_aside) if schema_aside else None
    with (
        closing(site.storage.server(site.database_url or "")) as server,
        closing(SqliteDatabase(restored)) as file,
    ):
        with file.read() as source:
            server.replace_with(source, make_room=make_room)
        site.storage.remember(on_server=True)
