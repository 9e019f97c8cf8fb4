"""Looks at a site's database from outside accessctl, whichever kind it is."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg

from accessctl.store import migrations
from accessctl.store.schema import metadata


def dump(site):
    """Every row of every table."""
    tables = [metadata.tables[name] for name in migrations.table_names()]
    with site.db.read() as connection:
        return [connection.execute(table.select().order_by(*table.primary_key)).all() for table in tables]


def stored_bytes(site):
    """All that an erasure promises to reach.

    That is every byte of an SQLite file and its journal. On a server it is all that a query can give,
    the planner's statistics included.
    """
    stored = [path.read_bytes() for path in site.gallery_folder.glob("accessctl.db*")]
    if site.database_url:
        with psycopg.connect(site.database_url) as connection:
            tables = connection.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            ).fetchall()
            queries = [f"SELECT * FROM {table}" for (table,) in tables]
            for query in (*queries, "SELECT pg_stats::text FROM pg_stats WHERE schemaname = 'public'"):
                values = [value for row in connection.execute(query) for value in row]
                stored += [value if isinstance(value, bytes) else str(value).encode() for value in values]
    return b"\n".join(stored)


@contextmanager
def locked_by_another_program(site):
    if site.database_url:
        with psycopg.connect(site.database_url) as other:
            other.execute("LOCK TABLE alembic_version IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(site.database_file)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield
