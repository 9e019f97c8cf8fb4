"""Door contacts and buttons, on GPIO lines or MQTT topics."""

import threading
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

from accessctl.config.devices import GpioLine, MqttInput
from accessctl.errors import UserError
from accessctl.hardware import gpio

if TYPE_CHECKING:
    from accessctl.hardware.broker import Broker

Listener = Callable[[bool, bool], None]
"""Called with whether the input is active, and whether it has just become so.

A state that was found on connecting has not, so a stuck button or a retained message presses nothing.
"""

_DEBOUNCE = timedelta(milliseconds=30)


class TopicInput:
    """A switch that reports on an MQTT topic. Many repeat their state, which is not a new press."""

    def __init__(self, settings: MqttInput, broker: "Broker", listener: Listener) -> None:
        self._settings, self._listener = settings, listener
        self._is_active = False
        broker.listen(settings.topic, self._received)

    def _received(self, text: str, retained: bool) -> None:
        if text in (self._settings.on, self._settings.off):
            was_active = self._is_active and not self._settings.momentary
            self._is_active = text == self._settings.on
            self._listener(self._is_active, self._is_active and not was_active and not retained)


class GpioInput:
    """A switch between the line and ground. The line is pulled up, so it is high while the switch is open."""

    def __init__(self, settings: GpioLine, listener: Listener) -> None:
        self._settings = settings
        self._listener = listener
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="input", daemon=True)
        self.fault: str | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(3)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch()
            except (UserError, OSError) as error:
                self.fault = str(error)
            except Exception as error:
                self.fault = f"unexpected {type(error).__name__}"
            self._stopping.wait(2)

    def _watch(self) -> None:
        line = gpio.library().line
        wanted = {"bias": line.Bias.PULL_UP, "edge_detection": line.Edge.BOTH, "debounce_period": _DEBOUNCE}
        with gpio.claim(self._settings, direction=line.Direction.INPUT, **wanted) as request:
            self.fault = None
            self._listener(request.get_value(self._settings.line) == line.Value.ACTIVE, False)
            while not self._stopping.is_set():
                if request.wait_edge_events(0.25):
                    for edge in request.read_edge_events():
                        active = edge.event_type == edge.Type.RISING_EDGE
                        self._listener(active, active)
