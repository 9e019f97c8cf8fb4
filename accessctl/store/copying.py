"""Copies every record between an SQLite file and a PostgreSQL database that are in the same format."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, cast, select, text

from accessctl.progress import Progress, unwatched
from accessctl.store import migrations
from accessctl.store.postgres_address import storable

_BATCH = 500
"""Rows that are in memory at once. A row with a portrait has tens of kilobytes."""


def copy(source: Connection, target: Connection, progress: Progress = unwatched) -> dict[str, int]:
    """Replace the target's rows, in the caller's transaction. Gives the number of rows in each table."""
    tables, counts = _tables(source, target), {}
    if _is_sqlite(target):
        for table in reversed(tables):
            target.execute(table.delete())
    else:
        target.exec_driver_sql(f"TRUNCATE {', '.join(table.name for table in tables)}")
    for done, table in enumerate(tables, 1):
        counts[table.name] = (_insert if _is_sqlite(target) else _stream_in)(target, table, source)
        if table.autoincrement_column is not None:
            _go_on_numbering(source, target, table.autoincrement_column)
        progress(done, len(tables))
    return counts


def differing_table(source: Connection, target: Connection) -> str | None:
    """Compare every value of every row, and name the first table in which one differs."""
    for table in _tables(source, target):
        for ours, theirs in zip_longest(_rows(source, table), _rows(target, table), fillvalue=()):
            if ours != theirs and list(map(_as_stored, ours)) != list(map(_as_stored, theirs)):
                return table.name
    return None


def _tables(*connections: Connection) -> list[Table]:
    """As the SQLite file has them, since its format may be an old one. Each follows those it refers to."""
    found = MetaData()
    found.reflect(next(filter(_is_sqlite, connections)), only=lambda name, _: name != migrations.TABLE)
    for table in found.tables.values():
        for column in table.columns:
            column.type = String() if isinstance(column.type, JSON) else column.type.as_generic()
    return found.sorted_tables


def _batches(connection: Connection, table: Table) -> Iterator[Sequence[Sequence[Any]]]:
    # The cast keeps JSON as the text that it is stored as.
    columns = [cast(c, String) if isinstance(c.type, String) and not c.primary_key else c for c in table.c]
    query = select(*columns).order_by(*table.primary_key).execution_options(yield_per=_BATCH)
    with connection.execute(query) as result:
        yield from result.partitions()


def _rows(connection: Connection, table: Table) -> Iterator[Sequence[Any]]:
    return (row for batch in _batches(connection, table) for row in batch)


def _insert(target: Connection, table: Table, source: Connection) -> int:
    count, names = 0, table.c.keys()
    for batch in _batches(source, table):
        target.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in batch])
        count += len(batch)
    return count


def _stream_in(target: Connection, table: Table, source: Connection) -> int:
    names = ", ".join(f'"{name}"' for name in table.c.keys())  # noqa: SIM118
    cursor = target.connection.cursor()
    with cursor.copy(f'COPY "{table.name}" ({names}) FROM STDIN') as stream:
        for row in _rows(source, table):
            stream.write_row(row)
    return cursor.rowcount


def _go_on_numbering(source: Connection, target: Connection, column: Column[int]) -> None:
    """No number is given out twice, even if its row is gone, since alerts and scripts remember numbers."""
    place = {"table": column.table.name, "column": column.name}
    last = max(_last_number(source, place), _last_number(target, place))
    if last and _is_sqlite(target):
        target.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), place)
        target.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), place | {"last": last})
    elif last:
        setting = text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)")
        target.execute(setting, place | {"last": last})


def _last_number(connection: Connection, place: dict[str, str]) -> int:
    if _is_sqlite(connection):
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column))"
    return connection.scalar(text(query), place) or 0


def _as_stored(value: object) -> object:
    return storable(value) if isinstance(value, str) else value


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"
