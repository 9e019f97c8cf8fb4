"""Handles a PostgreSQL database's tables as a whole, whatever format they are in."""

from datetime import UTC, datetime

from sqlalchemy import Connection, text

from accessctl.errors import UserError

_SET_ASIDE = "accessctl_replaced_"
_OURS = frozenset(("facts", "people", "faces"))
"""Every format has had these."""
_DROP_TRIGGERS = text(
    "SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger "
    "JOIN pg_class ON pg_class.oid = tgrelid "
    "WHERE relnamespace = to_regnamespace(:schema) AND NOT tgisinternal"
)


def names(connection: Connection) -> list[str]:
    return connection.dialect.get_table_names(connection)


def insist_on_none(connection: Connection) -> None:
    if names(connection):
        raise UserError("The server's database is not empty, so nothing was changed.")


def schema_for(moment: datetime) -> str:
    """The name under which tables are set aside at this moment. Such names sort by time."""
    return f"{_SET_ASIDE}{moment.astimezone(UTC):%Y%m%d_%H%M%S}"


def set_aside(connection: Connection, schema: str) -> None:
    """Move every table into a new schema. That reads no row, so it works on damaged tables too."""
    tables = names(connection)
    if not _OURS.issubset(tables):
        raise UserError("The server's database holds another program's tables, so nothing was changed.")
    connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    for table in map(connection.dialect.identifier_preparer.quote, tables):
        connection.exec_driver_sql(f"ALTER TABLE {table} SET SCHEMA {schema}")
    # Their triggers would pass for those that tell door hosts of changes, and no new ones would be made.
    for statement in connection.scalars(_DROP_TRIGGERS, {"schema": schema}).all():
        connection.exec_driver_sql(statement)


def drop_set_aside(connection: Connection, before: datetime) -> list[str]:
    """Gives the names of the schemas."""
    schemas = connection.dialect.get_schema_names(connection)
    old = [schema for schema in schemas if schema.startswith(_SET_ASIDE) and schema < schema_for(before)]
    for schema in map(connection.dialect.identifier_preparer.quote, old):
        connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")
    return old
