"""Brings a database to the current schema. Revisions are numbered files in ``versions/``."""

from pathlib import Path

from sqlalchemy import Connection

from accessctl.errors import UserError

_HERE = Path(__file__).parent


def known_revisions() -> list[str]:
    """Read from the file names, as loading Alembic would double the start-up time of every command."""
    return sorted(path.name[:4] for path in (_HERE / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    """None for an empty database. One from a newer accessctl is refused."""
    if not connection.dialect.has_table(connection, "alembic_version"):
        return None
    stored = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    known = known_revisions()
    if stored not in known:
        raise UserError(
            f"The database was written by a newer accessctl (format {stored}; this one reads up to "
            f"{known[-1]}). Upgrade accessctl. Nothing was changed."
        )
    return stored


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Migrate inside the caller's transaction, so that a crash leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, revision)
