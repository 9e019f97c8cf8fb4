"""Drives a running service through seeded random steps, beside a plain model of what should happen.

    ACCESSCTL_TEST_SEEDS=50 ./ctl test tests/service/test_state_machine.py

The model shares no code with the policy. After every step, nothing has unlocked without a committed grant
that the model allows, no shown state is false, and nothing that was withdrawn has come back.
"""

import copy
import os
import sqlite3
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest
import time_machine

from accessctl.actor import COMMAND_LINE as ADMIN
from accessctl.config.hours import Hours
from accessctl.hardware import lock
from accessctl.policy.clock import ClockWatch
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.policy.request import AccessRequest, Way
from accessctl.service.service import Service
from accessctl.site import log
from accessctl.site.doors import decisions, modes
from accessctl.site.people import erasure, people, pins, rules
from accessctl.site.upkeep import backup
from accessctl.site.upkeep.restore import restore
from tests.rigs.web import WebDevice
from tests.support import wait_until

STEPS = 200
REQUESTS = {"show_face": 30, "enter_pin": 8, "press_exit": 4, "unlock_from_afar": 4, "send_late": 3}
EDITS = {"set_mode": 8, "share_rules": 1, "add_person": 2, "edit_person": 10, "change_pin": 4, "erase": 1}
UPKEEP = {"mark_holiday": 2, "back_up": 2, "restore": 2}
FAULTS = {"break_relay": 6, "jump_clock": 4, "let_time_pass": 8}
WEIGHTS = REQUESTS | EDITS | UPKEEP | FAULTS


@dataclass
class Member:
    group: str = "Members"
    suspended: bool = False
    last_day: date | None = None
    pin: str | None = None


class WatchfulRelay(WebDevice):
    """Notes, as each order to unlock arrives, which grants another program can read from the disk."""

    def __init__(self, database):
        super().__init__()
        self.database, self.committed_grants, self.loses_answers = database, [], False

    def switch(self, on, seconds=None):
        if on:
            with closing(sqlite3.connect(self.database)) as reader:
                self.committed_grants.append(
                    reader.execute("SELECT id FROM events WHERE relay = 'ordered'").fetchall()
                )
        super().switch(on)
        if self.loses_answers:
            raise ConnectionError


