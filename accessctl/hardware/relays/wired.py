"""Relays on a GPIO line or a serial port. Neither has a timer of its own."""

import math
import termios
from contextlib import suppress
from typing import Any

import serial

from accessctl.config.devices import GpioLine, SerialLock
from accessctl.hardware import gpio
from accessctl.hardware.deadlines import check_in_time
from accessctl.hardware.relays.relay import ANSWER_TIMEOUT, Relay, RelayError


class GpioRelay(Relay):
    def __init__(self, settings: GpioLine) -> None:
        super().__init__()
        self._settings = settings
        self._request: Any = None

    def _switch_on(self, seconds: float, send_by: float) -> None:
        self._set(True, send_by)

    def _switch_off(self) -> None:
        self._set(False, math.inf)

    def release(self) -> None:
        request, self._request = self._request, None
        if request:
            request.release()

    def _set(self, on: bool, send_by: float) -> None:
        line = gpio.library().line
        if self._request is None:
            # The line becomes an output and inactive in one step, so there is no pulse.
            self._request = gpio.claim(
                self._settings, direction=line.Direction.OUTPUT, output_value=line.Value.INACTIVE
            )
        check_in_time(send_by)
        try:
            self._request.set_value(self._settings.line, line.Value.ACTIVE if on else line.Value.INACTIVE)
        except OSError as error:
            self.release()
            raise RelayError(f"GPIO line {self._settings.line} failed ({error.strerror})") from None


class SerialRelay(Relay):
    def __init__(self, settings: SerialLock) -> None:
        super().__init__()
        self._settings = settings
        self._port: serial.Serial | None = None

    def _switch_on(self, seconds: float, send_by: float) -> None:
        self._send(self._settings.on, send_by)

    def _switch_off(self) -> None:
        self._send(self._settings.off, math.inf)

    def release(self) -> None:
        port, self._port = self._port, None
        if port:
            port.close()

    def _send(self, code: str, send_by: float) -> None:
        try:
            # The port stays open, because opening it resets some boards.
            self._port = self._port or serial.Serial(
                self._settings.port, self._settings.baud, write_timeout=ANSWER_TIMEOUT
            )
            check_in_time(send_by)
            self._port.write(bytes.fromhex(code))
        except (OSError, termios.error) as error:
            # Bytes that are stuck in the port must not go out later.
            with suppress(OSError, termios.error):
                if self._port:
                    self._port.reset_output_buffer()
            self.release()
            raise RelayError(f"serial port {self._settings.port} failed ({error})") from None
