"""The real gpiod settings and events, on chips that are made up: no kernel here offers any."""

import math
import queue
from types import SimpleNamespace

import pytest

from accessctl.config.devices import FeedbackSettings, GpioLine
from accessctl.errors import UserError
from accessctl.hardware import gpio
from accessctl.hardware.inputs import GpioInput
from accessctl.hardware.relays import make_relay
from accessctl.service.feedback import Feedback, Signal
from tests.support import wait_until

gpiod = pytest.importorskip("gpiod", reason="GPIO exists only on Linux")
Value, Edge = gpiod.line.Value, gpiod.EdgeEvent.Type


class Chip:
    def __init__(self, label):
        self.label, self.claimed, self.levels, self.edges = label, {}, [], queue.Queue()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def get_info(self):
        return SimpleNamespace(label=self.label)

    def request_lines(self, config, consumer):
        self.claimed |= config
        return self

    def release(self):
        self.claimed = {}

    def set_value(self, line, value):
        self.levels.append(value)

    def get_value(self, line):
        return Value.ACTIVE

    def wait_edge_events(self, timeout):
        return not self.edges.empty()

    def read_edge_events(self):
        return [gpiod.EdgeEvent(self.edges.get().value, 0, 17, 0, 0)]


@pytest.fixture
def header(tmp_path, monkeypatch):
    chips = {str(tmp_path / "gpiochip0"): Chip("other"), str(tmp_path / "gpiochip4"): Chip("pinctrl-rp1")}
    for name in ("gpiochip0", "gpiochip4"):
        (tmp_path / name).touch()
    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    monkeypatch.setattr(gpiod, "Chip", chips.get)
    return chips[str(tmp_path / "gpiochip4")]


def line(chip="pinctrl-rp1"):
    return GpioLine(kind="gpio", chip=chip, line=17, active_low=True)


def test_the_chip_is_chosen_by_label_and_claimed_without_a_pulse(header):
    relay = make_relay("front", line(), None)
    relay.lock()
    assert (header.claimed[17].output_value, header.claimed[17].active_low) == (Value.INACTIVE, True)
    relay.unlock(5, math.inf)
    assert header.levels == [Value.INACTIVE, Value.ACTIVE]


def test_a_wrong_label_lists_the_right_ones(header):
    with pytest.raises(UserError, match="found: other, pinctrl-rp1"):
        make_relay("front", line("pi"), None).lock()


def test_a_button_that_is_down_at_the_start_is_not_a_press(header):
    heard = []
    header.edges.put(Edge.FALLING_EDGE)
    header.edges.put(Edge.RISING_EDGE)
    button = GpioInput(line(), lambda *state: heard.append(state))
    button.start()
    wait_until(lambda: len(heard) == 3)
    button.stop()
    assert heard == [(True, False), (False, False), (True, True)]


def test_signals_that_share_a_buzzer_switch_it_once_and_leave_it_off(header):
    feedback = Feedback(FeedbackSettings(granted=line(), refused=line()), None)
    for signal in (None, Signal.LOOKING, Signal.REFUSED, Signal.GRANTED):
        feedback.show(signal)
    feedback.stop()
    assert (header.levels, header.claimed) == ([Value.INACTIVE, Value.ACTIVE, Value.INACTIVE], {})
