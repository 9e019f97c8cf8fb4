from contextlib import closing

import pytest

from accessctl.errors import StoreError
from accessctl.store import events, people
from accessctl.store.events import Event, Kind, Outcome
from accessctl.store.postgres import PostgresDatabase
from tests.rigs.postgres import PASSWORD, Cluster


def test_a_site_keeps_its_records_on_the_server(postgres_site):
    with postgres_site.db.write() as connection:
        person_id = people.add(connection, "Zoë")
        event = events.add(connection, Event("front", Kind.VISIT, Outcome.REFUSED, "", nearest_id=person_id))
    with postgres_site.db.read() as connection:
        assert events.get(connection, event.number).nearest == "Zoë"
    assert not postgres_site.database_file.exists()


def test_every_number_has_64_bits_and_all_text_sorts_by_code_point(postgres_site):
    with postgres_site.db.read() as connection:
        kinds = connection.exec_driver_sql(
            "SELECT DISTINCT data_type, collation_name FROM information_schema.columns "
            "WHERE table_schema = 'public' AND data_type ~ 'int|char|text'"
        ).all()
        sequences = connection.exec_driver_sql("SELECT DISTINCT max_value FROM pg_sequences").all()
    assert set(kinds) == {("bigint", None), ("character varying", "C")}
    assert sequences == [(2**63 - 1,)]


def test_a_killed_server_is_named_without_its_password_and_is_used_again_once_it_is_back():
    with Cluster(tls=True) as server, closing(PostgresDatabase(server.new_database())) as db:
        db.migrate()
        with db.write() as connection:
            people.add(connection, "Committed")
        with pytest.raises(StoreError, match=r"site_1 on \S+ cannot be used"), db.write() as connection:
            people.add(connection, "Cut short")
            server.kill()
        with pytest.raises(StoreError, match="Connection refused") as refusal, db.read():
            pass
        assert PASSWORD not in str(refusal.value)
        server.start()
        with db.read() as connection:
            assert [person.name for person in people.search(connection)] == ["Committed"]
