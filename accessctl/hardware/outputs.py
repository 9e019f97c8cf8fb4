"""Lights and buzzers, on GPIO lines or MQTT topics."""

from typing import TYPE_CHECKING, Any

from accessctl.config.devices import GpioLine, MqttOutput
from accessctl.hardware import gpio

if TYPE_CHECKING:
    from accessctl.hardware.broker import Broker


class GpioOutput:
    def __init__(self, settings: GpioLine) -> None:
        self._settings = settings
        self._request: Any = None
        self._is_on: bool | None = None

    def switch(self, on: bool) -> None:
        if on == self._is_on:
            return
        line = gpio.library().line
        self._request = self._request or gpio.claim(
            self._settings, direction=line.Direction.OUTPUT, output_value=line.Value.INACTIVE
        )
        try:
            self._request.set_value(self._settings.line, line.Value.ACTIVE if on else line.Value.INACTIVE)
        except OSError:
            self.release()
            raise
        self._is_on = on

    def release(self) -> None:
        request, self._request, self._is_on = self._request, None, None
        if request:
            request.release()


class TopicOutput:
    """Its messages are not retained, so a buzzer that reconnects does not sound for a visit that is over."""

    def __init__(self, settings: MqttOutput, broker: "Broker") -> None:
        self._settings, self._broker = settings, broker
        self._is_on: bool | None = None

    def switch(self, on: bool) -> None:
        if self._broker.fault:
            self._is_on = None
        elif on != self._is_on:
            self._broker.announce(self._settings.topic, self._settings.on if on else self._settings.off)
            self._is_on = on

    def release(self) -> None:
        self._is_on = None
