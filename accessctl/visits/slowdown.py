"""Makes a door wait longer and longer between attempts that fail."""

import math

from accessctl.visits.sighting import Sighting

FREE_FAILURES = 5
MEMORY_SECONDS = 120.0
LONGEST_PAUSE = 16.0

_NUISANCE_FAILURES, _NUISANCE_SECONDS = 15, 600.0
"""This many failures at one place in this time suggest a screen or a poster there."""
_SAME_PLACE, _SAME_SIZE = 1.5, 1.5
"""Faces are at one place if they are within this many face widths, and this ratio of size."""


class Slowdown:
    """It counts for the whole door, since nothing tells one stranger from the next.

    All the failures at one other place count as one, so that a slideshow on a wall keeps nobody waiting.
    """

    def __init__(self) -> None:
        self._failures: list[Sighting] = []

    def note_failure(self, sighting: Sighting) -> None:
        self._failures = [*self._recent(sighting.time, _NUISANCE_SECONDS), sighting]

    def is_holding(self, sighting: Sighting) -> bool:
        """Whether a new attempt must wait: 2 s after the fifth failure, and twice as long after each more."""
        if not self._failures or not 0 <= sighting.time - self._failures[-1].time < LONGEST_PAUSE:
            return False
        counted: list[Sighting] = []
        for failure in self._recent(self._failures[-1].time, MEMORY_SECONDS):
            if _is_at(failure, sighting) or not any(_is_at(failure, other) for other in counted):
                counted.append(failure)
        excess = len(counted) - FREE_FAILURES
        return excess >= 0 and sighting.time - counted[-1].time < min(2 << excess, LONGEST_PAUSE)

    def nuisance(self, time: float) -> Sighting | None:
        """A face at a place where faces keep failing, if there is such a place."""
        recent = self._recent(time, _NUISANCE_SECONDS)
        crowded = (a for a in recent if sum(_is_at(a, b) for b in recent) >= _NUISANCE_FAILURES)
        return next(crowded, None)

    def _recent(self, time: float, seconds: float) -> list[Sighting]:
        return [failure for failure in self._failures if time - failure.time <= seconds]


def _is_at(one: Sighting, other: Sighting) -> bool:
    smaller, larger = sorted((one.size, other.size))
    is_near = math.dist((one.x, one.y), (other.x, other.y)) <= _SAME_PLACE * larger
    return is_near and larger <= _SAME_SIZE * smaller
