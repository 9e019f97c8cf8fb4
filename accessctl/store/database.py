"""What the use cases may ask of a site's database, whether it is an SQLite file or a PostgreSQL server."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection

from accessctl.store import migrations

BUSY_TIMEOUT = 5.0
"""How long a writer waits for its turn, in seconds."""


class Database(ABC):
    """Runs transactions, and turns the database's failures into a ``StoreError`` in plain words."""

    commits = 0
    """How many this process has made to an SQLite file. It tells of a change without reading the file."""

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view. Keep it short: an erasure waits for it."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """One transaction, on disk when the block ends. Keep it short: every door waits for it.

        Writers take turns. So what a writer has checked stays true until it commits, and rows are numbered
        in the order in which readers come to see them.
        """

    @abstractmethod
    def alone(self, job: str) -> AbstractContextManager[bool]:
        """Keep every other service from this job. Gives False if one of them is already doing it."""

    @abstractmethod
    def clear_traces(self, timeout: float = 30) -> bool:
        """Clear what deleted rows have left behind. False if a reader still needs it after ``timeout``."""

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """Write a consistent copy as a new SQLite file, without stopping writers."""

    @abstractmethod
    def verify(self, table: str | None = None) -> None:
        """Raise if the database is damaged, or if this one table of it is."""

    @abstractmethod
    def close(self) -> None: ...

    def revision(self) -> str | None:
        """The format that it is in. None while it is empty."""
        with self.read() as connection:
            return migrations.revision_of(connection)

    def migrate(self, before: Callable[["Database"], None] | None = None) -> None:
        """Make the tables, or bring them up to date. ``before`` is called if there are records to change."""
        revision = self.revision()
        if revision != migrations.known_revisions()[-1]:
            if revision and before:
                before(self)
            # Not in the writer's turn: on a slow machine, this takes longer than other writers wait.
            migrations.load()
            self._upgrade()

    @abstractmethod
    def _upgrade(self) -> None:
        """Run the migrations in one writer's transaction."""
