"""Random gestures, asked for one at a time, which no recording can foresee."""

from random import Random

from accessctl.visits.sighting import Prompt, Sighting

MIN_SEQUENCES = 64
"""Gestures are asked for until there were this many ways to ask."""
STEP_SECONDS = 4.0

_FACING = 25
# From the visitor's own pose at the start: degrees of turn, and gape.
_TURNED, _STRAIGHT = 18, 9
_OPEN, _SHUT = 0.07, 0.035


class Challenge:
    """A gesture that was not asked for fails it. Otherwise a recording of all three would pass."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._rest: Sighting | None = None
        self._asked: Prompt | None = None
        self.is_returning = True
        self._sequences = 1
        self._deadline = 0.0
        self.is_passed = self.is_failed = False

    @property
    def has_begun(self) -> bool:
        return self._rest is not None

    @property
    def prompt(self) -> Prompt:
        return self._asked if self._asked and not self.is_returning else Prompt.LOOK

    def is_ready(self, sighting: Sighting) -> bool:
        """Whether the visitor faces the camera, waiting for the next gesture."""
        if self.is_passed or self.is_failed or not self.is_returning:
            return False
        if not self._rest:
            return abs(sighting.yaw) < _FACING
        return abs(sighting.yaw - self._rest.yaw) < _STRAIGHT and sighting.gape - self._rest.gape < _SHUT

    def advance(self, sighting: Sighting, mouth_is_covered: bool) -> None:
        """Ask for the next gesture, or end."""
        self._rest = self._rest or sighting
        if self._sequences >= MIN_SEQUENCES:
            self.is_passed = True
            return
        gestures = [Prompt.TURN_LEFT, Prompt.TURN_RIGHT, *([] if mouth_is_covered else [Prompt.OPEN_MOUTH])]
        self._sequences *= len(gestures)
        self._asked, self.is_returning = self._random.choice(gestures), False
        self._deadline = sighting.time + STEP_SECONDS

    def observe(self, sighting: Sighting) -> None:
        if not self._rest or self.is_passed:
            return
        gesture = _gesture(self._rest, sighting)
        if sighting.time > self._deadline or gesture not in (None, self._asked):
            self.is_failed = True
        elif gesture and not self.is_returning:
            self.is_returning, self._deadline = True, sighting.time + STEP_SECONDS


def _gesture(rest: Sighting, sighting: Sighting) -> Prompt | None:
    turn = sighting.yaw - rest.yaw
    if abs(turn) >= _TURNED:
        return Prompt.TURN_LEFT if turn > 0 else Prompt.TURN_RIGHT
    return Prompt.OPEN_MOUTH if abs(turn) < _STRAIGHT and sighting.gape - rest.gape >= _OPEN else None
