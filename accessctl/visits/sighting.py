"""What one frame shows of a visitor, and the words that go back to them and to the log."""

import math
from dataclasses import dataclass
from enum import StrEnum

from accessctl.vision.liveness.pair import Sign
from accessctl.vision.quality import Flaw


@dataclass(frozen=True, slots=True)
class Sighting:
    time: float
    size: float = 100.0
    yaw: float = 0.0
    pitch: float = 0.0
    gape: float = 0.0
    """The gap between the lips, as a share of the face's width."""
    flaw: Flaw | None = None
    signs: frozenset[Sign] = frozenset()
    """The signs of life just given by the face in this frame."""

    @property
    def turn(self) -> float:
        """Degrees away from facing the camera."""
        return math.hypot(self.yaw, self.pitch)


class Prompt(StrEnum):
    NONE = ""
    WAIT = "please wait"
    LOOK = "look at the camera"
    BLINK = "blink"
    SPEAK = "open and close your mouth"
    TURN_LEFT = "turn left"
    TURN_RIGHT = "turn right"
    OPEN_MOUTH = "open your mouth"
    TRY_AGAIN = "step away and try again"


class Reason(StrEnum):
    RECOGNIZED = "recognized"
    UNKNOWN = "unknown"
    MIXED = "looked like two different people"
    COVERED = "eyes and mouth both covered"
    NO_LIFE = "no sign of life"
    CHALLENGE_FAILED = "challenge failed"
