import math
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE
from accessctl.config.hours import ALWAYS
from accessctl.errors import UserError
from accessctl.hardware import timekeeping
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.policy.request import AccessRequest, Way
from accessctl.site import log
from accessctl.site.doors import clock, decisions, modes
from accessctl.site.people import people, pins, rules
from accessctl.site.site import Site
from accessctl.store import events
from accessctl.store.events import Outcome, Relay
from tests.rigs.stored import stored_bytes


@pytest.fixture
def member(site):
    site.config_file.write_text("[doors.front]\n[doors.lab]\nhold_open = ['mon-sun 0:00-24:00']")
    return people.add(site, COMMAND_LINE, "Member")


def attempt(site, person=None, door="front", way=Way.FACE, deadline=math.inf, **options):
    actor = COMMAND_LINE if way is Way.REMOTE else None
    request = AccessRequest(door, way, deadline, "recognized", person and person.id, True, actor)
    return decisions.decide(site, request, **options)


def test_the_log_holds_what_the_door_is_told(site, member):
    granted = attempt(site, member)
    people.change(site, COMMAND_LINE, member.id, valid_until=date(2020, 1, 1))
    expired = attempt(site, member)
    assert (granted.relay, expired.relay, expired.reason) == (Relay.ORDERED, None, Refusal.EXPIRED)
    assert log.latest(site, events.EVERYTHING, 5) == [expired, granted]


def test_a_claim_with_nobody_behind_it_or_stale_evidence_opens_nothing(site, member):
    assert attempt(site).relay is None
    stale = attempt(site, member, deadline=0)
    assert (stale.relay, stale.reason) == (None, Refusal.STALE)


def test_groups_open_only_their_doors(site, member):
    group = rules.add_group(site, COMMAND_LINE, "Lab")
    people.change(site, COMMAND_LINE, member.id, groups=[group])
    rules.add_rule(site, COMMAND_LINE, group, "lab", ALWAYS, on_holidays=False)
    assert [attempt(site, member, door).allowed for door in ("front", "lab")] == [False, True]
    rules.add_holiday(site, COMMAND_LINE, datetime.now(site.zone).date(), "Closed")
    assert attempt(site, member, "lab").reason == Refusal.HOLIDAY
    rules.delete_group(site, COMMAND_LINE, group)
    assert attempt(site, member, "lab").reason == Refusal.WRONG_DOOR


def test_modes_belong_to_one_door_and_survive_a_restart(site, member):
    modes.set_mode(site, COMMAND_LINE, "front", Mode.LOCKDOWN)
    modes.set_mode(site, COMMAND_LINE, "lab", Mode.SHADOW)
    site.close()
    site = Site(site.folder)
    assert [way for way in Way if attempt(site, member, way=way).allowed] == [Way.EXIT]
    assert {attempt(site, member, "lab", way).outcome for way in Way} == {Outcome.SHADOW}
    with pytest.raises(UserError, match="front, lab"):
        modes.set_mode(site, COMMAND_LINE, "back", Mode.NORMAL)


@pytest.mark.parametrize("days", [-400, 400])
def test_timed_access_stops_while_the_clock_is_off_and_comes_back(site, member, days):
    people.change(site, COMMAND_LINE, member.id, valid_until=date(2099, 1, 1))
    assert attempt(site, member).allowed
    with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
        assert attempt(site, member).reason == Refusal.BAD_CLOCK
    assert attempt(site, member).allowed


def test_an_event_from_the_future_can_be_overruled(site, member):
    with time_machine.travel(datetime.now(UTC) + timedelta(days=400)):
        attempt(site, member)
    assert clock.fault(site)
    clock.trust(site, COMMAND_LINE)
    assert clock.fault(site) is None


def test_a_pi_that_went_on_from_its_saved_time_is_doubted_until_somebody_vouches(site, tmp_path, monkeypatch):
    (tmp_path / "rtc").write_text("12")
    monkeypatch.setattr(timekeeping, "HARDWARE_CLOCK", tmp_path / "rtc")
    monkeypatch.setattr(timekeeping, "SAVED_TIMES", [tmp_path])
    monkeypatch.setattr(timekeeping, "is_synchronized", lambda: False)
    clock.check_timekeeping(site)
    assert "not been set" in clock.fault(site)
    clock.trust(site, COMMAND_LINE)
    clock.check_timekeeping(site)
    assert clock.fault(site) is None


def test_only_refused_members_pictures_are_kept_and_only_so_many(site, member, monkeypatch):
    monkeypatch.setattr(decisions, "MAX_PICTURES", 2)
    attempt(site, member, portrait=lambda: b"granted")
    attempt(site, portrait=lambda: b"stranger")
    assert not any(event.has_picture for event in log.everything(site, events.EVERYTHING))
    people.change(site, COMMAND_LINE, member.id, suspended=True)
    for _ in range(3):
        attempt(site, member, portrait=lambda: b"member")
    assert [event.has_picture for event in log.latest(site, events.EVERYTHING, 3)] == [True, True, False]


def test_a_pin_names_its_holder_and_is_stored_only_as_a_hash(site, member):
    other = people.add(site, COMMAND_LINE, "Other")
    first, second = (
        pins.issue_pin(site, COMMAND_LINE, member.id),
        pins.issue_pin(site, COMMAND_LINE, other.id),
    )
    assert [pins.holder_of(site, pin) for pin in (first, second)] == [member.id, other.id]
    wrong = first[:-1] + str((int(first[-1]) + 1) % 10)
    assert [pins.holder_of(site, pin) for pin in (wrong, first[2:], "", "9" * 99, "٣" * 8)] == [None] * 5
    pins.revoke_pin(site, COMMAND_LINE, other.id)
    assert pins.holder_of(site, second) is None
    site.close()
    assert first.encode() not in stored_bytes(site)
