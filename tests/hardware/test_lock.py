import threading
import time

import pytest

from accessctl.hardware import lock as lock_module
from accessctl.hardware.lock import Answer, Lock, LockState, Unlock
from accessctl.hardware.relays.relay import Relay, RelayError
from tests.support import wait_until


class Recorder(Relay):
    def __init__(self):
        super().__init__()
        self.orders, self.seconds, self.faults = [], [], []
        self.broken = False
        self.responsive = threading.Event()
        self.responsive.set()

    def _switch_on(self, seconds, send_by):
        self.seconds.append(seconds)
        self._order("on")

    def _switch_off(self):
        self._order("off")

    def _order(self, order):
        self.orders.append(order)
        self.responsive.wait()
        if self.broken:
            raise RelayError("it is broken")


def unlock(lock, seconds, report=lambda answer: None, life=60):
    lock.unlock(Unlock(seconds, time.monotonic(), time.monotonic() + life, report))


@pytest.fixture
def relay():
    return Recorder()


@pytest.fixture
def lock(relay, monkeypatch):
    monkeypatch.setattr(lock_module, "_RETRY_SECONDS", 0.02)
    lock = Lock(relay, lambda verb, fault: relay.faults.append(fault))
    lock.start()
    wait_until(lambda: relay.faults)
    yield lock
    lock.stop()


def test_starts_by_locking_and_relocks_by_itself(lock, relay):
    unlock(lock, 0.05)
    wait_until(lambda: len(relay.orders) == 3)
    assert relay.orders == ["off", "on", "off"]


def test_stopping_locks_and_takes_no_more_orders(lock, relay):
    answers = []
    unlock(lock, 60, answers.append)
    wait_until(lambda: answers)
    lock.stop()
    unlock(lock, 60, answers.append)
    assert (relay.orders, answers) == (["off", "on", "off"], [Answer.FIRED, Answer.CANCELLED])


def test_a_short_unlock_does_not_cut_a_long_one_short(lock, relay):
    unlock(lock, 60)
    unlock(lock, 1)
    wait_until(lambda: len(relay.seconds) == 2)
    assert relay.seconds[1] > 30


def test_after_a_failure_only_locking_is_retried(lock, relay):
    relay.broken, reports = True, []
    unlock(lock, 60, reports.append)
    wait_until(lambda: relay.orders.count("off") > 3)
    assert reports == [Answer.FAILED]
    assert relay.faults[1] == "the relay failed to unlock: it is broken"
    relay.broken = False
    wait_until(lambda: relay.faults[-1] is None)
    assert relay.orders.count("on") == 1


def test_an_order_that_waited_behind_a_hung_relay_is_dropped(lock, relay):
    relay.responsive.clear()
    lock.relock()
    reports = []
    unlock(lock, 60, reports.append, life=0.01)
    time.sleep(0.05)
    relay.responsive.set()
    assert wait_until(lambda: reports) == [Answer.FAILED]
    assert "on" not in relay.orders


def test_a_relay_that_dies_while_idle_is_noticed(lock, relay):
    relay.lock_again_seconds = 0.01
    lock.relock()
    wait_until(lambda: len(relay.orders) > 3)
    relay.broken = True
    wait_until(lambda: relay.faults[-1])


def test_a_lock_that_did_not_confirm_is_unknown_until_it_does(lock, relay):
    wait_until(lambda: lock.state is LockState.LOCKED)
    unlock(lock, 60)
    wait_until(lambda: lock.state is LockState.UNLOCKED)
    relay.broken = True
    lock.relock()
    wait_until(lambda: relay.orders.count("off") > 3)
    assert lock.state is LockState.UNKNOWN
    relay.broken = False
    wait_until(lambda: lock.state is LockState.LOCKED)


def test_relocking_cancels_what_was_asked_for_before_it(lock, relay):
    answers, asked_at = [], time.monotonic()
    relay.responsive.clear()
    lock.relock()
    unlock(lock, 60, answers.append)
    lock.relock()
    lock.unlock(Unlock(60, asked_at, asked_at + 60, answers.append))
    relay.responsive.set()
    wait_until(lambda: len(answers) == 2)
    assert (answers, "on" in relay.orders) == ([Answer.CANCELLED] * 2, False)


def test_a_relay_that_only_its_timer_locks_is_not_called_locked_early(lock, relay):
    relay.takes_lock_orders, answers = False, []
    unlock(lock, 60, answers.append)
    wait_until(lambda: answers)
    lock.stop()
    assert lock.state is LockState.UNLOCKED


def test_a_lock_whose_thread_has_ended_is_not_turning(lock):
    assert lock.is_turning
    lock.stop()
    assert not lock.is_turning
