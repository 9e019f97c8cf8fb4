"""Doors that are added, renamed and restored, and who changed what about them."""

import math
from contextlib import closing

import pytest

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.config.hours import ALWAYS
from accessctl.errors import ForbiddenError, StoreError
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import audit, log
from accessctl.site.doors import alarms, clock, decisions, modes
from accessctl.site.people import people, rules
from accessctl.site.site import Site
from accessctl.site.upkeep import backup
from accessctl.site.upkeep.restore import restore
from accessctl.store import audit as audit_table
from tests.rigs.stored import dump

ADA = Actor("Ada", Role.ADMIN)


@pytest.fixture
def member(site):
    site.config_file.write_text("[doors.front]\n[doors.back]")
    return people.add(site, COMMAND_LINE, "Member")


def restarted(site, *doors):
    site.config_file.write_text("".join(f"[doors.{door}]\n" for door in doors))
    site.close()
    vars(site).pop("settings", None), vars(site).pop("door_ids", None)
    modes.register_doors(site)


def admits(site, person, door):
    return decisions.rehearse(site, AccessRequest(door, Way.FACE, math.inf, "", person.id, True)).allowed


def test_a_door_added_later_admits_nobody_until_an_admin_says_who(site, member):
    restarted(site, "front", "back", "lab")
    assert [admits(site, member, door) for door in site.door_ids] == [True, True, False]
    assert rules.sharing(site) == {"front": True, "back": True, "lab": None}
    rules.share_rules(site, ADA, "lab", True)
    assert admits(site, member, "lab")


def test_giving_a_new_door_hours_admits_only_that_group(site, member):
    restarted(site, "front", "lab")
    chemist, chemists = people.add(site, ADA, "Chemist"), rules.add_group(site, ADA, "Chemists")
    people.change(site, ADA, chemist.id, groups=[chemists])
    rules.add_rule(site, ADA, chemists, "lab", ALWAYS, on_holidays=True)
    assert (admits(site, chemist, "lab"), admits(site, member, "lab")) == (True, False)
    assert rules.sharing(site)["lab"] is False


def test_a_restore_does_not_open_a_door_that_was_added_or_closed_since(site, member, tmp_path):
    backup.back_up(site, ADA, tmp_path / "saved.zip")
    restarted(site, "front", "back", "lab")
    rules.share_rules(site, ADA, "back", False)
    restore(site, ADA, tmp_path / "saved.zip")
    assert [admits(site, member, door) for door in site.door_ids] == [True, False, False]


@pytest.mark.parametrize("mode", [Mode.LOCKDOWN, Mode.SHADOW])
def test_renaming_a_door_keeps_its_mode_there_and_back(site, member, mode):
    restarted(site, "main")
    modes.set_mode(site, ADA, "main", mode)
    for name in ("entrance", "front"):
        restarted(site, name)
        assert modes.state_of(site, name).mode is mode
    assert "this door is new" in log.latest(site, log.EVERYTHING, 1)[0].reason
    modes.set_mode(site, ADA, None, Mode.NORMAL)
    restarted(site, "front", "annex")
    assert modes.state_of(site, "annex").mode is Mode.NORMAL


def test_locking_down_everything_reaches_a_running_door_that_the_file_has_renamed(site, member):
    site.config_file.write_text("[doors.main]")
    with closing(Site(site.folder)) as command:
        modes.set_mode(command, ADA, None, Mode.LOCKDOWN)
    assert not admits(site, member, "front")


def test_the_log_and_the_audit_log_say_who_asked_and_what_was_decided(site, member):
    modes.set_mode(site, ADA, "front", Mode.LOCKDOWN)
    decisions.decide(site, AccessRequest("front", Way.REMOTE, math.inf, "asked to unlock", actor=ADA))
    logged = [(event.actor, event.reason) for event in log.everything(site, log.EVERYTHING)]
    assert logged == [("Ada", "mode set to lockdown"), ("Ada", Refusal.LOCKDOWN)]
    audited = [(entry.actor, entry.action, entry.detail) for entry in audit.latest(site, ADA, 2)]
    assert audited == [
        ("Ada", "asked to unlock a door", "front: refused (lockdown)"),
        ("Ada", "set a door's mode", "front: lockdown"),
    ]


@pytest.mark.parametrize(
    "use_case",
    [
        lambda site, actor: modes.set_mode(site, actor, "front", Mode.SHADOW),
        lambda site, actor: rules.share_rules(site, actor, "front", False),
        lambda site, actor: alarms.acknowledge(site, actor),
        clock.trust,
    ],
)
def test_a_change_needs_an_admin_and_is_undone_if_it_cannot_be_audited(site, member, use_case, monkeypatch):
    def fail(*arguments):
        raise StoreError("The disk is full.")

    alarms.record(site, log.Event("front", log.Kind.ALARM, log.Outcome.ALARM, "forced", decided_by="forced"))
    before = dump(site)
    with pytest.raises(ForbiddenError):
        use_case(site, Actor("Eve", Role.ENROLLER))
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(audit_table, "add", fail)
        use_case(site, ADA)
    assert dump(site) == before
    use_case(site, ADA)
    assert audit.latest(site, ADA, 1)[0].actor == "Ada"
