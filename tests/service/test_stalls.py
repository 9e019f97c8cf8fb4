from types import SimpleNamespace

import pytest

from accessctl.service import stalls


@pytest.fixture
def _no_stalls_of_the_test_runner():
    """Switches off the general fixture, since these tests have a clock of their own."""


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(stalls, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def arrivals(clock, watch, beats):
    found = []
    for clock.now in beats:
        watch.beat()
        found.append(watch.earliest_arrival())
    return found


def test_what_is_read_just_after_a_stall_may_be_as_old_as_the_stall(clock):
    watch = stalls.StallWatch()
    assert arrivals(clock, watch, [0, 0.5]) == [0, 0.5]
    clock.now = 40
    assert watch.earliest_arrival() == 0.5
    assert arrivals(clock, watch, [40, 41, 42]) == [0.5, 0.5, 42]


def test_a_machine_that_keeps_stuttering_still_takes_presses(clock):
    assert arrivals(clock, stalls.StallWatch(), [1.25 * n for n in range(41)])[-1] == 47.5
