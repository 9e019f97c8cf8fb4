"""Brings a database to the current schema. Revisions are numbered files in ``versions/``."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection

from accessctl.errors import UserError
from accessctl.store.schema import metadata

TABLE = "alembic_version"
"""Its one row holds the revision."""

_HERE = Path(__file__).parent


class NewerFormatError(UserError):
    """The database is in a format that this accessctl does not know."""


def known_revisions() -> list[str]:
    """Read from the file names, as loading Alembic would double the start-up time of every command."""
    return sorted(path.name[:4] for path in (_HERE / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    """None for an empty database. One from a newer accessctl is refused."""
    if not connection.dialect.has_table(connection, TABLE):
        return None
    stored = connection.exec_driver_sql(f"SELECT version_num FROM {TABLE}").scalar()
    known = known_revisions()
    if stored not in known:
        raise NewerFormatError(
            f"The database was written by a newer accessctl (format {stored}; this one reads up to "
            f"{known[-1]}). Upgrade accessctl. Nothing was changed."
        )
    return stored


def table_names() -> list[str]:
    """Those of the current schema."""
    for path in _HERE.parent.glob("*_schema.py"):
        import_module(f"accessctl.store.{path.stem}")
    return list(metadata.tables)


def load() -> None:
    """Import Alembic, which takes several times as long as the migrations do."""
    import_module("alembic.command")


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Migrate inside the caller's transaction, so that a crash leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, revision)
