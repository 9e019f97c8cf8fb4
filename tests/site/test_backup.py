import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from accessctl.actor import COMMAND_LINE, Role
from accessctl.errors import UserError
from accessctl.policy.records import Mode
from accessctl.site.doors import modes
from accessctl.site.enrollment import photos
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.models.identification import identify
from accessctl.site.people import erasure, people, pins
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.site.staff import admins, tokens
from accessctl.site.upkeep import backup
from accessctl.site.upkeep.restore import restore
from accessctl.store.schema import PAGE_BYTES
from tests.faces import photo_path
from tests.rigs.stored import stored_bytes


@pytest.fixture
def saved(enrolled_site, tmp_path):
    backup.back_up(enrolled_site, COMMAND_LINE, tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def names(site):
    return [person.name for person in people.everybody(site)]


def test_a_new_machine_gets_people_models_and_settings(enrolled_site, tmp_path):
    enrolled_site.config_file.write_text("[doors.lab]")
    enrolled_site.model_folder.mkdir()
    (enrolled_site.model_folder / "notes").write_text("kept")
    backup.back_up(enrolled_site, COMMAND_LINE, tmp_path / "saved.zip")
    with closing(Site(tmp_path / "new")) as new:
        restore(new, COMMAND_LINE, tmp_path / "saved.zip")
        assert identify(LiveGallery(new), Source.at(photo_path(6, 8))).person == "ORL 6"
        assert list(new.settings.doors) == ["lab"]
        assert (new.model_folder / "notes").read_text() == "kept"
        assert {path.stat().st_mode & 0o777 for path in (new.database_file, tmp_path / "saved.zip")} == {
            0o600
        }


def test_restoring_undoes_no_erasure_suspension_or_lockdown_and_can_be_undone(enrolled_site, saved):
    site = enrolled_site
    erasure.erase(site, COMMAND_LINE, people.named(site, "ORL 5").id)
    people.change(site, COMMAND_LINE, people.named(site, "ORL 6").id, suspended=True)
    modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
    people.add(site, COMMAND_LINE, "Later")
    set_aside = restore(site, COMMAND_LINE, saved).set_aside
    assert b"ORL 5" not in stored_bytes(site)
    assert [(p.name, p.suspended) for p in people.everybody(site)] == [("ORL 10", False), ("ORL 6", True)]
    assert modes.state_of(site, "front").mode is Mode.LOCKDOWN
    restore(site, COMMAND_LINE, set_aside)
    assert "Later" in names(site)


@pytest.mark.sqlite_only
def test_erasures_hold_even_when_the_database_is_destroyed(enrolled_site, saved):
    erasure.erase(enrolled_site, COMMAND_LINE, people.named(enrolled_site, "ORL 5").id)
    enrolled_site.close()
    enrolled_site.database_file.write_bytes(b"rubbish" * 1000)
    restore(enrolled_site, COMMAND_LINE, saved)
    assert names(enrolled_site) == ["ORL 10", "ORL 6"]


def test_restoring_brings_back_no_old_pin_or_later_last_day(site, tmp_path):
    person = people.add(site, COMMAND_LINE, "A")
    old = pins.issue_pin(site, COMMAND_LINE, person.id)
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    new = pins.issue_pin(site, COMMAND_LINE, person.id)
    people.change(site, COMMAND_LINE, person.id, valid_until=date(2027, 1, 1))
    restore(site, COMMAND_LINE, tmp_path / "saved.zip")
    assert (pins.holder_of(site, old), pins.holder_of(site, new)) == (None, person.id)
    assert people.get(site, person.id).valid_until == date(2027, 1, 1)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.sqlite_only
def test_a_lost_database_does_not_pass_for_a_new_site(enrolled_site, saved, lose):
    enrolled_site.close()
    lose(enrolled_site.database_file)
    with pytest.raises(UserError, match="missing or empty"):
        names(enrolled_site)
    assert restore(enrolled_site, COMMAND_LINE, saved).locked_down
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
    people.add(enrolled_site, COMMAND_LINE, "Later")
    spoil(saved)
    with pytest.raises(UserError, match=message):
        restore(enrolled_site, COMMAND_LINE, saved)
    assert len(names(enrolled_site)) == 4


def test_restoring_waits_for_the_service_to_be_stopped(enrolled_site, saved):
    with enrolled_site.exclusive(""), pytest.raises(UserError, match="Stop it"):
        restore(enrolled_site, COMMAND_LINE, saved)


def test_a_backup_overwrites_only_a_backup(enrolled_site, saved):
    backup.back_up(enrolled_site, COMMAND_LINE, saved)
    with pytest.raises(UserError, match="not a backup"):
        backup.back_up(enrolled_site, COMMAND_LINE, enrolled_site.config_file)


@pytest.mark.sqlite_only
def test_any_damage_to_a_backup_is_named(enrolled_site, saved):
    """The ZIP file's directory is at its end. A wrong offset there makes a seek fail with EINVAL."""
    whole = saved.read_bytes()
    for place in range(len(whole) - 22, len(whole) - 2):
        saved.write_bytes(whole[:place] + b"\x7f" + whole[place + 1 :])
        try:
            restore(enrolled_site, COMMAND_LINE, saved)
        except UserError as error:
            assert "damaged" in str(error)
    assert len(names(enrolled_site)) == 3


def test_a_removed_photo_stays_removed(enrolled_site, saved):
    person = people.named(enrolled_site, "ORL 5")
    removed, *kept = photos.of_person(enrolled_site, person.id)
    portrait = photos.portrait(enrolled_site, removed.id)
    photos.remove(enrolled_site, COMMAND_LINE, person.id, removed.id)
    result = restore(enrolled_site, COMMAND_LINE, saved)
    assert portrait[-600:] not in stored_bytes(enrolled_site)
    assert photos.of_person(enrolled_site, person.id) == kept
    assert (result.locked_down, result.remarks) == (False, [])
    assert modes.state_of(enrolled_site, "front").mode is Mode.NORMAL


def test_groups_that_come_back_are_mentioned(enrolled_site, saved):
    people.change(enrolled_site, COMMAND_LINE, people.named(enrolled_site, "ORL 5").id, groups=[])
    assert "1 of the people" in restore(enrolled_site, COMMAND_LINE, saved).remarks[0]


def damage(site, table):
    """Overwrite the first page of one table."""
    site.close()
    with closing(sqlite3.connect(site.database_file)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with site.database_file.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"\xff" * PAGE_BYTES)


@pytest.mark.parametrize(
    "table", ["events", "faces", "people", "doors", "tokens", "admins", "alembic_version"]
)
@pytest.mark.sqlite_only
def test_restoring_over_a_damaged_page_keeps_what_can_be_read_or_locks_down(site, tmp_path, table):
    site.config_file.write_text("[doors.front]\n[doors.back]")
    person = people.add(site, COMMAND_LINE, "A")
    pin, secret = (
        pins.issue_pin(site, COMMAND_LINE, person.id),
        tokens.issue(site, COMMAND_LINE, "T", Role.ADMIN),
    )
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    people.change(site, COMMAND_LINE, person.id, suspended=True)
    pins.revoke_pin(site, COMMAND_LINE, person.id)
    tokens.revoke(site, COMMAND_LINE, tokens.named(site, "T").id)
    modes.set_mode(site, COMMAND_LINE, "back", Mode.LOCKDOWN)
    damage(site, table)

    result = restore(site, COMMAND_LINE, tmp_path / "saved.zip")

    lost_something = table not in ("events", "faces")
    assert result.locked_down == lost_something == any("lockdown" in remark for remark in result.remarks)
    assert modes.state_of(site, "front").mode is (Mode.LOCKDOWN if lost_something else Mode.NORMAL)
    assert modes.state_of(site, "back").mode is Mode.LOCKDOWN
    if table not in ("people", "alembic_version"):
        assert people.get(site, person.id).suspended and not pins.holder_of(site, pin)
    if table not in ("tokens", "alembic_version"):
        assert not tokens.holder_of(site, secret)


def test_a_new_machine_that_was_already_set_up_loses_nothing(site, tmp_path):
    site.config_file.write_text('time_zone = "Europe/Prague"\n[doors.lab]')
    for name in ("Ada", "Both"):
        admins.add(site, COMMAND_LINE, name, Role.ADMIN, "the old password")
    secret = tokens.issue(site, COMMAND_LINE, "Script", Role.VIEWER)
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    with closing(Site(tmp_path / "new")) as new:
        new.config_file.write_text("panel.port = 9000")
        for name in ("Both", "Grace"):
            admins.add(new, COMMAND_LINE, name, Role.ADMIN, "the new password")
        said = " ".join(restore(new, COMMAND_LINE, tmp_path / "saved.zip").remarks)
    with closing(Site(tmp_path / "new")) as new:
        assert (list(new.settings.doors), str(new.zone)) == (["lab"], "Europe/Prague")
        assert [admin.name for admin in admins.everybody(new, COMMAND_LINE)] == ["Ada", "Both", "Grace"]
        assert admins.sign_in(new, "Both", "the new password", "here") and tokens.holder_of(new, secret)
    assert (tmp_path / "new" / "config.before-restore.toml").read_text() == "panel.port = 9000"
    assert all(
        words in said for words in ("the door lab", "time_zone", "config.before-restore.toml", "admins")
    )


def test_a_config_that_was_edited_since_stays_and_the_difference_is_named(site, tmp_path):
    site.config_file.write_text("[doors.front]\n[doors.back]")
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    site.config_file.write_text("[doors.front]")
    (remark,) = restore(site, COMMAND_LINE, tmp_path / "saved.zip").remarks
    assert site.config_file.read_text() == "[doors.front]" and "the door back" in remark
    assert "back" in (site.folder / "config.from-backup.toml").read_text()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("config", ["[doors.front", 'backups.folder = "unmounted/disk"', "typo = 1"])
def test_a_faulty_config_does_not_block_a_restore(enrolled_site, saved, config):
    enrolled_site.config_file.write_text(config)
    result = restore(enrolled_site, COMMAND_LINE, saved)
    assert result.set_aside.parent == enrolled_site.gallery_folder / "backups" and result.remarks
    assert (enrolled_site.config_file.read_text() == config) == (config != "[doors.front")
