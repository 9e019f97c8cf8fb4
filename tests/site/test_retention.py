"""What the jobs destroy is announced first, and audited."""

import io
import json
import os
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE, SERVICE
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import audit, log
from accessctl.site.doors import decisions
from accessctl.site.people import erasure, export, people
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, retention
from accessctl.site.upkeep.restore import restore
from accessctl.store import door_memory, faces
from accessctl.store.events import EVERYTHING, Event, Kind, Outcome
from tests.rigs.stored import stored_bytes

START = datetime(2030, 1, 1, 4, 15, tzinfo=UTC)
CONFIG = 'time_zone = "UTC"\nretention.expired_people_days = 20\n'


@pytest.fixture
def nights(site):
    """Runs the nightly jobs for some nights, each in a newly started service."""
    site.config_file.write_text(CONFIG)
    with time_machine.travel(START) as clock:

        def run(count, job=retention.expire_records):
            for _ in range(count):
                clock.shift(timedelta(days=1))
                with closing(Site(site.folder)) as restarted:
                    job(restarted)

        yield run


def visitor(site, last_day):
    return people.add(site, COMMAND_LINE, "Visitor", valid_until=START.date() + timedelta(last_day))


def done_by_jobs(site):
    entries = reversed(audit.latest(site, COMMAND_LINE, 100))
    return [(one.action, one.detail) for one in entries if one.actor == SERVICE.name]


def test_a_lapse_counts_as_a_last_day_until_it_is_renewed(site, nights):
    gone, back = (people.add(site, COMMAND_LINE, name) for name in ("Gone", "Back"))
    for person in (gone, back):
        people.change(site, COMMAND_LINE, person.id, lapsed=True)
    nights(20)
    assert len(retention.announced_erasures(site)) == 2
    people.change(site, COMMAND_LINE, back.id, lapsed=False)
    nights(1)
    assert [person.name for person in people.everybody(site)] == ["Back"]
    assert retention.announced_erasures(site) == []


def test_a_ban_outlives_the_photos_so_that_no_roster_adds_the_person_afresh(site, nights):
    person = people.change(site, COMMAND_LINE, visitor(site, 0).id, suspended=True)
    with site.db.write() as connection:
        face = faces.add(connection, person.id, "digest", b"a portrait", "version", b"a template")
    nights(23)
    (kept,) = people.everybody(site)
    assert (kept.suspended, kept.faces, retention.announced_erasures(site)) == (True, 0, [])
    assert erasure.erased_ids(site.gallery_folder) == {face}
    assert b"a portrait" not in stored_bytes(site)


def test_a_restore_forgets_no_ban_on_somebody_who_joined_after_the_backup(site, tmp_path):
    assert people.count(site) == 0
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    people.add(site, COMMAND_LINE, "Ann")
    people.change(site, COMMAND_LINE, people.add(site, COMMAND_LINE, "Bo", member_id="2").id, suspended=True)
    restore(site, COMMAND_LINE, tmp_path / "saved.zip")
    assert [(person.label, person.suspended) for person in people.everybody(site)] == [("Bo (2)", True)]


def test_a_restore_undoes_no_lapse_or_earlier_end_and_an_export_has_them(site, tmp_path):
    person = people.add(
        site, COMMAND_LINE, "Ann", member_id="17", email="a@example.org", valid_until=START.date()
    )
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    before = people.change(site, COMMAND_LINE, person.id, lapsed=True, valid_until_time=START.time())
    restore(site, COMMAND_LINE, tmp_path / "saved.zip")
    assert people.get(site, person.id) == before
    exported = zipfile.Path(io.BytesIO(b"".join(export.as_zip(site, COMMAND_LINE, person.id))), "person.json")
    wanted = {"member_id": "17", "email": "a@example.org", "lapsed": True, "valid_until_time": "04:15:00"}
    assert wanted.items() <= json.loads(exported.read_text()).items()


