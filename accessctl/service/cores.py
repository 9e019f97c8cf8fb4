"""Shares the processor's cores among the doors' frame loops."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_WAIT = 0.25
"""After this many seconds a door goes ahead without a core of its own, so a stuck door stops no other."""


class Cores:
    """More frames in work than there are cores only fight for the interpreter, and all of them go stale."""

    def __init__(self, count: int | None = None) -> None:
        self._free = count or len(os.sched_getaffinity(0))
        self._queue: deque[threading.Event] = deque()
        self._counting = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Doors get their turns in the order in which they asked, which a semaphore does not promise."""
        ticket = threading.Event()
        with self._counting:
            self._queue.append(ticket)
            self._hand_out()
        ticket.wait(LONGEST_WAIT)
        try:
            yield
        finally:
            with self._counting:
                if ticket.is_set():
                    self._free += 1
                    self._hand_out()
                else:
                    self._queue.remove(ticket)

    def _hand_out(self) -> None:
        if self._free and self._queue:
            self._free -= 1
            self._queue.popleft().set()