class Machine:
    def __init__(self, site, seed, stack, clock):
        self.site, self.random, self.clock, self.seen = site, Random(seed), clock, Counter()
        self.members, self.erased, self.old_pins, self.holidays, self.saved = {}, [], [], set(), None
        self.modes, self.shares = dict.fromkeys(("front", "lab"), "normal"), {"front": True, "lab": True}
        self.jump, self.told = timedelta(0), []
        assert site.db  # Made with only the front door, so the lab is added later.
        self.relays = {door: stack.enter_context(WatchfulRelay(site.database_file)) for door in self.modes}
        site.config_file.write_text('time_zone = "UTC"\n' + "".join(map(self._config, self.relays)))
        self.groups = {"Members": rules.groups(site)[0].id}
        for name, door, hours in (
            ("Days", "lab", "mon-fri 9:00-17:00"),
            ("Nights", None, "mon-sun 22:00-6:00"),
        ):
            self.groups[name] = rules.add_group(site, ADMIN, name)
            rules.add_rule(site, ADMIN, self.groups[name], door, Hours.parse(hours), on_holidays=False)
        rules.share_rules(site, ADMIN, "lab", True)
        self.running = stack.enter_context(ExitStack())
        self._start()
        for step in (self.press_exit, *[self.add_person] * 4, *[self.change_pin] * 4, self.back_up):
            step()

    def _config(self, door):
        address = f"http://{self.relays[door].host}"
        return (
            f'[doors.{door}]\ncamera = "absent.mp4"\nentry = "face_or_pin"\nunlock_seconds = 60\n'
            f'lock = {{ kind = "http", unlock_url = "{address}/on", lock_url = "{address}/off" }}\n'
        )

    def _start(self):
        self.service = self.running.enter_context(Service(self.site))
        self.service.jobs.scheduler.pause()
        self.service.listeners.append(self.told.append)

    def _door(self):
        return self.random.choice(list(self.modes))

    def _somebody(self):
        return self.random.choice(list(self.members))

    def _may_enter(self, person_id, door):
        member, now = self.members.get(person_id), datetime.now(UTC)
        if not member or member.suspended or self.modes[door] == "lockdown":
            return False
        if member.last_day and (self.jump or member.last_day < now.date()):
            return False
        if member.group == "Members":
            return self.shares[door]
        if self.jump:
            return False
        if member.group == "Days":
            return (
                door == "lab" and now.weekday() < 5 and 9 <= now.hour < 17 and now.date() not in self.holidays
            )
        evening = (now - timedelta(hours=6)).date()
        return self.shares[door] and not 6 <= now.hour < 22 and evening not in self.holidays

    def _ask(self, door, allowed, request):
        relay = self.relays[door]
        if not allowed:
            expected = "refused"
        elif self.modes[door] == "shadow":
            expected = "shadow"
        else:
            expected = "granted" if self._works(relay) else "failed"
        event = request(self.service.door(door))
        self.seen[event.reason if expected == "refused" else expected] += 1
        if event.reason == Refusal.PIN_LOCKED:
            assert self.service.alarms.is_raised(door, "keypad")
            return
        assert event.outcome == expected, event
        assert log.get(self.site, event.number) == event and event in self.told
        arrives = expected in ("granted", "failed") and relay.status == 200
        assert [(event.id,) in grants for grants in relay.committed_grants] == [True] * arrives
        relay.committed_grants.clear()
        assert expected != "granted" or relay.is_on
        assert expected != "failed" or self.service.alarms.is_raised(door, "unlock")

    def _submit(self, door, allowed, way, person_id=None, is_verified=False, life=60):
        request = AccessRequest(door, way, time.monotonic() + life, "presented", person_id, is_verified, None)
        self._ask(door, allowed, lambda door: door.controller.submit(request).wait())

    def _works(self, relay):
        return relay.status == 200 and not relay.loses_answers

    def show_face(self):
        door, who = self._door(), self.random.choice([*self.members, *self.erased[-1:]])
        is_live = self.random.random() < 0.9
        self._submit(door, is_live and self._may_enter(who, door), Way.FACE, who, is_live)

    def enter_pin(self):
        holders = {member.pin: who for who, member in self.members.items() if member.pin}
        door, pin = self._door(), self.random.choice([*holders, *self.old_pins[-1:]] or ["1"])
        self._ask(door, self._may_enter(holders.get(pin), door), lambda door: door.keypad.enter(pin, _soon()))

    def press_exit(self):
        door = self._door()
        self._submit(door, True, Way.EXIT)

    def unlock_from_afar(self):
        door = self._door()
        self._ask(door, self.modes[door] != "lockdown", lambda door: door.unlock(ADMIN, _soon()))

    def send_late(self):
        self._submit(self._door(), False, self.random.choice(list(Way)), self._somebody(), True, life=-1)

    def set_mode(self):
        door, mode = self._door(), self.random.choice(["normal"] * 4 + ["lockdown", "shadow"])
        modes.set_mode(self.site, ADMIN, door, Mode(mode))
        before, self.modes[door] = self.modes[door], mode
        wait_until(lambda: self.service.door(door).status().mode == mode)
        if mode not in ("normal", before):
            wait_until(lambda: self.service.door(door).lock.state != "unlocked")
            wait_until(lambda: not self.relays[door].is_on or self.relays[door].status != 200)

    def share_rules(self):
        self.shares["lab"] = not self.shares["lab"]
        rules.share_rules(self.site, ADMIN, "lab", self.shares["lab"])

    def add_person(self):
        self.members[people.add(self.site, ADMIN, f"Person {self.random.getrandbits(64)}").id] = Member()

    def edit_person(self):
        member = self.members[who := self._somebody()]
        member.group, member.suspended = self.random.choice(list(self.groups)), self.random.random() < 0.3
        member.last_day = self.random.choice(
            [None, None, self._today() + timedelta(self.random.randint(-1, 2))]
        )
        values = {"suspended": member.suspended, "valid_until": member.last_day}
        people.change(self.site, ADMIN, who, groups=[self.groups[member.group]], **values)

    def change_pin(self):
        member = self.members[who := self._somebody()]
        self.old_pins += [member.pin] if member.pin else []
        change = pins.revoke_pin if self.random.random() < 0.3 else pins.issue_pin
        member.pin = change(self.site, ADMIN, who)

    def erase(self):
        erasure.erase(self.site, ADMIN, who := self._somebody())
        self.old_pins += filter(None, [self.members.pop(who).pin])
        self.erased.append(who)
        self.add_person()

    def mark_holiday(self):
        self.holidays.add(day := self._today() + timedelta(self.random.randint(-1, 1)))
        rules.add_holiday(self.site, ADMIN, day, "Closed")

    def back_up(self):
        backup.back_up(self.site, ADMIN, self.site.folder / "saved.zip")
        self.saved = copy.deepcopy((self.members, self.holidays))

    def restore(self):
        self.running.close()
        assert not restore(self.site, ADMIN, self.site.folder / "saved.zip").locked_down
        then, self.holidays = copy.deepcopy(self.saved)
        for who in then.keys() & self.members.keys():
            member, now = then[who], self.members[who]
            member.suspended, member.pin = member.suspended or now.suspended, now.pin
            member.last_day = min(filter(None, (member.last_day, now.last_day)), default=None)
        self.old_pins += [now.pin for who, now in self.members.items() if who not in then and now.pin]
        banned_since = {who: now for who, now in self.members.items() if who not in then and now.suspended}
        for member in banned_since.values():
            member.pin = None
        self.members = {who: member for who, member in then.items() if who not in self.erased} | banned_since
        self._start()
        self.add_person()

    def break_relay(self):
        relay = self.relays[self._door()]
        relay.status, relay.loses_answers = self.random.choice(
            [(500, False), (200, True), *[(200, False)] * 4]
        )

    def jump_clock(self):
        jump = timedelta(0 if self.jump else self.random.choice([-400, 0, 400]))
        self.clock.shift(jump - self.jump)
        self.jump = jump

    def let_time_pass(self):
        if not self.jump:
            self.clock.shift(timedelta(hours=self.random.randint(1, 15)))
            self.site.clock = ClockWatch()  # The monotonic clock cannot be moved with it.
            self.site.clock.find_fault(datetime.now(UTC), time.monotonic(), None)

    def _today(self):
        return (datetime.now(UTC) - self.jump).date()

    def check(self):
        for door_id, relay in self.relays.items():
            assert relay.committed_grants == []
            self._check_shown(self.service.door(door_id), relay)
            assert modes.state_of(self.site, door_id).mode == self.modes[door_id]
            for who in [*self.members, *self.erased]:
                request = AccessRequest(door_id, Way.FACE, _soon(), "recognized", who, is_verified=True)
                assert decisions.rehearse(self.site, request).allowed == self._may_enter(who, door_id)
        stored = {p.id: (p.suspended, p.valid_until, p.has_pin) for p in people.everybody(self.site)}
        assert stored == {who: (m.suspended, m.last_day, bool(m.pin)) for who, m in self.members.items()}
        assert rules.sharing(self.site) == self.shares

    def _check_shown(self, door, relay):
        status = door.status()
        assert status.mode == self.modes[door.id]
        assert status.lock_state != "locked" or not relay.is_on
        if self._works(relay):
            wait_until(lambda: door.status().unlocked is relay.is_on)
        elif status.lock_state == "unknown":
            wait_until(lambda: self.service.alarms.is_raised(door.id, "lock") or door.lock.state != "unknown")


def _soon():
    """A time of sending that no load on this machine can make stale."""
    return time.monotonic() + 60


@pytest.mark.parametrize("seed", range(int(os.environ.get("ACCESSCTL_TEST_SEEDS", 2))))
def test_no_sequence_of_events_breaks_a_promise(site, seed, monkeypatch):
    monkeypatch.setattr(lock, "_RETRY_SECONDS", 0.05)
    with ExitStack() as stack, time_machine.travel(datetime(2027, 6, 7, 10, 10, tzinfo=UTC)) as clock:
        machine = Machine(site, seed, stack, clock)
        for name in machine.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            getattr(machine, name)()
            machine.check()
    print(dict(machine.seen))
    assert machine.seen["granted"] and len(machine.seen) >= 7
