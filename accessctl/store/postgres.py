"""Keeps a site's records on a PostgreSQL server."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import psycopg
from psycopg.pq import TransactionStatus
from sqlalchemy import Connection, create_engine, exc, text

from accessctl.errors import StoreError, UserError
from accessctl.progress import Progress, unwatched
from accessctl.store import copying, database, migrations, postgres_dialect, postgres_tables
from accessctl.store.database import Database
from accessctl.store.postgres_address import ServerAddress
from accessctl.store.sqlite import SqliteDatabase

MakeRoom = Callable[[Connection], None]

# A table's lock needs a right on the table. Any role, such as a door host's, can take an advisory lock.
_TAKE_TURN = f"LOCK TABLE {migrations.TABLE} IN EXCLUSIVE MODE"
_TAKE_FIRST_TURN = "SELECT pg_advisory_xact_lock(hashtext('accessctl makes its tables'))"
_STALL_SECONDS = 60
"""The server ends the transaction of a writer that has been silent for this long."""

_TRY_JOB = text("SELECT pg_try_advisory_lock(hashtext(:job))")
_IS_HELD_BY_ANOTHER_ROLE = text(
    """
    SELECT bool_and(usename <> session_user) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objid = hashtext(:job)::oid AND granted AND datname = current_database()
    """
)
_IDENTIFYING = {
    "names": ("name", "key", "search_key", "member_id", "member_key", "email"),
    "visitors": ("name",),
    "cards": ("number",),
    "unknown_cards": ("number",),
}
"""The planner's statistics would keep samples of these columns, and go on showing them after an erasure."""
_PERSONAL = (*_IDENTIFYING, "people", "faces", "templates", "pictures", "selfies")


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

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction(_TAKE_TURN)

    @contextmanager
    def alone(self, job: str) -> Iterator[bool]:
        with self._connection() as connection:
            # Closing the connection is what releases the lock, so it must not go back to the pool.
            connection.detach()
            name = {"job": f"accessctl {job}"}
            yield bool(connection.scalar(_TRY_JOB, name) or connection.scalar(_IS_HELD_BY_ANOTHER_ROLE, name))

    def clear_traces(self, timeout: float = 30) -> bool:
        """Free the space of deleted rows. Their bytes stay in the server's files until it is used again."""
        with self._connection() as connection, _unhurried(connection):
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {', '.join(_PERSONAL)}")
        return True

    def copy_to(self, path: Path) -> None:
        with self.read() as source, _unhurried(source):
            # A restore empties the tables even for those who began to read before it. This makes it wait.
            source.exec_driver_sql("LOCK TABLE facts IN ACCESS SHARE MODE")
            revision = migrations.revision_of(source)
            with closing(SqliteDatabase(path, revision=revision)) as file, file.write() as target:
                copying.copy(source, target)

    def replace_with(
        self, source: Connection, progress: Progress = unwatched, make_room: MakeRoom | None = None
    ) -> dict[str, int]:
        """Take an SQLite file's records in place of these, and compare the two, all in one transaction.

        ``make_room`` runs first, and must leave no tables. Gives the number of rows in each table.
        """
        with self._upgrading(make_room) as target:
            counts = copying.copy(source, target, progress)
            if table := copying.differing_table(source, target):
                raise StoreError(f"The table {table} did not arrive whole in {self}. Nothing was changed.")
            target.exec_driver_sql(f"ANALYZE {', '.join(counts)}")
        return counts

    def equals(self, source: Connection) -> bool:
        """Whether it holds exactly the records of an SQLite file."""
        with self.read() as own, _unhurried(own):
            is_same_format = migrations.revision_of(own) == migrations.revision_of(source)
            return is_same_format and not copying.differing_table(source, own)

    def has_tables(self) -> bool:
        with self.read() as connection:
            return bool(postgres_tables.names(connection))

    def verify(self, table: str | None = None) -> None:
        """Only that each table can be read. The server checks a page when it reads it."""
        with self.read() as connection:
            for name in [table] if table else migrations.table_names():
                connection.exec_driver_sql(f"SELECT FROM {name} LIMIT 1")

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self._upgrading():
            pass

    @contextmanager
    def _upgrading(self, make_room: MakeRoom | None = None) -> Iterator[Connection]:
        """A transaction that begins by making the tables, or by bringing them up to date."""
        turn = _TAKE_TURN if not make_room and self.revision() else _TAKE_FIRST_TURN
        with self._transaction(turn) as connection, _unhurried(connection):
            if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
                raise UserError(
                    f"The database {self} has the encoding {encoding}, and needs UTF8. "
                    "Make it again with: createdb --encoding UTF8 --template template0 --locale C ..."
                )
            if make_room:
                make_room(connection)
            migrations.upgrade(connection)
            connection.exec_driver_sql(_TAKE_TURN)
            for table, columns in _IDENTIFYING.items():
                changes = ", ".join(f"ALTER {column} SET STATISTICS 0" for column in columns)
                connection.exec_driver_sql(f"ALTER TABLE {table} {changes}")
            yield connection

    @contextmanager
    def _transaction(self, take_turn: str) -> Iterator[Connection]:
        """The turn ends only once the commit can be seen, so the next writer's numbers come after it."""
        with self._connection() as connection:
            connection.exec_driver_sql(
                "BEGIN ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL lock_timeout = {round(1000 * database.BUSY_TIMEOUT)};"
                f"SET LOCAL idle_in_transaction_session_timeout = {round(1000 * _STALL_SECONDS)};"
                # Foreign keys would go on being checked by plans that were made while a table was tiny.
                f"DISCARD PLANS; {take_turn}"
            )
            yield connection
            # After a failed statement, the server would take COMMIT for ROLLBACK and report no error.
            if connection.connection.pgconn.transaction_status != TransactionStatus.INTRANS:
                raise StoreError(f"The database {self} refused part of a change, so none of it was made.")
            connection.commit()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, psycopg.Error) as error:
            if failure := self.address.failure(getattr(error, "orig", error)):
                raise failure from None
            raise


def _unhurried(connection: Connection) -> AbstractContextManager[None]:
    """For work that takes as long as the site is large."""
    return connection.connection.unhurried()
