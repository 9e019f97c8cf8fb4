"""Doors take turns at the cores, and none is kept waiting for long."""

import threading

import pytest

from accessctl.service import cores
from accessctl.service.cores import Cores
from tests.support import wait_until


def ask(shared, served, name):
    """A door that asks for a turn, from a thread of its own."""

    def work():
        with shared.turn():
            served.append(name)

    waiting = len(shared._queue)
    door = threading.Thread(target=work, daemon=True)
    door.start()
    wait_until(lambda: len(shared._queue) > waiting or name in served)
    return door


@pytest.fixture
def endless_patience(monkeypatch):
    monkeypatch.setattr(cores, "LONGEST_WAIT", 600)


def test_no_door_waits_while_a_core_is_free(endless_patience):
    shared, served = Cores(2), []
    with shared.turn():
        ask(shared, served, "side")
        wait_until(lambda: served == ["side"])


def test_doors_are_served_in_order_and_one_that_asks_again_goes_last(endless_patience):
    shared, served = Cores(1), []
    with shared.turn():
        for name in "abc":
            ask(shared, served, name)
        assert served == []
    with shared.turn():
        assert served == ["a", "b", "c"]


def test_a_stuck_door_stops_no_other_and_no_core_is_lost_or_gained(monkeypatch):
    shared, served = Cores(1), []
    with shared.turn():
        ask(shared, served, "a").join(30)
        assert served == ["a"]
    monkeypatch.setattr(cores, "LONGEST_WAIT", 600)
    with pytest.raises(ZeroDivisionError), shared.turn():
        waiting = ask(shared, served, "b")
        assert served == ["a"]
        raise ZeroDivisionError
    waiting.join(30)
    assert served == ["a", "b"]
