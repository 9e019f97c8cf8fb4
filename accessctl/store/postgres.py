"""Keeps a site's records on a PostgreSQL server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from psycopg.pq import TransactionStatus
from sqlalchemy import Connection, create_engine, exc

from accessctl.errors import StoreError, UserError
from accessctl.store import database, postgres_dialect
from accessctl.store.database import Database
from accessctl.store.postgres_address import ServerAddress

WRITERS_LOCK = int.from_bytes(b"accwrite")
"""The advisory lock under which writers take turns. It is released only once a commit can be seen."""

_STALL_SECONDS = 60
"""The server ends the transaction of a writer that has been silent for this long."""


class PostgresDatabase(Database):
    """Connects on first use, and again whenever a connection was lost. ``migrate`` makes the tables."""

    def __init__(self, url: str) -> None:
        self.address = ServerAddress(url)
        self._engine = create_engine(
            postgres_dialect.URL,
            creator=self.address.connect,
            pool_size=10,
            max_overflow=-1,
            pool_use_lifo=True,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def __str__(self) -> str:
        return str(self.address)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._connection() as connection:
            # At any stricter level, the view would date from before the wait for the lock.
            connection.exec_driver_sql(
                "BEGIN ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL lock_timeout = {round(1000 * database.BUSY_TIMEOUT)};"
                f"SET LOCAL idle_in_transaction_session_timeout = {round(1000 * _STALL_SECONDS)};"
                f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
            )
            yield connection
            # After a failed statement, the server would take COMMIT for ROLLBACK and report no error.
            if _status(connection) != TransactionStatus.INTRANS:
                raise StoreError(f"The database {self} refused part of a change, so none of it was made.")
            connection.commit()

    def clear_traces(self, timeout: float = 30) -> bool:
        return True

    def copy_to(self, path: Path) -> None:
        raise UserError("A site on PostgreSQL cannot be backed up yet.")

    def verify(self, table: str | None = None) -> None:
        self.revision()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            if failure := self.address.failure(error.orig):
                raise failure from None
            raise


def _status(connection: Connection) -> int:
    return connection.connection.pgconn.transaction_status
