"""Moving a site to PostgreSQL, and backups from one kind of database into the other."""

import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE
from accessctl.errors import StoreError, UserError
from accessctl.site import audit, log
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.site.storage import Storage
from accessctl.site.upkeep import backup, retention
from accessctl.site.upkeep.moving import move_to_server
from accessctl.site.upkeep.restore import restore
from accessctl.store import copying, events, migrations
from accessctl.store.events import Event, Kind, Outcome
from accessctl.store.hosts import installing
from accessctl.store.postgres import PostgresDatabase
from accessctl.store.sqlite import SqliteDatabase
from tests.rigs.postgres import PASSWORD, name_in

pytestmark = pytest.mark.sqlite_only


def pointed_at(url, site, rest=""):
    """The site as the next command finds it, once config.toml has been edited."""
    site.close()
    site.config_file.write_text(f'database = "{url}"\n{rest}' if url else rest)
    return Site(site.folder)


def names(site):
    with closing(site):
        return [person.name for person in people.everybody(site)]


def note(site):
    return log.record(site, Event("front", Kind.ALARM, Outcome.NOTICE, "a notice"))


@pytest.fixture
def small(site):
    people.add(site, COMMAND_LINE, 'Zoë\\N\t"O\'Neil"')
    return site


def test_a_moved_site_has_every_record_and_no_file(enrolled_site, postgres_url):
    audit.note(enrolled_site, COMMAND_LINE, "typed", detail="a\0b")
    before, site_id, last = people.everybody(enrolled_site), enrolled_site.id, note(enrolled_site)
    with enrolled_site.db.write() as connection:
        events.delete_before(connection, datetime.now(UTC) + timedelta(days=1), 100)
    with closing(pointed_at(postgres_url, enrolled_site)) as site:
        with pytest.raises(StoreError, match="database move"):
            people.everybody(site)
        moved = move_to_server(site, COMMAND_LINE)
        assert (moved.rows["people"], moved.rows["faces"], moved.backup.exists()) == (3, 21, True)
        assert (people.everybody(site), site.id) == (before, site_id)
        assert [entry.detail for entry in audit.latest(site, COMMAND_LINE, 2)] == [moved.database, "a\ufffdb"]
        assert note(site).number == last.number + 1
        assert not list(site.gallery_folder.glob("accessctl.db*"))


def test_a_database_that_is_not_empty_is_left_alone(small, postgres, postgres_url):
    postgres.sql("CREATE TABLE invoices (number int)", name_in(postgres_url))
    with pytest.raises(UserError, match="not empty"):
        move_to_server(pointed_at(postgres_url, small), COMMAND_LINE)
    assert postgres.sql("SELECT to_regclass('people')", name_in(postgres_url)) == [(None,)]
    assert len(names(pointed_at(None, small))) == 1


def test_another_sites_database_is_left_alone(small, postgres_url, tmp_path):
    with closing(pointed_at(postgres_url, Site(tmp_path / "other"))) as other:
        people.add(other, COMMAND_LINE, "Theirs")
    with pytest.raises(UserError, match="not empty"):
        move_to_server(pointed_at(postgres_url, small), COMMAND_LINE)
    assert names(other) == ["Theirs"]


@pytest.mark.parametrize(
    ("owner", "step"), [(copying, "differing_table"), (Storage, "remember"), (Storage, "remove_file")]
)
def test_a_move_that_is_cut_short_loses_nothing_and_can_be_run_again(small, postgres_url, owner, step):
    before, real = names(small), getattr(owner, step)

    def interrupt(*given, **named):
        if named.get("on_server", True):
            raise KeyboardInterrupt
        return real(*given, **named)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, interrupt)
        move_to_server(pointed_at(postgres_url, small), COMMAND_LINE)
    assert names(pointed_at(None, small)) == before
    move_to_server(site := pointed_at(postgres_url, small), COMMAND_LINE)
    assert names(site) == before


@pytest.mark.parametrize("harm", ["UPDATE names SET name = 'Zoe'", "DELETE FROM memberships"])
def test_a_copy_that_differs_is_not_used(small, postgres_url, monkeypatch, harm):
    copy = copying.copy
    monkeypatch.setattr(copying, "copy", lambda *given: (copy(*given), given[1].exec_driver_sql(harm))[0])
    with pytest.raises(StoreError, match="did not arrive whole"):
        move_to_server(pointed_at(postgres_url, small), COMMAND_LINE)
    with closing(PostgresDatabase(postgres_url)) as server:
        assert small.database_file.exists() and not server.has_tables()


def test_a_command_that_still_has_the_file_open_cannot_write_to_it_after_the_move(small, postgres_url):
    with closing(SqliteDatabase(small.database_file)) as stale:
        with closing(pointed_at(postgres_url, small)) as site:
            move_to_server(site, COMMAND_LINE)
        with pytest.raises(StoreError, match="missing"), stale.write():
            pass


def test_a_site_that_looks_in_the_wrong_place_does_not_pass_for_a_new_one(postgres_site, postgres):
    people.add(postgres_site, COMMAND_LINE, "Ada")
    for url, rest, words in (
        (None, "", "no longer names it"),
        (None, "[doors.front", "config.toml"),
        (postgres.new_database(), "", "is empty"),
    ):
        with pytest.raises(UserError, match=words):
            names(pointed_at(url, postgres_site, rest))
    assert not postgres_site.database_file.exists()