@pytest.mark.parametrize("last_day", [0, -365])
def test_an_erasure_counts_from_the_later_of_last_day_and_edit_and_is_announced(site, nights, last_day):
    visitor(site, last_day)
    nights(13)
    assert retention.announced_erasures(site) == []
    nights(7)
    (announced,) = retention.announced_erasures(site)
    assert (announced.name, str(announced.day), people.count(site)) == ("Visitor", "2030-01-22", 1)
    nights(1)
    assert people.count(site) == 0
    assert done_by_jobs(site)[-2:] == [
        ("announced an erasure", "on 2030-01-22"),
        ("erased a person", "after their last day, as announced"),
    ]


def test_putting_a_last_day_right_calls_the_erasure_off(site, nights):
    person = visitor(site, 0)
    nights(20)
    people.change(site, COMMAND_LINE, person.id, valid_until=START.date() + timedelta(1))
    assert retention.announced_erasures(site) == []
    nights(10)
    assert people.count(site) == 1


def test_a_shorter_period_still_gives_a_weeks_notice(site, nights):
    site.config_file.write_text('time_zone = "UTC"')
    visitor(site, 0)
    nights(25)
    site.config_file.write_text(CONFIG)
    nights(7)
    assert people.count(site) == 1
    nights(1)
    assert people.count(site) == 0


def test_a_restored_last_day_erases_nobody_that_night(site, nights, tmp_path):
    person = visitor(site, 0)
    nights(20)
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    people.change(site, COMMAND_LINE, person.id, valid_until=None)
    restore(site, COMMAND_LINE, tmp_path / "saved.zip")
    nights(5)
    assert people.count(site) == 1


def test_a_mistyped_log_period_is_announced_before_it_deletes(site, nights):
    for days in (400, 100):
        log.record(site, Event("front", Kind.VISIT, Outcome.REFUSED, str(days), time=START - timedelta(days)))

    def ages():
        return [event.reason for event in log.everything(site, EVERYTHING)]

    nights(7)
    assert ages() == ["400", "100"]
    nights(1)
    assert ages() == ["100"]
    site.config_file.write_text(CONFIG + "retention.log_days = 36")
    nights(7)
    assert ages() == ["100"]
    assert [(period.days, period.days_before) for period in retention.shortened_periods(site)] == [(36, 365)]
    nights(1)
    assert ages() == [] and retention.shortened_periods(site) == []
    assert [action for action, _ in done_by_jobs(site)] == [
        "announced deletions",
        "deleted old log entries",
    ] * 2


def test_old_pictures_go_and_are_counted(site):
    person = people.add(site, COMMAND_LINE, "Member")
    for days in (8, 6):
        refusal = AccessRequest("front", Way.FACE, 0, "why", person.id)
        with time_machine.travel(datetime.now(UTC) - timedelta(days)):
            decisions.decide(site, refusal, portrait=lambda: b"picture")
    retention.expire_pictures(site)
    assert [event.has_picture for event in log.everything(site, EVERYTHING)] == [False, True]
    assert done_by_jobs(site) == [("deleted old pictures of refusals", "1")]


def test_only_old_automatic_backups_are_removed(site, nights):
    nights(1, backup.back_up_nightly)
    (old,) = site.settings.backups.folder.iterdir()
    backup.back_up(site, COMMAND_LINE, own := old.with_name("mine.zip"))
    for path in (old, own):
        os.utime(path, (0, 0))
    nights(6, backup.back_up_nightly)
    assert old.exists()
    nights(1, backup.back_up_nightly)
    assert (old.exists(), own.exists()) == (False, True)
    action, detail = done_by_jobs(site)[-1]
    assert action == "deleted old backups" and old.name in detail


def test_starting_with_a_clock_years_ahead_deletes_nothing(site, nights):
    visitor(site, 0)
    nights(15)
    with time_machine.travel(START + timedelta(5000)), closing(Site(site.folder)) as restarted:
        retention.expire_records(restarted)
    assert people.count(site) == 1


def test_whose_face_was_shown_in_an_attack_is_forgotten_at_a_door_that_is_gone(site, nights):
    person = people.add(site, COMMAND_LINE, "Ann").id
    times = [START, START + timedelta(hours=47, minutes=30)]
    old, recent = (door_memory.StoredIncident("attack", person, time) for time in times)
    with site.db.write() as connection:
        door_memory.replace_incidents(connection, "gone", [old, recent])
    nights(2)
    with site.db.read() as connection:
        assert door_memory.incidents_at(connection, "gone") == [recent]
