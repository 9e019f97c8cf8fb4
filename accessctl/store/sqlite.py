"""Keeps a site's records in one SQLite file."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, QueuePool, create_engine, exc

from accessctl.errors import StoreError
from accessctl.store import database, migrations
from accessctl.store.database import Database
from accessctl.store.schema import PAGE_BYTES

_LONGEST_PAUSE = 0.05
"""The most that one pause counts toward a writer's wait.

Loading a large library stops every thread, for seconds on a slow machine. The one whose turn it is has then
had no time to finish either.
"""

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full or failing",
    sqlite3.SQLITE_READONLY: "cannot be written: check who owns it",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: it is missing, or belongs to another user",
    sqlite3.SQLITE_CORRUPT: "is damaged: restore a backup",
    sqlite3.SQLITE_NOTADB: "is damaged: restore a backup",
}


class SqliteDatabase(Database):
    def __init__(
        self,
        path: Path,
        before_migrating: Callable[[Database], None] | None = None,
        revision: str | None = None,
    ) -> None:
        """Open the file, making or migrating it as needed. ``revision`` makes a new one in an old format."""
        self._revision = revision or "head"
        self.path = path.absolute()
        if not path.exists():
            # SQLite gives its journal the permissions of this file.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self.migrate(before_migrating)

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._sole_writer(), self._connection() as connection:
            if not self.path.exists():
                # Open connections would go on writing to the deleted file.
                raise self._failure(sqlite3.SQLITE_CANTOPEN)
            # Decide on what the file holds, so that cached pages cannot hide damage to it.
            connection.exec_driver_sql("PRAGMA shrink_memory")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
            self.commits += 1

    def alone(self, job: str) -> AbstractContextManager[bool]:
        """Only one service can run on a site's folder."""
        return nullcontext(True)

    def clear_traces(self, timeout: float = 30) -> bool:
        """Move the journal into the database and cut it to nothing, unless readers keep it in use."""
        give_up = time.monotonic() + timeout
        with self._connection() as connection:
            # Doors cannot write while a checkpoint waits, so it tries often and never waits.
            connection.exec_driver_sql("PRAGMA busy_timeout = 0")
            try:
                while not self._checkpoint(connection):
                    if time.monotonic() > give_up:
                        return False
                    time.sleep(0.02)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(1000 * database.BUSY_TIMEOUT)}")
        return True

    def copy_to(self, path: Path) -> None:
        with self._connection() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def verify(self, table: str | None = None) -> None:
        with self.read() as connection:
            if connection.exec_driver_sql(f"PRAGMA quick_check({table or 1})").scalar() != "ok":
                raise self._failure(sqlite3.SQLITE_CORRUPT)

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self.write() as connection:
            migrations.upgrade(connection, self._revision)

    def _checkpoint(self, connection: Connection) -> bool:
        with self._sole_writer():
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        """Keep out every other thread and process of accessctl that would write or checkpoint.

        Up to version 3.51.2, SQLite can lose a commit that races with a checkpoint, including the automatic
        one after another commit. The lock is on the folder, since closing any descriptor of the file itself
        would drop SQLite's own locks.
        """
        try:
            folder = os.open(self.path.parent, os.O_RDONLY)
        except FileNotFoundError:
            raise self._failure(sqlite3.SQLITE_CANTOPEN) from None
        try:
            waited = 0.0
            while not _try_lock(folder):
                if waited > database.BUSY_TIMEOUT:
                    raise self._failure(sqlite3.SQLITE_BUSY)
                asleep_at = time.monotonic()
                time.sleep(0.001)
                waited += min(time.monotonic() - asleep_at, _LONGEST_PAUSE)
            yield
        finally:
            os.close(folder)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            if code not in _CAUSES:
                raise
            raise self._failure(code) from None

    def _failure(self, code: int) -> StoreError:
        self._engine.dispose()  # The next try starts from the file as it is then.
        return StoreError(f"The database {self.path} {_CAUSES[code]}.")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            timeout=database.BUSY_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        connection.executescript(
            f"""
            PRAGMA page_size = {PAGE_BYTES};
            PRAGMA journal_mode = WAL;
            PRAGMA journal_size_limit = 8000000;
            PRAGMA synchronous = FULL;
            PRAGMA foreign_keys = ON;
            PRAGMA secure_delete = ON;
            PRAGMA temp_store = MEMORY;
            """
        )
        return connection


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
