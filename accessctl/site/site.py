"""A site: the folder with one installation's configuration, database and models."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from accessctl import shipped
from accessctl.config.file import doors_in, read_toml
from accessctl.errors import NotFoundError, UserError
from accessctl.policy.clock import ClockWatch
from accessctl.site.storage import Storage

if TYPE_CHECKING:
    from accessctl.config.settings import Settings
    from accessctl.config.terms import Terms
    from accessctl.store.database import Database

_MAX_DOORS_NAMED = 16


class Site:
    """The configuration and the database open on first use, so that one can be repaired without the other."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.config_file = self.folder / "config.toml"
        self.gallery_folder = self.folder / "gallery"
        self.database_file = self.gallery_folder / "accessctl.db"
        self.model_folder = self.folder / "models" / "site"
        self.network_folder = self.folder / "models" / "published"
        self.membership_file = self.gallery_folder / "host.json"
        self.terms_file = self.gallery_folder / "terms.json"
        self.storage = Storage(self.config_file, self.database_file)
        self.clock = ClockWatch()
        try:
            self.is_new = not self.config_file.exists()
            self._lay_out()
            self.is_host = self.membership_file.exists()
            """Whether it has joined a server, of whose records its database is a copy."""
        except OSError as error:
            raise UserError(f"Cannot use {self.folder} as a site: {error.strerror}.") from None

    @cached_property
    def settings(self) -> "Settings":
        from accessctl.config.settings import load_settings

        own = load_settings(self.config_file)
        return self.terms.applied_to(own) if self.terms else own

    @cached_property
    def terms(self) -> "Terms | None":
        """What a host's server last laid down for it."""
        if not (self.is_host and self.terms_file.exists()):
            return None
        from accessctl.config.terms import load_terms

        return load_terms(self.terms_file)

    def follow(self, terms: "Terms") -> None:
        """Keep these terms, and go by them from now on."""
        settings = terms.applied_to(self.settings)
        with written_whole(self.terms_file) as partial:
            partial.write_text(terms.model_dump_json(indent=1))
        self.__dict__.update(terms=terms, settings=settings, zone=settings.time_zone)

    def refuse_at_host(self, instead: str) -> None:
        if self.is_host:
            from accessctl.site.hosts.joining import membership

            server = (joined := membership(self)) and joined.address
            raise UserError(
                f"This machine is a door host, and has only a copy of the site's records. {instead} at the "
                f"server ({server}), or use its panel."
            )

    def adopt(self, settings: "Settings") -> None:
        """Use these settings from now on, in place of those that were read at first."""
        self.__dict__.update(settings=settings, own_door_ids=list(settings.doors))

    @cached_property
    def database_url(self) -> str | None:
        """The address of the site's PostgreSQL database, which is a secret. None if it uses SQLite."""
        return self.storage.read_url()

    @cached_property
    def db(self) -> "Database":
        database = self.storage.open(self.database_url, self.back_up_before_migrating)
        self._add_first_doors(database)
        return database

    @property
    def is_open(self) -> bool:
        """Whether the database has been opened."""
        return "db" in self.__dict__

    @property
    def has_data(self) -> bool:
        """Whether the site has a database, or has had one and lost it."""
        return self.storage.has_data

    @property
    def id(self) -> str:
        """Random, and made with the database."""
        from accessctl.store import facts

        with self.db.read() as connection:
            return facts.get(connection, "site_id") or ""

    @cached_property
    def own_door_ids(self) -> list[str]:
        """Read without the other settings, so that a mistake or a missing secret cannot stop a lockdown."""
        return list(doors_in(read_toml(self.config_file)))

    @property
    def door_ids(self) -> list[str]:
        """Of this machine's doors and then, on a server, of those of its hosts."""
        if not self.database_url:
            return self.own_door_ids
        from accessctl.site.hosts import registry

        return list(dict.fromkeys([*self.own_door_ids, *sorted(registry.door_hosts(self))]))

    def check_door(self, door_id: str) -> None:
        if door_id not in self.own_door_ids and door_id not in (door_ids := self.door_ids):
            raise no_such_door(door_id, door_ids)

    def check_own_door(self, door_id: str) -> None:
        """For what needs the door's devices."""
        self.check_door(door_id)
        if door_id not in self.own_door_ids:
            raise UserError(f'A door host runs the door "{door_id}". Do this on that machine.')

    @cached_property
    def zone(self) -> ZoneInfo:
        """Read without the other settings, so that the log opens quickly, and opens when they are wrong."""
        import tzlocal

        with suppress(KeyError, ValueError, TypeError, OSError):
            name = (self.terms.settings if self.terms else read_toml(self.config_file)).get("time_zone")
            return tzlocal.get_localzone() if name is None else ZoneInfo(name)
        return self.settings.time_zone or ZoneInfo("UTC")

    def close(self) -> None:
        if database := self.__dict__.pop("db", None):
            database.close()

    @contextmanager
    def exclusive(self, otherwise: str) -> Iterator[None]:
        """Held by the running service. The system releases it however the process ends."""
        with (self.gallery_folder / "service.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"accessctl is already running on {self.folder}. {otherwise}") from None
            yield

    def back_up_before_migrating(self, database: "Database") -> None:
        from accessctl.site.upkeep.backup import back_up_before_migrating

        back_up_before_migrating(self, database)

    def _add_first_doors(self, database: "Database") -> None:
        from accessctl.store import doors

        # If the file cannot be read now, a later opening does this. A damaged database may yet be salvaged.
        with suppress(UserError, OSError):
            with database.read() as connection:
                if not doors.awaits_first_doors(connection):
                    return
            door_ids = doors_in(read_toml(self.config_file))
            with database.write() as connection:
                doors.add_first_doors(connection, door_ids)

    def _lay_out(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        owner = self.gallery_folder.stat().st_uid if self.gallery_folder.exists() else os.geteuid()
        if owner != os.geteuid():
            # Even root must not: the files that it made would lock the service out.
            raise UserError(
                f"{self.gallery_folder} belongs to another user. "
                f"Run this as: sudo -u '#{owner}' accessctl ..."
            )
        for folder in (self.gallery_folder, self.model_folder.parent):
            folder.mkdir(0o700, exist_ok=True)
        self.gallery_folder.chmod(0o700)
        if self.is_new:
            with written_whole(self.config_file) as partial:
                shutil.copyfile(shipped.CONFIG, partial)


def no_such_door(door_id: str, door_ids: list[str]) -> NotFoundError:
    if len(door_ids) > _MAX_DOORS_NAMED:
        return NotFoundError(f'There is no door "{door_id}". To see the doors: accessctl door list')
    return NotFoundError(f'There is no door "{door_id}". The doors are: {", ".join(door_ids) or "none"}.')


def default_folder() -> Path:
    if Path("config.toml").exists():
        return Path()
    import platformdirs

    return platformdirs.user_data_path("accessctl")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A private file to fill, which takes the place of ``path`` only once it is complete and on disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        yield partial
        sync(partial)
        partial.replace(path)
        sync(path.parent)
    finally:
        partial.unlink(missing_ok=True)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network file systems cannot sync a folder.
        if error.errno != errno.EINVAL or not path.is_dir():
            raise
    finally:
        os.close(descriptor)