def test_a_backup_leads_back_to_sqlite(postgres_site, tmp_path):
    people.add(postgres_site, COMMAND_LINE, "Ada")
    last = note(postgres_site)
    backup.back_up(postgres_site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    with closing(pointed_at(None, postgres_site)) as site:
        result = restore(site, COMMAND_LINE, saved)
        assert result.locked_down and "now in an SQLite file" in result.remarks[-1]
        assert (log.get(site, last.number), names(site)) == (last, ["Ada"])
    assert site.database_file.exists()


def test_a_restore_on_a_new_machine_takes_the_settings_and_keeps_its_own_server(
    small, postgres_url, tmp_path
):
    small.config_file.write_text("[doors.lab]\n")
    backup.back_up(small, COMMAND_LINE, saved := tmp_path / "saved.zip")
    with closing(pointed_at(postgres_url, Site(tmp_path / "new"))) as new:
        assert not restore(new, COMMAND_LINE, saved).locked_down
    new = Site(new.folder)
    assert (new.database_url, new.door_ids, names(new)) == (postgres_url, ["lab"], names(small))


def test_a_lost_server_is_restored_in_lockdown(postgres_site, postgres, tmp_path):
    people.add(postgres_site, COMMAND_LINE, "Ada")
    backup.back_up(postgres_site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    site = pointed_at(postgres.new_database(), postgres_site)
    assert restore(site, COMMAND_LINE, saved).locked_down and names(site) == ["Ada"]


@pytest.mark.parametrize("harm", ["DROP TABLE holidays", "UPDATE alembic_version SET version_num = '9999'"])
def test_what_a_restore_cannot_back_up_is_set_aside_for_a_while(postgres_site, postgres, tmp_path, harm):
    people.add(postgres_site, COMMAND_LINE, "Ada")
    backup.back_up(postgres_site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    people.add(postgres_site, COMMAND_LINE, "Later")
    with postgres_site.db.write() as connection:
        installing.install(connection, [])
    postgres_site.close()
    postgres.sql(harm, name := name_in(postgres_site.database_url))
    result = restore(postgres_site, COMMAND_LINE, saved)
    assert (names(postgres_site), result.locked_down) == (["Ada"], "9999" in harm)
    assert postgres.sql(f"SELECT count(*) FROM {result.schema_aside}.names", name) == [(2,)]
    with postgres_site.db.read() as connection:
        assert not installing.is_installed(connection)
    postgres_site.close()
    for days, is_there in ((6, True), (8, False)):
        with time_machine.travel(datetime.now(UTC) + timedelta(days)), pytest.MonkeyPatch.context() as patch:
            patch.setattr(retention, "period_in_force", lambda *_: 7)
            backup.back_up_nightly(site := Site(postgres_site.folder))
            site.close()
        assert postgres.sql(f"SELECT to_regnamespace('{result.schema_aside}') > 0", name) == [
            (is_there or None,)
        ]


def test_a_restore_leaves_another_programs_tables_alone(small, postgres, postgres_url, tmp_path):
    backup.back_up(small, COMMAND_LINE, saved := tmp_path / "saved.zip")
    postgres.sql("CREATE TABLE people (name text)", name_in(postgres_url))
    with pytest.raises(UserError, match="another program"):
        restore(pointed_at(postgres_url, Site(tmp_path / "new")), COMMAND_LINE, saved)


@pytest.mark.parametrize(
    "config",
    [
        "database = '{}'\n[doors.a]",
        '# database = "{}"\n',
        'database = "{}"\n[doors',
        '"database" = """\n{}"""',
    ],
)
def test_no_backup_holds_the_servers_password(postgres_site, tmp_path, config):
    """The service goes on making backups whatever is done to config.toml meanwhile."""
    assert postgres_site.id
    postgres_site.config_file.write_text(config.format(postgres_site.database_url))
    backup.back_up(postgres_site, COMMAND_LINE, saved := tmp_path / "saved.zip")
    with zipfile.ZipFile(saved) as archive:
        assert not any(PASSWORD.encode() in archive.read(name) for name in archive.namelist())


def test_an_old_format_on_the_server_is_backed_up_and_then_opens_whole(postgres_site, postgres_url, tmp_path):
    with closing(PostgresDatabase(postgres_url)) as server, server.read() as connection:
        connection.exec_driver_sql("COMMIT; BEGIN")
        migrations.upgrade(connection, "0002")
        connection.exec_driver_sql("INSERT INTO people (id, suspended, created_at) VALUES ('p', TRUE, now())")
        connection.exec_driver_sql("INSERT INTO names VALUES ('p', 'Zoë', 'zoë')")
        connection.commit()
    assert people.named(postgres_site, "ZOË").suspended
    (saved,) = postgres_site.gallery_folder.glob("backups/*-before-upgrade.zip")
    restore(new := Site(tmp_path / "new"), COMMAND_LINE, saved)
    assert names(new) == ["Zoë"]
