import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, inspect

from accessctl.errors import StoreError, UserError
from accessctl.store import admins, database, migrations, people, rules, sqlite
from accessctl.store.schema import metadata
from accessctl.store.sqlite import SqliteDatabase
from tests.rigs.stored import locked_by_another_program


def test_the_migrations_build_exactly_the_schema(site):
    with site.db.read() as connection:
        assert {*inspect(connection).get_table_names()} == {*migrations.table_names(), migrations.TABLE}
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize("revision", migrations.known_revisions())
def test_every_earlier_format_opens_whole(tmp_path, revision):
    engine = create_engine(f"sqlite:///{tmp_path / 'old.db'}")
    with engine.begin() as connection:
        migrations.upgrade(connection, revision)
        connection.exec_driver_sql(
            "INSERT INTO people (id, suspended, created_at) VALUES ('p', 1, '2027-01-01')"
        )
        connection.exec_driver_sql("INSERT INTO names (person_id, name, key) VALUES ('p', 'Zoë', 'zoë')")
    engine.dispose()
    with closing(SqliteDatabase(tmp_path / "old.db")) as db, db.read() as connection:
        assert migrations.revision_of(connection) == migrations.known_revisions()[-1]
        assert people.answering_to(connection, "ZOË")[0].suspended
        assert [rule.hours.always for rule in rules.all_rules(connection)] == [True]


def test_a_newer_database_is_refused(site):
    with site.db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    site.close()
    with pytest.raises(UserError, match="newer accessctl"):
        site.db.verify()


def test_a_failed_transaction_leaves_nothing(site):
    with pytest.raises(ZeroDivisionError), site.db.write() as connection:
        people.add(connection, "Half done")
        raise ZeroDivisionError
    with site.db.read() as connection:
        assert people.count(connection) == 0


def test_a_locked_database_says_so(site, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.01)
    db = site.db
    with locked_by_another_program(site), pytest.raises(StoreError, match="locked"), db.write():
        pass


@pytest.mark.sqlite_only
def test_a_stall_of_the_whole_process_is_not_taken_for_a_locked_database(site, monkeypatch):
    clock, pauses = SimpleNamespace(now=0), iter((60, 0.001))
    with ExitStack() as first:
        first.enter_context(site.db.write())

        def sleep(_):
            clock.now += (pause := next(pauses))
            if pause < 1:
                first.close()

        monkeypatch.setattr(sqlite, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: clock.now))
        with site.db.write():
            assert clock.now > database.BUSY_TIMEOUT


@pytest.mark.sqlite_only
def test_a_damaged_database_says_so(site):
    site.database_file.write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="restore a backup"):
        SqliteDatabase(site.database_file)


@pytest.mark.sqlite_only
def test_no_checkpoint_runs_while_another_connection_writes(site, monkeypatch):
    """That race can lose a commit in SQLite up to 3.51.2."""
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.01)
    with site.db.write() as connection:
        people.add(connection, "Only in the journal")
    with closing(SqliteDatabase(site.database_file)) as other, site.db.write():
        with pytest.raises(StoreError, match="locked"):
            other.clear_traces(timeout=0)
        copy = subprocess.run(["cat", site.database_file], capture_output=True, check=True).stdout
        assert b"Only in the journal" not in copy
    assert site.db.clear_traces(timeout=0)


def test_names_with_invisible_characters_are_still_found_after_their_keys_changed(tmp_path):
    name = "Mo\u200bna"
    engine = create_engine(f"sqlite:///{tmp_path / 'old.db'}")
    with engine.begin() as connection:
        migrations.upgrade(connection, "0005")
        for person_id, spelling in (("p", name), ("q", "Mona")):
            connection.exec_driver_sql(
                "INSERT INTO people (id, suspended, created_at) VALUES (?, 0, '2027-01-01')", (person_id,)
            )
            connection.exec_driver_sql(
                "INSERT INTO names VALUES (?, ?, ?)", (person_id, spelling, spelling.lower())
            )
        connection.exec_driver_sql(
            "INSERT INTO admins (id, name, key, role, password_hash, created_at) "
            "VALUES ('a', ?, ?, 'admin', 'hash', '2027-01-01')",
            (name, name.lower()),
        )
    engine.dispose()
    with closing(SqliteDatabase(tmp_path / "old.db")) as db, db.read() as connection:
        assert {person.id for person in people.answering_to(connection, name)} == {"p", "q"}
        assert admins.password_hash(connection, name) == "hash"
