"""Where a site's records are: in an SQLite file, or on the PostgreSQL server that config.toml names."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from accessctl.config.database import url_in
from accessctl.config.file import read_toml
from accessctl.errors import StoreError, UserError

if TYPE_CHECKING:
    from accessctl.store.database import Database
    from accessctl.store.postgres import PostgresDatabase

BeforeMigrating = Callable[["Database"], None]

_SERVER = "postgresql"


class Storage:
    """Remembers having had a database.

    One that is lost, or is looked for in the wrong place, must not pass for a new site, which has no lockdown
    and nothing worth backing up.
    """

    def __init__(self, config_file: Path, file: Path) -> None:
        self._config_file, self._file = config_file, file
        self._marker = file.with_name("had-a-database")

    @property
    def has_data(self) -> bool:
        return self._marker.exists() or self._file.exists()

    def read_url(self) -> str | None:
        """A site on SQLite can be used even while its config.toml cannot be read."""
        try:
            config = read_toml(self._config_file)
        except (UserError, OSError):
            if self._was_on_server:
                raise
            return None
        return url_in(config, self._config_file)

    def open(self, url: str | None, before_migrating: BeforeMigrating) -> "Database":
        database = self._open_server(url, before_migrating) if url else self._open_file(before_migrating)
        self.remember(on_server=bool(url))
        return database

    def server(self, url: str) -> "PostgresDatabase":
        """Not yet connected to, and perhaps empty."""
        from accessctl.store.postgres import PostgresDatabase

        if self._file.exists():
            raise StoreError(
                f"config.toml names a database server, but this site's records are in {self._file}. "
                "Take that setting out, or move them with: accessctl database move"
            )
        return PostgresDatabase(url)

    def remember(self, on_server: bool) -> None:
        if not self._marker.exists() or self._was_on_server != on_server:
            self._marker.touch(0o600)
            self._marker.write_text(_SERVER * on_server)

    def remove_file(self) -> None:
        for part in ("", "-wal", "-shm"):
            Path(f"{self._file}{part}").unlink(missing_ok=True)

    @property
    def _was_on_server(self) -> bool:
        return self._marker.exists() and self._marker.read_bytes() == _SERVER.encode()

    def _open_file(self, before_migrating: BeforeMigrating) -> "Database":
        from accessctl.store.sqlite import SqliteDatabase

        if self._marker.exists() and not (self._file.exists() and self._file.stat().st_size):
            if self._was_on_server:
                raise StoreError(
                    "This site's records are on a PostgreSQL server, but config.toml no longer names it. "
                    "Put the setting database back or, to return to SQLite, restore a backup."
                )
            raise self._lost(f"{self._file} is missing or empty")
        return SqliteDatabase(self._file, before_migrating)

    def _open_server(self, url: str, before_migrating: BeforeMigrating) -> "Database":
        database = self.server(url)
        try:
            if self._marker.exists() and not database.revision():
                raise self._lost(f"{database} is empty")
            database.migrate(before_migrating)
        except BaseException:
            database.close()
            raise
        return database

    def _lost(self, fault: str) -> StoreError:
        return StoreError(
            f"The database {fault}. Restore a backup or, to start again with nobody enrolled, "
            f"delete {self._marker}."
        )
