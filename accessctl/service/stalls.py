"""Notices when the whole process has stood still, as it does while the machine swaps or is paused."""

import math
import time

BEAT_SECONDS = 0.2

_STALL_SECONDS = 1.0
_BACKLOG_SECONDS = 2.0
"""For this long after a stall, what is read from a socket may have been waiting there all through it."""


class StallWatch:
    """A thread calls ``beat`` several times a second, so a gap between two beats is a stall."""

    def __init__(self) -> None:
        self._beat_at = math.inf
        self._stalls: list[tuple[float, float]] = []
        """When each of the latest began and ended."""

    def beat(self) -> None:
        now = time.monotonic()
        if now - self._beat_at > _STALL_SECONDS:
            self._stalls = [*self._stalls[-1:], (self._beat_at, now)]
        self._beat_at = now

    def earliest_arrival(self) -> float:
        """The earliest monotonic time at which a message that is read now may have reached this machine."""
        beat_at, now = self._beat_at, time.monotonic()
        recent = [began for began, ended in self._stalls if now - ended < _BACKLOG_SECONDS]
        return min([*recent, beat_at if now - beat_at > _STALL_SECONDS else now])
