"""A host without its server: for how long its doors go on, whatever its clock does."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accessctl.hardware import timekeeping
from accessctl.policy.decision import Refusal
from accessctl.policy.request import Way
from accessctl.site.hosts import lease, pictures, standing
from accessctl.site.hosts.link import Link
from accessctl.store.hosts import client

HOUR = 3600


class Machine:
    """The host's clocks, after its last contact with a server that allows it ten hours."""

    def __init__(self, host, wall, monkeypatch):
        self.host, self.wall = host, wall
        self.boot, self.uptime = timekeeping.boot_id(), timekeeping.uptime()
        monkeypatch.setattr(timekeeping, "boot_id", lambda: self.boot)
        monkeypatch.setattr(timekeeping, "uptime", lambda: self.uptime)

    def run(self, hours):
        self.uptime += hours * HOUR
        self.set_clock(hours)
        self.host.restart()
        self.host.step()

    def set_clock(self, hours):
        self.wall.shift(timedelta(hours=hours))

    def reboot(self):
        self.boot, self.uptime = self.boot + "again", 20

    @property
    def refuses(self):
        return "cut off from the server for over 10 hours" in (lease.fault(self.host.site) or "")


@pytest.fixture
def machine(building, host, monkeypatch):
    building.configure("[hosts]\noffline_hours = 10")
    building.settle()
    host.network.cut()
    with time_machine.travel(datetime.now(UTC)) as wall:
        yield Machine(host, wall, monkeypatch)


def test_doors_go_on_until_the_limit_and_work_again_at_the_next_contact(building, host, machine):
    ann = building.person("Ann")
    host.network.heal()
    building.settle()
    host.network.cut()
    machine.run(9.9)
    assert host.answer(ann) == "allowed"
    machine.run(0.2)
    for way in (Way.CARD, Way.FACE, Way.PIN, Way.PASS, Way.REMOTE, Way.HOLD_OPEN):
        assert host.answer(ann, way=way) == Refusal.CUT_OFF
    assert host.answer(way=Way.EXIT) == "allowed"
    host.network.heal()
    building.settle()
    assert host.answer(ann) == "allowed"


def test_setting_the_clock_neither_gains_nor_loses_time(machine):
    machine.set_clock(1000)
    machine.run(9)
    assert not machine.refuses
    machine.set_clock(-2000)
    machine.run(2)
    assert machine.refuses


def test_restarts_gain_no_time_even_if_the_clock_goes_back_each_time(machine):
    for expected in (False, False, True):
        machine.reboot()
        machine.run(4)
        machine.set_clock(-4)
        assert machine.refuses == expected


def test_time_spent_switched_off_counts_and_cannot_be_taken_back(machine):
    machine.reboot()
    machine.run(0.1)
    machine.set_clock(11)
    assert machine.refuses
    machine.run(0.1)
    machine.set_clock(-11)
    assert machine.refuses


def test_a_door_that_the_server_did_not_give_it_admits_nobody(building):
    host, ann = building.add_host("lab", config="[doors.stray]"), building.person("Ann")
    building.settle()
    assert host.answer(ann, door="stray") == Refusal.CUT_OFF
    assert 'a door "stray"' in lease.fault(host.site, "stray")


def test_a_decision_is_made_while_the_link_waits_for_an_answer(building, host, monkeypatch):
    ann, is_waiting, call = building.person("Ann"), threading.Event(), client.Client._call
    building.settle()
    monkeypatch.setattr(client, "CALL_TIMEOUT", 600)
    monkeypatch.setattr(client.Client, "_call", lambda *a, **k: is_waiting.set() or call(*a, **k))
    host.network.black_hole()
    stuck = threading.Thread(target=host.await_fault, args=["cannot be used"])
    stuck.start()
    assert is_waiting.wait(30)
    assert host.answer(ann) == "allowed"
    assert stuck.is_alive()
    host.link.interrupt()
    stuck.join()


def test_a_server_that_never_answers_is_given_up(building, host, monkeypatch):
    with monkeypatch.context() as impatient:
        for limit in ("CALL_TIMEOUT", "COPY_TIMEOUT"):
            impatient.setattr(client, limit, 0.2)
        host.network.black_hole()
        host.await_fault("cannot be used")
    host.network.heal()
    building.settle()


def test_setting_the_servers_clock_back_makes_nothing_old_look_fresh(building, host):
    def set_back(table):
        with building.site.db.write() as connection:
            connection.exec_driver_sql(f"UPDATE link.{table} SET time = time + interval '1 hour'")

    host.link.close()
    host.link = Link(host.site, dict, lambda *how: (b"jpeg", {}))
    host.step_until(lambda: pictures.latest(building.site, "lab"))
    building.person("Ann")
    set_back("history")
    assert standing.is_overdue(building.status_of(host))
    set_back("contacts")
    assert standing.state_of(building.status_of(host)) == "silent"
    set_back("pictures")
    assert pictures.latest(building.site, "lab") is None
