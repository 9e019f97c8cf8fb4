"""What is particular to PostgreSQL: its types, its address, and a server that goes away."""

import signal
from contextlib import closing, suppress

import psycopg
import pytest
from sqlalchemy.exc import IntegrityError

from accessctl.errors import StoreError, UserError
from accessctl.store import database, events, facts, people, postgres_address
from accessctl.store.events import Event, Kind, Outcome
from accessctl.store.postgres import PostgresDatabase
from accessctl.store.postgres_address import ServerAddress
from accessctl.store.schema import facts as facts_table
from tests.rigs.postgres import PASSWORD, Cluster, name_in
from tests.support import wait_until


@pytest.fixture
def db(postgres_url):
    with closing(PostgresDatabase(postgres_url)) as db:
        db.migrate()
        yield db


@pytest.fixture(scope="module")
def own_server():
    """One that tests may kill."""
    with Cluster(tls=True) as server:
        yield server


def names_in(db):
    with db.read() as connection:
        return [person.name for person in people.search(connection)]


def test_every_number_has_64_bits_and_all_text_sorts_by_code_point(db):
    with db.write() as connection:
        kinds = connection.exec_driver_sql(
            "SELECT DISTINCT data_type, collation_name FROM information_schema.columns "
            "WHERE table_schema = 'public' AND data_type ~ 'int|char|text'"
        ).all()
        assert set(kinds) == {("bigint", None), ("character varying", "C")}
        connection.exec_driver_sql(f"SELECT setval('events_number_seq', {2**40})")
        person_id = people.add(connection, "Zoë")
        event = events.add(connection, Event("front", Kind.VISIT, Outcome.REFUSED, "", nearest_id=person_id))
        assert events.get(connection, 2**40 + 1).nearest == "Zoë"
        assert events.after(connection, 2**40, 10)[0].id == event.id


def test_the_servers_own_settings_change_no_answer(postgres):
    url = postgres.new_database(options="LOCALE_PROVIDER icu ICU_LOCALE 'cs'")
    for setting in ("timezone = 'Pacific/Chatham'", "datestyle = 'German, DMY'", "extra_float_digits = -5"):
        postgres.sql(f"ALTER DATABASE {name_in(url)} SET {setting}")
    with closing(PostgresDatabase(url)) as db:
        db.migrate()
        with db.write() as connection:
            for name in ("Hana", "Chloe", "a b", "aa"):
                people.add(connection, name)
            event = events.add(connection, Event("front", Kind.VISIT, Outcome.REFUSED, "", score=1 / 3))
            assert events.get(connection, event.number) == event
        assert names_in(db) == ["a b", "aa", "Chloe", "Hana"]


def test_a_database_that_cannot_hold_every_name_is_refused(postgres):
    with closing(PostgresDatabase(postgres.new_database(options="ENCODING LATIN1"))) as db:
        with pytest.raises(UserError, match="needs UTF8"):
            db.migrate()
        assert not db.has_tables()


def test_a_change_that_went_on_after_a_failed_statement_is_not_called_stored(db):
    with pytest.raises(StoreError, match="none of it"), db.write() as connection:
        people.add(connection, "Lost")
        with suppress(IntegrityError):
            connection.execute(facts_table.insert().values(name="site_id", value="twice"))
    assert names_in(db) == []


def test_a_writer_that_stalls_loses_its_turn_and_its_change(db, monkeypatch):
    monkeypatch.setattr("accessctl.store.postgres._STALL_SECONDS", 0.5)
    with pytest.raises(StoreError), db.write() as stalled:
        people.add(stalled, "Stalled")
        monkeypatch.undo()
        with db.write() as connection:
            people.add(connection, "Next")
    assert names_in(db) == ["Next"]


def test_a_role_without_rights_stops_no_writer_and_no_job(db, postgres, postgres_url, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.5)
    postgres.sql(f"CREATE ROLE outsider LOGIN PASSWORD '{PASSWORD}'")
    with psycopg.connect(postgres_url, user="outsider", autocommit=True) as outsider:
        outsider.execute("SELECT pg_advisory_lock(hashtext('accessctl nightly'))")
        outsider.execute("SELECT pg_advisory_lock(hashtext('accessctl makes its tables'))")
        with db.alone("nightly") as is_alone, db.write() as connection:
            facts.put(connection, "written", "yes")
        assert is_alone


def test_only_one_at_a_time_does_a_job(db):
    def may_do(job):
        with db.alone(job) as is_alone:
            return is_alone

    with db.alone("nightly") as first:
        assert (first, may_do("nightly"), may_do("hourly")) == (True, False, True)
    wait_until(lambda: may_do("nightly"))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:sword@fish@db.example/site",
        "postgresql://me:sword/fish@db.example/site",
        "postgresql://me:sword fish@db.example/site",
        "postgresql://me:sword%fish@db.example/site",
        "postgresql://me:swordfish/site",
        "postgresql://me@db.example/site?swordfish=1",
        "mysql://me:swordfish@db.example/site",
        "host=db.example password=swordfish",
    ],
)
def test_a_mistyped_address_is_refused_without_being_quoted(url):
    with pytest.raises(UserError, match="should be like") as refusal:
        ServerAddress(url)
    assert "me:" not in str(refusal.value) and "fish" not in str(refusal.value)


@pytest.mark.parametrize(
    ("place", "sslmode"),
    [
        ("db.example/site", "verify-full"),
        ("localhost,192.0.2.1/site", "verify-full"),
        ("localhost/site?hostaddr=192.0.2.1", "verify-full"),
        ("db.example/site?sslmode=disable", "disable"),
        ("[::1]/site", None),
        ("/site", None),
        ("/site?host=/run/postgresql", None),
    ],
)
def test_a_server_on_another_machine_must_prove_who_it_is(place, sslmode):
    assert ServerAddress(f"postgresql://{place}").parameters.get("sslmode") == sslmode


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (PASSWORD, f"{PASSWORD}-not", "password authentication failed"),
        ("/site_", "/absent_", "does not exist"),
        ("verify-full", "disable", "no encryption"),
        ("server.crt", "absent.crt", "root certificate file"),
    ],
)
def test_a_refused_connection_says_why(own_server, right, wrong, words):
    url = own_server.new_database().replace(right, wrong)
    with closing(PostgresDatabase(url)) as db, pytest.raises(StoreError, match=words) as refusal:
        db.migrate()
    assert PASSWORD not in str(refusal.value)


def test_a_killed_server_is_named_and_is_used_again_once_it_is_back(own_server):
    url = own_server.new_database()
    with closing(PostgresDatabase(url)) as db, closing(PostgresDatabase(url)) as idle:
        db.migrate()
        with idle.write() as connection:
            people.add(connection, "Committed")
        with pytest.raises(StoreError, match=r"site_\d+ on \S+ cannot be used"), db.write() as connection:
            people.add(connection, "Cut short")
            own_server.kill()
        with pytest.raises(StoreError, match="Connection refused"):
            names_in(db)
        own_server.start()
        assert names_in(db) == names_in(idle) == ["Committed"]


def test_a_server_that_hangs_is_given_up(own_server, monkeypatch):
    with closing(PostgresDatabase(own_server.new_database())) as db:
        db.migrate()
        with pytest.raises(StoreError, match="no answer"), monkeypatch.context() as patch, db.write() as one:
            patch.setattr(postgres_address, "ANSWER_TIMEOUT", 0.1)
            own_server.signal_all(signal.SIGSTOP)
            try:
                people.add(one, "Unanswered")
            finally:
                own_server.signal_all(signal.SIGCONT)
        assert names_in(db) == []
