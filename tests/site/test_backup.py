import json
import os
import zipfile
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
import time_machine

from accessctl.access.rules import Mode
from accessctl.errors import UserError
from accessctl.site import entry, log
from accessctl.site.gallery import LiveGallery
from accessctl.site.identification import identify
from accessctl.site.people import erasure, people, pins
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.site.upkeep import backup, retention
from accessctl.store import events
from accessctl.store.events import Event, Kind, Outcome
from tests.faces import photo_path


@pytest.fixture
def saved(enrolled_site, tmp_path):
    backup.back_up(enrolled_site, tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def names(site):
    return [person.name for person in people.everybody(site)]


def test_a_new_machine_gets_people_models_and_settings(enrolled_site, tmp_path):
    enrolled_site.config_file.write_text("[doors.lab]")
    enrolled_site.model_folder.mkdir()
    (enrolled_site.model_folder / "notes").write_text("kept")
    backup.back_up(enrolled_site, tmp_path / "saved.zip")
    with closing(Site(tmp_path / "new")) as new:
        backup.restore(new, tmp_path / "saved.zip")
        assert identify(LiveGallery(new), Source.at(photo_path(6, 8))).person == "ORL 6"
        assert list(new.settings.doors) == ["lab"]
        assert (new.model_folder / "notes").read_text() == "kept"
        assert {path.stat().st_mode & 0o777 for path in (new.database_file, tmp_path / "saved.zip")} == {
            0o600
        }


def test_restoring_undoes_no_erasure_suspension_or_lockdown_and_can_be_undone(enrolled_site, saved):
    site = enrolled_site
    erasure.erase(site, people.named(site, "ORL 5").id)
    people.set_suspended(site, people.named(site, "ORL 6").id, True)
    entry.set_mode(site, "front", Mode.LOCKDOWN)
    people.add(site, "Later")
    set_aside = backup.restore(site, saved)
    assert b"ORL 5" not in site.database_file.read_bytes()
    assert [(p.name, p.suspended) for p in people.everybody(site)] == [("ORL 10", False), ("ORL 6", True)]
    assert entry.mode_of(site, "front") is Mode.LOCKDOWN
    backup.restore(site, set_aside)
    assert "Later" in names(site)


def test_erasures_hold_even_when_the_database_is_destroyed(enrolled_site, saved):
    erasure.erase(enrolled_site, people.named(enrolled_site, "ORL 5").id)
    enrolled_site.close()
    enrolled_site.database_file.write_bytes(b"rubbish" * 1000)
    backup.restore(enrolled_site, saved)
    assert names(enrolled_site) == ["ORL 10", "ORL 6"]


def test_restoring_brings_back_no_old_pin_or_later_last_day(site, tmp_path):
    person = people.add(site, "A")
    old = pins.issue_pin(site, person.id)
    backup.back_up(site, tmp_path / "saved.zip")
    new = pins.issue_pin(site, person.id)
    people.set_validity(site, person.id, None, date(2027, 1, 1))
    backup.restore(site, tmp_path / "saved.zip")
    assert (pins.holder_of(site, old), pins.holder_of(site, new)) == (None, person.id)
    assert people.get(site, person.id).valid_until == date(2027, 1, 1)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_database_does_not_pass_for_a_new_site(enrolled_site, saved, lose):
    enrolled_site.close()
    lose(enrolled_site.database_file)
    with pytest.raises(UserError, match="missing or empty"):
        names(enrolled_site)
    backup.restore(enrolled_site, saved)
    assert len(names(enrolled_site)) == 3


def rewritten(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"ORL 5", b"ORL 7")), "damaged"),
        (lambda path: rewritten(path, "accessctl.db", b"rubbish" * 999), "damaged"),
        (lambda path: rewritten(path, "accessctl.db", b""), "damaged"),
        (lambda path: rewritten(path, "accessctl-backup.json", json.dumps({"format": 2})), "newer"),
        (lambda path: path.unlink(), "no file"),
    ],
)
def test_a_bad_backup_replaces_nothing(enrolled_site, saved, spoil, message):
    people.add(enrolled_site, "Later")
    spoil(saved)
    with pytest.raises(UserError, match=message):
        backup.restore(enrolled_site, saved)
    assert len(names(enrolled_site)) == 4


def test_restoring_waits_for_the_service_to_be_stopped(enrolled_site, saved):
    with enrolled_site.exclusive(""), pytest.raises(UserError, match="Stop it"):
        backup.restore(enrolled_site, saved)


def test_a_backup_overwrites_only_a_backup(enrolled_site, saved):
    backup.back_up(enrolled_site, saved)
    with pytest.raises(UserError, match="not a backup"):
        backup.back_up(enrolled_site, enrolled_site.database_file)


def test_only_old_automatic_backups_are_removed(site):
    backup.back_up_nightly(site)
    folder = site.settings.backups.folder
    (old,) = folder.iterdir()
    backup.back_up(site, own := folder / "mine.zip")
    for path in (old, own):
        os.utime(path, (0, 0))
    backup.back_up_nightly(site)
    assert (old.exists(), own.exists(), len(list(folder.iterdir()))) == (False, True, 2)


def test_retention_removes_old_entries_pictures_and_long_expired_people(site):
    now = datetime.now(UTC)
    for name, days in (("Long gone", 91), ("Just gone", 89)):
        people.set_validity(site, (person := people.add(site, name)).id, None, (now - timedelta(days)).date())
    for days in (366, 8, 6):
        refusal = Event(
            "front", Kind.VISIT, Outcome.REFUSED, str(days), person.id, time=now - timedelta(days)
        )
        entry.decide(site, refusal, portrait=lambda: b"picture")
    retention.expire_records(site)
    retention.expire_pictures(site)
    assert [(e.reason, e.has_picture) for e in log.everything(site, events.EVERYTHING)] == [
        ("8", False),
        ("6", True),
    ]
    assert names(site) == ["Just gone"]


def test_starting_with_a_clock_years_ahead_deletes_nothing(site):
    people.set_validity(site, people.add(site, "Visitor").id, None, date.today() + timedelta(30))  # noqa: DTZ011
    retention.expire_records(site)
    with time_machine.travel(datetime.now(UTC) + timedelta(5000)), closing(Site(site.folder)) as restarted:
        retention.expire_records(restarted)
    assert names(site) == ["Visitor"]
