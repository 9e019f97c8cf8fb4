"""Clears the copies of deleted rows that SQLite can leave in pages shared with other rows."""

from sqlalchemy import Connection, Table


def rewrite(connection: Connection, table: Table) -> None:
    """Free every page of a table and write it anew. No other table may refer to it."""
    if connection.dialect.name != "sqlite":
        return
    for statement in (
        f"CREATE TEMP TABLE kept_rows AS SELECT * FROM {table.name}",
        f"DELETE FROM {table.name}",
        f"INSERT INTO {table.name} SELECT * FROM kept_rows",
        "DROP TABLE kept_rows",
        "DROP TABLE IF EXISTS sqlite_stat4",  # If anybody has run ANALYZE, this has samples of the rows.
    ):
        connection.exec_driver_sql(statement)
