import csv
import io
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.site import log
from accessctl.site.people import people
from accessctl.store import events
from accessctl.store.events import Event, Filter, Kind, Outcome

START = datetime(2027, 1, 1, tzinfo=UTC)
PRAGUE = ZoneInfo("Europe/Prague")


def test_paging_under_any_filter_gives_each_match_once(site, monkeypatch):
    monkeypatch.setattr(log, "_PAGE", 7)
    rng = random.Random(0)
    ids, doors = [None, people.add(site, COMMAND_LINE, "A").id], [None, "front", "lab"]
    times = [START + timedelta(hours=hour) for hour in range(6)]
    with site.db.write() as connection:
        written = [
            events.add(connection, Event(door, Kind.VISIT, outcome, "", person_id, time=time))
            for door, outcome, person_id, time in (
                map(rng.choice, (doors, list(Outcome), ids, times)) for _ in range(200)
            )
        ]
    for _ in range(60):
        wanted = Filter(*map(rng.choice, (ids, doors, [None, *Outcome], [None, *times], [None, *times])))
        found = [event.number for event in log.everything(site, wanted)]
        assert sorted(found) == [event.number for event in written if events.admits(wanted, event)]
        if len(found) > 3:
            assert [event.number for event in log.latest(site, wanted, 2, before=found[-1])] == found[
                -2:-4:-1
            ]


def test_following_gives_only_what_is_new(site):
    old = log.record(site, Event("front", Kind.MODE, Outcome.NOTICE, "old"))
    stream = log.follow(site, Filter(door="front"), old.number)
    for door in ("front", "lab"):
        log.record(site, Event(door, Kind.MODE, Outcome.NOTICE, "new"))
    assert [(event.door, event.reason) for event in next(stream)] == [("front", "new")]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1"])
def test_a_spreadsheet_sees_names_as_text(name):
    event = Event("front", Kind.VISIT, Outcome.GRANTED, 'a,"b";=c', person=name, score=-0.5)
    (row,) = csv.DictReader(io.StringIO("".join(log.as_csv([event], UTC))))
    assert (row["person"], row["reason"], row["score"]) == (f"'{name}", 'a,"b";=c', "-0.5")


def test_times_are_the_sites_and_a_last_day_is_whole():
    assert log.parse_time("2027-01-01T01:00", PRAGUE) == START
    assert log.parse_time("2027-01-01 00:00Z", PRAGUE, end_of_day=True) == START
    assert log.parse_time("2027-01-01", PRAGUE, end_of_day=True) == START + timedelta(hours=23)
    assert log.parse_time("Yesterday", UTC) < log.parse_time("2h", UTC) < datetime.now(UTC)
    with pytest.raises(UserError, match="year first"):
        log.parse_time("01/02/2027", PRAGUE)
