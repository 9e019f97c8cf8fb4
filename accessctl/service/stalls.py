"""Notices when the whole process has stood still, as it does while the machine swaps or is paused."""

import math
import time

BEAT_SECONDS = 0.2

_STALL_SECONDS = 1.0
_BACKLOG_SECONDS = 2.0
"""For this long after a stall, what is read from a socket may have been waiting there all through it."""


class StallWatch:
    def __init__(self) -> None:
        self._beat_at = math.inf
        self._stall = (-math.inf, -math.inf)

    def beat(self) -> None:
        now = time.monotonic()
        if now - self._beat_at > _STALL_SECONDS:
            began, ended = self._stall
            self._stall = (began if self._beat_at - ended < _BACKLOG_SECONDS else self._beat_at, now)
        self._beat_at = now

    def earliest_arrival(self) -> float:
        """The earliest monotonic time at which a message that is read now may have reached this machine."""
        beat_at, now = self._beat_at, time.monotonic()
        began, ended = self._stall
        if now - ended < _BACKLOG_SECONDS:
            return began
        return beat_at if now - beat_at > _STALL_SECONDS else now
