import threading
import time

import pytest

from accessctl.hardware import lock as lock_module
from accessctl.hardware.lock import Lock
from accessctl.hardware.relays.relay import Relay, RelayError
from tests.support import wait_until


class Recorder(Relay):
    def __init__(self):
        self.orders, self.seconds, self.faults = [], [], []
        self.broken = False
        self.responsive = threading.Event()
        self.responsive.set()

    def unlock(self, seconds, deadline):
        self.seconds.append(seconds)
        self._order("on")

    def lock(self):
        self._order("off")

    def _order(self, order):
        self.orders.append(order)
        self.responsive.wait()
        if self.broken:
            raise RelayError("it is broken")


@pytest.fixture
def relay():
    return Recorder()


@pytest.fixture
def lock(relay, monkeypatch):
    monkeypatch.setattr(lock_module, "_RETRY_SECONDS", 0.02)
    lock = Lock(relay, relay.faults.append)
    lock.start()
    wait_until(lambda: relay.faults)
    yield lock
    lock.stop()


def test_starts_by_locking_and_relocks_by_itself(lock, relay):
    lock.unlock(0.05)
    wait_until(lambda: len(relay.orders) == 3)
    assert relay.orders == ["off", "on", "off"]


def test_stopping_locks_and_takes_no_more_orders(lock, relay):
    lock.unlock(60)
    lock.stop()
    lock.unlock(60)
    assert relay.orders == ["off", "on", "off"]


def test_a_short_unlock_does_not_cut_a_long_one_short(lock, relay):
    lock.unlock(60)
    lock.unlock(1)
    wait_until(lambda: len(relay.seconds) == 2)
    assert relay.seconds[1] > 30


def test_after_a_failure_only_locking_is_retried(lock, relay):
    relay.broken, reports = True, []
    lock.unlock(60, reports.append)
    wait_until(lambda: relay.orders.count("off") > 3)
    assert reports == [False]
    assert relay.faults[1] == "the relay failed to unlock: it is broken"
    relay.broken = False
    wait_until(lambda: relay.faults[-1] is None)
    assert relay.orders.count("on") == 1


def test_an_order_that_waited_behind_a_hung_relay_is_dropped(lock, relay, monkeypatch):
    monkeypatch.setattr(lock_module, "ORDER_LIFE_SECONDS", 0.01)
    relay.responsive.clear()
    lock.relock()
    reports = []
    lock.unlock(60, reports.append)
    time.sleep(0.05)
    relay.responsive.set()
    assert wait_until(lambda: reports) == [False]
    assert "on" not in relay.orders


def test_a_relay_that_dies_while_idle_is_noticed(lock, relay):
    relay.lock_again_seconds = 0.01
    lock.relock()
    wait_until(lambda: len(relay.orders) > 3)
    relay.broken = True
    wait_until(lambda: relay.faults[-1])
