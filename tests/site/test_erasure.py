import random
import sqlite3
from contextlib import closing

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import log
from accessctl.site.doors import decisions
from accessctl.site.people import erasure, people
from accessctl.store import cards, events, faces
from accessctl.store import people as stored_people
from tests.rigs.stored import stored_bytes


def on_disk(site):
    files = [path.read_bytes() for path in site.folder.rglob("*") if path.is_file()]
    return b"".join((*files, stored_bytes(site)))


@pytest.mark.sqlite_only
def test_no_name_face_or_template_stays_in_any_file(site):
    """Many people coming and going, as it is SQLite's rearranging of pages that leaves copies."""
    rng, marks, gone = random.Random(0), {}, []
    with site.db.write() as connection:
        for number in range(1500):
            mark = rng.randbytes(8).hex()
            person_id = stored_people.add(connection, mark + "x" * rng.randrange(150))
            portrait, template = (mark.encode() * rng.randrange(30, 80) for _ in range(2))
            faces.add(connection, person_id, "", portrait, "v", template)
            marks[person_id] = mark.encode()
            if number > 100 and rng.random() < 0.6:
                gone.append(marks.pop(leaver := rng.choice(list(marks))))
                stored_people.delete(connection, leaver)
    leavers = rng.sample(list(marks), 50)
    gone += [marks.pop(leaver) for leaver in leavers]
    erasure.erase(site, COMMAND_LINE, *leavers)
    data = on_disk(site)
    assert [mark for mark in gone if mark in data] == []
    assert all(mark in data for mark in marks.values())
    assert {person.id for person in people.everybody(site)} == set(marks)


def test_no_query_finds_an_erased_person_even_in_the_planners_statistics(site):
    with site.db.write() as connection:
        ids = [stored_people.add(connection, f"mark-{n}", f"id-{n}", f"mail-{n}@example.org") for n in "abc"]
        for number, person_id in enumerate(ids):
            faces.add(connection, person_id, "", b"portrait-%d" % number, "v", b"template-%d" % number)
            cards.add(connection, [(person_id, f"7654321{number}")])
        connection.exec_driver_sql("ANALYZE")
    erasure.erase(site, COMMAND_LINE, ids[0])
    data = on_disk(site)
    assert not any(mark in data for mark in (b"mark-a", b"id-a", b"mail-a", b"portrait-0", b"76543210"))
    assert b"template-0" not in data and b"template-1" in data and b"mark-b" in data


def test_log_entries_stay_without_their_owner_or_pictures(site):
    site.config_file.write_text("retention.stranger_picture_hours = 1")
    person = people.add(site, COMMAND_LINE, "Leaver")
    for person_id in (person.id, None):
        refusal = AccessRequest("front", Way.FACE, 0, "why", person_id)
        decisions.decide(site, refusal, portrait=lambda: b"their picture")
    assert b"their picture" in on_disk(site)
    erasure.erase(site, COMMAND_LINE, person.id)
    entries = log.latest(site, events.EVERYTHING, 5)
    assert [(e.recognized, e.person, e.person_id) for e in entries] == [
        (False, None, None),
        (True, None, None),
    ]
    assert b"their picture" not in on_disk(site)


@pytest.mark.sqlite_only
def test_a_journal_that_a_reader_keeps_in_use_is_not_called_empty(site):
    people.add(site, COMMAND_LINE, "A")
    with closing(sqlite3.connect(site.database_file)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM names").fetchall()
        people.add(site, COMMAND_LINE, "B")
        assert not site.db.clear_traces(timeout=0)
    assert site.db.clear_traces(timeout=0)
