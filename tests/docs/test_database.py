"""The page about the database shows the schema as the migrations make it."""

import pytest
from sqlalchemy import MetaData

from tests.docs.manual import page

PAGE = page("docs/database.md")


@pytest.fixture
def tables(site):
    metadata = MetaData()
    with site.db.read() as connection:
        metadata.reflect(connection)
    return [table for table in metadata.tables.values() if table.name != "alembic_version"]


def line_for(key):
    column = key.parent
    parents = "|o" if column.nullable else "||"
    children = "o|" if list(column.table.primary_key) == [column] else "o{"
    return f"{key.column.table.name} {parents}--{children} {column.table.name} : {column.name}"


def test_the_diagrams_have_exactly_the_foreign_keys(tables):
    drawn = [line.strip() for text in PAGE.examples("mermaid") for line in text.splitlines() if "--" in line]
    assert set(drawn) == {line_for(key) for table in tables for key in table.foreign_keys}


def test_each_table_is_described_once(tables):
    assert sorted(PAGE.first_column("Table")) == sorted(table.name for table in tables)
