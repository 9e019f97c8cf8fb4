"""Relays on a GPIO line or a serial port. Neither has a timer of its own."""

import termios
from contextlib import suppress
from typing import Any

import serial

from accessctl.config.devices import GpioLine, SerialLock
from accessctl.hardware import gpio
from accessctl.hardware.relays.relay import PATIENCE_SECONDS, Relay, RelayError, check_in_time


class GpioRelay(Relay):
    def __init__(self, settings: GpioLine) -> None:
        self._settings = settings
        self._request: Any = None

    def unlock(self, seconds: float, deadline: float) -> None:
        self._set(on=True)

    def lock(self) -> None:
        self._set(on=False)

    def release(self) -> None:
        request, self._request = self._request, None
        if request:
            request.release()

    def _set(self, on: bool) -> None:
        line = gpio.library().line
        if self._request is None:
            # The line becomes an output and inactive in one step, so there is no pulse.
            self._request = gpio.claim(
                self._settings, direction=line.Direction.OUTPUT, output_value=line.Value.INACTIVE
            )
        try:
            self._request.set_value(self._settings.line, line.Value.ACTIVE if on else line.Value.INACTIVE)
        except OSError as error:
            self.release()
            raise RelayError(f"GPIO line {self._settings.line} failed ({error.strerror})") from None


class SerialRelay(Relay):
    def __init__(self, settings: SerialLock) -> None:
        self._settings = settings
        self._port: serial.Serial | None = None

    def unlock(self, seconds: float, deadline: float) -> None:
        self._send(self._settings.on, deadline)

    def lock(self) -> None:
        self._send(self._settings.off, float("inf"))

    def release(self) -> None:
        port, self._port = self._port, None
        if port:
            port.close()

    def _send(self, code: str, deadline: float) -> None:
        try:
            # The port stays open, because opening it resets some boards.
            self._port = self._port or serial.Serial(
                self._settings.port, self._settings.baud, write_timeout=PATIENCE_SECONDS
            )
            check_in_time(deadline)
            self._port.write(bytes.fromhex(code))
        except (OSError, termios.error) as error:
            # Bytes that are stuck in the port must not go out later.
            with suppress(OSError, termios.error):
                if self._port:
                    self._port.reset_output_buffer()
            self.release()
            raise RelayError(f"serial port {self._settings.port} failed ({error})") from None
