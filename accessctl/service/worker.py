"""A thread that repeats one step, and outlives that step's failures."""

import os
import sys
import threading
import time
from collections.abc import Callable

from accessctl.service.alarms import Alarms

_STUCK_SECONDS = 20
_AFTER_FAILURE = 0.5


def give_way() -> None:
    """On Linux each thread has a priority of its own, so a door that needs a core gets it first."""
    if sys.platform == "linux":
        os.nice(10)


class Worker:
    """Calls ``step`` over and over, ``pause`` seconds apart. A failure becomes the alarm called ``name``."""

    def __init__(
        self,
        alarms: Alarms,
        door: str | None,
        name: str,
        step: Callable[[], object],
        pause: float = 0,
        gives_way: bool = False,
    ) -> None:
        self._stopping = threading.Event()
        self._stepped_at = time.monotonic()

        def run() -> None:
            if gives_way:
                give_way()
            while not self._stopping.is_set():
                self._stepped_at = time.monotonic()
                wait = max(pause, _AFTER_FAILURE)
                with alarms.guard(door, name):
                    step()
                    wait = pause
                self._stopping.wait(wait)

        self._thread = threading.Thread(target=run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.ident:
            self._thread.join(3)

    @property
    def is_turning(self) -> bool:
        return self._thread.is_alive() and time.monotonic() - self._stepped_at < _STUCK_SECONDS
